"""The ledger holds a head that was posted."""

from harness.ledger.entries import Entry, entry_path
from harness.ledger.files import ENTRIES
from harness.verify.proof import Proof


def check_head(entries: list[Entry], posted: tuple[int | None, str] | None, proof: Proof) -> None:
    if not posted:
        proof.not_proven.append(
            "That this is the lab's only history, or all of it. An author can keep two copies and show the "
            "lucky one, or cut entries off the end. Pass a head that was posted before the games to --head."
        )
        return
    n, posted_hash = posted
    found = next((entry for entry in entries if entry.hash == posted_hash and n in (None, entry.n)), None)
    if not found:
        why = "Entries are missing from its end" if n and n > len(entries) else "It is another history"
        cause = f"The posted head is not in this ledger. {why}, or this copy is out of date."
        proof.fail(entry_path(n) if n else ENTRIES, cause)
        return
    proof.proven.append(f"Entries 1 to {found.n:,} are the very ones that the given head stood for.")
    proof.not_proven.append(
        f"That the head was public before the games and was the only one, or that the history after entry "
        f"{found.n:,} is whole and had no rival. Check where and when the head was posted."
    )
