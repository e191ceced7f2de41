"""YAML as users write it, checked against a model, with a line number for every mistake."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeVar

import yaml
from charset_normalizer import from_bytes
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from harness.errors import InputError, Problem, suggest

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
_CODECS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}

Place = tuple[str | int, ...]
# A mistake that spans keys: where it is, its cause and its fix.
Mistake = tuple[Place, str, str]
Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    """A YAML mapping whose unknown keys are errors, and whose attributes' docstrings are hover help."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, given: Any) -> Any:
        """Fold the case of known keys, and let each unknown one carry its suggestion to the error."""
        if not isinstance(given, dict):
            return given
        known = [info.alias or name for name, info in cls.model_fields.items()]
        tidy = {}
        for key, value in given.items():
            if key.lower() not in known or (key.lower() != key and key.lower() in given):
                tidy[key] = suggest(key, known)
            elif value is not None:
                tidy[key.lower()] = value
        return tidy


def refuse(cause: str) -> PydanticCustomError:
    """An error for a validator to raise, whose text is shown as it is."""
    return PydanticCustomError("refused", "{cause}", {"cause": cause})


@dataclass
class _Outline:
    """Turns YAML nodes into plain data. Scalars stay text, so `NO` and `19:30` keep their meaning."""

    file: str
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    values: int = 0

    def read(self, node: yaml.Node, place: Place = ()) -> Any:
        self.values += 1
        self.lines.setdefault(place, node.start_mark.line + 1)
        if len(place) > MAX_DEPTH or self.values > MAX_VALUES:
            raise _too_large(self.file)
        if isinstance(node, yaml.SequenceNode):
            return [self.read(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        empty = isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")
        return None if empty else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                self.problems.append(
                    Problem("A key must be plain text.", "Put it in quotes.", self.file, line)
                )
            elif key.value == "<<" and isinstance(value, yaml.MappingNode):
                merged |= self.read(value, (*place, "<<"))
            elif key.value in own:
                cause = f"`{key.value}` is repeated from line {self.lines[(*place, key.value)]}."
                self.problems.append(Problem(cause, "Keep one of them.", self.file, line))
            else:
                self.lines[(*place, key.value)] = line
                own[key.value] = self.read(value, (*place, key.value))
        return merged | own

    def report(self, place: Place, cause: str, fix: str) -> None:
        # Pydantic puts the names of union members among the keys; they match no line and are passed over.
        found: Place = ()
        for step in place:
            if (*found, step) in self.lines:
                found = (*found, step)
        self.problems.append(Problem(cause, fix, self.file, self.lines.get(found)))


def _too_large(file: str) -> InputError:
    limits = f"{MAX_BYTES:,} bytes, {MAX_DEPTH} levels or {MAX_VALUES:,} values"
    return InputError(Problem(f"This YAML is past the limit of {limits}.", "Make it smaller.", file))


def encoding_of(sample: bytes, file: str) -> str:
    """The first codec that fits, since the library's own ranking can take good UTF-8 for Windows-1252."""
    matches = from_bytes(sample, cp_isolation=list(_CODECS), threshold=inf, preemptive_behaviour=False)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    if not fitting:
        raise InputError(Problem("This is not a text file.", "Save it as UTF-8.", file))
    return next(codec for name, codec in _CODECS.items() if name in fitting)


def _compose(content: bytes, file: str) -> yaml.Node:
    if len(content) > MAX_BYTES:
        raise _too_large(file)
    # Text pasted from a web page is often indented with no-break spaces.
    text = content.decode(encoding_of(content, file)).replace("\xa0", " ")
    try:
        node = yaml.compose(text, Loader=yaml.BaseLoader)
    except RecursionError:
        raise _too_large(file) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"This is not valid YAML: {getattr(error, 'problem', 'it holds a control character')}."
        fix = "Indent with spaces, and put text that holds `: ` or starts with a symbol in quotes."
        raise InputError(Problem(cause, fix, file, mark and mark.line + 1)) from None
    return node or yaml.MappingNode("", [], yaml.Mark(file, 0, 0, 0, None, 0))


def _explain(error: ErrorDetails) -> tuple[str, str]:
    key = next((step for step in reversed(error["loc"]) if isinstance(step, str)), "the file")
    given, context = error["input"], error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return f"`{key}` is not a known key.", given
        case "missing":
            return f"`{key}` is missing.", "Add it."
        case "refused":
            return error["msg"], ""
        case "value_error":
            return str(context["error"]), ""
        case "literal_error":
            return f"`{key}` cannot be `{given}`.", suggest(str(given), _quoted(context["expected"]))
        case "union_tag_invalid":
            return f"`{context['tag']}` is not a kind.", suggest(
                context["tag"], _quoted(context["expected_tags"])
            )
        case "union_tag_not_found":
            return f"`{key}` has no `kind`.", "Add one."
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"`{key}` must hold keys with values.", "Write each as `key: value`."
    shown = f"`{key}` cannot be `{given[:60]}`." if isinstance(given, str) else f"`{key}` is not valid."
    return shown, error["msg"].replace("Input should", "It should") + "."


def _quoted(listing: str) -> list[str]:
    return listing.split("'")[1::2]


def _no_mistakes(_: Any) -> Iterator[Mistake]:
    return iter(())


def load(
    content: bytes,
    file: str,
    model: type[Model],
    cross_check: Callable[[Any], Iterable[Mistake]] = _no_mistakes,
) -> Model:
    """Parse and validate, raising every problem at once.

    `cross_check` gets the plain data, valid or not, so that one mistake does not hide another.
    """
    outline = _Outline(file)
    data = outline.read(_compose(content, file))
    try:
        document = model.model_validate(data)
    except ValidationError as invalid:
        for error in invalid.errors():
            outline.report(error["loc"], *_explain(error))
    for mistake in cross_check(data):
        outline.report(*mistake)
    if outline.problems:
        raise InputError(*sorted(dict.fromkeys(outline.problems), key=lambda problem: problem.line or 0))
    return document
