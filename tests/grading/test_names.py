"""Players who share a name, names that nearly match, and the aliases that are suggested for them."""

from pathlib import Path

import pytest

from tests.kit import CLAIM, DAY, FIRST, MARKET, MODEL, Game, follow, harness

GAME = Game("g", FIRST, "Bills", "Jets")
PROP = {"game": "g", "market": "catches"}


def props(world, forecasts, *stats, priced=None):
    """Each scored player with the forecast, the price and whether the over came in."""
    world.freeze(sample={"markets": ["catches"]})
    line = PROP | {"line": 2.5}
    world.add(
        GAME.listing(),
        [GAME.forecast(**line, subject=name, outcome="over", prob=p) for name, p in forecasts.items()],
        [
            row
            for name, p in (priced or forecasts).items()
            for row in GAME.prices(p, sides=("over", "under"), **line, subject=name)
        ],
    )
    world.at(FIRST + DAY).add(*stats)
    world.grade()
    rows = world.lab.rows("test").round(6)
    return {r.subject: (r.forecaster_prob, r.against_prob, r.happened) for r in rows.itertuples()}


def stat(name, value, **more):
    return PROP | {"subject": name, "value": value} | more


def unmatched(world):
    return {row["what"]: row for row in world.lab.status()["protocols"][0]["unmatched"]}


def test_one_player_matches_under_any_spelling_that_folds_alike(world):
    assert props(world, {"AJ Alder": 0.6}, stat("A.J. Alder Jr.", 4)) == {"AJ Alder": (0.6, 0.6, 1)}


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize(("name", "expected"), [("Jo Alder Jr.", 1), ("jo alder", 0), ("Jo Alder Sr.", None)])
def test_an_exact_spelling_wins_and_otherwise_neither_does(world, name, expected, files):
    both = [stat("Jo Alder Jr.", 4), stat("Jo Alder", 0)]
    scored = props(world, {name: 0.6}, *([both] if files == 1 else both))
    assert scored == ({} if expected is None else {name: (0.6, 0.6, expected)})


def test_two_namesakes_who_are_both_forecast_are_two_questions(world):
    scored = props(
        world, {"Jo Alder Jr.": 0.6, "Jo Alder": 0.3}, [stat("Jo Alder Jr.", 4), stat("Jo Alder", 0)]
    )
    assert scored == {"Jo Alder Jr.": (0.6, 0.6, 1), "Jo Alder": (0.3, 0.3, 0)}


def test_a_forecast_meets_the_price_of_its_own_namesake(world):
    priced = {"Jo Alder Jr.": 0.7, "Jo Alder": 0.2}
    assert props(world, {"Jo Alder Jr.": 0.6}, stat("Jo Alder Jr.", 4), priced=priced) == {
        "Jo Alder Jr.": (0.6, 0.7, 1)
    }


@pytest.mark.parametrize(("name", "scored"), [("Jo Alder", 0), ("Jo Alder (2)", 1)])
def test_a_name_that_another_file_gives_two_ids_settles_only_by_id(world, name, scored):
    snaps = [
        {"game": "g", "market": "*", "subject": "Jo Alder", "subject_id": i, "played": i == "b"} for i in "ab"
    ]
    assert len(props(world, {name: 0.6}, stat("Jo Alder", 0, subject_id="2"), snaps)) == scored
    assert ("could be Jo Alder" in str(unmatched(world))) == (not scored)


def test_status_lists_a_player_who_played_and_has_no_stat(world):
    snaps = {"game": "g", "market": "*", "subject": "Jo Alder", "played": True}
    assert props(world, {"Jo Alder": 0.6}, snaps) == {}
    assert "played in g, and has no `catches`" in unmatched(world)["the player Jo Alder"]["reason"]


def test_a_winner_who_is_neither_team_is_reported(world):
    world.freeze()
    world.prepare([GAME])
    [batch] = world.at(FIRST + DAY).add({"game": "g", "winner": "Buffalo Bills"})["batches"]
    assert "Buffalo Bills in `g`" in batch["notes"][0]
    assert unmatched(world)["results for game g on Buffalo Bills"]["commands"] == [
        "harness alias test 'Buffalo Bills' Bills"
    ]
    world.lab.alias("test", "Buffalo Bills", "Bills")
    assert (world.states(), unmatched(world)) == ({"scored": 1}, {})


@pytest.mark.parametrize(
    ("slip", "named"),
    [({"forecaster": "model."}, "by `model.`"), ({"market": "game total"}, "in the market `game total`")],
)
def test_a_near_miss_is_named_by_add_check_and_status(world, slip, named):
    world.freeze(sample={"markets": ["total"]})
    world.add(GAME.listing())
    [batch] = world.add(GAME.forecast(market="total", outcome="over", line=40.5) | slip)["batches"]
    [checked] = world.lab.check()["protocols"][0]["dry_run"]["unmatched"]
    assert f"`{next(iter(slip.values()))}` is not" in batch["notes"][0]
    assert [checked["what"]] == list(unmatched(world)) == [f"1 forecast row {named}"]


