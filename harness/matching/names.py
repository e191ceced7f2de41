"""Names of leagues, teams and players, reduced to keys that different sources share."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple

import polars as pl

from harness.ledger.entries import BatchEntry
from harness.matching.aliases import EVERY_LEAGUE
from harness.model.instants import NEVER
from harness.model.leagues import LEAGUES, League
from harness.model.names import fold

# II and III tell a club's reserves from the club, so only a player's name loses them.
_NUMERAL = re.compile(r" +(ii|iii|iv)\.?$", re.IGNORECASE)


def fold_player(name: str) -> str:
    return fold(_NUMERAL.sub("", name))


class Meaning(NamedTuple):
    key: str
    # When the newest alias that it rests on was sealed.
    sealed: int = 0


class _Alias(NamedTuple):
    key: str
    sealed: int
    retracted: int
    # Whether it may serve a game that had started when it was sealed.
    in_hindsight: bool


class Names:
    """Looks names up in the sealed aliases, of which the last one wins.

    Asked about a moment, the aliases sealed before it win, so that a name cannot be given a
    new meaning for a game that has started.
    """

    def __init__(
        self,
        aliases: pl.DataFrame,
        batches: Iterable[BatchEntry],
        leagues_as_of: int = NEVER,
        in_hindsight: Container[int] | None = None,
    ) -> None:
        """`in_hindsight` holds the only entries whose aliases may serve games that had started."""
        # The lab's own aliases come last, and so win over the shipped ones.
        shipped = [entry.n for entry in batches if entry.data["shipped"]]
        aliases = aliases.sort(~pl.col("entry").is_in(shipped), maintain_order=True)
        self._aliases: dict[tuple[str, str], list[_Alias]] = defaultdict(list)
        self._known: dict[tuple[str, str, int, bool], Meaning] = {}
        self._changes = sorted({*aliases["sealed"], *aliases["retracted"]} - {NEVER})
        rows = aliases.select("league", "alias", "name", "entry", "sealed", "retracted").rows()
        for league, alias, name, entry, sealed, retracted in sorted(
            rows, key=lambda row: row[0] != EVERY_LEAGUE
        ):
            scope = league if league == EVERY_LEAGUE else self.league(league, leagues_as_of)
            late = in_hindsight is None or entry in in_hindsight or league == EVERY_LEAGUE
            self._aliases[scope, fold(alias)].append(_Alias(fold(name), sealed, retracted, late))

    def era(self, at: int) -> int:
        """A number that two moments share if no alias came or went between them."""
        return bisect_left(self._changes, at)

    def changed_since(self, at: int) -> bool:
        return self.era(at) < len(self._changes)

    def league(self, name: str, at: int = NEVER) -> str:
        return self.meaning(EVERY_LEAGUE, name, at).key

    def known_leagues(self, at: int = NEVER) -> dict[str, League]:
        """The leagues that the package knows by name, by key."""
        return {self.league(name, at): league for name, league in LEAGUES.items()}

    def player(self, league: str, name: str, at: int = NEVER) -> Meaning:
        whole = self.meaning(league, name, at)
        return whole if whole.sealed else self.meaning(league, _NUMERAL.sub("", name), at)

    def meaning(self, league: str, name: str, at: int = NEVER, hindsight: bool = True) -> Meaning:
        """With `hindsight`, a name that had no alias at that moment takes the first that it got later."""
        question = (league, name, self.era(at), hindsight)
        if question not in self._known:
            self._known[question] = self._follow(league, fold(name), at, hindsight)
        return self._known[question]

    def _follow(self, league: str, key: str, at: int, hindsight: bool) -> Meaning:
        path, sealed = [key], 0
        while standing := [
            alias
            for alias in self._aliases.get((league, path[-1]), ())
            if alias.retracted >= at and (alias.sealed < at or (hindsight and alias.in_hindsight))
        ]:
            alias = next((a for a in reversed(standing) if a.sealed < at), standing[0])
            if alias.key in path:
                # Aliases that point at each other all mean one thing.
                return Meaning(min(path[path.index(alias.key) :]), sealed)
            path.append(alias.key)
            sealed = max(sealed, alias.sealed)
        return Meaning(path[-1], sealed)
