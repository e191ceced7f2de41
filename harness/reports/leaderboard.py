"""The leaderboard's tables, and a profile page for each service."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from posixpath import basename
from typing import NamedTuple

from harness.model.figures.grading import Grading
from harness.model.figures.services import Service
from harness.model.prose import counted, listing, quoted
from harness.reports.addresses import profile_path
from harness.reports.charts.calibration import calibration_chart
from harness.reports.charts.services import services_chart
from harness.reports.frame import Chart, Frame
from harness.reports.hypotheses import span
from harness.reports.notation import figure
from harness.reports.verdict import doubted

_MOST_NAMED = 5


class MarketTable(NamedTuple):
    market: str
    rows: list[Service]

    @property
    def chart(self) -> Chart | None:
        return services_chart(self.rows)

    @property
    def has_set(self) -> bool:
        return any(row.get("could_be_best") is not None for row in self.rows)

    @property
    def sentences(self) -> list[str]:
        return list(_standings(self.rows))


def boards(services: list[Service]) -> list[MarketTable]:
    markets: dict[str, list[Service]] = {}
    for row in services:
        markets.setdefault(row["market"], []).append(row)
    return [MarketTable(*each) for each in markets.items()]


def _standings(rows: list[Service]) -> Iterator[str]:
    """Who beat the market, and who cannot be told from the best."""
    ranked = [row for row in rows if row["rank"]]
    if ranked and not any(row["against_market"]["questions"] for row in rows):
        yield "No pick can be paired with a market, so the rank goes by Brier score and is no fair contest."
    if not any(row["against_market"]["high"] is not None for row in ranked):
        yield "No service has enough games paired with the market to be judged."
        return
    ahead = [quoted(row["service"]) for row in ranked if row["beats_market"]]
    yield f"{listing(ahead) or 'No service'} beat the market by more than chance could explain."
    judged = [row for row in ranked if row.get("could_be_best") is not None]
    if judged:
        first, *rest = (quoted(row["service"]) for row in judged if row.get("could_be_best"))
        others = listing(rest) if len(rest) <= _MOST_NAMED else f"{len(rest):,} others"
        told = f"but {others} cannot be told from it" if rest else "and is clear of the rest"
        yield f"Of the {len(judged):,} with an interval, {first} did best against the market, {told}."


def profile_pages(report: Frame, grading: Grading, today: date, level: str) -> dict[str, bytes]:
    services: dict[str, list[Service]] = {}
    for row in grading["leaderboard"]:
        services.setdefault(row["service"], []).append(row)
    files: dict[str, bytes] = {}
    for service, rows in services.items():
        files |= replace(report, path=profile_path(report.path, service), files={}).write(
            "profile.md",
            service=service,
            title=grading["title"],
            finished=grading["finished"],
            report=f"../{basename(report.path)}",
            today=today,
            level=level,
            markets=[
                (row, _sentence(row, level), calibration_chart({service: row["calibration"]})) for row in rows
            ],
        )
    return files


def _sentence(row: Service, level: str) -> str:
    pair = row["against_market"]
    record = f"It won {row['won']:,} and lost {row['lost']:,}."
    if row.get("benchmark"):
        return f"{record} It is the benchmark that the services are paired with, so it is not ranked."
    if not row["questions"]:
        return f"{record} No scored pick states a probability, so it has no Brier score."
    if (difference := pair["difference"]) is None:
        return f"{record} None of its picks could be paired with the market."
    picks = counted(pair["questions"], "pick")
    if not difference:
        return f"On its own {picks}, it scored the same as the market."
    gap = (
        f"On its own {picks}, it scored {'better' if difference < 0 else 'worse'} than the market by "
        f"{figure(abs(difference))} in Brier score."
    )
    if not row["rank"]:
        return f"{gap} That is too few picks to rank it."
    told = span(pair, "the service", "the market")
    if not told:
        return gap
    sentence = f"{gap} The {level} interval runs {told}."
    if doubts := row["doubts"]:
        return f"{sentence} In the worst case for {doubted(doubts)}, chance could explain that."
    if (pair["high"] or 0) < 0 and not row["beats_market"]:
        return (
            f"{sentence} That does not hold once missing, unmatched and later-changed rows are allowed for."
        )
    return sentence
