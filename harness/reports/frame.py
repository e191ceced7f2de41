"""What every page of a protocol says about itself, and the files that go with it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from harness.model.figures.grading import EventKind
from harness.model.prose import worded
from harness.reports.rendering import render
from harness.workspace.folder import About


@dataclass(frozen=True)
class Chart:
    template: str
    # The chart's finding in words, for a reader who cannot see it.
    alt: str
    values: dict[str, Any]


@dataclass
class Frame:
    """A page being written. Its charts are named after it, and lie beside it."""

    path: str
    lab: About
    exploratory: bool
    simulated: bool
    events: EventKind | None = None
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def tags(self) -> list[str]:
        return ["exploratory"] * self.exploratory + ["simulated"] * self.simulated

    def attach(self, chart: Chart) -> str:
        """Draw a chart, and give the name to link it by."""
        page = PurePosixPath(self.path)
        name = f"{page.stem}-{chart.template}-{len(self.files) + 1}.svg"
        svg = render(
            f"charts/{chart.template}.svg",
            self.events,
            alt=worded(chart.alt, self.events),
            tags=self.tags,
            **chart.values,
        )
        self.files[str(page.with_name(name))] = svg
        return name

    def write(self, template: str, /, **values: Any) -> dict[str, bytes]:
        """The page and its charts, by their paths in the lab."""
        page = render(template, self.events, frame=self, **values)
        return {self.path: page, **self.files}
