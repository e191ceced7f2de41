"""A month unattended, which must end on the figures of a direct calculation."""

import statistics
from collections import defaultdict
from datetime import timedelta

import pytest
import yaml

from harness.commands.verify import verify
from harness.commands.workflow import write_workflow
from tests.feeds import season
from tests.feeds.publishers import HOUR, MINUTE
from tests.feeds.replies import espn_event
from tests.feeds.season import FIRST, LINES, Books, Espn, FootballData, job, serve

NOVEMBER = {"from": "2027-11-01", "to": "2027-11-30"}
BOOKS = ("draftkings", "fanduel")


@pytest.fixture(autouse=True)
def on_github(publisher, monkeypatch):
    monkeypatch.setenv("HARNESS_EPHEMERAL", "1")
    monkeypatch.setenv("HARNESS_KEY", "a long passphrase for tests")


def test_the_job_here_is_the_workflows(tmp_path):
    steps = yaml.safe_load(write_workflow(tmp_path).read_bytes())["jobs"]["run"]["steps"]
    scripts = " ".join(step["run"] for step in steps if step.get("name") in ("Collect", "Forecast", "Run"))
    words = scripts.split()
    assert [words[n + 1] for n, word in enumerate(words) if word == "harness"] == [
        "collect",
        "board",
        "add",
        "run",
    ]


def play(lab, publisher, kinds, sample, model, runs):
    lab.set_feeds(*({"kind": kind, "base_url": publisher.url} for kind in kinds))
    lab.clock.now = FIRST
    lab.freeze(sample=NOVEMBER | sample, report={"every": "30d"})
    for at in runs:
        collected, ran = job(lab, model, at)
        assert (collected["ok"], ran["ok"]) == (True, True), (at, collected, ran)
        assert collected["warnings"] == [], at
    assert verify(lab.workspace)["ok"]
    [grading] = ran["gradings"]
    assert grading["state"] == "final"
    return grading["hypotheses"]["beats"]


def fair(api, game, call, player=None):
    """The books' median, without their fee, at the last call before the game's cutoff."""
    at = max(at for at, what, _ in api.calls if what == call and at <= game.start - HOUR)
    implied = [[1 / price for price in api.offer(game, book, at, player)] for book in api.books]
    middle = [statistics.median(book[k] / sum(book) for book in implied) for k in range(len(implied[0]))]
    return [share / sum(middle) for share in middle]


def brier(chances, happened):
    return statistics.mean((chance - (k == happened)) ** 2 for k, chance in enumerate(chances))


def assert_figures(found, losses, **others):
    """`losses` has each question's game, the model's loss and the market's."""
    gaps, by_game = [ours - theirs for _, ours, theirs in losses], defaultdict(float)
    for (game, *_), gap in zip(losses, gaps, strict=True):
        by_game[game] += gap - statistics.mean(gaps)
    games = len(by_game)
    expected = {
        "games": games,
        "forecaster_score": statistics.mean(loss for _, loss, _ in losses),
        "against_score": statistics.mean(loss for *_, loss in losses),
        "se": (games / (games - 1) * sum(total**2 for total in by_game.values())) ** 0.5 / len(gaps),
    }
    assert {state: count for state, count in found["accounting"].items() if count} == {
        "scored": len(gaps)
    } | others
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)


def afternoons(days):
    return [FIRST + timedelta(day) + 21 * HOUR + 7 * MINUTE for day in range(days)]


@pytest.mark.slow
def test_nba_moneylines(lab, publisher):
    games = season.nba_month()
    games[40].misreported = games[40].score[::-1]
    preseason = espn_event(
        "1", "2027-11-03T23:00Z", teams=("Utah Jazz", "Adelaide 36ers"), season={"type": 1}
    )
    api = Books(lab.clock, games, BOOKS, "basketball_nba", ahead=36 * HOUR)
    serve(publisher, api, espn=Espn(lab.clock, games, [preseason]))
    model = {"home": 0.55, "away": 0.45}
    found = play(
        lab,
        publisher,
        ["odds-api", "espn"],
        {"league": "nba"},
        lambda row: model[row.outcome],
        afternoons(31),
    )
    losses = [
        (
            game.id,
            brier([0.55, 0.45], lost := game.score[0] < game.score[1]),
            brier(fair(api, game, "odds"), lost),
        )
        for game in games
    ]
    assert_figures(found, losses)
    assert sum(api.spent.values()) <= 31


@pytest.mark.slow
def test_nba_props(lab, publisher):
    games = season.nba_month(season.PLAYERS)
    api = Books(lab.clock, games, BOOKS, "basketball_nba", ahead=12 * HOUR)
    serve(publisher, api, espn=Espn(lab.clock, games))
    model, sample = {"over": 0.52, "under": 0.48}, {"league": "nba", "markets": list(LINES)}
    found = play(lab, publisher, ["odds-api", "espn"], sample, lambda row: model[row.outcome], afternoons(31))
    losses = []
    for game in games:
        for player, line in game.box.items():
            for market, value in zip(LINES, (line[0], sum(line)) if line else (), strict=False):
                prices, under = (
                    fair(api, game, f"events/{game.id}/odds", player + market),
                    value < LINES[market],
                )
                losses.append((game.id, brier([0.52, 0.48], under), brier(prices, under)))
    assert_figures(found, losses, void=sum(len(game.players) for game in games) * len(LINES) - len(losses))


@pytest.mark.slow
def test_the_bundesliga(lab, publisher):
    games = season.bundesliga_month()
    api = Books(lab.clock, games, ("williamhill", "unibet_uk"), "soccer_germany_bundesliga")
    serve(publisher, api, espn=Espn(lab.clock, games), football_data=FootballData(lab.clock, games))
    runs = [FIRST + timedelta(day) + 12 * HOUR for day in range(32) if day % 7 in (0, 4, 5, 6) or day == 31]
    model, sample = {"home": 0.45, "draw": 0.25, "away": 0.3}, {"league": "bundesliga", "markets": ["1x2"]}
    found = play(
        lab, publisher, ["odds-api", "espn", "football-data"], sample, lambda row: model[row.outcome], runs
    )
    losses = []
    for game in games:
        happened = 1 + (game.score[0] < game.score[1]) - (game.score[0] > game.score[1])
        losses.append(
            (game.id, brier(list(model.values()), happened), brier(fair(api, game, "odds"), happened))
        )
    assert_figures(found, losses)
