"""`harness redate`: the way back after a wrong clock has dated entries in the future."""

from datetime import datetime

from harness.commands.closing import Closed, close, given_reason
from harness.errors import InputError, Problem
from harness.ledger.entries import REDATE, SKEW, GradingEntry, StampEntry, of_kind
from harness.model.times import iso
from harness.workspace.folder import Workspace


class RedateResult(Closed):
    entry: int
    redated: list[int]
    set_aside: list[str]


def redate(workspace: Workspace, reason: str) -> RedateResult:
    ledger, reason = workspace.ledger, given_reason(reason)
    with ledger.locked():
        now = workspace.clock()
        if ledger.head.time <= now + SKEW:
            raise InputError(Problem("No entry is dated in the future.", "There is nothing to put right."))
        ahead = [entry for entry in ledger.entries if entry.time > now]
        for stamp in of_kind(StampEntry, ahead):
            if datetime.fromisoformat(stamp.data["at"]) > now + SKEW:
                cause = (
                    f"{stamp.data['authority']} has witnessed {stamp.data['at']}, so it is not {iso(now)}."
                )
                raise InputError(Problem(cause, "Set this computer's clock right."))
        entry = ledger.append(REDATE, {"reason": reason}, at=now)
    return {
        "entry": entry.n,
        "redated": [one.n for one in ahead],
        "set_aside": [one.data["report"] for one in of_kind(GradingEntry, ahead)],
        **close(workspace),
    }
