"""Small labs of picks and prices, for the tests of gains."""

from tests.kit import DAY, HOUR, MINUTE, MODEL, season

AT_PICK = {"kind": "market", "at": "forecast"}


def pick(game, price=1.9, **changes):
    return game.forecast(prob=None, price=price) | changes


def freeze(world, score, forecasters=None, market=AT_PICK, claim=None, **keys):
    forecasters = {"model": MODEL, "market": market} | (forecasters or {})
    tested = {"claim": "It gains.", "forecaster": "model", "against": "market", "score": score} | (
        claim or {}
    )
    world.freeze(forecasters=forecasters, hypotheses={"claim": tested}, **keys)


def looking_back(world, score, games, *tables, **keys):
    """The finding of a retrospective test, on picks that were made a day before their games."""
    starts = {game.id: game.start for game in games}
    dated = [
        [{"made_at": starts[row["game"]] - DAY} | row if "forecaster" in row else row for row in rows]
        for rows in tables
    ]
    world.end().add([g.listing() for g in games], *dated, [g.result() for g in games])
    freeze(world, score, mode="retrospective", **keys)
    return world.finding()


def together(count):
    """Games that start within a few minutes of each other."""
    return season(count, gap=MINUTE / 10)


def a_day_before(world, games, *tables, league="test"):
    """Seal the games, even prices and these tables."""
    world.at(games[0].start - DAY)
    prices = [row | {"quoted_at": world.now} for g in games for row in g.prices(0.5)]
    world.add([g.listing(league=league) for g in games], prices, *tables)


def close(world, games, prob, before=HOUR / 6):
    world.at(games[0].start - before)
    world.add([row | {"quoted_at": world.now} for g in games for row in g.prices(prob(g))])
