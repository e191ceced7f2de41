"""Writing, checking and freezing a protocol."""

import json
import re

import jsonschema
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from harness import InputError
from harness.model.times import duration
from harness.protocol.checks import read_protocol
from tests.kit import CLAIM, DAY, DEFAULT_MARKET, FIRST, HOUR, MARKET, MODEL, World, harness, season

GOOD = """\
title: Café – does it beat the market?
seen: Nothing.
sample:
  league: nfl
  from: 2027-09-09
  to: 2028-01-09
  where: {team: [NO], slot: 19:30, odds: 2:1}
forecasters:
  538: {kind: submitted}
  market: {kind: market, at: 1h}
hypotheses:
  claim:
    claim: It does.
    forecaster: 538
    against: market
"""


def problems(text):
    with pytest.raises(InputError) as caught:
        read_protocol(text.encode(), "p.yaml")
    return caught.value.problems


def test_three_mistakes_come_at_once_with_their_lines(world):
    text = (
        GOOD.replace("at: 1h", "at: 1h, devgi: shin")
        .replace("against: market", "against: markit")
        .replace("2028", "2026")
    )
    (world.root / "protocols/p.yaml").write_text(text, "utf-8")
    before = world.files()
    ran = harness("freeze", "p", "--lab", world.root)
    assert (ran.status, world.files()) == (2, before)
    assert ran.err.splitlines() == [
        "protocols/p.yaml, line 5: `from` (2027-09-09) is after `to` (2026-01-09). "
        "Put the earlier date in `from`.",
        "protocols/p.yaml, line 10: `devgi` is not a known key. Did you mean `devig`?",
        "protocols/p.yaml, line 15: `markit` is not defined under `forecasters`. Did you mean `market`?",
    ]


def test_a_mistake_in_a_section_does_not_hide_another_in_it():
    text = (
        GOOD.replace("league", "leage")
        .replace("2028", "2026")
        .replace("claim: It", "clam: It")
        .replace("against: market", "against: x")
    )
    assert {5, 4, 13, 15} <= {problem.line for problem in problems(text)}


def test_words_that_yaml_would_convert_stay_text():
    assert read_protocol(GOOD.encode(), "p").sample.where == {
        "team": ["NO"],
        "slot": ["19:30"],
        "odds": ["2:1"],
    }


@pytest.mark.parametrize(
    "content",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        GOOD.encode("cp1252"),
        GOOD.replace(" ", "\xa0").encode(),
        GOOD.replace("\n", "\r\n").encode(),
        f"---\n{GOOD}".replace("kind: market", "Kind: Market")
        .replace("nfl", "NFL")
        .replace("2027-09-09", "2027/9/9")
        .encode(),
    ],
)
def test_a_protocol_reads_the_same_however_it_was_saved(content):
    assert read_protocol(content, "p") == read_protocol(GOOD.encode(), "p")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"hypotheses": {"c": CLAIM | {"expect": "no_worse"}}}, "margin"),
        ({"hypotheses": {"c": CLAIM | {"markets": ["total"]}}}, "not in the sample"),
        ({"hypotheses": {"c": CLAIM | {"outcome": "draw"}}}, "not an outcome"),
        ({"hypotheses": {"c": CLAIM | {"against": "model"}}}, "with itself"),
        ({"hypotheses": {"c": CLAIM | {"where": {"market": [40, 60]}}}}, "is a forecaster"),
        (
            {"hypotheses": {"c": CLAIM | {"expect": "adds_information"}}, "stop": {"sequential": True}},
            "one look",
        ),
        (
            {"sample": {"markets": ["1x2"]}, "hypotheses": {"c": CLAIM | {"score": {"beta": [1, 1]}}}},
            "two-way",
        ),
        ({"forecasters": {"model": {"kind": "favourite", "of": "market"}, "market": MARKET}}, "same games"),
        (
            {"forecasters": {"model": {"kind": "blend", "weights": {"model": 1}}, "market": MARKET}},
            "from itself",
        ),
        (
            {"forecasters": {"model": {"kind": "blend", "weights": {"market": 2}}, "market": MARKET}},
            "sum to 2",
        ),
        ({"forecasters": {"model": MODEL, "market": MARKET | {"archive": True}}}, "named `books`"),
        ({"forecasters": {"model": MODEL, "market": MARKET | {"at": "open"}}}, "copy later prices"),
        ({"forecasters": {"model": MODEL | {"name": "*"}, "market": MARKET}}, "every service"),
        ({"describe": {"leaderboard": True}}, "exactly one"),
        ({"sample": {"to": "01/02/2026"}}, "year first"),
        ({"sample": {"from": "2020-01-01", "to": "2020-02-01"}}, "retrospective"),
        ({"seen": None}, "`seen` is missing"),
    ],
)
def test_a_protocol_that_could_mislead_is_refused(world, keys, cause):
    with pytest.raises(InputError, match=cause):
        world.freeze(**keys)


