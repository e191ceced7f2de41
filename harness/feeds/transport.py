"""One request, within limits of size and time."""

import logging
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache

import httpx

from harness.errors import Problem
from harness.feeds.faults import NEXT_RUN, FeedDownError, FeedError, Reply

MAX_BYTES = 100_000_000
MAX_REDIRECTS = 5
MAX_SECONDS = 180

_fetching = ContextVar("fetching", default=False)
# These log each address, and each reply's headers, which may repeat it.
for _logger in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_logger).addFilter(lambda _: not _fetching.get())


def request(address: str, agent: str, timeout: float) -> Reply | FeedError:
    # Errors are returned, not raised from here, so that none is chained to one that holds the address.
    try:
        with _client(agent, timeout) as client:
            return _follow(client, client.build_request("GET", address))
    except httpx.TimeoutException:
        return FeedDownError(Problem(f"The call timed out after {timeout:g} seconds.", NEXT_RUN))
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
    headers = {"User-Agent": f"{agent} python-httpx/{httpx.__version__}", "Accept-Encoding": "gzip"}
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
