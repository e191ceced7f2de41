"""A forward season of two weeks, small enough to play many times."""

import json
from dataclasses import replace
from datetime import timedelta

from harness import Lab
from tests.kit import HOUR, Game, frame
from tests.ledger.labs import START, rebuild

PROTOCOL = """\
title: Does the model beat the market?
seen: No game has been played.
sample: {league: test, from: 2027-09-02, to: 2027-09-09, markets: [moneyline]}
forecasters:
  model: {kind: submitted}
  market: {kind: market, at: 1h}
hypotheses:
  beats-market:
    {claim: The model is better., forecaster: model, against: market, score: brier, expect: better}
"""


def kickoff(week):
    return START + timedelta(days=7 * week + 1)


def start_lab(root, clock):
    lab = Lab(root, clock=clock)
    lab.init(name="Test lab")
    draft(lab, "nfl")
    return lab


def draft(lab, name, text=PROTOCOL):
    (lab.path / "protocols").mkdir(exist_ok=True)
    (lab.path / f"protocols/{name}.yaml").write_bytes(text.encode())


def _round(week):
    return [
        Game(f"w{week}g{g}", kickoff(week), f"Home {g}", f"Away {g}", 0.35 + g / 20, 0.54, bool(g % 3))
        for g in range(6)
    ]


def games(week):
    return frame(game.listing() for game in _round(week))


def prices(week):
    return frame(row for game in _round(week) for row in game.prices(lead=3 * HOUR))


def before_the_games(lab, week, withhold=None):
    lab.clock.now = kickoff(week) - timedelta(hours=2)
    warnings = lab.add(games(week), frame(game.forecast() for game in _round(week)))["warnings"]
    return warnings + lab.add(prices(week), withhold=withhold)["warnings"]


def after_the_games(lab, week):
    lab.clock.now = kickoff(week) + timedelta(days=1)
    lab.add(frame(game.result() for game in _round(week)))
    return lab.grade()["gradings"][0]


def first(lab, kind):
    return next(entry for entry in lab.open().ledger.entries if entry.kind == kind)


def forge(lab, entry, **changes):
    """Rebuild the chain with one entry changed."""
    rebuild(lab.path, lambda entries: [replace(e, **changes) if e.n == entry.n else e for e in entries])


def edit_json(file, change):
    content = json.loads(file.read_bytes())
    change(content)
    file.write_text(json.dumps(content), "utf-8")


def named(result):
    return [problem["file"] for problem in result["problems"]]
