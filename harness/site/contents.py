"""Every file of the site, by its address."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness.pages.index import summaries
from harness.pages.tries import count_tries
from harness.record import frozen_protocols
from harness.site import addresses, leaderboard
from harness.site.atom import feed
from harness.site.dossier import Dossier
from harness.site.rendering import render
from harness.site.sealed import sealed_files
from harness.workspace import Workspace


def contents(workspace: Workspace, rows_csv: Callable[[str], bytes]) -> Iterator[tuple[str, bytes]]:
    """`rows_csv` gives a protocol's scored rows."""
    ledger = workspace.ledger
    frozen = frozen_protocols(ledger.entries)
    dossiers = [Dossier(ledger, frozen[summary.name], summary) for summary in summaries(workspace)[::-1]]
    boards = [dossier for dossier in dossiers if dossier.has_leaderboard]
    page = partial(
        render,
        lab=workspace.about,
        simulated=ledger.simulated,
        today=workspace.today(),
        boards=boards,
    )

    yield feed(workspace, dossiers)
    yield from ((file.name, file.read_bytes()) for file in Path(__file__).with_name("static").iterdir())
    # Without it, a GitHub Pages site that is served from a branch hides folders that start with `_`.
    yield ".nojekyll", b""
    yield page("methods.html", addresses.METHODS)
    yield page(
        "home.html",
        addresses.HOME,
        dossiers=dossiers,
        tries=count_tries(ledger, frozen.values()),
        verdicts=Counter(verdict for dossier in dossiers for verdict in dossier.summary.verdicts.values()),
    )
    for dossier in dossiers:
        name = dossier.summary.name
        yield page("protocol.html", addresses.protocol_address(name), dossier=dossier)
        if dossier.has_rows:
            yield addresses.rows_address(name), rows_csv(name)
        if dossier.grading and (tables := leaderboard.tables(dossier.grading["leaderboard"])):
            yield page(
                "leaderboard.html", addresses.leaderboard_address(name), dossier=dossier, tables=tables
            )
    yield from sealed_files(workspace, dossiers, page)
