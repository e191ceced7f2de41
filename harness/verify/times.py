"""No entry is dated in the future, and any that was is named."""

from harness.ledger.chain import REDATE_FIX, Ledger
from harness.ledger.entries import SKEW, GradingEntry, entry_path, of_kind
from harness.model.prose import some
from harness.model.times import iso
from harness.verify.proof import Proof


def check_times(ledger: Ledger, proof: Proof) -> None:
    now = ledger.clock()
    if ahead := next((entry for entry in ledger.entries if entry.time > now + SKEW), None):
        cause = (
            f"This entry is from the future: it is dated {iso(ahead.time)}, and the clock says {iso(now)}."
        )
        if ahead.n > 1:
            proof.fail(entry_path(ahead.n), cause, REDATE_FIX)
        else:
            proof.not_proven.append(
                f"Any of its times. The whole lab is dated in the future, from {iso(ahead.time)}, so it is a "
                "simulation, or its clock or this one is wrong."
            )
    if misdated := [entry for entry in ledger.entries if entry.misdated]:
        reports = ", ".join(entry.data["report"] for entry in of_kind(GradingEntry, misdated))
        proof.not_proven.append(
            f"When entry {some([entry.n for entry in misdated])} was sealed. The lab says that its clock was "
            "ahead, and has redated it." + (f" Set aside, and not checked: {reports}." if reports else "")
        )
