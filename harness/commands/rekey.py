"""`harness rekey`: go on under a new key, once the old one is lost."""

from harness.commands.closing import Closed, close
from harness.commands.retract import unreadable
from harness.ledger.parts import encrypt_withheld
from harness.workspace.folder import Workspace


class RekeyResult(Closed):
    encrypted: int
    out_of_reach: list[int]


def rekey(workspace: Workspace) -> RekeyResult:
    with workspace.ledger.locked():
        copies = encrypt_withheld(workspace.ledger, new_key=True)
        gone = [entry.n for entry in unreadable(workspace.ledger)]
    return {"encrypted": copies, "out_of_reach": gone, **close(workspace)}
