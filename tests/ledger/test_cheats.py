"""An author who rebuilds the chain, so that every hash is right."""

import re
from dataclasses import replace

import pytest

from harness.ledger.entries import entry_path, post_line
from harness.ledger.files import digest
from harness.ledger.parts import part_path
from harness.ledger.protocols import grading_path
from tests.ledger.labs import rebuild
from tests.ledger.season import edit_json, first, forge, named


def rewrite(lab, path, pattern, replacement):
    file = lab.path / path
    text, count = re.subn(pattern, replacement, file.read_text("utf-8"), count=1, flags=re.MULTILINE)
    assert count
    file.write_bytes(text.encode())
    rebuild(lab.path)


def cut_after(lab, n):
    for entry in lab.open().ledger.entries[n:]:
        for path in (entry_path(entry.n), *entry.files):
            (lab.path / path).unlink()


@pytest.fixture
def report(played):
    return played.open().ledger.head.data["report"]


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [(r"^> \*\*Inconclusive", "> **Supported"), (r"^(> .*?)0\.\d+", r"\g<1>0.5"), (r"^> .*", "We won.")],
)
def test_a_report_with_another_verdict_or_figure_at_its_top_fails(played, report, pattern, replacement):
    rewrite(played, report, pattern, replacement)
    assert named(played.verify()) == [report]


def test_a_false_figure_further_down_fails_when_recomputed(played, report):
    rewrite(played, report, r"^(\|.*?)0\.2\d+", r"\g<1>0.1000")
    assert played.verify()["ok"]
    assert named(played.verify(recompute=True)) == [report]


@pytest.mark.parametrize(
    ("pattern", "replacement"), [(r"^- \*\*Whether betting.*\n", ""), (r"^## ", "We are sure of it.\n\n## ")]
)
def test_other_wording_fails_with_its_line(played, report, pattern, replacement):
    rewrite(played, report, pattern, replacement)
    [problem] = played.verify(recompute=True)["problems"]
    assert (problem["file"], problem["cause"][:5]) == (report, "Line ")


def test_a_redrawn_chart_fails(played):
    chart = next(path for path in played.open().ledger.head.files if path.endswith(".svg"))
    rewrite(played, chart, "</svg>", "<text>Winning</text></svg>")
    assert named(played.verify(recompute=True)) == [chart]


def test_false_figures_fail_when_recomputed(played, report):
    edit_json(
        played.path / grading_path(report), lambda grading: grading["scores"]["model"].update(brier=0.1)
    )
    rebuild(played.path)
    assert "scores.model.brier" in played.verify(recompute=True)["problems"][0]["cause"]


@pytest.mark.parametrize(
    "lie",
    [
        {"evidence": "witnessed", "authorities": ["Sigstore"]},
        {"head": "0" * 64},
        {"upto": 5},
        {"graded_at": "2027-09-01T12:00:00Z"},
        {"state": "interim"},
        {"finished": False},
        {"mode": "retrospective"},
    ],
    ids=lambda lie: next(iter(lie)),
)
def test_a_grading_that_misdescribes_itself_fails(played, report, lie):
    head = played.open().ledger.head
    edit_json(played.path / grading_path(report), lambda grading: grading.update(lie))
    rebuild(played.path)
    assert set(named(played.verify())) == {entry_path(head.n)}


def test_a_swapped_batch_fails_when_recomputed(played, report):
    *_, results, grading = played.open().ledger.entries
    [part], [path] = results.data["parts"], results.files
    rows = (played.path / path).read_bytes().replace(b",20", b",99")
    (played.path / path).unlink()
    swapped = played.path / part_path(digest(rows), False)
    swapped.parent.mkdir(exist_ok=True)
    swapped.write_bytes(rows)
    data = results.data | {"parts": [part | {"sha256": digest(rows)}]}
    forge(played, results, data=data, files={part_path(digest(rows), False): ""})
    new_head = played.open().ledger.entries[results.n - 1].hash
    edit_json(played.path / grading_path(report), lambda stored: stored.update(head=new_head))
    rebuild(played.path)
    assert played.verify()["ok"]
    assert set(named(played.verify(recompute=True))) == {report}
    assert not played.verify(head=grading.hash)["ok"]


@pytest.mark.parametrize(
    ("suffix", "pattern", "replacement"), [("json", '"better"', '"worse"'), ("yaml", "1h", "9h")]
)
def test_the_two_forms_of_a_protocol_must_agree(played, suffix, pattern, replacement):
    cut_after(played, (freeze := first(played, "freeze")).n)
    rewrite(played, f"results/protocols/nfl/1.{suffix}", pattern, replacement)
    assert named(played.verify()) == [entry_path(freeze.n)]


def test_a_freeze_cannot_hide_its_hypotheses_from_the_count_of_tries(played):
    cut_after(played, (freeze := first(played, "freeze")).n)
    forge(played, freeze, data=freeze.data | {"hypotheses": []})
    assert named(played.verify()) == [entry_path(freeze.n)]


def test_a_name_is_frozen_once(played):
    head, freeze = played.open().ledger.head, first(played, "freeze")
    rebuild(played.path, lambda entries: [*entries, replace(freeze, time=head.time)])
    assert named(played.verify()) == [entry_path(head.n + 1)]


def test_a_page_cannot_be_smuggled_in_by_another_entry(played, report):
    head, page = played.open().ledger.head, report.replace(".md", "-2.md")
    (played.path / page).write_bytes(b"Supported!")
    forge(played, head, files=head.files | {page: ""})
    assert named(played.verify()) == [entry_path(head.n)]


def test_entries_cut_off_the_end_show_only_against_a_posted_head(played):
    head = played.open().ledger.head
    cut_after(played, first(played, "grading").n + 1)
    result = played.verify(recompute=True)
    assert result["ok"]
    assert result["protocols"][0]["state"] == "interim"
    assert any("rows were sealed after it" in sentence for sentence in result["not_proven"])
    assert named(played.verify(head=post_line(head))) == [entry_path(head.n)]
