"""A whole season through `run`, against The Odds API on its worst behaviour."""

import itertools
import logging
import statistics

import pytest

from harness.commands.run import run
from harness.commands.verify import verify
from harness.feeds.web import Web
from tests.feeds.publishers import FAULTS, HOUR, KEY, MINUTE, Answer, OddsApi, nfl_season

WEEKS, GAMES_A_WEEK = 17, 16
# Each week has runs this many hours after its first kick-off: Thursday, Sunday, Monday and Tuesday.
RUNS = (-3, 59, 91, 108)
# By week and run. A fault lasts the whole run, so it outlives every retry.
OUTAGES = {(week + 1, (0, 3, 2)[week % 3]): fault for week, fault in enumerate(FAULTS)}
SKIPPED = {(11, 0), (12, 2), (13, 3)}
DOUBLED = {(0, 1), (14, 3)}


def forecast(game):
    return round(0.5 + (game.chance - 0.5) * 0.6, 3)


def drop_forecasts(folder, week, games):
    """Under nicknames and without the publisher's ids, as a model would write them."""
    rows = [
        f"nfl,{game.start.isoformat()},{game.home.split()[-1]},{game.away.split()[-1]},moneyline,home,{forecast(game)}"
        for game in games
    ]
    content = "\n".join(["league,start,home,away,market,outcome,prob", *rows])
    (folder / f"week-{week:02}.csv").write_text(content, encoding="utf-8")


def direct_losses(api):
    """The Brier loss of model and market on each game, from the publisher's own record of what it served."""
    served = {what: [at for at, asked, _ in api.calls if asked == what] for what in ("odds", "scores")}
    for game in api.games:
        cutoff = game.start - HOUR
        usable = [at for at in served["odds"] if cutoff - 24 * HOUR <= at <= cutoff]
        assert any(3.25 * HOUR <= at - game.start <= 72 * HOUR for at in served["scores"])
        if usable and game.score[0] != game.score[1]:
            quotes = [api.prices(game, book, max(usable)) for book in api.books]
            market = statistics.median(away / (home + away) for home, away in quotes)
            won = game.score[0] > game.score[1]
            yield (forecast(game) - won) ** 2, (market - won) ** 2


@pytest.mark.slow
def test_a_season_of_faults_ends_on_the_figures_of_a_direct_calculation(lab, publisher, caplog):
    for logger in ("harness", "httpx", "httpcore"):
        caplog.set_level(logging.DEBUG, logger)
    games = nfl_season(WEEKS)
    games[20].score = (20, 20)
    publisher.routes["*"] = api = OddsApi(lab.clock, games)
    feed = {"kind": "odds-api", "league": "nfl", "markets": ["moneyline"], "base_url": publisher.url}
    lab.set_feeds(feed, {"kind": "folder", "forecaster": "model"})
    lab.freeze(sample={"to": "2028-01-03"}, report={"every": "7d"})
    (lab.root / "inbox").mkdir()

    # These hit Sunday's first paid call, and are over by the next try.
    hiccups = itertools.cycle(["429", "502", "page", "empty", "cut short"])
    said = []
    for week, slot in itertools.product(range(WEEKS), range(len(RUNS))):
        slate = games[week * GAMES_A_WEEK :][:GAMES_A_WEEK]
        drop_forecasts(lab.root / "inbox", week, slate)
        outage = OUTAGES.get((week, slot))
        for repeat in range(0 if (week, slot) in SKIPPED else 2 if (week, slot) in DOUBLED else 1):
            lab.clock.now = slate[0].start + RUNS[slot] * HOUR + (7 * week % 50 + repeat) * MINUTE
            publisher.faults = [FAULTS[outage]] * 20 if outage else []
            if slot == 1:
                publisher.faults = [Answer([]) if week == 5 else None, FAULTS[next(hiccups)]]
            head, calls = lab.workspace.ledger.head, len(api.calls)
            result = run(lab.workspace, Web(lambda _: None, timeout=0.05 if outage == "time-out" else 20))
            said.append(result)
            assert (result["ok"], result["errors"], len(result["gradings"])) == (not outage, [], 1)
            assert result["feeds"][1]["ok"]
            if repeat:
                assert (lab.workspace.ledger.head, len(api.calls)) == (head, calls)

    (grading,) = result["gradings"]
    found = grading["hypotheses"]["beats"]
    model, market = zip(*direct_losses(api), strict=True)
    gaps = [ours - theirs for ours, theirs in zip(model, market, strict=True)]
    expected = {
        "games": len(gaps),
        "forecaster_score": statistics.mean(model),
        "against_score": statistics.mean(market),
        "difference": statistics.mean(gaps),
        "se": statistics.stdev(gaps) / len(gaps) ** 0.5,
    }
    assert grading["state"] == "final"
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)
    states = {state: count for state, count in found["accounting"].items() if count}
    # The run that was skipped on a Thursday leaves that night's forecast late.
    assert states == {"scored": len(gaps), "push": 1, "late": 1, "unpriced": len(games) - len(gaps) - 2}
    assert len(gaps) > 200
    assert verify(lab.workspace)["ok"]
    assert (lab.root / "site/index.html").is_file()
    assert KEY not in f"{said} {caplog.text}"
    assert lab.files_holding(KEY) == []
