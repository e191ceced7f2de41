"""Redoing a stored grading from the ledger alone."""

from harness.grading.examination import Examination
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import GradingEntry


def examined(ledger: Ledger, grading: GradingEntry, cache: Cache) -> Examination:
    """A grading's protocol, as of the entries that it saw and the time that it was made."""
    return Examination(ledger, ledger.before(grading).entries, grading.data["protocol"], grading.time, cache)
