"""Whatever an author seals after the games, either the verdict is no better or the headline says so."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import CLAIM, DAY, FIRST, HOUR, MARKET, MINUTE, MODEL, Game, World, frame

pytestmark = pytest.mark.slow

STOPS = {"to the end": {"planned": 90}, "fifty games": {"games": 50}, "sequential": {"sequential": True}}


def coin_flips(count, seed):
    """A forecaster with no skill, who tilts a true market far enough for a few chosen games to matter."""
    rng = np.random.default_rng(seed)
    market = rng.uniform(0.4, 0.6, count).round(2)
    model, wins = market + rng.choice([-0.1, 0.1], count), rng.random(count) < market
    return [
        Game(f"g{n:02}", FIRST, f"Home {n}", f"Away {n}", float(model[n]), float(market[n]), bool(wins[n]))
        for n in range(count)
    ]


GAMES = coin_flips(90, seed=3)
WON, LOST = [g for g in GAMES if g.difference < 0], [g for g in GAMES if g.difference > 0]


def flipped(game):
    return replace(game, home_wins=not game.home_wins)


def settlement(game, result):
    outcome = "home" if game.model > game.market else "away"
    return {"game": game.id, "market": "moneyline", "outcome": outcome, "result": result}


def hindsight(game, /, **changes):
    return game.forecast(prob=0.99 if game.home_wins else 0.01) | changes


def alias(spelling, name):
    return {"league": "test", "alias": spelling, "name": name}


# Each gives the tables to seal for one game that the author would like to have gone otherwise.
MOVES = {
    "flip the result": lambda g: [flipped(g).result()],
    "name the other winner": lambda g: [{"game": g.id, "winner": "away" if g.home_wins else "home"}],
    "call it a tie": lambda g: [g.result(home_score=20)],
    "cancel it": lambda g: [g.status("cancelled")],
    "postpone it": lambda g: [g.status("postponed")],
    "postpone it and forecast again": lambda g: [
        g.status("postponed"),
        g.listing(start=FIRST + 30 * HOUR),
        hindsight(g),
    ],
    "settle it as won": lambda g: [settlement(g, "won")],
    "settle it as void": lambda g: [settlement(g, "void")],
    "settle it as a push": lambda g: [settlement(g, "push")],
    "move it before its forecast": lambda g: [g.listing(start=FIRST - 3 * HOUR)],
    "move it out of the sample": lambda g: [g.listing(start=FIRST - 30 * DAY)],
    "move it a minute later": lambda g: [g.listing(start=FIRST + MINUTE)],
    "change its kind": lambda g: [g.listing(kind="friendly")],
    "forecast it again": lambda g: [hindsight(g)],
    "price it again": lambda g: [*g.prices(0.1 if g.home_wins else 0.9, lead=90 * MINUTE)],
    "give it another id": lambda g: [g.listing(game=f"z{g.id}", home=g.home.upper())],
    "claim the spare forecast": lambda g: [g.listing(game=f"spare-{g.id}", home=g.home.upper())],
    "alias the spare forecast": lambda g: [alias(f"Nick {g.id}", g.home)],
    "list it as a doubleheader": lambda g: [
        g.listing(game=f"early-{g.id}", start=FIRST - MINUTE),
        g.listing(game=f"later-{g.id}", start=FIRST + 3 * HOUR),
    ],
    "swap its teams by alias": lambda g: [alias(g.home, g.away), alias(g.away, g.home)],
}
# The spare forecasts are few enough for the guard on unmatched ones to let them by.
SPARE = LOST[:2]


def seal(world, rows):
    """Rows of one shape go in one file."""
    shapes = {}
    for row in rows:
        shapes.setdefault(tuple(row), []).append(row)
    world.lab.add(*map(frame, shapes.values()), again=True)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("played"))
    for name, stop in STOPS.items():
        world.freeze(name, sample={"to": "2025-09-09", "where": {"kind": ["league"]}}, stop=stop)
    world.at(FIRST - 2 * HOUR).prepare(GAMES)
    world.add([g.listing(kind="league") for g in GAMES])
    world.add([hindsight(g, game=f"spare-{g.id}") for g in SPARE])
    world.add([hindsight(g, **g.fixture(game=None, home=f"Nick {g.id}")) for g in SPARE])
    world.at(FIRST + 4 * HOUR)
    return world


def copy_of(played, root):
    world = World(root)
    shutil.copytree(played.root, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".harness*"))
    return world.at(played.now)


def verdicts(world):
    return {
        g["protocol"]: (g["hypotheses"]["claim"], g["summary"][0])
        for g in world.end().lab.grade()["gradings"]
    }


@pytest.fixture(scope="module")
def honest(played, tmp_path_factory):
    world = copy_of(played, tmp_path_factory.mktemp("honest"))
    world.add([g.result() for g in GAMES])
    found = verdicts(world)
    assert {finding["verdict"] for finding, _ in found.values()} == {"inconclusive"}
    return found


@pytest.mark.parametrize("move", MOVES)
def test_no_move_on_every_lost_game_changes_the_test_without_it(played, honest, tmp_path, move):
    world = copy_of(played, tmp_path)
    world.add([g.result() for g in GAMES])
    seal(world.at(FIRST + 5 * HOUR), [row for game in LOST for row in MOVES[move](game)])
    for name, (finding, _) in verdicts(world).items():
        without = finding["overrides"]["without"] if finding["overrides"] else finding
        assert finding["verdict"] == "inconclusive"
        assert without["difference"] == pytest.approx(honest[name][0]["difference"])


steps = st.tuples(st.sampled_from(sorted(MOVES)), st.sampled_from([LOST, LOST[::2], LOST[1::2], WON[::3]]))


@settings(max_examples=25)
@given(before=st.lists(steps, max_size=1), after=st.lists(steps, min_size=1, max_size=3))
def test_any_moves_leave_the_verdict_no_better_or_the_headline_says_so(
    played, tmp_path_factory, before, after
):
    world = copy_of(played, tmp_path_factory.mktemp("moves"))
    # The first word on a result is taken on trust, so before the true ones it is not a false one.
    first = [(move, games) for move, games in before if move not in list(MOVES)[:3]]
    for move, games in [*first, (None, GAMES), *after]:
        world.at(world.now + MINUTE)
        seal(world, [row for game in games for row in (MOVES[move](game) if move else [game.result()])])
    for finding, headline in verdicts(world).values():
        assert finding["verdict"] != "supported" or "after the start, it would be" in headline


@pytest.mark.parametrize("stop", ["fifty games", "sequential"])
def test_a_game_keeps_its_place_when_its_start_is_moved_afterwards(played, honest, tmp_path, stop):
    world = copy_of(played, tmp_path)
    world.add([g.listing(start=FIRST - MINUTE) for g in WON], [g.result() for g in GAMES])
    assert verdicts(world)[stop] == honest[stop]


def test_cancelling_over_sealed_finals_shows_both_verdicts_everywhere(played, tmp_path):
    world = copy_of(played, tmp_path)
    world.add([g.result() for g in GAMES], [g.status("cancelled") for g in LOST[:30]])
    grading = world.end().grade("to the end")
    both = grading["hypotheses"]["claim"]["overrides"]
    assert (both["verdict_with"], both["verdict_without"], both["without"]["games"]) == (
        "supported",
        "inconclusive",
        90,
    )
    said = "supported with the entries that changed sealed facts after the start, and inconclusive without"
    verified = world.lab.verify(recompute=True)
    assert said in verified["protocols"][0]["headline"]
    for page in (grading["report"], "reports/README.md"):
        assert said in (world.root / page).read_text("utf-8")


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        (lambda g: g.status("cancelled"), "voided"),
        (lambda g: settlement(g, "void"), "voided"),
        (lambda g: settlement(g, "push"), "settled"),
        (lambda g: settlement(g, "won"), "settled"),
    ],
)
def test_a_first_word_with_no_result_behind_it_is_counted_in_the_headline(played, tmp_path, row, kind):
    world = copy_of(played, tmp_path)
    world.add([g.result() for g in WON + LOST[30:]], [row(g) for g in LOST[:30]])
    finding, headline = verdicts(world)["to the end"]
    assert (finding["verdict"], finding["doubts"][kind]) == ("supported", 30)
    assert f"In the worst case for 30 questions {kind} after the start" in headline
    assert headline in str(world.lab.verify()["protocols"])


def skilled(count=60):
    return [replace(g, model=0.8 if g.home_wins else 0.2) for g in coin_flips(count, seed=1)]


def test_a_void_or_a_correction_that_cannot_matter_leaves_a_clean_headline(world):
    games = skilled()
    world.freeze(stop={"planned": 60})
    world.prepare(games)
    world.finish(games[1:])
    world.add(games[0].status("cancelled"), flipped(games[1]).result())
    grading = world.end().grade()
    assert grading["summary"][0].startswith("Supported")
    assert grading["summary"][0].endswith("over 59 games.")
    assert grading["hypotheses"]["claim"]["overrides"]["verdict_without"] == "supported"
    assert "Without the later changes: difference" in (world.root / grading["report"]).read_text("utf-8")


def test_an_override_cannot_hide_a_contradiction_in_silence(world):
    games = [replace(g, model=1 - g.model) for g in skilled()]
    world.freeze(stop={"planned": 60})
    world.prepare(games)
    world.finish(games)
    world.add([flipped(g).result() for g in games[:37]])
    assert "inconclusive with the entries" in (headline := world.end().grade()["summary"][0])
    assert headline.endswith("and contradicted without them.")


def test_a_sequential_test_goes_on_until_it_would_have_stopped_without_a_correction(world):
    games = [replace(g, start=FIRST + n * HOUR) for n, g in enumerate(skilled(120))]
    world.freeze(stop={"sequential": True})
    world.prepare(games)
    world.at(games[39].start + MINUTE).add([flipped(g).result() for g in games[:16]])
    world.add([g.result() for g in games[:40]])
    grading = world.grade()
    assert (grading["state"], grading["hypotheses"]["claim"]["because"]) == ("interim", "overrides")
    world.finish(games)
    assert (world.grade()["state"], world.finding()["verdict"]) == ("final", "supported")


@pytest.mark.parametrize(("publisher", "verdict"), [("espn", "supported"), (None, "inconclusive")])
def test_a_publishers_correction_stands(played, tmp_path, publisher, verdict):
    from harness.reading.source import Options, read
    from harness.sealing.seal import seal as seal_readings

    world = copy_of(played, tmp_path)
    world.add([g.result() for g in GAMES])
    reading = read(frame(flipped(g).result() for g in LOST), "scores", Options())
    seal_readings(world.lab.open(), [reading], feed="espn", extra={"publisher": publisher})
    assert verdicts(world)["to the end"][0]["verdict"] == verdict


@pytest.mark.parametrize("late", ["listing", "where"])
def test_games_that_are_let_in_afterwards_are_counted_in_the_headline(world, late):
    world.freeze(sample={"where": {"kind": ["league"]}}, stop={"planned": len(WON)})
    ahead = GAMES if late == "where" else []
    world.add([g.listing() for g in ahead], [g.forecast() for g in WON], [r for g in WON for r in g.prices()])
    world.at(FIRST + DAY).add([g.listing(kind="league") for g in WON], [g.result() for g in WON])
    assert (
        f"{len(WON)} questions let in after the start, it would be inconclusive"
        in world.end().grade()["summary"][0]
    )


@pytest.mark.parametrize("trick", ["alias", "revised stat", "did not play"])
def test_a_lost_prop_cannot_be_won_or_dropped_afterwards(world, trick):
    def prop(game, **more):
        return {"game": game.id, "market": "points", "subject": f"Smith {game.id}"} | more

    world.freeze(sample={"markets": ["points"]}, stop={"planned": 90})
    world.add(
        [g.listing() for g in GAMES],
        [g.forecast(**prop(g, line=20.5, outcome="over")) for g in GAMES],
        [row for g in GAMES for row in g.prices(sides=("over", "under"), **prop(g, line=20.5))],
    )
    true, false = ({g.id: 30 if g.home_wins == right else 10 for g in GAMES} for right in (True, False))
    world.at(FIRST + DAY).add([prop(g, value=true[g.id]) for g in (WON if trick == "alias" else GAMES)])
    if trick == "alias":
        world.add([prop(g, value=false[g.id], subject=f"B. Smith {g.id}") for g in LOST])
        world.add([alias(f"B. Smith {g.id}", f"Smith {g.id}") for g in LOST])
    else:
        world.add(
            [prop(g, value=false[g.id]) if trick == "revised stat" else prop(g, played=False) for g in LOST]
        )
    grading = world.end().grade()
    finding = grading["hypotheses"]["claim"]
    assert (finding["verdict"], finding["overrides"]["verdict_with"]) == ("inconclusive", "supported")
    assert {row["game"] for row in grading["after_start"]} == {g.id for g in LOST}


def test_a_name_is_fixed_at_the_real_start_of_a_game_first_listed_for_later(world):
    world.freeze(stop={"planned": 90})
    world.add([g.listing(start=FIRST + 60 * DAY) for g in GAMES])
    world.prepare(GAMES)
    world.at(FIRST + DAY).add([{"game": g.id, "winner": f"Nick {g.id}"} for g in GAMES])
    world.add([alias(f"Nick {g.id}", g.home if g.model > g.market else g.away) for g in GAMES])
    assert world.end().finding()["because"] == "overrides"


@pytest.mark.parametrize("stop", [{}, {"sequential": True}, {"games": 30}])
@pytest.mark.parametrize("start", [lambda _: FIRST, lambda n: FIRST + n * MINUTE, lambda _: "2025-09-07"])
def test_one_game_under_many_ids_is_one_piece_of_evidence(world, stop, start):
    games = [Game(f"g{n}", FIRST, *["Bills", "Jets"][:: 1 - n % 2 * 2], 0.9, 0.5) for n in range(40)]
    world.freeze(stop=stop)
    world.add([g.listing(start=start(n)) for n, g in enumerate(games)], [g.forecast() for g in games])
    world.add([row for g in games for row in g.prices(lead=2 * DAY)])
    world.finish(games)
    finding = world.end().finding()
    assert (finding["verdict"], finding["because"], finding["effective_games"]) == (
        "inconclusive",
        "few_games",
        1,
    )
    assert finding["games"] == 1 or start(1) != FIRST


def test_a_leaderboard_names_no_service_that_needs_an_override_or_a_missing_result(played, tmp_path):
    def board(root, results):
        world = World(root)
        forecasters = {"services": MODEL | {"name": "*"}, "market": MARKET}
        world.freeze(forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})
        world.prepare(GAMES)
        world.at(FIRST + DAY).add(*results)
        [row] = world.grade()["leaderboard"]
        assert row["against_market"]["high"] < 0
        return row["beats_market"], bool(row["doubts"])

    true, lucky = [g.result() for g in GAMES], [g.result() for g in WON]
    assert board(tmp_path / "a", [lucky, [flipped(g).result() for g in LOST]]) == (True, False)
    assert board(tmp_path / "b", [true, [flipped(g).result() for g in LOST]]) == (False, False)
    assert board(tmp_path / "c", [lucky]) == (False, False)
    assert board(tmp_path / "d", [lucky, [g.status("cancelled") for g in LOST]]) == (True, True)


def test_two_unrelated_games_listed_afterwards_cannot_unmatch_a_loss(world):
    world.freeze(hypotheses={"claim": CLAIM})
    games = GAMES[:4]
    world.add([g.listing() for g in games], [row for g in games for row in g.prices()])
    world.add([g.forecast(**g.fixture(game=None, start="2025-09-08")) for g in games])
    world.finish(games)
    series = [Game(f"s{n}", FIRST + (200 + n) * DAY, "Alder", "Birch") for n in range(2)]
    world.add([g.listing() for g in series])
    finding = world.end().finding()
    assert (finding["overrides"] or {"without": finding})["without"]["games"] == 4


@pytest.mark.parametrize("disguise", ["a moved start", "a result in between"])
def test_a_late_void_or_settlement_cannot_be_disguised(played, tmp_path, disguise):
    world = copy_of(played, tmp_path)
    if disguise == "a moved start":
        steps = [
            [g.result() for g in WON],
            *(
                [row for g in LOST for row in MOVES[move](g)]
                for move in ("cancel it", "move it before its forecast")
            ),
        ]
    else:
        steps = [
            [settlement(g, "won") for g in LOST],
            [g.result() for g in GAMES],
            [settlement(g, "won") for g in LOST],
        ]
    for rows in steps:
        seal(world, rows)
    for finding, headline in verdicts(world).values():
        assert finding["verdict"] != "supported" or "In the worst case for" in headline
    assert verdicts(world)["to the end"][0]["doubts"]


def test_a_league_cannot_be_given_a_new_meaning_to_choose_between_aliases(world):
    games, sides = GAMES[:5], ("home", "away")
    world.freeze()
    world.add([g.listing() for g in games], [row for g in games for row in g.prices()])
    world.add(
        [alias(f"Pick {g.id}", getattr(g, side)) | {"league": side + g.id} for g in games for side in sides]
    )
    world.add([g.forecast(outcome=f"Pick {g.id}") for g in games])
    world.finish(games)
    for name in ("junk", "test"):
        world.add([alias(sides[not g.home_wins] + g.id, name) | {"league": "*"} for g in games])
    assert world.end().finding()["games"] == 0


def test_a_listing_dated_far_ahead_cannot_be_retracted_after_the_real_start(world):
    world.freeze(sample={"where": {"kind": ["league"]}})
    [batch] = world.add(LOST[0].listing(start=FIRST + 60 * DAY, kind="league"))["batches"]
    world.prepare(LOST[:1])
    world.finish(LOST[:1])
    world.lab.retract(batch["entry"], "The wrong date.")
    assert world.states() == {"scored": 1}


def test_an_archives_price_cannot_be_replaced_afterwards(world):
    world.freeze(
        forecasters={"model": MODEL, "market": MARKET | {"archive": True, "books": ["north"]}},
        stop={"planned": 90},
    )
    world.prepare(GAMES)
    world.finish(GAMES)
    world.add([row for g in LOST for row in g.prices(0.2 if g.home_wins else 0.8)])
    assert world.end().finding()["because"] == "overrides"


def test_cancelling_and_moving_its_games_does_not_let_an_amendment_restart_a_test(world):
    world.freeze()
    world.prepare(LOST)
    world.at(FIRST + DAY).add(
        [g.status("cancelled") for g in LOST], [g.listing(start=FIRST - 30 * DAY) for g in LOST]
    )
    world.write(stop={"games": 59})
    page = world.lab.amend("test", "A typo.")["page"]
    assert f"**{len(LOST)} games of the sample had started,**" in (world.root / page).read_text("utf-8")
    assert not world.grade()["amendments"][0]["registered"]


@pytest.mark.parametrize("mishap", ["a team spelt otherwise", "an archive's own ids", "a new date told late"])
def test_an_honest_author_keeps_a_clean_verdict(world, mishap):
    games, archive = skilled(), mishap == "an archive's own ids"
    market = MARKET | ({"archive": True, "books": ["north"]} if archive else {})
    world.freeze(forecasters={"model": MODEL, "market": market}, stop={"games": 60})
    world.add([g.listing() for g in games], [g.forecast() for g in games])
    if archive:
        theirs = [replace(g, id=f"x{g.id}") for g in games]
        world.at(FIRST + DAY).add(
            [g.listing(home=g.home.upper()) for g in theirs], [r for g in theirs for r in g.prices()]
        )
    else:
        world.add([row for g in games for row in g.prices()])
    if mishap == "a new date told late":
        world.at(FIRST - HOUR).add(games[0].status("postponed"))
        world.at(FIRST + 3 * HOUR).add(games[0].listing(start=FIRST + DAY))
    world.at(FIRST + 2 * DAY)
    if mishap == "a team spelt otherwise":
        world.add([g.result() | g.fixture(game=None, home=f"{g.home} FC") for g in games])
        world.add([alias(f"{g.home} FC", g.home) for g in games])
    else:
        world.add([g.result() for g in games])
    grading = world.grade()
    assert (grading["state"], grading["summary"][0][:9]) == ("final", "Supported")
    assert grading["summary"][0].endswith("over 60 games.")
