"""Each stamp is genuine, is for this ledger, and agrees with the ledger's own times."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import CheckError, Problem
from harness.ledger.chain import Ledger
from harness.ledger.entries import SKEW, Entry, StampEntry, VersionEntry, entry_path, of_kind, token_path
from harness.ledger.files import read_sealed
from harness.model.prose import counted, listing
from harness.model.times import in_words, iso
from harness.verify.proof import Proof

if TYPE_CHECKING:
    from harness.ledger.stamps.tokens import Authority

# A stamp this long after an entry says little about the entry's own time.
_LONG_WAIT = timedelta(days=1)


def check_stamps(ledger: Ledger, trust: Sequence[Path], proof: Proof) -> None:
    stamps = of_kind(StampEntry, ledger.entries)
    if stamps or trust:
        from harness.ledger.stamps.tokens import read_authorities, shipped_authorities

        authorities = shipped_authorities() + [one for path in trust for one in read_authorities(path)]
        for stamp in stamps:
            with proof.checking(stamp):
                _check_token(ledger, stamp, authorities)
    if not stamps:
        proof.not_proven.append(
            "When anything was sealed. No outside authority has stamped this ledger, so its times are the "
            "lab's own word: its owner could have rebuilt it with the clock turned back."
        )
    elif not proof.problems:
        _describe(ledger.entries, stamps, proof)


def _check_token(ledger: Ledger, stamp: StampEntry, authorities: "list[Authority]") -> None:
    from harness.ledger.stamps.tokens import BadTokenError, UntrustedError, check_token

    path, claimed = token_path(stamp.n), stamp.data["authority"]
    stamped = ledger.entries[stamp.data["upto"] - 1]
    content = read_sealed(ledger.root, entry_path(stamped.n), stamped.hash)
    try:
        likeliest = sorted(authorities, key=lambda authority: authority.name != claimed)
        token = check_token(ledger.read(stamp, path), content, likeliest)
    except BadTokenError as error:
        fix = f"It is said to be from {claimed}. If you trust that authority, pass its root to --trust."
        private = isinstance(error, UntrustedError) and all(one.name != claimed for one in authorities)
        raise CheckError(Problem(f"This time stamp {error}.", fix if private else "", path)) from None

    at = iso(token.at)
    faults = [
        (token.authority != claimed, stamp, f"credits {claimed} with a stamp from {token.authority}"),
        (datetime.fromisoformat(stamp.data["at"]) != token.at, stamp, f"misdates a stamp that says {at}"),
        (stamp.time < token.at - SKEW, stamp, f"is dated {iso(stamp.time)}, yet holds a stamp made at {at}"),
        (stamped.time > token.at + SKEW, stamped, f"is dated {iso(stamped.time)}, yet was stamped at {at}"),
    ]
    if problems := [
        Problem(f"This entry {what}.", "", entry_path(e.n)) for wrong, e, what in faults if wrong
    ]:
        raise CheckError(*problems)


def _describe(entries: Sequence[Entry], stamps: list[StampEntry], proof: Proof) -> None:
    witnessed: dict[int, datetime] = {}
    for stamp in sorted(stamps, key=lambda stamp: datetime.fromisoformat(stamp.data["at"])):
        for n in range(len(witnessed) + 1, stamp.data["upto"] + 1):
            witnessed[n] = datetime.fromisoformat(stamp.data["at"])
    names = listing(sorted({stamp.data["authority"] for stamp in stamps}))
    proof.proven.append(
        f"Entries 1 to {len(witnessed):,} existed by {iso(witnessed[len(witnessed)])}, "
        f"on the word of {names} ({counted(len(stamps), 'time stamp')})."
    )
    proof.proven += [
        f"Protocol {entry.data['protocol']} was frozen by {iso(witnessed[entry.n])}."
        for entry in of_kind(VersionEntry, entries[: len(witnessed)])
        if entry.kind == "freeze"
    ]
    timed = [entry for entry in entries if entry.kind in ("freeze", "amend", "batch", "retract", "withdraw")]
    waits = {entry.n: witnessed[entry.n] - entry.time for entry in timed if entry.n in witnessed}
    if late := [n for n, wait in waits.items() if wait > _LONG_WAIT]:
        worst = max(late, key=waits.__getitem__)
        proof.not_proven.append(
            f"The times given for {counted(len(late), 'entry', 'entries')} that no stamp covered within a "
            f"day. Entry {worst:,} was first stamped {in_words(waits[worst])} after its own time."
        )
    if bare := [entry.n for entry in timed if entry.n not in witnessed]:
        proof.not_proven.append(f"When entries from {bare[0]:,} on were sealed: no stamp covers them yet.")
