"""Fetching an address, with retries and limits. An address may hold a key, so none is ever shown."""

import logging
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from typing import Any

import httpx

from harness import __version__
from harness.errors import CheckError, InputError, Problem
from harness.reading.files.records import load_json

MAX_BYTES = 100_000_000
MAX_REDIRECTS = 5
MAX_SECONDS = 180
# Beyond this, the next scheduled run is a better time to try.
MAX_WAIT = 60
AGENT = f"forecast-harness/{__version__}"
NEXT_RUN = "The next run tries again."

_fetching = ContextVar("fetching", default=False)
# These log each address, and each reply's headers, which may repeat it.
for _logger in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_logger).addFilter(lambda _: not _fetching.get())


class FeedError(CheckError):
    """One call failed. Others to the same publisher may still work."""


class FeedDownError(FeedError):
    """No call to this publisher can work for now."""


class StatusError(FeedError):
    """The publisher refused the call, and asking again would change nothing."""

    def __init__(self, reply: "Reply") -> None:
        fix = "Check the feed in lab.yaml, and that its address needs no sign-in."
        super().__init__(Problem(f"The publisher refused the call with status {reply.status}.", fix))
        self.reply = reply


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes

    @cached_property
    def document(self) -> Any:
        """The reply as JSON. If it is not JSON, or nests too deeply, an InputError."""
        return load_json(self.content.decode("utf-8-sig", "replace"), "the reply")[0]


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

    def get(self, address: str, *, agent: str = AGENT, as_json: bool = False) -> Reply:
        """A reply with data in it. Whatever may pass is retried, and anything else is a FeedError."""
        waits = list(self.waits)
        while True:
            reply = self._try(address, agent)
            if isinstance(reply, FeedError):
                fault, asked = reply, 0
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

    def _try(self, address: str, agent: str) -> Reply | FeedError:
        # Errors are returned, not raised from here, so that none is chained to one that holds the address.
        try:
            with _client(agent, self.timeout) as client:
                return _follow(client, client.build_request("GET", address))
        except httpx.TimeoutException:
            return FeedDownError(Problem(f"The call timed out after {self.timeout:g} seconds.", NEXT_RUN))
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
            return FeedDownError(Problem("The address is not a web address.", "Start it with https://."))
        except httpx.ConnectError:
            fix = "Check the network, the address and its certificate."
            return FeedDownError(Problem("The publisher could not be reached.", fix))
        except httpx.HTTPError:
            return FeedError(Problem("The reply broke off or was damaged.", NEXT_RUN))


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@contextmanager
def _client(agent: str, timeout: float) -> Iterator[httpx.Client]:
    token = _fetching.set(True)
    headers = {"User-Agent": agent, "Accept-Encoding": "gzip"}
    try:
        with httpx.Client(headers=headers, timeout=timeout, verify=_certificates()) as client:
            yield client
    finally:
        _fetching.reset(token)


def _follow(client: httpx.Client, request: httpx.Request) -> Reply:
    """httpx would read the body of a redirect without limit, so they are followed here."""
    for _ in range(MAX_REDIRECTS + 1):
        with closing(client.send(request, stream=True)) as response:
            if response.next_request is None:
                return Reply(response.status_code, response.headers, _body(response))
            request = response.next_request
    raise FeedError(Problem(f"The address redirects more than {MAX_REDIRECTS} times.", "Check it."))


def _body(response: httpx.Response) -> bytes:
    # One layer of gzip grows a chunk a thousandfold at most. More would pass the limit before it is checked.
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip"):
        raise FeedError(Problem("The reply is compressed in a way that was not asked for."))
    body, deadline = bytearray(), time.monotonic() + MAX_SECONDS
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            cause = f"The reply is past the limit of {MAX_BYTES:,} bytes."
            raise FeedError(Problem(cause, "Download it, and seal it with `harness add`."))
        if time.monotonic() > deadline:
            raise FeedDownError(Problem(f"The reply took over {MAX_SECONDS} seconds.", NEXT_RUN))
    return bytes(body)


def _passing_fault(reply: Reply, as_json: bool) -> FeedError | None:
    if reply.status == httpx.codes.TOO_MANY_REQUESTS:
        return FeedDownError(Problem("The publisher is limiting the rate of calls (status 429).", NEXT_RUN))
    if reply.status == httpx.codes.REQUEST_TIMEOUT or httpx.codes.is_server_error(reply.status):
        return FeedError(Problem(f"The publisher's server failed with status {reply.status}.", NEXT_RUN))
    if not httpx.codes.is_success(reply.status):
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
