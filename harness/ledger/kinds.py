"""The `data` of each kind of entry. A key that is not required is absent from some stored entries."""

from typing import Literal, NotRequired, TypedDict

from harness.model.figures.grading import EventKind, State
from harness.model.figures.power import Power


class Origin(TypedDict):
    """The hash and time that an entry had before `rejoin` first moved it."""

    hash: str
    time: str


class Movable(TypedDict):
    rejoined: NotRequired[Origin]


class Software(TypedDict):
    version: str
    code: str | None


class Byline(TypedDict):
    name: str
    disclaimer: str


class Authorship(TypedDict, total=False):
    """What an entry with a page records, so that the page can be written again byte for byte."""

    software: Software
    lab: Byline


SampleOutline = TypedDict("SampleOutline", {"league": list[str], "from": str, "to": str})


class Outline(TypedDict):
    """What a freeze repeats of its protocol, so that an index need open no other file."""

    title: str
    mode: Literal["forward", "retrospective"]
    alpha: float
    hypotheses: list[str]
    forecasters: list[str]
    sample: SampleOutline


class StoredPart(TypedDict):
    table: str
    sha256: str
    rows: int


class SkippedRow(TypedDict):
    line: int | None
    cause: str


# The leagues and days of a batch's games, and whether it also names games that were not listed.
Touches = TypedDict("Touches", {"leagues": list[str], "from": str | None, "to": str | None, "unlisted": bool})


class InitData(TypedDict):
    format: int
    lab: str
    simulated: bool


class Amended(TypedDict, total=False):
    reason: str
    games_started: int | None


class VersionData(Outline, Authorship, Amended, Movable):
    events: NotRequired[EventKind | None]
    protocol: str
    version: int
    timezone: str
    power: dict[str, Power]


class WithdrawData(Movable):
    protocol: str
    reason: str


class BatchData(Movable):
    source: str
    source_sha256: str
    source_place: NotRequired[str | None]
    format: str
    # The edition of the rules by which its source was read.
    reading: NotRequired[int]
    feed: str | None
    publisher: NotRequired[str | None]
    credit: str | None
    withheld: bool
    shipped: bool
    parts: list[StoredPart]
    skipped: list[SkippedRow]
    touches: Touches


class RetractData(Movable):
    entry: int
    reason: str
    lost: NotRequired[bool]


class EncryptData(Movable):
    parts: list[str]
    key_check: str
    key_number: NotRequired[int]


class GradingData(Authorship):
    protocol: str
    state: State
    upto: int
    report: str


class StampData(TypedDict):
    authority: str
    url: str
    upto: int
    at: str


class PollData(TypedDict):
    feed: str
    source: str
    # Why the feed failed, or None once it has recovered.
    note: NotRequired[str | None]


class RedateData(TypedDict):
    reason: str