def test_a_repeated_key_is_an_error():
    [problem] = problems(GOOD + "seen: Again.\n")
    assert (problem.line, problem.cause) == (16, "`seen` is repeated from line 2.")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(15)),
        "a: &a [*a]",
        "a: " + "[" * 5_000,
        "#" * 2_000_000,
    ],
    ids=["alias bomb", "cycle", "nesting", "size"],
)
def test_yaml_past_the_limits_is_refused(text):
    assert "past the limit" in problems(text)[0].cause


SCRAPS = st.sampled_from(
    [
        "",
        "[]",
        "{}",
        "[a, {b: c}]",
        "{kind: [x]}",
        "{1: 2}",
        "*",
        "'*'",
        "nan",
        "-1",
        "1e999",
        "~",
        "!!set {a}",
        "\0",
        "? [a]",
    ]
)


@given(st.data())
def test_a_mangled_protocol_is_read_or_refused_with_a_place(data):
    assert read_protocol(GOOD.encode(), "p").title.startswith("Café")
    lines = GOOD.splitlines()
    for n in data.draw(st.lists(st.integers(0, len(lines) - 1), min_size=1, max_size=3)):
        lines[n] = f"{lines[n].partition(':')[0]}: {data.draw(SCRAPS | st.text(max_size=8))}"
    try:
        found = read_protocol("\n".join(lines).encode(), "p").title
    except InputError as error:
        found = all(problem.file == "p" and problem.cause for problem in error.problems)
    assert found


@given(st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x2FFF), min_size=1, max_size=30))
def test_any_quoted_title_is_read_as_it_is_written(title):
    text = f"title: {json.dumps(title)}\n{GOOD.partition(chr(10))[2]}"
    assert read_protocol(text.encode(), "p").title == title


@given(st.integers(0, 99), st.integers(0, 99), st.sampled_from(["{}h{}m", "{}h {}m", "{} hours {} minutes"]))
def test_a_duration_is_the_sum_of_its_terms(hours, minutes, form):
    assert duration(form.format(hours, minutes)).total_seconds() == 3600 * hours + 60 * minutes


@given(st.text("0123456789.hdmws -e", max_size=12))
@example("14d")
def test_a_duration_is_read_or_refused(text):
    try:
        found = duration(text).total_seconds() >= 0
    except ValueError as error:
        found = "duration" in str(error) and not re.fullmatch(r"\d{1,2}[mhdw]", text)
    assert found


