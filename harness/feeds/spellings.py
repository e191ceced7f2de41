"""Learning a club's other name from two publishers' schedules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations, product
from typing import NamedTuple

from harness.feeds.needs import Need
from harness.feeds.trim import START, aliases_reading
from harness.ledger import batches
from harness.ledger.protocols import standing_batches
from harness.matching.aliases import spellings
from harness.model.names import fold
from harness.sealing.known import Catalogue
from harness.sealing.seal import seal
from harness.workspace.folder import Workspace

# Some publishers give the hour of the broadcast, and others that of the first whistle.
_AGREE = timedelta(minutes=15)
_SOON = timedelta(days=3)
_LABEL = "schedules"


class Scheduled(NamedTuple):
    start: datetime
    home: str
    away: str


# By publisher, its games in one league.
Schedules = dict[str, set[Scheduled]]


class Learnt(NamedTuple):
    notes: list[str]
    warnings: list[str]


def learn(workspace: Workspace, needs: Sequence[Need]) -> Learnt:
    """Seal each alias that two schedules prove, and warn of the games that they still leave apart."""
    ledger, learnt = workspace.ledger, Learnt([], [])
    held = [batch for batch in standing_batches(ledger.entries) if batch.data.get("publisher")]
    held = [
        batch
        for batch in held
        if batches.parts([batch], "games") and batches.within_reach(ledger, batch, "games")
    ]
    publishers = {batch.n: batch.data["publisher"] or "" for batch in held}
    if len(set(publishers.values())) < 2:
        return learnt
    names, now = Catalogue(ledger, workspace.cache).names, ledger.now()
    rows = batches.load(ledger, held, "games", workspace.cache).select(
        "entry", "league", START, "home", "away"
    )
    leagues: dict[str, Schedules] = defaultdict(lambda: defaultdict(set))
    for entry, league, *row in rows.drop_nulls().iter_rows():
        leagues[names.league(league)][publishers[entry]].add(Scheduled(*row))
    for league in sorted({need.league for need in needs}):
        scope = names.league(league)
        keys = {
            name: names.meaning(scope, name).key
            for rows in leagues[scope].values()
            for r in rows
            for name in r[1:]
        }
        pairing = TwoSchedules(leagues[scope], keys, {fold(name) for name in spellings(league).values()})
        # In a forward protocol, a name takes no new meaning once its game has started.
        since = now if all(need.forward for need in needs if need.league == league) else None
        if aliases := pairing.proven(since):
            reading = aliases_reading(f"{league} {_LABEL}", _LABEL, league, aliases)
            seal(workspace, [reading], feed=_LABEL, extra={"publisher": _LABEL})
            learnt.notes.extend(
                f"Two schedules agree that {alias} is {name}." for alias, name in aliases.items()
            )
        learnt.warnings.extend(
            f"{league}: {one.away} at {one.home} and {other.away} at {other.home} start together on "
            f"{one.start:%F}, and each is in one publisher's schedule only. If they are one game, "
            "join the names with `harness alias` before it starts."
            for one, other in pairing.apart(now, now + _SOON)
        )
    return learnt


class TwoSchedules:
    """Compares the publishers' schedules of one league."""

    def __init__(self, schedules: Schedules, keys: dict[str, str], shipped: set[str]) -> None:
        """`keys` has what each name means, and `shipped` the keys of the clubs that the package knows."""
        self._schedules, self._keys, self._shipped = schedules, dict(keys), shipped

    def proven(self, since: datetime | None) -> dict[str, str]:
        """Two schedules have a club's game at one start, and each has its own name for the opponent."""
        aliases: dict[str, str] = {}
        while pair := next(self._proofs(since), None):
            alias, name = pair
            aliases[alias], old = name, self._keys[alias]
            self._keys = {each: self._keys[name] if key == old else key for each, key in self._keys.items()}
        return aliases

    def apart(self, first: datetime, last: datetime) -> Iterator[tuple[Scheduled, Scheduled]]:
        """Games that could be one: they start together, and one has a name that is known nowhere else."""
        for one, other, lone in self._together(first):
            unknown = (self._teams(one) | self._teams(other)) & lone - self._shipped
            if one.start <= last and unknown:
                yield one, other

    def _teams(self, row: Scheduled) -> set[str]:
        return {self._keys[row.home], self._keys[row.away]}

    def _proofs(self, since: datetime | None) -> Iterator[tuple[str, str]]:
        for one, other, lone in self._together(since):
            differing = self._teams(one) ^ self._teams(other)
            if len(differing) == 2 and differing <= lone and not differing <= self._shipped:
                name, alias = (name for name in (*one[1:], *other[1:]) if self._keys[name] in differing)
                yield (name, alias) if self._keys[alias] in self._shipped else (alias, name)

    def _together(self, since: datetime | None) -> Iterator[tuple[Scheduled, Scheduled, set[str]]]:
        """Two publishers' games that start together, with the clubs that only one of the two ever names."""
        for both in combinations(self._schedules.values(), 2):
            ours, theirs = ({key for row in rows for key in self._teams(row)} for rows in both)
            lone = ours ^ theirs
            odd = (
                sorted(r for r in rows if self._teams(r) & lone and (not since or r.start > since))
                for rows in both
            )
            for one, other in product(*odd):
                if abs(one.start - other.start) <= _AGREE:
                    yield one, other, lone
