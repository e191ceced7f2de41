"""The score that settles each game market, under the protocol's rules for games that end unusually."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.matching.results import Result
from harness.matching.sample import Played, Sample
from harness.model.gaps import Gap
from harness.model.leagues import Sport
from harness.model.markets import Market
from harness.protocol.schema import Settle

_LEADS = {"home": 1.0, "draw": 0.0, "away": -1.0}


class KnownScore(NamedTuple):
    """As much as is known of the score over the part of the game that counts."""

    home: float | None = None
    away: float | None = None
    # 1, 0 or −1 as the home side won, drew or lost.
    winner: float | None = None
    margin: float | None = None

    @property
    def total(self) -> float | None:
        return None if self.home is None or self.away is None else self.home + self.away


def finals(sample: Sample, games: Sequence[Played], market: Market) -> list[tuple[KnownScore, Gap]]:
    """For each game its score, and why the market is unsettled should that lack what it needs."""
    rules, found = sample.terms.protocol.settle, []
    for played in games:
        result, league = played.result, sample.league_of(played)
        if result is None or result.status != "final":
            found.append((KnownScore(), Gap.NO_RESULT))
        elif void := voided(result, market, rules):
            found.append((KnownScore(), void))
        elif market.period:
            found.append((_of(*result.periods.get(market.period, (None, None))), Gap.NO_PERIOD))
        elif _on_regulation(market, sport := league.sport if league else None, rules):
            found.append((_regulation(result, sport), Gap.NO_PERIOD))
        else:
            found.append((_whole(result, sport), Gap.NO_RESULT))
    return found


def voided(result: Result, market: Market, rules: Settle) -> Gap | None:
    """Every line is void in a game cut short. Paying only the overs already reached would favour overs."""
    if result.ending in ("walkover", "no contest"):
        return Gap.NOT_CONTESTED
    cut_short = {"shortened": (rules.shortened, Gap.SHORTENED), "retired": (rules.retired, Gap.RETIRED)}
    if result.ending not in cut_short or market.period in result.periods:
        return None
    rule, gap = cut_short[result.ending]
    return None if rule == "winner" and market.quantity == "winner" and not market.period else gap


def _on_regulation(market: Market, sport: Sport | None, rules: Settle) -> bool:
    if rules.overtime != "usual":
        return rules.overtime == "excluded"
    return sport == "soccer" or market.quantity == "scoreline" or "draw" in market.outcomes


def _of(home: float | None, away: float | None) -> KnownScore:
    if home is None or away is None:
        return KnownScore()
    return KnownScore(home, away, float((home > away) - (home < away)), home - away)


def _shootout(result: Result) -> bool:
    """Whether a level score has a winner."""
    level = result.home_score is not None and result.home_score == result.away_score
    return level and result.winner in ("home", "away")


def _extended(result: Result) -> bool:
    return result.ending in ("overtime", "shootout") or _shootout(result)


def _whole(result: Result, sport: Sport | None) -> KnownScore:
    score = _of(result.home_score, result.away_score)
    if sport == "hockey" and _shootout(result) and score.home is not None:
        # Books give the winner of a shoot-out one goal.
        return _of(score.home + (result.winner == "home"), score.home + (result.winner == "away"))
    return score._replace(winner=_LEADS.get(result.winner or ""))


def _regulation(result: Result, sport: Sport | None) -> KnownScore:
    if "regulation" in result.periods:
        return _of(*result.periods["regulation"])
    final = _of(result.home_score, result.away_score)
    if not _extended(result):
        # In hockey a quarter of games go to overtime, and each of those is won by one goal.
        doubtful = sport == "hockey" and result.ending is None and final.margin in (1, -1, None)
        return KnownScore() if doubtful and result.winner != "draw" else _whole(result, sport)
    if sport == "hockey" and final.home is not None and final.away is not None:
        # The first goal ends it.
        return _of(min(final.home, final.away), min(final.home, final.away))
    if sport == "soccer" and final.margin != 0:
        # The second leg of a tie can go to extra time whatever its own score.
        return KnownScore()
    if final.total == 0 or (sport is None and _shootout(result) and result.ending is None):
        return final
    return KnownScore(winner=0.0, margin=0.0)
