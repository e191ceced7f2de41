"""A forward season of two weeks, small enough to play many times."""

import json
from dataclasses import replace
from datetime import timedelta

from harness import Lab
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
GAMES = range(6)


def kickoff(week):
    return START + timedelta(days=7 * week + 1)


def table(header, rows):
    return "\n".join([header, *rows, ""]).encode()


def start_lab(root, clock):
    lab = Lab(root, clock=clock)
    lab.init(name="Test lab")
    draft(lab, "nfl")
    return lab


def draft(lab, name, text=PROTOCOL):
    (lab.path / "protocols").mkdir(exist_ok=True)
    (lab.path / f"protocols/{name}.yaml").write_bytes(text.encode())


def games(week):
    rows = [f"w{week}g{g},test,{kickoff(week).isoformat()},Home {g},Away {g}" for g in GAMES]
    return table("game,league,start,home,away", rows)


def forecasts(week, lean=0.0):
    rows = [f"w{week}g{g},model,moneyline,home,{0.35 + g / 20 + lean:.2f}" for g in GAMES]
    return table("game,forecaster,market,outcome,prob", rows)


def prices(week):
    quoted = (kickoff(week) - timedelta(hours=3)).isoformat()
    sides = [("home", 1.8), ("away", 2.1)]
    rows = [f"w{week}g{g},book,moneyline,{side},{price},{quoted}" for g in GAMES for side, price in sides]
    return table("game,book,market,outcome,price,quoted_at", rows)


def results(week):
    return table("game,home_score,away_score", [f"w{week}g{g},{20 + g % 3 * 4},21" for g in GAMES])


def before_the_games(lab, week, withhold=None):
    lab.clock.now = kickoff(week) - timedelta(hours=2)
    warnings = lab.add(games(week), forecasts(week))["warnings"]
    return warnings + lab.add(prices(week), withhold=withhold)["warnings"]


def after_the_games(lab, week):
    lab.clock.now = kickoff(week) + timedelta(days=1)
    lab.add(results(week))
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
