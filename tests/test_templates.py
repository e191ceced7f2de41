"""Each shipped study runs as written, from `new` to its final report, on a simulated season."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import poisson

import harness
from tests.kit import follow
from tests.reports.made import Read

pytestmark = pytest.mark.slow

TEMPLATES = Path(harness.__file__).parent / "protocol" / "templates"
OPENING = datetime(2027, 9, 1, tzinfo=UTC)
START = OPENING + timedelta(days=2)
GAMES = 90
PROPS = ["player_pass_yds", "player_rush_yds", "player_reception_yds"]

# What each study's page must show.
SHOWN = {
    "model-vs-market": ["Running difference", "coin"],
    "market-baseline": ["By league", "Leagues cannot be compared", "in this very sample", "Isotonic"],
    "props": ["Standard error, clustered by game", "Plain standard error", "player_rush_yds"],
    "line-movement": ["1.5 × “close”", "Brier score of “signal”"],
    "blend": ["Brier score of “mix”", "Weight of “model”", "corrected for 2 tests"],
    "devig": ["Grid of 961 beta scores", "20–35%", "Gap"],
    "scorelines": ["Draw happened", "Root", "Home ↓", "Calibration: scorelines", "Calibration: home, draw"],
    "leaderboard": ["Against market", "Five Stars", "Return"],
    "margins": ["Absolute error of “spread”", "Bias", "Taking its side"],
    "distributions": ["Continuous ranked probability score", "Held", "Brier score of “book”"],
    "two-entrants": ["90 matches", "Each entrant's chance"],
    "field": ["90 events", "Calibration: entrants"],
}
# These need a close, and are run in tests/grading/test_gain_templates.py.
OF_GAINS = {"bets", "closing-line-value", "move"}


def schedule(league):
    """Games a few minutes apart, so that one batch of fresh prices serves them all."""
    starts = [(START + timedelta(minutes=10 * n)).isoformat() for n in range(GAMES)]
    ids = [f"{league}-{n}" for n in range(GAMES)]
    sides = {side: [f"{side} side {n}" for n in range(GAMES)] for side in ("home", "away")}
    return pd.DataFrame({"game": ids, "league": league, "start": starts, **sides})


def quotes(questions, logit, sides, quoted_at):
    return pd.concat(
        questions.assign(book="draftkings", outcome=side, price=0.96 / chance, quoted_at=quoted_at)
        for side, chance in zip(sides, (expit(logit), expit(-logit)), strict=True)
    )


def american_football(rng):
    """The tables to seal before the games, and those to seal after."""
    games = schedule("nfl")
    lines = games[["game"]].assign(market="moneyline")
    props = games[["game"]].merge(pd.DataFrame({"market": PROPS}), how="cross").assign(subject="A Player")
    truth, edge = rng.normal(0.2, 0.8, GAMES).clip(-2, 2), rng.normal(0, 0.2, len(props))
    early = (START - timedelta(hours=2)).isoformat()

    def noisy(logit, noise):
        return logit + rng.normal(0, noise, len(logit))

    picks = lines.assign(outcome="home")
    price = 0.96 / expit(truth)
    before = [
        games,
        quotes(lines, noisy(truth, 0.2), ("home", "away"), "open"),
        quotes(lines, truth, ("home", "away"), early),
        quotes(props.assign(line=50.5), edge, ("over", "under"), early),
        picks.assign(forecaster="model", prob=expit(noisy(truth, 0.6))),
        props.assign(line=50.5, outcome="over", forecaster="model", prob=expit(noisy(edge, 0.4))),
        picks.assign(forecaster="Sharp Picks", prob=expit(noisy(truth, 0.2)), price=price),
        picks.assign(forecaster="Five Stars", price=price, confidence="5 stars"),
        picks.assign(forecaster="Newcomer", prob=0.6)[-5:],
    ]
    home_won, over = rng.random(GAMES) < expit(truth), rng.random(len(props)) < expit(edge)
    results = games[["game"]].assign(home_score=np.where(home_won, 24, 17), away_score=20)
    return before, [results, props.assign(value=np.where(over, 70, 30))]


def football(rng):
    games = schedule("epl")
    rates = rng.uniform(0.9, 1.9, (GAMES, 2))
    home, away = np.divmod(np.arange(81), 9)
    cells = pd.DataFrame({"outcome": [f"{h}-{a}" for h, a in zip(home, away, strict=True)]})
    rows = games[["game"]].assign(market="score").merge(cells, how="cross")
    before = [games]
    for name, noise in ("model", 0.05), ("rival", 0.2):
        guess = rates * np.exp(rng.normal(0, noise, rates.shape))
        prob = poisson.pmf(home, guess[:, :1]) * poisson.pmf(away, guess[:, 1:])
        before.append(rows.assign(forecaster=name, prob=prob.ravel()))
    goals = rng.poisson(rates)
    return before, [games[["game"]].assign(home_score=goals[:, 0], away_score=goals[:, 1])]


def numbers(rng):
    """More about the games of `american_football`."""
    games, early = schedule("nfl")[["game"]], (START - timedelta(hours=2)).isoformat()
    catches = games.assign(market="player_receptions", subject="A Player")
    draws = catches.merge(pd.DataFrame({"sample": range(20)}), how="cross")
    spreads = quotes(games.assign(market="spread"), np.zeros(GAMES), ("home", "away"), early)
    before = [
        games.assign(forecaster="model", market="margin", predicted=rng.normal(1, 3, GAMES)),
        spreads.assign(line=np.where(spreads["outcome"] == "home", -1.5, 1.5)),
        *(
            draws.assign(forecaster=name, predicted=rng.poisson(mean, len(draws)))
            for name, mean in (("model", 4), ("rival", 5))
        ),
        quotes(catches.assign(line=3.5), np.zeros(GAMES), ("over", "under"), early),
    ]
    return before, [catches.assign(value=rng.poisson(4, GAMES))]


def tennis(rng):
    games, early = (
        schedule("atp").rename(columns={"home": "player_1", "away": "player_2"}),
        START - timedelta(hours=2),
    )
    lines, lean = games[["game"]].assign(market="moneyline"), rng.normal(0, 1, GAMES)
    sides = games["player_1"], games["player_2"]
    picks = lines.assign(forecaster="model", outcome=sides[0], prob=expit(1.2 * lean))
    winners = games[["game"]].assign(winner=np.where(rng.random(GAMES) < expit(lean), *sides))
    return [games, picks, quotes(lines, lean, sides, early.isoformat())], [winners]


def racing(rng):
    races, names = (
        schedule("racing").drop(columns=["home", "away"]),
        [f"Horse {letter}" for letter in "ABCDEF"],
    )
    runners = races[["game"]].assign(market="outright").merge(pd.DataFrame({"outcome": names}), how="cross")
    truth = rng.dirichlet(np.full(6, 4), GAMES)
    before = [
        races,
        runners.assign(
            forecaster="model", fair_price=(1 + rng.uniform(0.8, 1.2, truth.shape) * (1 / truth - 1)).ravel()
        ),
        runners.assign(
            book="b", price=0.9 / truth.ravel(), quoted_at=(START - timedelta(hours=2)).isoformat()
        ),
    ]
    return before, [races[["game"]].assign(winner=[rng.choice(names, p=chances) for chances in truth])]


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    """One lab that has frozen every template, untouched, and played the season: its folder and gradings."""
    root, now = tmp_path_factory.mktemp("studies"), [OPENING]
    lab = harness.Lab(root, clock=lambda: now[0])
    lab.init(name="Studies")

    def freeze(mode):
        for template in sorted(TEMPLATES.glob("*.yaml")):
            if template.stem in SHOWN and f"\nmode: {mode}" in template.read_text(encoding="utf-8"):
                lab.new(template.stem, template.stem)
                lab.freeze(template.stem)

    rng = np.random.default_rng(3)
    sports = [american_football(rng), football(rng), numbers(rng), tennis(rng), racing(rng)]
    freeze("forward")
    now[0] = START - timedelta(minutes=90)
    lab.add(*(table for before, _ in sports for table in before))
    now[0] = START + timedelta(days=30)
    lab.add(*(table for _, after in sports for table in after))
    freeze("retrospective")
    now[0] = START + timedelta(days=200)
    return root, {grading["protocol"]: grading for grading in lab.grade()["gradings"]}


def test_every_shipped_study_is_run():
    assert {template.stem for template in TEMPLATES.glob("*.yaml")} == {*SHOWN, *OF_GAINS}


@pytest.mark.parametrize("template", SHOWN)
def test_a_template_runs_as_written_to_a_finished_page(season, template):
    root, gradings = season
    grading = gradings[template]
    assert grading["state"] == "final"
    for finding in grading["hypotheses"].values():
        assert finding["games"] == GAMES
        assert finding["verdict"] != "pending"
    report = root / grading["report"]
    page = Read(report.read_bytes())
    shown = " ".join([page.text, *page.alts]).lower()
    assert [words for words in SHOWN[template] if words.lower() not in shown] == []
    assert all((report.parent / link).is_file() for link in page.links)
    assert not {"none", "nan"} & {cell.lower() for row in page.rows for cell in row}


def test_the_leaderboard_ranks_only_services_with_enough_probabilities(season):
    rows = {row["service"]: row for row in season[1]["leaderboard"]["leaderboard"]}
    assert rows["Sharp Picks"]["against_market"]["questions"] == GAMES
    assert (rows["Newcomer"]["rank"], rows["Newcomer"]["questions"]) == (None, 5)
    assert (rows["Five Stars"]["brier"], rows["Five Stars"]["flat_return"]["picks"]) == (None, GAMES)


def test_the_manual_lists_every_template_and_its_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "studies.md").read_text(encoding="utf-8")
    assert all(f"| `{template}`" in page for template in {*SHOWN, *OF_GAINS})
    harness.Lab(tmp_path).init()
    monkeypatch.chdir(tmp_path)
    assert "player_pass_yds" in follow(page, monkeypatch)["harness check week-one"]
