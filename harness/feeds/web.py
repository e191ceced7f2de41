"""Fetching an address, with retries. An address may hold a key, so none is ever shown."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from harness import __version__
from harness.errors import InputError, Problem
from harness.feeds.faults import NEXT_RUN, BlockedError, FeedDownError, FeedError, Reply, StatusError

# Beyond this, the next scheduled run is a better time to try.
MAX_WAIT = 60
_BLOCKS = (HTTPStatus.FORBIDDEN, HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS)


@dataclass(frozen=True)
class Web:
    """How patiently to fetch."""

    sleep: Callable[[float], None] = time.sleep
    # The seconds before each retry.
    waits: tuple[float, ...] = (2, 10)
    # The seconds of silence after which a call is given up.
    timeout: float = 20
    # Told the time by the server's clock.
    hear: Callable[[datetime], None] = lambda _: None
    # The web and email addresses at which a publisher can reach whoever runs the lab.
    contacts: tuple[str, ...] = ()
    # Whether the address is open to all, so that a refusal is of the caller and not of a sign-in.
    public: bool = False

    @property
    def agent(self) -> str:
        """
        >>> Web(contacts=("https://example.org/lab", "me@example.org")).agent.partition(" ")[2]
        '(+https://example.org/lab; me@example.org)'
        """
        told = "; ".join(f"+{contact}" if "://" in contact else contact for contact in self.contacts)
        return f"forecast-harness/{__version__}{f' ({told})' if told else ''}"

    def get(self, address: str, *, as_json: bool = False) -> Reply:
        """A reply with data in it. Whatever may pass is retried, and anything else is a FeedError."""
        from email.utils import parsedate_to_datetime

        from harness.feeds.transport import request

        waits = list(self.waits)
        while True:
            reply = request(address, self.agent, self.timeout)
            if isinstance(reply, FeedError):
                fault, asked = reply, 0
            elif self.public and reply.status in _BLOCKS:
                raise BlockedError(reply.status)
            elif passing := _passing_fault(reply, as_json):
                fault, asked = passing, _retry_after(reply)
            else:
                with suppress(KeyError, ValueError, OverflowError):
                    made = parsedate_to_datetime(reply.headers["date"]).replace(tzinfo=UTC)
                    self.hear(made + timedelta(seconds=int(reply.headers.get("age", 0))))
                return reply
            if not waits or asked > MAX_WAIT:
                raise fault
            self.sleep(max(waits.pop(0), asked))


def _passing_fault(reply: Reply, as_json: bool) -> FeedError | None:
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        return FeedDownError(Problem("The publisher is limiting the rate of calls (status 429).", NEXT_RUN))
    if reply.status == HTTPStatus.REQUEST_TIMEOUT or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return FeedError(Problem(f"The publisher's server failed with status {reply.status}.", NEXT_RUN))
    if not HTTPStatus.OK <= reply.status < HTTPStatus.MULTIPLE_CHOICES:
        raise StatusError(reply)
    if not reply.content or reply.content.isspace():
        return FeedError(Problem("The reply was empty.", NEXT_RUN))
    if re.match(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|body|\?xml)", reply.content):
        fix = f"If it is a sheet of yours, publish it to the web as CSV. {NEXT_RUN}"
        return FeedError(Problem("The reply was a web page, not data.", NEXT_RUN if as_json else fix))
    try:
        if as_json and reply.document is None:
            return FeedError(Problem("The reply was empty.", NEXT_RUN))
    except InputError as error:
        return FeedError(Problem(f"The reply cannot be read. {error.problems[0].cause}", NEXT_RUN))
    return None


def _retry_after(reply: Reply) -> int:
    seconds = reply.headers.get("retry-after", "")
    return int(seconds) if re.fullmatch("[0-9]{1,9}", seconds) else 0
