"""Redoing a stored grading from the ledger alone."""

from harness.cache import Cache
from harness.figures import Figures, Provenance, differences
from harness.grading import offers
from harness.grading.examination import Examination
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry
from harness.record import load_grading


def examined(ledger: Ledger, grading: Entry, cache: Cache) -> Examination:
    """A grading's protocol, as of the entries that it saw and the time that it was made."""
    return Examination(ledger, ledger.entries[: grading.n - 1], grading.data["protocol"], grading.time, cache)


def recompute(ledger: Ledger, grading: Entry, parsed: Cache) -> list[str]:
    """Where the stored figures differ from those that the ledger gives.

    `parsed` is a cache in memory, through which gradings share the parts that they read, and no figure.
    """
    parsed.forget(offers.CACHED_AS)
    stored, redone = load_grading(ledger, grading), examined(ledger, grading, parsed)
    return [
        *differences(stored, redone.figures, Figures),
        *differences(stored, redone.provenance, Provenance),
    ]