def test_new_points_an_editor_at_a_schema_that_fits_and_helps(world):
    world.lab.new("first")
    text = (world.root / "protocols/first.yaml").read_text("utf-8")
    schema = json.loads((world.root / "protocols" / text.splitlines()[0].partition("=")[2]).read_text())
    plain = json.loads(json.dumps(yaml.safe_load(text), default=str))
    jsonschema.validate(plain, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(plain | {"stopp": {}}, schema)
    assert "already know" in schema["properties"]["seen"]["description"]
    with pytest.raises(InputError, match="already"):
        world.lab.new("First")
    with pytest.raises(InputError, match="cannot name"):
        world.lab.new("../x")


def test_freezing_stores_the_bytes_and_every_default_once(world):
    world.freeze()
    files = world.files()
    assert files["results/protocols/test/1.yaml"] == (world.root / "protocols/test.yaml").read_bytes()
    assert (
        json.loads(files["results/protocols/test/1.json"])["forecasters"]["market"]["devig"] == "proportional"
    )
    assert (world.lab.freeze("protocols/test.yaml")["new"], world.files()) == (False, files)


def test_editing_a_frozen_protocol_changes_no_figure_and_is_pointed_out(world):
    games = season(5)
    world.freeze()
    world.prepare(games)
    world.finish(games)
    before = world.grade()
    world.write(stop={"games": 2})
    assert world.grade() == before | {"new": False}
    for result in (world.lab.grade(), world.lab.status()):
        assert "protocols/test.yaml has been edited" in result["warnings"][0]
    with pytest.raises(InputError, match="harness amend"):
        world.lab.freeze("test")


@pytest.mark.parametrize(
    ("sample", "why"),
    [
        ({"league": "nba"}, "No game of nba is sealed. The lab has: test."),
        ({"from": "2025-11-01"}, "They run from 2025-09-07 to 2025-09-07."),
        ({"where": {"type": "POST"}}, "meets `where` on `type`. Its values are: REG."),
        ({"where": {"typo": "REG"}}, "They have no such column."),
    ],
)
def test_a_sample_that_matches_no_game_says_why(world, sample, why):
    world.add(season(1)[0].listing(type="REG", entry="a name that we use too"))
    world.freeze(sample=sample)
    assert why in world.lab.check("test")["protocols"][0]["dry_run"]["empty_because"]
    assert why in world.lab.grade()["warnings"][0]


def test_an_evening_game_that_utc_cuts_off_is_pointed_out(world):
    world.add(season(1)[0].listing(start=FIRST + 7 * HOUR))
    assert "leaves out 1 game" in world.freeze(sample={"to": "2025-09-07"})["warnings"][0]


def test_check_dry_runs_without_a_score(world):
    games = season(4, gap=DAY)
    world.freeze(forecasters={"model": MODEL, "market": DEFAULT_MARKET})
    world.add([g.listing() for g in games], [g.forecast() for g in games], games[0].forecast(game="x"))
    world.at(FIRST - 2 * HOUR).add(games[0].prices(), games[1].prices(lead=30 * HOUR))
    world.finish(games[:3])
    world.add(games[3].prices())
    result = world.lab.check()
    found = result["protocols"][0]["dry_run"]["hypotheses"]["claim"]
    assert {s: n for s, n in found["accounting"].items() if n} == {
        "scored": 1,
        "unpriced": 2,
        "unmatched": 1,
        "pending": 1,
    }
    assert found["unpriced_because"] == {
        "older than max_age at that moment": 1,
        "no price is sealed for the game": 1,
    }
    assert found["upcoming"]["scored"] == 1
    assert "0." not in json.dumps(result["protocols"][0]["dry_run"])


def test_by_default_one_interim_page_appears_each_calendar_day_and_a_final_at_once(tmp_path):
    world, games = World(tmp_path, timezone="America/New_York"), season(5, gap=2 * HOUR)
    world.freeze(stop={"games": 5}, report={})
    world.prepare(games)
    written = []
    # The first game starts at 14:00 in New York, and midnight in UTC is no new day there.
    for game in games:
        world.finish([game], after=5 * HOUR)
        due = world.lab.status()["protocols"][0]["ungraded"]
        grading = world.grade()
        assert (due, grading["page_waits"]) == (grading["new"], not grading["new"])
        written.append(grading["report"] if grading["new"] else None)
    pages = [page and page.removeprefix("reports/test/2025-09-") for page in written]
    assert pages == ["07.md", None, None, "08.md", "08-2.md"]
