"""Every file of the site, by its address."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from harness.ledger.entries import post_line
from harness.ledger.protocols import Frozen, frozen_protocols
from harness.ledger.spreadsheet import to_csv
from harness.reports.index import summaries
from harness.reports.tries import count_tries
from harness.site import addresses, leaderboard, picks
from harness.site.atom import feed
from harness.site.dossier import Dossier
from harness.site.ledger import Render, sealed_files
from harness.site.links import Links
from harness.site.rendering import render
from harness.workspace.folder import Workspace

# Gives some of a protocol's rows, or None in a copy of the lab that lacks them.
Rows = Callable[[Frozen], pl.DataFrame | None]


def contents(workspace: Workspace, links: Links, graded: Rows, upcoming: Rows) -> Iterator[tuple[str, bytes]]:
    ledger = workspace.ledger
    frozen = frozen_protocols(ledger.entries)
    dossiers = [Dossier(ledger, frozen[summary.name], summary) for summary in summaries(workspace)[::-1]]
    page = partial(
        render,
        lab=workspace.about,
        links=links,
        simulated=ledger.simulated,
        today=workspace.today(),
        boards=[dossier for dossier in dossiers if dossier.has_leaderboard],
    )

    yield feed(workspace, links, dossiers)
    yield from ((file.name, file.read_bytes()) for file in Path(__file__).with_name("static").iterdir())
    # Without it, a GitHub Pages site that is served from a branch hides folders that start with `_`.
    yield ".nojekyll", b""
    yield page("methods.html", addresses.METHODS)
    for dossier in dossiers:
        yield from _protocol(dossier, graded(dossier.frozen) if dossier.grading else None, page)
    yield page(
        "home.html",
        addresses.HOME,
        dossiers=dossiers,
        tries=count_tries(ledger, frozen.values()),
        verdicts=Counter(verdict for dossier in dossiers for verdict in dossier.summary.verdicts.values()),
    )
    if workspace.about.shows_upcoming:
        running = [
            (one, upcoming(one.frozen)) for one in dossiers if one.summary.state in ("waiting", "interim")
        ]
        tables = [
            (one, rows.height, picks.upcoming_table(rows, one.event_kind))
            for one, rows in running
            if rows is not None and rows.height
        ]
        yield page(
            "upcoming.html",
            addresses.UPCOMING,
            tables=tables,
            head=ledger.head,
            posted=post_line(ledger.head),
        )
    first_board = [dossier.summary.name for dossier in dossiers if dossier.has_leaderboard][:1]
    yield from sealed_files(workspace, dossiers, page, repr((workspace.about, links, first_board)))


def _protocol(dossier: Dossier, rows: pl.DataFrame | None, page: Render) -> Iterator[tuple[str, bytes]]:
    """Its live pages. They leave in the dossier what other pages need to link to them."""
    name, listings = dossier.summary.name, [] if rows is None else picks.listings(rows)
    dossier.has_rows = rows is not None
    dossier.lists = {
        (one.section, one.name): addresses.picks_address(name, one.section, one.name) for one in listings
    }
    if rows is not None:
        yield addresses.rows_address(name), to_csv(rows)
    for listing in listings:
        for address, number, table in picks.pages(name, listing, dossier.event_kind):
            yield page("picks.html", address, dossier=dossier, listing=listing, number=number, table=table)
    yield page("protocol.html", addresses.protocol_address(name), dossier=dossier)
    if dossier.grading and (tables := leaderboard.tables(dossier.grading["leaderboard"])):
        yield page("leaderboard.html", addresses.leaderboard_address(name), dossier=dossier, tables=tables)
