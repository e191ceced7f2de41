"""Users' text stays text. markdown-it-py and the standard XML parser stand in for the reader."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reports.addresses import profile_path
from harness.reports.index import index_page
from harness.reports.rendering import as_markdown, one_line
from tests.reports.made import BAND, HYPOTHESIS, MadeLab, Read, description, finding, grading, service

AWKWARD = [
    "<script>alert(1)</script>",
    "a|b",
    "{{ 7 * 7 }}",
    "../x",
    "=1+1",
    "one\x00\n\n# two",
    "`tick` *star* _low_ ~~gone~~",
    "[link](https://example.org) ![",
    "$x^2$ &amp; \\",
    "1. first: second",
]


def pages_with(text, root):
    """Every kind of page, with `text` wherever a user's words can go."""
    root.mkdir()
    lab = MadeLab(root, name=text, disclaimer=text)
    keys = {
        "title": text,
        "seen": text,
        "forecasters": {text: {"kind": "submitted"}, "market": {"kind": "market"}},
        "hypotheses": dict.fromkeys([text, "other"], HYPOTHESIS | {"claim": text, "forecaster": text}),
        "describe": {"leaderboard": True},
    }
    files = lab.freeze(**keys) | lab.freeze("twin", **keys) | lab.freeze(reason=text, **keys)
    scores = {text: grading()["scores"]["model"] | {"rates": {"nfl": 0.6}}}
    at = {"at": "2027-10-01T00:00Z", "reason": text, "games_started": 3}
    outcome = {"questions": 9, "rate": 0.1, "forecast": {text: 0.1}, "brier": {text: 0.1}}
    terms = dict.fromkeys(["brier", "reliability", "resolution", "uncertainty", "remainder"], 0.1)
    figures = {
        "title": text,
        "scores": scores,
        "hypotheses": {
            text: finding(reasons=[{"state": "late", "reason": text, "questions": 1}]),
            "other": finding(),
        },
        "describe": description(
            by={text: [{"value": text, "period": None, "scores": scores}]},
            calibration={text: [BAND]},
            markets={
                market: {"outcomes": [outcome | {"outcome": name}], "calibration": {text: [BAND]}}
                for market, name in [("1x2", "draw"), ("score", "1-0")]
            },
            decomposition={text: {"banded": terms}},
            beta_grid={"forecasters": [text], "questions": 9, "best": [[0]]},
        ),
        "leaderboard": [service(text, market=text, labels={text: 1})],
        "after_start": [{"game": text, "effect": "let in", "cause": text, "questions": [text, text]}],
        "amendments": [at | {"version": 2, "entry": 4, "changes": [text], "registered": False}],
        "retractions": [at | {"entry": 2, "source": text}],
        "withdrawal": at,
        "credits": [text],
        "evidence": "witnessed",
        "authorities": [text],
        "empty_because": text,
    }
    files |= lab.grade(**figures, amended=grading(**figures))
    lab.ledger.append("withdraw", {"protocol": "nfl", "reason": text})
    return files | {"reports/README.md": index_page(lab.workspace)}


def wording(text):
    return re.sub("[0-9a-f]{64}", "", one_line(text).lower())


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return pages_with("Plainword", tmp_path_factory.mktemp("labs") / "plain")


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_changes_the_words_and_never_the_structure(text, plain, tmp_path):
    files = pages_with(text, tmp_path / "lab")
    for (path, content), expected in zip(files.items(), plain.values(), strict=True):
        assert re.fullmatch(r"reports(/[\w-]+)+\.(md|svg)", path, re.ASCII)
        if path.endswith(".md"):
            page, model = Read(content), Read(expected)
            assert page.tags == model.tags
            assert wording(page.text) == wording(model.text).replace("plainword", wording(text))
            assert wording(" ".join(page.alts)) == wording(" ".join(model.alts)).replace(
                "plainword", wording(text)
            )
        else:
            tags = [[node.tag for node in ElementTree.fromstring(svg).iter()] for svg in (content, expected)]
            assert tags[0] == tags[1]


@settings(max_examples=300)
@given(st.text("\\`*_[]()<>!|~$#&;:/.-+=12 aw\n\t", min_size=1, max_size=12).filter(str.strip))
def test_any_text_reads_back_the_same_in_a_paragraph_a_heading_and_a_cell(text):
    safe = str(as_markdown(text))
    page = Read(f"{safe}\n\n# {safe}\n\n| {safe} |\n|--|\n".encode())
    assert page.tags == ["p", "h1", "table", "thead", "tr", "th"]
    assert page.text == " ".join([one_line(text)] * 3)


def test_what_only_github_would_act_on_is_escaped_too():
    assert as_markdown("https://a.org www.a.org :tada: $x$") == r"https\://a.org www\.a.org \:tada: \$x\$"


def test_profiles_keep_apart_on_a_case_blind_disk():
    names = ["Ace", "ace", "ACE!", "Ácé", "予想", "予測", "CON", "..", "x" * 300, "x" * 301]
    paths = {profile_path("reports/tips/2027-12-14.md", name) for name in names}
    assert len(paths) == len(names)
    assert all(re.fullmatch(r"reports/tips/2027-12-14-services/[a-z0-9-]{14,45}\.md", path) for path in paths)
