"""The kinds of value that a protocol's keys take, in the spellings that people use."""

import re
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, WithJsonSchema

from harness.model.markets import HEAD_TO_HEAD, own_name, scoreline
from harness.model.times import duration
from harness.protocol.documents import refuse

Item = TypeVar("Item")


def listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def lower(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def percent(given: Any) -> Any:
    if isinstance(given, str) and re.fullmatch(r"\d+(\.\d+)? ?%", given):
        return float(given[:-1]) / 100
    return given


def _duration(text: str) -> str:
    duration(text)
    return text


def day(given: Any) -> date:
    """A date, written year first so that it cannot be read two ways."""
    parts = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", str(given))
    try:
        if parts and 1800 < int(parts[1]) < 2200:
            return date(*map(int, parts.groups()))
    except ValueError:
        pass
    raise refuse(f"`{given}` is not a date. Write it year first, like 2027-09-09.")


def _scoreline(text: str) -> str:
    if not (found := scoreline(text)):
        raise refuse(f"`{text}` is not a scoreline. Write it like 2-1, home side first.")
    return found


def _market(name: str) -> str:
    if name == HEAD_TO_HEAD:
        raise refuse(f"`{name}` could be `moneyline` or `1x2`. Write the one that you mean.")
    return own_name(name)


_SCALAR = {"type": ["string", "number", "boolean"]}
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), WithJsonSchema(_SCALAR)]
Folded = BeforeValidator(lower)
Word = Annotated[Text, Folded]
Duration = Annotated[Word, AfterValidator(_duration)]
MarketName = Annotated[Word, AfterValidator(_market)]
Day = Annotated[date, BeforeValidator(day)]
Scoreline = Annotated[Text, AfterValidator(_scoreline)]
Probability = Annotated[
    float, Field(ge=0, le=1), BeforeValidator(percent, json_schema_input_type=float | str)
]
# One value stands for a list of one.
Several = Annotated[
    list[Item],
    Field(min_length=1),
    BeforeValidator(listed),
    WithJsonSchema({"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]}),
]
