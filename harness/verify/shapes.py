"""Each entry has the keys of its kind, with values of the right type."""

from collections.abc import Iterator
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from harness.ledger.entries import KINDS, Entry


def misshapen(entry: Entry) -> Iterator[str]:
    """Each cause completes the sentence "This entry ..."."""
    if entry.kind not in KINDS:
        yield f"is of a kind that this release does not know, `{entry.kind:.40}`"
        return
    types, required = _shape(entry.kind)
    for key, expected in types.items():
        if not (_fits(entry.data[key], expected) if key in entry.data else key not in required):
            yield f"has no valid `{key}`"
    if "software" in entry.data and not _is_software(entry.data["software"]):
        yield "has no valid `software`"
    if "protocol" in entry.data and "protocol" not in types:
        yield "names a protocol, which its kind never does"


@cache
def _shape(kind: str) -> tuple[dict[str, Any], set[str]]:
    data = get_type_hints(KINDS[kind])["data"]
    return get_type_hints(data), {*data.__required_keys__, *["reason"] * (kind == "amend")}


def _fits(value: object, expected: Any) -> bool:
    """Only the outer type is checked. What is wrong within shows when it is used."""
    outer = dict if is_typeddict(expected) else get_origin(expected) or expected
    if outer is Literal:
        return value in get_args(expected)
    if outer in (Union, UnionType):
        return any(_fits(value, one) for one in get_args(expected))
    return isinstance(value, outer)


def _is_software(given: object) -> bool:
    return isinstance(given, dict) and all(isinstance(given.get(key), str) for key in ("version", "code"))
