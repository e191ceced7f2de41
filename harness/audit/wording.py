"""A sealed page says what its sealed figures say.

Someone who rebuilds the chain can seal any text beside a true grading. Wording may also change honestly
between releases. So other figures or another verdict fail, and any other difference is only disclosed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from harness.audit.outcome import Outcome
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry
from harness.pages.verdict import headline
from harness.protocol.changes import changes
from harness.record import Frozen, frozen_protocols, load_grading, load_protocol, protocol_json, version_path
from harness.words import counted
from harness.workspace import About, Workspace

# Stands for the lab's name and disclaimer, which are in lab.yaml and may have changed.
_SETTING = "\ue000"
_VERDICTS = "supported|contradicted|inconclusive|no verdict|exploratory|withdrawn"
# A day depends on the lab's time zone, so it is matched whole and then treated as wording.
_FACT = re.compile(
    rf"(?P<day>\b\d\d? [a-z]+ \d{{4}}\b)|[−+]?\b\d+(?:[,.]\d+)*\b|\b(?:{_VERDICTS}|better|worse|witnessed)\b",
    re.IGNORECASE,
)


def _facts(line: str) -> list[str]:
    return [found[0].lower() for found in _FACT.finditer(line) if not found["day"]]


def _frame(line: str) -> str:
    return _FACT.sub(lambda found: found["day"] or "#", line)


def _all(places: list[str]) -> str:
    """Never cut short, or one doctored page could hide behind many harmless ones."""
    return ", ".join(places)


def check_headlines(ledger: Ledger, outcome: Outcome) -> None:
    reworded, reports = [], 0
    for frozen in frozen_protocols(ledger.entries).values():
        for entry in frozen.gradings:
            with outcome.checking(entry):
                report, due = entry.data["report"], stored_headline(ledger, frozen, entry)
                opening = _opening(ledger.read(entry, report).decode("utf-8"))
                if sorted(_facts(opening)) != sorted(_facts(due)):
                    outcome.fail(report, f"This report's verdict is not that of its sealed figures: {due}")
                elif opening.split() != due.split():
                    reworded.append(report)
                reports += 1
    if reports:
        outcome.proven.append(f"The verdict that opens each report ({reports:,}) has its grading's figures.")
    if reworded:
        outcome.not_proven.append(
            f"The wording of the verdict in {_all(reworded)}, which is not what this release would write."
        )


def stored_headline(ledger: Ledger, frozen: Frozen, entry: Entry) -> str:
    grading = load_grading(ledger, entry)
    return headline(grading, protocol_json(ledger, frozen.versions[grading["version"] - 1]))


def _opening(page: str) -> str:
    """The page's first quotation, as plain text."""
    found = re.search(r"^> (.*)", page, re.MULTILINE)
    return re.sub(r"\\(.)|\*\*", r"\1", found[1]) if found else ""


def check_pages(ledger: Ledger, outcome: Outcome) -> None:
    """Write each page and chart again, from this package's templates, and compare."""
    different, pages = [], 0
    for frozen in frozen_protocols(ledger.entries).values():
        for entry in [*frozen.versions, *frozen.gradings]:
            with outcome.checking(entry):
                rewritten = _rewrite(ledger, frozen, entry)
                sealed = {path for path in entry.files if path.startswith("reports/")}
                different += sorted(sealed ^ rewritten.keys())
                for path in sorted(sealed & rewritten.keys()):
                    text, due = ledger.read(entry, path).decode("utf-8"), rewritten[path].decode("utf-8")
                    different += _compare(path, text, due, outcome)
                pages += len(sealed)
    if different:
        outcome.not_proven.append(
            f"The text of {counted(len(different), 'page or chart', 'pages or charts')} that this release "
            f"would write differently: {_all(different)}. Another release may have written them, or a person."
        )
    elif pages:
        outcome.proven.append(
            f"Each page and chart ({pages:,}) is what its sealed protocol and figures give."
        )


def _rewrite(ledger: Ledger, frozen: Frozen, entry: Entry) -> dict[str, bytes]:
    from harness.pages.registration import registration_page
    from harness.pages.report import report_page

    version = frozen.versions[0] if entry.kind == "grading" else entry
    then = Workspace(ledger.root, lambda: entry.time)
    then.ledger = Ledger(ledger.root, then.clock, ledger.entries[: entry.n - 1])
    then.about = About(_SETTING, _SETTING, version.data["timezone"], has_feeds=False, has_witnesses=False)
    if entry.kind == "grading":
        return report_page(then, load_grading(ledger, entry))
    data, earlier = entry.data, frozen.versions[entry.data["version"] - 2]
    changed = (
        changes(protocol_json(ledger, earlier), protocol_json(ledger, entry)) if entry.kind == "amend" else []
    )
    return registration_page(
        then,
        frozen.name,
        load_protocol(ledger, entry),
        ledger.read(entry, version_path(entry, "yaml")),
        data["version"],
        entry.time,
        data["timezone"],
        data["power"],
        data.get("reason"),
        changed,
    )


def _compare(path: str, text: str, due: str, outcome: Outcome) -> Iterator[str]:
    """Fail each line that is one of ours with other figures. Gives the first place that differs at all."""
    lines = {n: line for n, line in enumerate(text.split("\n"), start=1) if line}
    due_lines = [line for line in due.split("\n") if line]
    if len(lines) == len(due_lines) - 1 and _SETTING in due_lines:
        due_lines.remove(_SETTING)
    wanted = defaultdict(list)
    for line in set(due_lines).difference(lines.values()) if path.endswith(".md") else ():
        wanted[_frame(line)].append(line)
    known = set(due_lines)
    for n, line in lines.items():
        if line not in known and (true := wanted.get(_frame(line))):
            outcome.fail(path, f"Line {n} does not agree with the sealed figures, which give: {min(true)}")
    for n, due_line in zip_longest(lines, due_lines):
        before, setting, _ = (due_line or "").partition(_SETTING)
        if not (n and due_line and (lines[n].startswith(before) if setting else lines[n] == due_line)):
            yield f"{path} (line {n})" if n else path
            return
