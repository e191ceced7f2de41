"""Kills and crowds, for test_survival.py."""

import json
import os
import random
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import filelock  # noqa: F401 (imported once, before any fork)

from harness.commands.verify import verify
from harness.ledger import journal
from harness.ledger.chain import Ledger
from harness.ledger.files import digest
from harness.model.times import system_clock
from harness.workspace.folder import Workspace
from tests.ledger.labs import add_batch, stored


def start_writer(root, label, batches, pipe, die_after=None):
    """Fork a writer that acknowledges each batch, and is killed after so many calls into C."""
    if pid := os.fork():
        return pid
    calls = count()

    def reaper(_, event, __):
        if event == "c_return" and next(calls) == die_after:
            os.kill(os.getpid(), signal.SIGKILL)

    status = 1
    try:
        ledger = Ledger(root, system_clock)
        sys.setprofile(None if die_after is None else reaper)
        for batch in batches:
            entry = add_batch(ledger, *(f"row\n{label} {batch} {part}\n".encode() for part in range(3)))
            os.write(pipe, f"{entry.hash}\n".encode())
        status = 0
    finally:
        os._exit(status)


def problems_of(root):
    return verify(Workspace(root))["problems"]


def kills(folder):
    chance = random.Random(6)
    tally = {"kills": 0, "acknowledged": 0, "interrupted": 0, "lost": [], "problems": []}
    for lab in range(20):
        ledger = Ledger.create(root := folder / str(lab), system_clock)
        for turn in range(10):
            reading, writing = os.pipe()
            _, status = os.waitpid(start_writer(root, turn, count(), writing, chance.randrange(5000)), 0)
            os.close(writing)
            with os.fdopen(reading) as pipe:
                acknowledged = pipe.read().split()
            shutil.rmtree(root / ".harness", ignore_errors=True)
            ledger.refresh()
            tally["kills"] += os.WIFSIGNALED(status)
            tally["acknowledged"] += len(acknowledged)
            tally["interrupted"] += bool(journal.unfinished(root))
            tally["lost"] += set(acknowledged) - {entry.hash for entry in ledger.entries}
            tally["problems"] += problems_of(root)
        # After one more command, the files are exactly the entries and what they seal.
        add_batch(ledger, b"row\nlast\n")
        due = {sha256 for entry in ledger.entries for sha256 in (entry.hash, *entry.files.values())}
        tally["problems"] += due ^ set(map(digest, stored(root).values()))
    return tally


def crowd(root):
    ledger = Ledger.create(root, system_clock)
    reading, writing = os.pipe()
    writers = {start_writer(root, label, range(20), writing) for label in range(8)}
    os.close(writing)
    problems = []
    while writers:
        problems += problems_of(root)
        writers = {pid for pid in writers if not os.waitpid(pid, os.WNOHANG)[0]}
    with os.fdopen(reading) as pipe:
        acknowledged = set(pipe.read().split())
    ledger.refresh()
    return {
        "acknowledged": len(acknowledged),
        "sealed": len(ledger.entries) - 1,
        "lost": list(acknowledged - {entry.hash for entry in ledger.entries}),
        "problems": problems + problems_of(root),
    }


if __name__ == "__main__":
    print(json.dumps({"kills": kills, "crowd": crowd}[sys.argv[1]](Path(sys.argv[2]))))
