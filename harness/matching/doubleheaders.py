"""Whether a source with no ids, giving two teams another time that day, means another game."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from harness.matching.games import Fixture, Game, Listing
from harness.matching.results import Ending, differ, endings
from harness.matching.sealed import Sealed
from harness.model.instants import start_of


class Doubleheaders:
    def __init__(
        self, sealed: Sealed, listings: Sequence[Listing], sides: Callable[[Fixture], tuple[str, str]]
    ) -> None:
        """`sides` gives the keys of a fixture's teams, so that any source's spelling is evidence."""
        self._sealed, self._listings, self._sides = sealed, listings, sides
        # Fixtures that were one game until a row sealed after the start told them apart.
        self.split_late: set[Fixture] = set()

    def apart(self, listing: Listing, game: Game) -> bool:
        """It takes evidence, since a sheet whose times were put right must not count its games twice."""
        own = self._plain(listing.fixture)
        others = {self._plain(one.fixture) for one in game.listings} - {own}
        if game.due <= min(one.sealed for one in self._alike[own]) < own.start.at:
            return True
        files = {one.entry for one in self._alike[own]}
        both = [one.sealed for other in others for one in self._alike[other] if one.entry in files]
        if not both and not any(differ(self._finals[own], self._finals[other]) for other in others):
            return False
        if not any(sealed < game.due for sealed in both):
            self.split_late |= {listing.fixture, game.fixture}
        return True

    def _plain(self, fixture: Fixture) -> Fixture:
        return Fixture(fixture.league, fixture.start, *self._sides(fixture))

    @cached_property
    def _alike(self) -> dict[Fixture, list[Listing]]:
        found = defaultdict(list)
        for listing in self._listings:
            found[self._plain(listing.fixture)].append(listing)
        return found

    @cached_property
    def _finals(self) -> dict[Fixture, list[Ending]]:
        found = defaultdict(list)
        for (league, start, home, away), ending in endings(self._sealed.rows("results")):
            fixture = Fixture(self._sealed.league(league), start_of(start), home, away)
            found[self._plain(fixture)].append(ending)
        return found
