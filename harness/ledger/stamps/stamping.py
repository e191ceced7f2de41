"""Asking a witness to stamp an entry, and sealing its reply."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import httpx
from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from harness.errors import CheckError, HarnessError, Problem
from harness.ledger.chain import Ledger
from harness.ledger.entries import SKEW, Entry, StampEntry, as_kind, entry_path, token_path
from harness.ledger.files import read_sealed
from harness.ledger.kinds import StampData
from harness.ledger.stamps.tokens import (
    MAX_REPLY_BYTES,
    BadTokenError,
    Token,
    UntrustedError,
    check_token,
    read_authorities,
    shipped_authorities,
)
from harness.ledger.stamps.witness import Witness
from harness.model.times import iso

TIMEOUT_SECONDS = 10.0


def witnessed_time(ledger: Ledger, witnesses: Iterable[Witness]) -> datetime | None:
    """The latest time that the witnesses give, if any answers. One that bears the clock out is enough."""
    times: list[datetime] = []
    for witness in witnesses:
        with suppress(HarnessError):
            times.append(_ask(ledger, witness, ledger.head)[0].at)
            if times[-1] >= ledger.clock() - SKEW:
                break
    return max(times, default=None)


def obtain_stamp(ledger: Ledger, witness: Witness, entry: Entry) -> StampEntry:
    """Seal a stamp on `entry`, but only one that `verify` will accept."""
    # Other writers need not wait for the network.
    token, reply = _ask(ledger, witness, entry)
    arrived = ledger.now()
    if abs(token.at - arrived) > SKEW:
        cause = f"it says that the time is {iso(token.at)}, and this lab that it is {iso(arrived)}"
        raise _failed(witness, cause, "Set this computer's clock right.")
    with ledger.locked():
        if entry not in ledger.entries[entry.n - 1 : entry.n]:
            raise _failed(witness, "the ledger was replaced while it answered")
        data = StampData(authority=token.authority, url=witness.public_url, upto=entry.n, at=iso(token.at))
        return as_kind(StampEntry, ledger.append("stamp", data, {token_path(ledger.head.n + 1): reply}))


def _ask(ledger: Ledger, witness: Witness, entry: Entry) -> tuple[Token, bytes]:
    authorities = shipped_authorities()
    if witness.root:
        authorities += read_authorities(ledger.root / Path(witness.root).expanduser())
    stamped = read_sealed(ledger.root, entry_path(entry.n), entry.hash)
    request = TimestampRequestBuilder().data(stamped).hash_algorithm(HashAlgorithm.SHA256).build()
    reply = _post(witness, request.as_bytes())
    try:
        return check_token(reply, stamped, authorities, request.nonce), reply
    except BadTokenError as error:
        fix = "Give its root certificate as `root` in lab.yaml." if isinstance(error, UntrustedError) else ""
        raise _failed(witness, f"its reply {error}", fix) from None


def _post(witness: Witness, request: bytes) -> bytes:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    headers = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}
    reply = b""
    try:
        with httpx.stream(
            "POST", witness.url, content=request, headers=headers, timeout=TIMEOUT_SECONDS
        ) as response:
            if not response.is_success:
                raise _failed(witness, f"it answered with HTTP status {response.status_code}")
            for chunk in response.iter_raw():
                reply += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(reply) > MAX_REPLY_BYTES:
                    break
    except httpx.TimeoutException:
        raise _failed(witness, f"it did not answer within {TIMEOUT_SECONDS:g} seconds") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        # The library's own text can quote the address, with any password in it.
        raise _failed(witness, f"it could not be reached ({type(error).__name__})") from None
    return reply


def _failed(witness: Witness, cause: str, fix: str = "") -> CheckError:
    retry = "Nothing is lost. Run `harness stamp` before the games start."
    return CheckError(Problem(f"No stamp from {witness.public_url}: {cause}.", fix or retry))
