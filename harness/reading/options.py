"""What the lab and the command line say about how to read a source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date

from harness.reading.layouts.layout import Layout


@dataclass(frozen=True)
class Options:
    format: str | None = None
    forecaster: str | None = None
    league: str | None = None
    timezone: str | None = None
    formats: Mapping[str, Layout] = field(default_factory=dict)
    date_order: str | None = None
    dates_from: date | None = None
    odds: str | None = None
    prob_scale: str | None = None
    sheet: str | None = None
    skip_invalid: bool = False
    # Take each row as it stands, drawing nothing from its sport or from the rest of the file.
    as_written: bool = False
    # The name that each shipped spelling means in a league or, given `*`, among leagues.
    aliases: Callable[[str], Mapping[str, str]] | None = None

    @property
    def format_name(self) -> str | None:
        return self.format.strip().lower() if self.format else None


def how_to_set(key: str, *choices: str) -> str:
    """The fix for something that only a setting can settle."""
    keys = " or ".join(f"`{key}: {choice}`" for choice in choices)
    return f"Set {keys} in lab.yaml, or pass --{key.replace('_', '-')}."
