"""The rows of the games table in a sample's leagues, and the order in which they become games."""

from collections.abc import Iterator
from itertools import groupby

import polars as pl

from harness.ledger.batches import FURTHER
from harness.matching.games import Fixture, Listing, Number, Source, is_official, number_in
from harness.matching.sealed import Sealed
from harness.matching.terms import Terms
from harness.model.instants import NEVER
from harness.model.sides import NO_SIDES, undecided
from harness.model.tables import REFERENCE


def ever_listed(sealed: Sealed) -> Iterator[tuple[Listing, int]]:
    """Each listing, with when it was retracted."""
    rows, published = sealed.games, sealed.published
    leagues = {name: sealed.league(name) for name in rows["league"].unique()}
    joined = {name: sealed.joined(name) for name, key in leagues.items() if key in sealed.leagues}
    files = {b.n: (b.data["format"], {part["table"] for part in b.data["parts"]}) for b in sealed.batches}
    unknown = [t for t in {*rows["home"].unique(), *rows["away"].unique()} if t and undecided(t)]

    def further(name: str) -> pl.Expr:
        given = pl.col(FURTHER + name) if FURTHER + name in rows.schema else pl.lit(None)
        return given.cast(pl.String).alias(name)

    columns = (
        rows.with_row_index("row")
        .filter(pl.col("league").is_in(list(joined)))
        .remove(pl.any_horizontal(pl.col("home", "away").is_in(unknown)))
        .select("row", "entry", "sealed", "retracted", *REFERENCE, further("game_number"), further("sides"))
    )
    for row, entry, at, retracted, game, league, start, home, away, nth, sides in columns.iter_rows():
        format, tables = files[entry]
        listing = Listing(
            row,
            entry,
            # A row joins the sample's league only when the alias that puts it there is sealed.
            max(at, joined[league]),
            game,
            Fixture(leagues[league], sealed.start(leagues[league], start), home or "", away or ""),
            number_in(game) if game or nth not in ("1", "2") else Number(int(nth), int(nth)),
            Source(format, is_official(game), "prices" in tables),
            not game and len(tables) > 1,
            entry in published,
            sides == NO_SIDES,
        )
        yield listing, retracted


def standing(listings: list[tuple[Listing, int]]) -> list[Listing]:
    """A retraction spares a game that had started, by its own row or by any other with its id."""
    starts: dict[str | None, int] = {}
    for one, retracted in listings:
        if one.id and retracted >= one.fixture.start.at:
            starts[one.id] = min(starts.get(one.id, NEVER), one.fixture.start.at)
    return [
        one
        for one, retracted in listings
        if retracted >= min(one.fixture.start.at, starts.get(one.id, NEVER))
    ]


def in_turns(listings: list[Listing], terms: Terms) -> Iterator[list[Listing]]:
    """Batch by batch, those that say most about their game first: an id, then a time, then a number.

    In a forward protocol, games that were listed in time come before all others. Without overrides,
    the ledger's order comes before that, so that no batch changes how an earlier one was placed.
    """
    firsts = {one.id: one for one in reversed(listings) if one.official}
    with_teams = {one.id for one in listings if one.fixture.home}

    def turn(one: Listing) -> tuple[int, ...]:
        first = firsts.get(one.id, one)
        return (
            one.entry if terms.without_overrides else 0,
            terms.forward and first.sealed >= first.fixture.start.at,
            one.id not in with_teams or first.no_home_side,
            0 if one.official else 1 if not one.fixture.start.day else 2 if one.number else 3,
            one.entry,
        )

    keyed = sorted((turn(one), one.row, one) for one in listings)
    return ([one for *_, one in group] for _, group in groupby(keyed, key=lambda each: each[0]))
