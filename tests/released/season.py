"""The simulated season that each release writes into a lab, for every later release to open.

    python -m tests.released.season tests/released/format-N

Run it once, on the release's own commit. The lab stops in mid-season, and the tests play the rest.
"""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.kit import CLAIM, DAY, DEFAULT_MARKET, FIRST, HOUR, MODEL, World, season
from tests.ledger.authority import Authority

KEY = "The rows under this key are simulated."
WEEK, PER_WEEK, WEEKS_PLAYED = 7 * DAY, 30, 2
GAMES = [
    replace(game, start=FIRST + n // PER_WEEK * WEEK)
    for n, game in enumerate(season(4 * PER_WEEK, seed=9, market_noise=2.5))
]


def week(number):
    return GAMES[number * PER_WEEK : (number + 1) * PER_WEEK]


def play(world, number, price_lead=2 * HOUR):
    games = week(number)
    world.at(games[0].start - 2 * HOUR)
    tips = [game.forecast(forecaster="tipster", prob=0.55) for game in games]
    world.add([game.forecast() for game in games] + tips)
    world.add([row for game in games for row in game.prices(lead=price_lead)], withhold=number == 0)
    world.finish(games)


def write(folder, scratch):
    world = World(folder, name="A released lab")
    world.forecasters = {"model": MODEL, "market": DEFAULT_MARKET}
    settings = (folder / "lab.yaml").read_bytes()
    fortnight = {"to": "2025-09-14"}
    with Authority(scratch / "authority", lambda: world.now) as authority:
        authority.witness(folder)
        world.add([game.listing() for game in GAMES])
        world.freeze("fixed", sample=fortnight)
        world.freeze("sequential", stop={"sequential": True})
        world.freeze("amended", sample=fortnight)
        world.freeze("withdrawn")
        world.freeze("running", sample={"to": "2025-09-28"})
        world.freeze(
            "board",
            sample=fortnight,
            forecasters={"services": MODEL | {"name": "*"}, "market": DEFAULT_MARKET},
            hypotheses={},
            describe={"leaderboard": True},
        )
        # A price that is hours older than its forecast counted when these were frozen.
        play(world, 0, price_lead=6 * HOUR)
        world.lab.grade("running")
        world.write("amended", sample=fortnight, hypotheses={"claim": CLAIM | {"score": "log"}})
        world.lab.amend("amended", "Log loss suits it better.")
        world.lab.withdraw("withdrawn", "The model was retired.")
        play(world, 1)
        world.at(world.now + DAY).lab.grade()
        slip = week(1)[0]
        world.at(world.now + DAY).add(replace(slip, home_wins=not slip.home_wins).result())
        world.lab.grade("fixed", "amended", "running", "board", "sequential")
        shutil.copy(authority.root, folder / "authority.pem")
    (folder / "lab.yaml").write_bytes(settings)
    for unshared in (".harness", ".harness-journal", "results/withheld"):
        shutil.rmtree(folder / unshared)


if __name__ == "__main__":
    os.environ |= {"HARNESS_KEY": KEY, "no_proxy": "*"}
    with TemporaryDirectory() as scratch:
        write(Path(sys.argv[1]).resolve(), Path(scratch))
