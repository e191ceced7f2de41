from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli.console import JsonOption, LabOption, ProtocolName, show
from harness.lab import Lab
from harness.model.prose import worded

if TYPE_CHECKING:
    from harness.commands.explain import ExplainResult


def explain(
    name: ProtocolName,
    game: Annotated[str, typer.Argument(help="Its id from any source, or its teams: 'Jets @ Bills'.")],
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """For one game, show each row used or left out and why, down to the score."""
    show(Lab(lab).explain(name, game), as_json, _lines)


def _lines(result: ExplainResult) -> Iterator[str]:
    events, sides = result.get("events"), (result["away"], result["home"])
    meeting = "{1} v {0}" if events == "two entrants" else "{} at {}"
    yield result["game"] + (f": {meeting.format(*sides)}" if result["home"] else "")
    if not result["in_sample"]:
        yield f"Not in the sample of {result['protocol']}. {result['why']}"
        return
    sections = {
        "Starts": result["starts"],
        **{f"Forecasts of {key}": rows for key, rows in result["forecasts"].items()},
        **{f"Prices for {key}": rows for key, rows in result["prices"].items()},
        "Results": result["results"],
        **{
            title: rows
            for title, rows in (("Stats", result["stats"]), ("Settlements", result["settlements"]))
            if rows
        },
        "Questions": result["questions"],
        "Scores": result["scored"],
    }
    for title, rows in sections.items():
        yield f"\n{title}"
        rows = [row | {"why": worded(str(row["why"]), events)} if "why" in row else row for row in rows]
        if events == "two entrants":
            rows = [_by_name(row, {"home": result["home"], "away": result["away"]}) for row in rows]
        yield from _table(rows) if rows else ["  none"]


def _by_name(row: dict[str, Any], names: dict[str, str | None]) -> dict[str, Any]:
    """With each entrant's name in place of a side that it does not have."""
    scores = {f"{side}_score": name for side, name in names.items()}
    return {
        scores.get(key) or key: names.get(value, value) if key in ("outcome", "winner") else value
        for key, value in row.items()
    }


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    filled = dict.fromkeys(
        key for row in rows for key, value in row.items() if value is not None and key != "used"
    )
    columns = sorted(filled, key=lambda key: key == "why")
    cells = [columns, *([_cell(key, row.get(key)) for key in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()


def _cell(column: str, value: Any) -> str:
    if column.endswith("_probs") and value:
        return " ".join(f"{float(prob):.4g}" for prob in value.split())
    if isinstance(value, dict):
        return ", ".join(f"{period} {home:g}-{away:g}" for period, (home, away) in value.items())
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
