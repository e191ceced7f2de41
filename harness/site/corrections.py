"""Which published figures no longer stand, whatever has been sealed since their correction."""

from typing import NamedTuple

from harness.model.figures.grading import Grading
from harness.model.result import moved
from harness.reports.side_by_side import Figure, side_by_side
from harness.site.timeline import Event


class Corrected(NamedTuple):
    report: Event
    # Its figures beside today's.
    rows: list[Figure]
    # The later reports that changed one of its verdicts.
    turns: list[Event]
    overturned: bool

    @property
    def anchor(self) -> str:
        return f"since-{self.report.entry.n}"


def corrected_reports(reports: list[Event]) -> dict[int, Corrected]:
    """By entry number. An interim report's running figures are merely outdated, but not its verdicts."""
    gradings = [report.grading for report in reports if report.grading]
    verdicts, found = list(map(_verdicts, gradings)), {}
    for n, (report, grading) in enumerate(zip(reports[:-1], gradings, strict=False)):
        overturned = not verdicts[n].items() <= verdicts[-1].items()
        fixed = grading["finished"] or gradings[n + 1]["corrects"]
        if overturned or (fixed and moved(grading, gradings[-1])):
            steps = zip(reports[n + 1 :], verdicts[n:], verdicts[n + 1 :], strict=False)
            turns = [later for later, old, new in steps if any(old.get(k) != new.get(k) for k in verdicts[n])]
            found[report.entry.n] = Corrected(report, side_by_side(grading, gradings[-1]), turns, overturned)
    return found


def _verdicts(grading: Grading) -> dict[str, object]:
    tests = {
        name: one["verdict"] for name, one in grading["hypotheses"].items() if one["verdict"] != "pending"
    }
    board = grading["leaderboard"] if grading["finished"] else []
    return {**tests, **{f"{row['market']}: {row['service']}": row["beats_market"] for row in board}}
