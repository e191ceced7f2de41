"""The keys of each kind of feed in `lab.yaml`."""

import re
from collections import Counter
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from harness.protocol.documents import Section, refuse
from harness.protocol.forecasters import fold_kind
from harness.protocol.values import Duration, MarketName, Several, Text, Word


def _matching(pattern: str, cause: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise refuse(cause)
        return text

    return AfterValidator(check)


# These messages never repeat the value, which may be a secret.
Address = Annotated[
    Text, _matching(r"(?i)https?://\S+", "An address starts with https:// and has no spaces.")
]
Variable = Annotated[
    Text, _matching(r"[A-Za-z_]\w*", "Give the name of an environment variable, such as SHEET_URL.")
]
Email = Annotated[Text, _matching(r"[\w.+'-]+@[\w.-]+", "`contact` must be an email address.")]
Contact = Annotated[
    Text, _matching(r"[\w.+'-]+@[\w.-]+|https?://[!-'*-~]+", "`contact` must be an email or a web address.")
]
Code = Annotated[
    Word, _matching(r"[\w-]+(/\w[\w.-]*)?", "Write `code` like icehockey_ahl, football/cfl or SC1.")
]


class FeedKeys(Section):
    """The keys that every feed takes."""

    kind: str
    name: Text | None = None
    """What the ledger and messages call this feed. By default its kind and league."""
    base_url: Address | None = None
    """A mirror or proxy to use in place of the publisher's address."""
    withhold: bool | None = None
    """Keep its rows out of git. By default, wherever the publisher's terms forbid passing them on."""

    @property
    def is_publisher(self) -> bool:
        """Whether its rows are someone else's word. A folder or an address of the author's is not."""
        return isinstance(self, Publisher)

    @property
    def label(self) -> str:
        return self.name or ":".join(filter(None, [self.kind, self._subject()]))

    def _subject(self) -> str:
        return ""


class Publisher(FeedKeys):
    contact: Contact | None = None
    """An email or web address at which the publisher can reach you. The lab's own address is always sent."""


class OfLeagues(Publisher):
    league: Several[Word] | None = None
    """One league, or a list. By default, every league of a frozen protocol that this feed carries."""
    code: Code | None = None
    """The publisher's own name for the league, where harness does not know it."""

    @model_validator(mode="after")
    def _one_league(self) -> Self:
        if self.code and len(self.league or []) != 1:
            raise refuse("`code` needs exactly one `league`. Write a feed for each.")
        return self

    def _subject(self) -> str:
        return ",".join(self.league or [])


class OddsApi(OfLeagues):
    """Games, prices, props and scores from The Odds API. The key comes from ODDS_API_KEY."""

    kind: Literal["odds-api"]
    markets: Several[MarketName] | None = None
    """Pay for these markets only. By default, all that frozen protocols need."""
    regions: Several[Word] | None = None
    """us, us2, uk, eu or au. Each one costs the credits again. By default the league's own."""
    books: Several[Word] | None = None
    """The books to ask for, in place of `regions`. Each ten cost as much as a region."""
    every: Duration | None = None
    """Also take prices this often while a needed game is to come. 6h where `at` is open or forecast."""
    scores: bool | None = None
    """Fetch results, at 2 credits a call. By default in team sports, if no free feed has given them."""
    historical: bool = False
    """Buy past prices for retrospective protocols, at ten times the cost. Needs a paid plan."""
    backfill_cap: Annotated[int, Field(ge=0)] = 10_000
    """The most credits that one protocol's past prices may cost. Past it, none are bought."""

    @model_validator(mode="before")
    @classmethod
    def _no_key(cls, given: Any) -> Any:
        if isinstance(given, dict) and any(str(key).lower().endswith("key") for key in given):
            raise refuse("A key does not belong in lab.yaml, which is published. Set ODDS_API_KEY instead.")
        return given


class Nflverse(Publisher):
    """NFL games, results, closing prices, player stats and snap counts."""

    kind: Literal["nflverse"]
    league: Annotated[Word, _matching("nfl", "nflverse carries only `nfl`.")] = "nfl"


class FootballData(OfLeagues):
    """Soccer fixtures, results and prices from football-data.co.uk."""

    kind: Literal["football-data"]


class Espn(OfLeagues):
    """Games, results, period scores and box scores from ESPN."""

    kind: Literal["espn"]


class Squiggle(Publisher):
    """AFL games, results and tips."""

    kind: Literal["squiggle"]
    league: Annotated[Word, _matching("afl", "Squiggle carries only `afl`.")] = "afl"
    contact: Email
    """Your email address, which Squiggle requires of every caller."""
    tips: bool = True
    """Seal each source's tips as forecasts."""


class OfFiles(FeedKeys):
    """The options of `harness add`, for feeds of the user's own files."""

    format: Text | None = None
    """A built-in format or one under `formats`. By default it is recognised from the headers."""
    forecaster: Text | None = None
    """The forecaster of rows that name none."""
    league: Word | None = None
    """The league of rows that name none."""
    sheet: Text | None = None
    """The sheet of a workbook."""


class Url(OfFiles):
    """Any table on the web, such as a published Google Sheet."""

    kind: Literal["url"]
    url: Text | None = None
    """Its address, or its path under `base_url`."""
    url_env: Variable | None = None
    """The environment variable that holds the address, where that is a secret."""

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise refuse("A `url` feed needs either `url` or `url_env`. Give one of them.")
        return self

    def _subject(self) -> str:
        return self.url_env or sha256(f"{self.url}".encode()).hexdigest()[:8]


class Folder(OfFiles):
    """The files that a model drops into a folder."""

    kind: Literal["folder"]
    path: Text = "inbox"
    """The folder, relative to the lab."""

    def _subject(self) -> str:
        return self.path


Feed = Annotated[
    OddsApi | Nflverse | FootballData | Espn | Squiggle | Url | Folder,
    Field(discriminator="kind"),
    BeforeValidator(fold_kind),
]


def _distinct(feeds: list[Feed]) -> list[Feed]:
    """A feed finds its own past in the ledger by its label."""
    for label, count in Counter(feed.label for feed in feeds).items():
        if count > 1:
            raise refuse(f"More than one feed is called `{label}`. Give each its own `name`.")
    return feeds


Feeds = Annotated[list[Feed], AfterValidator(_distinct)]