def test_other_models_and_real_props_are_no_near_misses(world):
    world.freeze()
    rows = [GAME.forecast(forecaster=name) for name in ("model", "model 2", "elo")]
    [_, batch] = world.add(GAME.listing(), [*rows, GAME.forecast(market="moneyline_h1")])["batches"]
    assert (batch["notes"], unmatched(world)) == ([], {})


def match(day, one, other, **more):
    return {"league": "test", "start": f"2025-09-0{day}", "player_1": one, "player_2": other} | more


SHORT = [match(1, "Sinner J.", "Ruud C."), match(2, "Sinner J.", "Zverev A."), match(2, "Wang X.", "Li A.")]
FULL = [match(1, "Jannik Sinner", "Casper Ruud"), match(2, "Jannik Sinner", "Alexander Zverev")]


@pytest.mark.parametrize("scored_too", [False, True])
def test_players_match_only_once_the_suggestions_are_accepted(world, scored_too):
    tips = [
        row | {"forecaster": "model", "market": "moneyline", "outcome": "Jannik Sinner", "prob": 0.8}
        for row in FULL
    ]
    world.end().add(
        [row | {"winner": row["player_1"]} for row in SHORT],
        [row | ({"winner": "Jannik Sinner"} if scored_too else {}) for row in tips],
    )
    world.freeze(mode="retrospective", forecasters={"model": MODEL, "market": {"kind": "constant"}})
    assert world.states() == {"unmatched": 2, "unforecast": 3}
    assert "forecasts for Casper Ruud v Jannik Sinner on 2025-09-01" in unmatched(world)
    before, found = world.files(), world.lab.suggest_aliases()
    assert ({one["alias"]: one["name"] for one in found["aliases"]}, world.files()) == (
        {"Alexander Zverev": "Zverev A.", "Casper Ruud": "Ruud C.", "Jannik Sinner": "Sinner J."},
        before,
    )
    world.lab.suggest_aliases(accept=True)
    assert world.states() == {"scored": 2, "unforecast": 1}
    assert world.finding()["forecaster_score"] == pytest.approx(0.04)


def test_a_replaced_opponent_or_a_name_with_two_meanings_is_never_accepted_in_bulk(world):
    listed = [
        match(1, "Xinyu Wang", "Ann Li"),
        match(5, "Xiyu Wang", "Ann Li"),
        match(9, "Ann Li", "Bea Birch"),
    ]
    tips = [match(1, "Wang X.", "Ann Li"), match(5, "Wang X.", "Ann Li"), match(9, "Ann Li", "Cat Cedar")]
    world.add(
        listed,
        [
            row | {"forecaster": "model", "market": "moneyline", "outcome": "Ann Li", "prob": 0.6}
            for row in tips
        ],
    )
    world.write()
    assert world.lab.suggest_aliases(accept=True) == {"aliases": [], "accepted": False}


def test_with_no_home_side_an_id_alone_cannot_say_home(world):
    world.freeze(forecasters={"model": MODEL, "market": MARKET})
    world.add(match(9, "Sinner J.", "Ruud C.", game="g"), GAME.forecast())
    assert "no home side" in unmatched(world)["forecasts for game g on home"]["reason"]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness("init")
    printed = follow((Path(__file__).parents[2] / "docs/matching.md").read_text("utf-8"), monkeypatch)
    _, suggested, _, checked, _, replaced = printed.values()
    assert "atp,Jannik Sinner,Sinner J." in suggested.splitlines()
    assert "2 questions, of which 2 would be scored" in checked
    assert replaced.startswith("Retracted entry")


def test_a_fields_unknown_winner_and_missing_prices_are_named(world):
    world.freeze(sample={"markets": ["outright"]}, hypotheses={"claim": CLAIM | {"score": "log"}})
    tip = {"game": "r", "forecaster": "model", "market": "outright", "prob": 0.5}
    world.add(
        {"game": "r", "league": "test", "start": FIRST}, [tip | {"outcome": n} for n in ("Ann Li", "Bo Wu")]
    )
    [warning] = world.at(FIRST - DAY / 2).lab.status()["warnings"]
    assert "no price that counts for market" in warning
    world.at(FIRST + DAY).add({"game": "r", "winner": "Li A."})
    assert unmatched(world)["the winner Li A. in r"]["commands"] == ["harness alias test 'Li A.' 'Ann Li'"]
