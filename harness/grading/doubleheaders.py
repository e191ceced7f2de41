"""Whether a source with no ids, giving two teams another time that day, means another game."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from harness.grading.games import Fixture, Game, Listing
from harness.grading.moments import start_of
from harness.grading.results import Ending, differ, endings
from harness.grading.sealed import Sealed


class Doubleheaders:
    def __init__(self, sealed: Sealed, listings: Sequence[Listing]) -> None:
        self._sealed, self._listings = sealed, listings
        # Fixtures that were one game until a row sealed after the start told them apart.
        self.split_late: set[Fixture] = set()

    def apart(self, listing: Listing, game: Game) -> bool:
        """It takes evidence, since a sheet whose times were put right must not count its games twice."""
        fixture = listing.fixture
        others = {one.fixture for one in game.listings} - {fixture}
        if game.due <= min(one.sealed for one in self._alike[fixture]) < fixture.start.at:
            return True
        files = {one.entry for one in self._alike[fixture]}
        both = [one.sealed for other in others for one in self._alike[other] if one.entry in files]
        if not both and not any(differ(self._finals[fixture], self._finals[other]) for other in others):
            return False
        if not any(sealed < game.due for sealed in both):
            self.split_late |= {fixture, *others}
        return True

    @cached_property
    def _alike(self) -> dict[Fixture, list[Listing]]:
        found = defaultdict(list)
        for listing in self._listings:
            found[listing.fixture].append(listing)
        return found

    @cached_property
    def _finals(self) -> dict[Fixture, list[Ending]]:
        found = defaultdict(list)
        for (league, start, home, away), ending in endings(self._sealed.rows("results")):
            found[Fixture(self._sealed.league(league), start_of(start), home, away)].append(ending)
        return found
