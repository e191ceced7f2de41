import gzip
import logging
import traceback

import pytest

from harness.feeds import transport
from harness.feeds.faults import FeedError
from harness.feeds.web import Web
from tests.feeds.publishers import FAULTS, KEY, Answer


@pytest.fixture
def waits():
    return []


@pytest.fixture
def get(publisher, waits):
    publisher.routes["/data"] = [1]

    def get(path="/data", timeout=10):
        return Web(waits.append, timeout=timeout).get(f"{publisher.url}{path}?apiKey={KEY}", as_json=True)

    return get


PASSING = {
    "429": "limiting the rate",
    "502": "status 502",
    "page": "a web page, not data",
    "empty": "was empty",
    "cut short": "broke off",
    "not json": "not valid JSON",
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_fault_that_passes_is_retried(publisher, get, waits, fault):
    publisher.faults = [FAULTS[fault]] * 2
    assert get().document == [1]
    assert waits == [2, 10]


@pytest.mark.parametrize(("fault", "message"), [*PASSING.items(), ("time-out", "timed out")])
def test_a_fault_that_lasts_is_named_and_shows_the_key_nowhere(publisher, get, waits, caplog, fault, message):
    caplog.set_level(logging.DEBUG)
    publisher.routes["/data"] = FAULTS[fault]
    with pytest.raises(FeedError, match=message) as raised:
        get(timeout=0.05 if fault == "time-out" else 10)
    assert waits == [2, 10]
    assert raised.value.__context__ is None
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_other_callers_of_httpx_still_log(get, caplog):
    caplog.set_level(logging.INFO)
    get()
    logging.getLogger("httpx").info("someone else's call")
    assert caplog.messages == ["someone else's call"]


def test_a_refusal_is_not_retried(get, waits):
    with pytest.raises(FeedError, match="status 404"):
        get("/missing")
    assert waits == []


@pytest.mark.parametrize(("asked", "waited"), [(30, [30, 30]), (3_600, []), ("soon", [2, 10])])
def test_retry_after_is_obeyed_or_left_to_the_next_run(publisher, get, waits, asked, waited):
    publisher.routes["/data"] = Answer(status=429, headers={"Retry-After": asked})
    with pytest.raises(FeedError):
        get()
    assert waits == waited


def test_redirects_are_followed_without_the_key_and_not_for_ever(publisher, get):
    publisher.routes |= {
        path: Answer(status=302, headers={"Location": to})
        for path, to in [("/old", "/data"), ("/loop", "/loop")]
    }
    assert get("/old").document == [1]
    assert publisher.asked[-1] == "/data"
    with pytest.raises(FeedError, match="redirects more than 5"):
        get("/loop")


def test_the_size_limit_counts_unpacked_bytes(publisher, get, monkeypatch):
    monkeypatch.setattr(transport, "MAX_BYTES", 10_000)
    publisher.routes["/data"] = Answer(
        gzip.compress(b"[1]" + b" " * 9_000), headers={"Content-Encoding": "gzip"}
    )
    assert get().document == [1]
    publisher.routes["/data"].body = gzip.compress(b"[1]" + b" " * 11_000)
    with pytest.raises(FeedError, match="limit of 10,000 bytes"):
        get()
    publisher.routes["/data"].headers = {"Content-Encoding": "gzip, gzip"}
    with pytest.raises(FeedError, match="compressed in a way"):
        get()


@pytest.mark.parametrize("depth", [60, 100_000])
def test_deep_nesting_is_refused(publisher, get, depth):
    publisher.routes["/data"] = "[" * depth + "]" * depth
    with pytest.raises(FeedError, match="limit of 32 levels"):
        get()


def test_an_address_with_no_scheme_says_so(publisher):
    with pytest.raises(FeedError, match="Start it with https"):
        Web(waits=()).get(publisher.url.removeprefix("http://"))
    assert publisher.asked == []
