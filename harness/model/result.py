"""A grading's result: its codes, counts, figures and verdicts, without its sentences and chart points.

Only the result is recomputed, and only a changed result makes a correction.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any

from harness.model.figures.grading import Analysis, Figures, Provenance

Stored = Mapping[str, Any]

_PRESENTATION = {"running", "profit_curve", "reasons", "changes", "empty_because"}
# Figures in the units of a score, which are compared to a share of the standard error beside them.
_IN_SCORE = {"forecaster_score", "against_score", "difference", "se", "plain_se", "guarded_se", "low", "high"}
_OF_SE, _RELATIVE, _ABSOLUTE = 1e-4, 1e-6, 1e-9


def analysis_of(grading: Stored) -> dict[str, Any]:
    """The result of the registered test alone."""
    listed = defaultdict(set)
    for row in grading["after_start"]:
        listed[row["game"], row["effect"]].update(row["questions"])
    return _part(grading, Analysis) | {
        "hypotheses": {name: _without_presentation(one) for name, one in grading["hypotheses"].items()},
        "after_start": [[*key, len(questions)] for key, questions in sorted(listed.items())],
        # Names are part of the result, and no key that a release could have added.
        "names": [sorted(grading["hypotheses"]), sorted(grading["scores"])],
    }


def result_of(grading: Stored) -> dict[str, Any]:
    return {
        **_part(grading, Figures),
        **analysis_of(grading),
        "amendments": [_without_presentation(amendment) for amendment in grading["amendments"]],
        "amended": grading["amended"] and analysis_of(grading["amended"]),
    }


def provenance_of(grading: Stored) -> dict[str, Any]:
    return _part(grading, Provenance)


def differences(stored: Any, fresh: Any, place: str = "", tolerance: float = _ABSOLUTE) -> Iterator[str]:
    """Where two results differ by more than machines do, on the keys that the stored one has."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        se = fresh.get("se")
        for key, value in stored.items():
            allowed = _OF_SE * se if key in _IN_SCORE and isinstance(se, float) and se else _ABSOLUTE
            yield from differences(value, fresh.get(key), f"{place}.{key}".lstrip("."), allowed)
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, (old, new) in enumerate(zip(stored, fresh, strict=True)):
            yield from differences(old, new, f"{place}[{index}]")
    elif stored != fresh and not (
        isinstance(stored, float)
        and isinstance(fresh, float)
        and isclose(stored, fresh, rel_tol=_RELATIVE, abs_tol=tolerance)
    ):
        yield f"{place} is {stored!r:.80}, and not {fresh!r:.80}"


def moved(stored: Stored, fresh: Stored) -> bool:
    """Whether the registered test's result has changed."""
    return any(differences(analysis_of(stored), analysis_of(fresh)))


def _part(grading: Stored, part: type) -> dict[str, Any]:
    return _without_presentation({key: grading[key] for key in part.__annotations__ if key in grading})


def _without_presentation(section: Stored) -> dict[str, Any]:
    return {key: value for key, value in section.items() if key not in _PRESENTATION}
