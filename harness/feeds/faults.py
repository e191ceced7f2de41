"""A publisher's reply, and the ways in which a call fails."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.errors import CheckError, Problem

NEXT_RUN = "The next run tries again."


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes

    @cached_property
    def document(self) -> Any:
        """The reply as JSON. If it is not JSON, or nests too deeply, an InputError."""
        from harness.reading.files.records import load_json

        return load_json(self.content.decode("utf-8-sig", "replace"), "the reply")[0]


class FeedError(CheckError):
    """One call failed. Others to the same publisher may still work."""


class FeedDownError(FeedError):
    """No call to this publisher can work for now."""


class StatusError(FeedError):
    """The publisher refused the call, and asking again would change nothing."""

    def __init__(self, reply: Reply) -> None:
        fix = "Check the feed in lab.yaml, and that its address needs no sign-in."
        super().__init__(Problem(f"The publisher refused the call with status {reply.status}.", fix))
        self.reply = reply


class BlockedError(FeedDownError):
    """A publisher that needs no sign-in will not serve this program, or this network."""

    def __init__(self, status: int) -> None:
        cause = f"The publisher refuses to serve this program or this network (status {status})."
        fix = (
            "Nothing in lab.yaml is wrong. Some publishers refuse a caller with no contact address, so give "
            "the feed a `contact` if it has none. If that fails, use another publisher or `harness add`."
        )
        super().__init__(Problem(cause, fix))
