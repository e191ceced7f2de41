"""Two analyses of one protocol in one table: before and after a correction, or registered and amended."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.model.figures.grading import Analysis
from harness.model.prose import quoted
from harness.reports.gains import changes
from harness.reports.notation import DASH, count, figure, interval, signed
from harness.reports.verdict import places


class Figure(NamedTuple):
    what: str
    old: str
    new: str

    @property
    def moved(self) -> bool:
        return self.old != self.new


def side_by_side(old: Analysis, new: Analysis) -> list[Figure]:
    """Each hypothesis's main figures, and any other headline figure that differs."""
    several = len(old["hypotheses"].keys() | new["hypotheses"].keys()) > 1
    tests = _paired(dict(_tests(old, several)), dict(_tests(new, several)))
    return tests + [row for row in _paired(dict(_details(old)), dict(_details(new))) if row.moved]


def _paired(old: dict[str, str], new: dict[str, str]) -> list[Figure]:
    return [Figure(what, old.get(what, DASH), new.get(what, DASH)) for what in old | new]


def _tests(analysis: Analysis, several: bool) -> Iterator[tuple[str, str]]:
    for name, finding in analysis["hypotheses"].items():
        suffix, digits = f" of {quoted(name)}" if several else "", places(finding)
        yield f"Verdict{suffix}", finding["verdict"]
        if "bets" in finding:
            yield from changes(finding, suffix)
            continue
        yield f"Difference{suffix}", signed(finding["difference"], digits)
        yield f"Standard error{suffix}", figure(finding["se"], digits)
        yield f"Interval{suffix}", interval(finding["low"], finding["high"], digits)
        if finding["coefficient"] is not None:
            yield f"Weight{suffix}", signed(finding["coefficient"], 3)
        yield f"Games{suffix}", count(finding["games"])


def _details(analysis: Analysis) -> Iterator[tuple[str, str]]:
    yield "Games scored in all", count(analysis["progress"]["scored"])
    for key, scores in analysis["scores"].items():
        yield f"Brier score of {quoted(key)}", figure(scores["brier"])
        yield f"Log loss of {quoted(key)}", figure(scores["log"])
    accounts = {f" in {quoted(name)}": test["accounting"] for name, test in analysis["hypotheses"].items()}
    for where, counts in (accounts or {"": analysis["accounting"] or {}}).items():
        for state, questions in counts.items():
            yield f"{state.capitalize()} questions{where}", count(questions)
    for row in analysis["leaderboard"]:
        whose = f"of {quoted(row['service'])}, {row['market']}"
        yield f"Rank {whose}", count(row["rank"])
        yield f"Brier score {whose}", figure(row["brier"])
        yield (
            f"Beat the market: {quoted(row['service'])}, {row['market']}",
            "yes" if row["beats_market"] else "no",
        )
        yield f"Interval {whose}", interval(row["against_market"]["low"], row["against_market"]["high"], 4)
        yield f"Record {whose}", f"{row['won']}–{row['lost']}–{row['pushed']}"
