"""How a file's columns become our tables. Built-in formats and `formats:` in lab.yaml share this schema."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from itertools import chain
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from harness.errors import suggest
from harness.protocol.documents import Section, refuse
from harness.protocol.values import Folded, listed
from harness.reading.layouts.columns import OUR_COLUMNS, PAIRS, sided

DateOrder = Literal["dmy", "mdy", "ymd"]
OddsFormat = Literal["decimal", "american", "fractional"]
ProbScale = Literal["fraction", "percent"]
ClockChange = Literal["refuse", "earlier", "later"]
Table = Literal["forecasts", "prices", "results", "stats", "settlements", "aliases"]

# What a suggested layout leaves for its reader to fill in.
TO_FILL = "???"


def _ours(name: str) -> str:
    if name not in OUR_COLUMNS and not any(sided(name, pair) for pair in PAIRS):
        raise refuse(f"`{name}` is not one of our columns. {suggest(name, OUR_COLUMNS)}")
    return name


def _unfilled(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from _unfilled(each, str(inner))
    elif isinstance(value, list):
        for each in value:
            yield from _unfilled(each, name)
    elif value == TO_FILL:
        yield name


def known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise refuse(f"`{name}` is not a time zone. Write it like America/New_York.") from None
    return name


def split_names(pattern: str, kept: Collection[str] = ()) -> list[str]:
    """The columns that a pattern names: ours, or new ones that the layout keeps."""
    known = {*OUR_COLUMNS, *chain(*PAIRS), *kept}
    return [word for word in re.findall(r"\w+", pattern) if word in known]


def _patterns(patterns: list[str], earlier: ValidationInfo) -> list[str]:
    for pattern in patterns:
        names = split_names(pattern, earlier.data.get("keep", ()))
        if not 0 < len(names) == len(set(names)) <= 4:
            raise refuse(f"`{pattern}` must name one to four of our columns, like `away @ home`.")
    return patterns


_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Ours = Annotated[str, Folded, AfterValidator(_ours)]
Texts = Annotated[list[str], Field(min_length=1), BeforeValidator(listed)]
# Holds for a row when each header's cell is one of its texts, in any case. `*` stands for any characters.
Condition = Annotated[dict[_Name, Texts], Field(min_length=1)]


class Rows(Section):
    """Rows of one table that each row of the file gives. A blank cell gives none."""

    table: Annotated[Table, Folded]
    """The table that they go to."""
    columns: dict[_Ours, Texts] = Field(default_factory=dict)
    """Columns for these rows only, beside the layout's own."""
    fixed: dict[_Ours, _Name] = Field(default_factory=dict)
    """Fixed values for these rows only."""
    each: dict[_Ours, dict[_Name, Texts]] = Field(default_factory=dict)
    """Repeats them: `outcome: {home: H, away: A}` puts `H`, then `A`, for `{outcome}` in each header."""
    when: Condition | None = None
    """Only from the file's rows that have these values under these headers."""
    unless: Condition | None = None
    """Not from the file's rows that have these values under these headers."""


class TwoRows(Section):
    """Each game is two neighbouring rows. A header `X` becomes `home X` and `away X`."""

    home: Condition
    """What the home side's row has: `VH: H`."""
    away: Condition
    """What the visitor's row has. Where neither row has either, the visitor's is the first."""
    lines: list[_Name] = Field(default_factory=list)
    """Headers with the favourite's points on one row and the total on the other: `X spread`, `X total`."""


class Layout(Section):
    """One kind of file, described once."""

    like: Annotated[_Name, Folded] | None = None
    """A built-in format to start from. The keys given here add to it, or replace its own."""

    columns: dict[_Ours, Texts] = Field(default_factory=dict)
    """Our column, then your header. `Date + Time` joins, `-Spread` negates, and a list gives choices."""
    fixed: dict[_Ours, _Name] = Field(default_factory=dict)
    """Values that the file leaves unsaid, such as `book: pinnacle` or `quoted_at: close`."""
    values: dict[_Ours, dict[_Name, _Name]] = Field(default_factory=dict)
    """Your words for ours, by column: `market: {rl: spread}`."""
    keep: list[_Name] = Field(default_factory=list)
    """Headers to keep as further columns of games and forecasts, for `where` and `by`."""
    split: dict[_Name, Annotated[Texts, AfterValidator(_patterns)]] = Field(default_factory=dict)
    """A header that holds several columns, and its pattern: `Matchup: away @ home`."""
    ignore: list[_Name] = Field(default_factory=list)
    """Headers to pass over, even where a cell such as `1st Half` or `lay` would stop the file."""
    leave_out: dict[_Name, Condition] = Field(default_factory=dict)
    """Rows to pass over and count, by reason: `preseason: {Type: PRE}`."""
    visiting: Condition | None = None
    """In a file with a row a team, the rows whose `home` is really the visitor: `Site: [away, "@"]`."""
    two_rows: TwoRows | None = None
    """For a file with a row a team and no opponent's column."""
    tally: dict[_Name, Condition | _Name] = Field(default_factory=dict)
    """Further columns that count a game's rows: those with these cells, or those that repeat a header's."""
    repeat: dict[_Name, Texts] = Field(default_factory=dict)
    """Reads each row once for each of these values, as if it had them under that header."""
    sides: Annotated[Literal["none"], Folded] | None = None
    """Says that `home` and `away` are only the first and second entrant, and neither is at home."""
    rows: list[Rows] = Field(default_factory=list)
    """What each row gives, where the names under `columns` cannot say it."""
    games: bool = True
    """Whether the file may add to the games table."""
    headers: list[_Name] = Field(default_factory=list)
    """Further headers that a file must have to be recognised as this layout."""
    league: _Name | None = None
    """The league of rows that name none, unless `--league` is given."""
    forecaster: _Name | None = None
    """The forecaster of rows that name none, unless `--forecaster` is given."""
    timezone: Annotated[str, AfterValidator(known_zone)] | None = None
    """The zone of times that have no offset. The default is the lab's."""
    clock_change: Annotated[ClockChange, Folded] = "refuse"
    """Which moment to take for a local time that a clock change repeats or skips."""
    date_order: Annotated[DateOrder, Folded] | None = None
    """Settles a date such as 03/04/2027."""
    dates_from: date | None = None
    """A date with no year falls in the twelve months from this day."""
    odds: Annotated[OddsFormat, Folded] | None = None
    """Settles a price such as 150."""
    prob_scale: Annotated[ProbScale, Folded] | None = None
    """Whether a bare probability is out of 1 or out of 100."""
    sheet: _Name | None = None
    """The sheet to read from a workbook."""
    credit: _Name | None = None
    """The publisher and terms, for reports to name."""
    withheld: bool = False
    """Whether the terms forbid passing the rows on."""

    @model_validator(mode="before")
    @classmethod
    def _filled_in(cls, given: object) -> object:
        if name := next(_unfilled(given), None):
            raise refuse(
                f"`{name}` is still `{TO_FILL}`. Fill it in as its comment says, or delete the line."
            )
        return given

    def over(self, base: "Layout") -> "Layout":
        """This layout's keys laid over another's."""
        own = {name: getattr(self, name) for name in self.model_fields_set}
        for name, value in own.items():
            if isinstance(value, dict):
                own[name] = getattr(base, name) | value
            elif name in ("keep", "ignore"):
                own[name] = [*getattr(base, name), *value]
        return base.model_copy(update=own)
