"""Whether a source with no ids, giving two teams another time that day, means another game."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from harness.grading.games import Fixture, Game, Listing
from harness.grading.moments import start_of
from harness.grading.sealed import Sealed
from harness.tables import FIXTURE


class Doubleheaders:
    def __init__(self, sealed: Sealed, listings: Sequence[Listing]) -> None:
        self._sealed, self._listings = sealed, listings

    def apart(self, listing: Listing, game: Game) -> bool:
        """It takes evidence, since a sheet whose times were put right must not count its games twice."""
        fixture, others = listing.fixture, {one.fixture for one in game.listings}
        announced = min(one.sealed for one in self._alike[fixture])
        if announced < game.due:
            return False
        if announced < fixture.start.at:
            return True
        files = {one.entry for one in self._alike[fixture]}
        return any(
            files & {one.entry for one in self._alike[other]} or self._ended_differently(fixture, other)
            for other in others - {fixture}
        )

    def _ended_differently(self, one: Fixture, other: Fixture) -> bool:
        ours, theirs = self._finals.get(one, ()), self._finals.get(other, ())
        return any(None not in pair and pair[0] != pair[1] for pair in zip(ours, theirs, strict=False))

    @cached_property
    def _alike(self) -> dict[Fixture, list[Listing]]:
        found = defaultdict(list)
        for listing in self._listings:
            found[listing.fixture].append(listing)
        return found

    @cached_property
    def _finals(self) -> dict[Fixture, list[object]]:
        """The scores and the winner that were last sealed under each fixture."""
        rows = self._sealed.rows("results").filter(pl.col("status") == "final").drop_nulls(FIXTURE)
        told = rows.select(*FIXTURE, "home_score", "away_score", "winner").iter_rows()
        return {
            Fixture(self._sealed.league(league), start_of(start), home, away): ending
            for league, start, home, away, *ending in told
        }
