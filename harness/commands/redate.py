"""`harness redate`: the way back after a wrong clock has dated entries in the future."""

from datetime import datetime
from typing import Any

from harness.commands.closing import close, given_reason
from harness.errors import InputError, Problem
from harness.ledger.entries import REDATE, SKEW
from harness.model.times import iso
from harness.workspace.folder import Workspace


def redate(workspace: Workspace, reason: str) -> dict[str, Any]:
    ledger, reason = workspace.ledger, given_reason(reason)
    with ledger.locked():
        now = workspace.clock()
        if ledger.head.time <= now + SKEW:
            raise InputError(Problem("No entry is dated in the future.", "There is nothing to put right."))
        ahead = [entry for entry in ledger.entries if entry.time > now]
        for stamp in (entry for entry in ahead if entry.kind == "stamp"):
            if datetime.fromisoformat(stamp.data["at"]) > now + SKEW:
                cause = (
                    f"{stamp.data['authority']} has witnessed {stamp.data['at']}, so it is not {iso(now)}."
                )
                raise InputError(Problem(cause, "Set this computer's clock right."))
        entry = ledger.append(REDATE, {"reason": reason}, at=now)
    return {
        "entry": entry.n,
        "redated": [one.n for one in ahead],
        "set_aside": [one.data["report"] for one in ahead if one.kind == "grading"],
        **close(workspace),
    }
