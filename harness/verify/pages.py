"""A sealed page says what its sealed figures say.

Someone who rebuilds the chain can seal any text beside a true grading. Only the software that wrote a page
can write it again, so other software's pages are named, with the release that can check them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import zip_longest

from harness.ledger.chain import Ledger
from harness.ledger.entries import GradingEntry, VersionEntry
from harness.ledger.protocols import (
    Frozen,
    frozen_protocols,
    load_grading,
    load_protocol,
    protocol_json,
    version_path,
)
from harness.ledger.software import is_ours, named, software_of
from harness.model.prose import counted
from harness.reports.verdict import headline
from harness.verify.proof import Proof
from harness.workspace.folder import About, Workspace


def stored_headline(ledger: Ledger, frozen: Frozen, entry: GradingEntry) -> str:
    grading = load_grading(ledger, entry)
    return headline(grading, protocol_json(ledger, frozen.version_of(grading)))


def check_headlines(ledger: Ledger, proof: Proof) -> None:
    others, reports = defaultdict(list), 0
    for frozen, entry in _with_pages(ledger):
        if not is_ours(entry.data):
            others[named(software_of(entry.data))].append(entry)
        elif isinstance(entry, GradingEntry):
            from harness.reports.rendering import opening_line

            with proof.checking(entry):
                report, due = entry.data["report"], stored_headline(ledger, frozen, entry)
                lines = ledger.read(entry, report).decode("utf-8").split("\n")
                if next((line for line in lines if line.startswith(">")), None) != opening_line(due):
                    proof.fail(report, f"This report's verdict is not that of its sealed figures: {due}")
                reports += 1
    if reports:
        proof.proven.append(
            f"Each report that this software wrote ({reports:,}) opens with its grading's verdict."
        )
    for software, entries in others.items():
        # Never cut short, or one doctored page could hide behind many harmless ones.
        pages = ", ".join(next(path for path in entry.files if path.endswith(".md")) for entry in entries)
        proof.not_proven.append(
            f"The text and charts of {counted(len(entries), 'page')} that {software} wrote, and only it can "
            f"check. They are as they were sealed, and the verdicts above come from their figures: {pages}."
        )


def check_pages(ledger: Ledger, proof: Proof, progress: Callable[[str, float], None]) -> None:
    """Write each page and chart of this software's again, and compare their bytes."""
    pages, entries = 0, list(_with_pages(ledger))
    for done, (frozen, entry) in enumerate(entries):
        progress(f"Writing the pages of {frozen.name} again", done / len(entries))
        if is_ours(entry.data):
            with proof.checking(entry):
                due = _rewrite(ledger, frozen, entry)
                sealed = {
                    path: ledger.read(entry, path) for path in entry.files if path.startswith("reports/")
                }
                for path in sorted(sealed | due):
                    if sealed.get(path) != due.get(path):
                        proof.fail(path, _fault(sealed.get(path), due.get(path)))
                pages += len(sealed)
    if pages:
        proof.proven.append(
            f"Each page and chart that this software wrote ({pages:,}) is what its protocol and figures give."
        )


def _with_pages(ledger: Ledger) -> Iterator[tuple[Frozen, VersionEntry | GradingEntry]]:
    for frozen in frozen_protocols(ledger.entries).values():
        entries: list[VersionEntry | GradingEntry] = [*frozen.versions, *frozen.gradings]
        yield from ((frozen, entry) for entry in entries if not entry.misdated)


def _rewrite(ledger: Ledger, frozen: Frozen, entry: VersionEntry | GradingEntry) -> dict[str, bytes]:
    from harness.reports.registration import registration_page
    from harness.reports.report import report_page

    then = Workspace(ledger.root, lambda: entry.time)
    then.ledger = ledger.before(entry)
    then.about = About(**entry.data["lab"], timezone="UTC", has_feeds=False, has_witnesses=False)
    if isinstance(entry, GradingEntry):
        return report_page(then, load_grading(ledger, entry))
    protocol, data = load_protocol(ledger, entry), entry.data
    return registration_page(
        then,
        frozen.name,
        protocol,
        ledger.read(entry, version_path(entry, "yaml")),
        data["version"],
        entry.time,
        data["timezone"],
        data["power"],
        data.get("reason"),
        data.get("games_started"),
        data.get("events"),
    )


def _fault(sealed: bytes | None, due: bytes | None) -> str:
    if sealed is None or due is None:
        return "The sealed figures give no such file." if due is None else "This page or chart was left out."
    pairs = enumerate(zip_longest(sealed.split(b"\n"), due.split(b"\n")), start=1)
    n, line = next((n, right) for n, (given, right) in pairs if given != right)
    return f"Line {n} is not what the sealed figures give, which is: {(line or b'nothing').decode():.200}"
