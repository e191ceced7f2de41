"""Publishers of whole files, which they rewrite as games are played."""

from datetime import date

from harness.feeds.faults import StatusError
from harness.feeds.pull import Pull
from harness.reading.source import Reading

# football-data.co.uk answers 300 for a missing file whose name is like another's.
_MISSING = (300, 404)


def file(pull: Pull, publisher: str, path: str) -> Reading:
    return pull.read(pull.web.get(pull.address(publisher, path)).content, path, format=pull.feed.kind)


def seasons_file(pull: Pull, publisher: str, path: str, due: date) -> Reading | None:
    """A file that appears only once its season has begun."""
    try:
        return file(pull, publisher, path)
    except StatusError as error:
        if error.reply.status not in _MISSING or pull.ledger.now().date() >= due:
            raise
    pull.outcome.notes.append(f"{path} is not published yet.")
    return None
