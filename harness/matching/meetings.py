"""What all the listings of two teams show: whether two starts that could be one game are two."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from harness.matching.diary import Diary
from harness.matching.games import Fixture, Game, Listing
from harness.matching.results import Ending, differ, endings
from harness.matching.sealed import Sealed
from harness.matching.teams import Pair, Teams
from harness.model.instants import A_DAY_APART, NEVER, SAME, Start, closeness


class Meetings:
    def __init__(self, sealed: Sealed, listings: Sequence[Listing], teams: Teams) -> None:
        self._sealed, self._listings, self._teams = sealed, listings, teams

    def apart(self, listing: Listing, game: Game) -> bool:
        """Whether a listing is another game of the same teams, and not this game again."""
        if listing.id and not self._ids[listing.entry].isdisjoint(game.ids):
            return True
        fit, others = _closest(listing, game)
        return any(self._two_games(listing, other, fit) for other in others)

    def _two_games(self, one: Listing, other: Listing, fit: int) -> bool:
        own_ids = one.official and _one_source(one, other)
        if fit == SAME:
            numbered = one.number and other.number and one.number.nth != other.number.nth
            return bool(numbered or (own_ids and one.fixture.start.day and other.fixture.start.day))
        if fit == A_DAY_APART:
            return _one_source(one, other) or self._listed_together(one, other) < NEVER
        if (league := self._teams.league(one.fixture)) and not league.doubleheaders:
            return False
        return own_ids or self.told_apart(one, other) < NEVER or self._ended_differently(one, other)

    def told_apart(self, one: Listing, other: Listing) -> int:
        """When the listings first showed that two times of a day are two games, if they ever did."""
        first, second = sorted((one, other), key=lambda listing: listing.fixture.start.at)
        announced = min(listing.sealed for listing in self.at(second.fixture, one))
        in_turn = first.sealed <= first.fixture.start.at <= announced < second.fixture.start.at
        if _nth(one) != _nth(other) or (in_turn and not (one.id or other.id)):
            return min(announced, second.sealed)
        return self._listed_together(one, other)

    def split_late(self, listing: Listing, game: Game) -> bool:
        """Whether a game that is apart from this listing was one with it until it had begun."""
        fit, others = _closest(listing, game)
        if not self._teams.forward or listing.id or fit in (SAME, A_DAY_APART):
            return False
        begun = min(game.due, listing.fixture.start.at)
        both_ahead = max(game.first_sealed, listing.sealed) < begun
        return both_ahead and all(self.told_apart(listing, other) >= begun for other in others)

    def at(self, fixture: Fixture, seen_by: Listing) -> list[Listing]:
        """The listings of these teams at this start. Without overrides, none that came after `seen_by`."""
        last = seen_by.entry if self._sealed.terms.without_overrides else NEVER
        near = self._by_pair.near(self._teams.pair(fixture), fixture.start.at)
        return [
            one for one in near if one.entry <= last and closeness(one.fixture.start, fixture.start) == SAME
        ]

    def _listed_together(self, one: Listing, other: Listing) -> int:
        """When a file first had a game at each of the two starts."""
        theirs = defaultdict(list)
        for listing in self.at(other.fixture, one):
            theirs[listing.entry].append(listing)
        both = ((ours, each) for ours in self.at(one.fixture, one) for each in theirs[ours.entry])
        return min(
            (a.sealed for a, b in both if a is not b and (a.id is None or a.id != b.id)), default=NEVER
        )

    def _ended_differently(self, one: Listing, other: Listing) -> bool:
        if one.id or other.id or self._sealed.terms.without_overrides:
            return False
        ours, theirs = (self._finals[self._teams.pair(x.fixture), x.fixture.start] for x in (one, other))
        return differ(ours, theirs)

    @cached_property
    def _ids(self) -> dict[int, set[str | None]]:
        found = defaultdict(set)
        for listing in self._listings:
            found[listing.entry].add(listing.id)
        return found

    @cached_property
    def _by_pair(self) -> Diary[Listing]:
        found = Diary[Listing]()
        for listing in self._listings:
            found.add(self._teams.pair(listing.fixture), listing.fixture.start.at, listing)
        return found

    @cached_property
    def _finals(self) -> dict[tuple[Pair, Start], list[Ending]]:
        found = defaultdict(list)
        for reference, ending in endings(self._sealed.rows("results")):
            fixture = self._sealed.fixture(*reference)
            home, away = self._teams.sides(fixture)
            found[self._teams.pair(fixture), fixture.start].append(ending if home < away else ending.turned())
        return found


def _closest(listing: Listing, game: Game) -> tuple[int, list[Listing]]:
    """The game's listings that are nearest to this one, and how near. A time is held against times."""
    start = listing.fixture.start
    fits = {
        one: (bool(one.fixture.start.day) != bool(start.day), fit)
        for one in game.listings
        if one.fixture.start in game.starts and (fit := closeness(one.fixture.start, start)) is not None
    }
    best = min(fits.values(), default=(False, SAME))
    if best[1] == A_DAY_APART:
        best = min(fits.values(), key=lambda fit: fit[::-1])
    return best[1], list(
        {(one.id, one.fixture, one.source): one for one in fits if fits[one] == best}.values()
    )


def _one_source(one: Listing, other: Listing) -> bool:
    """Whether they have one layout and spelling, and so one idea of which day a game is on."""
    ours, theirs = ((x.source.format, x.official, {x.fixture.home, x.fixture.away}) for x in (one, other))
    return ours == theirs


def _nth(listing: Listing) -> int:
    return listing.number.nth if listing.number else 1
