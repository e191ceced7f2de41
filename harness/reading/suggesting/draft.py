"""A layout as it is drawn up: its lines, each with any doubt about it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from harness.reading.layouts.layout import TO_FILL
from harness.reading.suggesting.columns import Profile

Value = str | Sequence[str] | Mapping[str, "Value"]
# Our columns for a forecast that is more than a pick, and for a book's price in a wide row.
FORECASTS, WIDE_PRICES = r".*prob.*|.*fair_.*|predicted.*", r"(?!.*fair).*_odds.*"
_SECTIONS = ("", "split", "columns", "fixed", "values", "leave_out")


@dataclass(frozen=True)
class DraftLine:
    value: Value
    # The file's columns that it reads.
    sources: tuple[Profile, ...] = ()
    remark: str = ""
    blank: bool = False
    # For a blank: a value with which the rest of the layout can be tried.
    stand_in: str | None = None


def _written(value: Value) -> str:
    if isinstance(value, str):
        plain = re.fullmatch(r"[A-Za-z]([\w +/@.%()-]*[\w%)])?", value) and value.lower() != "null"
        return value if plain or value == TO_FILL else json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_written(key)}: {_written(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(_written, value))}]"


@dataclass
class Draft:
    # By place, such as `league` or `columns.start`.
    lines: dict[str, DraftLine] = field(default_factory=dict)

    def put(self, place: str, value: Value, *sources: Profile, check: str = "") -> None:
        self.lines[place] = DraftLine(value, sources, check and f"check: {check}")

    def ask(self, place: str, question: str, stand_in: str | None = None, value: Value = TO_FILL) -> None:
        self.lines[place] = DraftLine(value, (), f"fill in: {question}", True, stand_in)

    def read(self, ours: str, column: Profile, check: str = "", negated: bool = False) -> None:
        self.put(f"columns.{ours}", "-" * negated + column.header, column, check=check)

    def has(self, pattern: str) -> bool:
        """Whether any of our columns that match is given, or asked for."""
        return any(re.fullmatch(rf"(columns|fixed)\.({pattern})", place) for place in self.lines)

    def columns(self, pattern: str) -> list[Profile]:
        """The file's columns that are read as those of ours that match."""
        places = [place for place in self.lines if re.fullmatch(rf"columns\.({pattern})", place)]
        return [column for place in places for column in self.lines[place].sources]

    def headers(self) -> set[str]:
        return {column.header for place in self.lines for column in self.lines[place].sources}

    def without(self, pattern: str) -> "Draft":
        lines = {place: line for place, line in self.lines.items() if not re.fullmatch(pattern, place)}
        return Draft(lines)

    def blanks(self) -> list[DraftLine]:
        return [line for line in self.lines.values() if line.blank]

    def text(self, trial: bool = False) -> Iterator[str]:
        for section in _SECTIONS:
            keys = {
                place: place.split(".", 1)[-1]
                for place in self.lines
                if (place.split(".")[0] if "." in place else "") == section
            }
            if keys and section:
                yield f"{section}:"
            for place, key in keys.items():
                line = self.lines[place]
                value = line.stand_in if trial and line.stand_in else line.value
                remark = line.remark and f"  # {line.remark}"
                yield f"{'  ' * bool(section)}{_written(key)}: {_written(value)}{remark}"
