"""What a comparison with a trusted file shows, and what it leaves open."""

from typing import TypedDict

from harness.ledger.chain import Ledger
from harness.model.prose import counted, some
from harness.reading.source import Reading
from harness.verify.against.agreement import compare
from harness.verify.proof import Proof


class DifferingGame(TypedDict):
    game: str
    title: str
    differences: list[str]


class Against(TypedDict):
    file: str
    format: str
    compared: int
    differing: list[DifferingGame]
    # Of the lab's games that have started.
    not_in_file: int
    not_in_lab: int
    summary: str


def check_against(ledger: Ledger, file: Reading, proof: Proof) -> Against:
    found = compare(ledger, file.tables)
    differing = [
        DifferingGame(game=game, title=found.titles[game], differences=how)
        for game, how in sorted(found.differences.items())
    ]
    for one in differing:
        name = one["game"] if one["title"] == one["game"] else f"{one['title']} ({one['game']})"
        more = len(one["differences"]) - len(shown := one["differences"][:5])
        proof.fail(file.name, f"{name} differs. {' '.join(shown)}{f' And {more:,} more.' * bool(more)}")
    absent, unknown = sorted(found.started - found.compared), found.listed - len(found.found)
    if found.compared:
        proof.proven.append(
            f"In {counted(len(found.compared), 'game')}, each start, result, stat and void that both the lab "
            f"and {file.name} give is the same."
        )
    if absent:
        proof.not_proven.append(f"The facts of the games that {file.name} lacks: {some(absent)}.")
    if found.no_result:
        proof.not_proven.append(
            f"Why the lab has no result for {some(sorted(found.no_result))}, which the file has."
        )
    if file.skipped:
        proof.not_proven.append(
            f"What the rows with {counted(len(file.skipped), 'problem')} in {file.name} say."
        )
    if found.withheld:
        proof.not_proven.append("The facts that rest on withheld batches, which could not be compared.")
    return {
        "file": file.name,
        "format": file.format,
        "compared": len(found.compared),
        "differing": differing,
        "not_in_file": len(absent),
        "not_in_lab": unknown,
        "summary": (
            f"Compared {counted(len(found.compared), 'game')} with {file.name}, read as {file.format}: "
            f"{len(differing):,} {'differs' if len(differing) == 1 else 'differ'}. Could not find "
            f"{len(absent):,} of the lab's games in the file, or {unknown:,} of the file's in the lab."
        ),
    }
