"""The steps that draw up a layout, in the order in which each needs the last."""

import re
from dataclasses import replace
from pathlib import PurePath

import polars as pl

from harness.reading.files.sheet import Sheet, key
from harness.reading.layouts.columns import OUR_COLUMNS
from harness.reading.layouts.headers import words_of
from harness.reading.layouts.unread import meaning
from harness.reading.options import Options
from harness.reading.suggesting.bets import suggest_bets
from harness.reading.suggesting.calendar import suggest_calendar
from harness.reading.suggesting.columns import Numbers, Profile, Profiles
from harness.reading.suggesting.draft import WIDE_PRICES, Draft, DraftLine
from harness.reading.suggesting.evidence import Evidence
from harness.reading.suggesting.ids import ask_if_no_start, suggest_id
from harness.reading.suggesting.leagues import Competition, suggest_league
from harness.reading.suggesting.projections import projected_scores
from harness.reading.suggesting.results import suggest_results
from harness.reading.suggesting.sets import price_sets, probability_sets
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.teams import ask_who_is_home, suggest_teams
from harness.reading.suggesting.times import suggest_start, suggest_zone

_FOOT = r"(?i)^((grand )?totals?|sum|average|avg|mean|overall|record|notes?|source)\b"
_MOST_SLIPS = 25
_ALWAYS_READ = ("season", "period", "game_number")
_PART = r"(?<![a-z0-9])(f5|[12]h|h[12]|q[1-4]|half|halftime|quarter|innings?)(?![a-z0-9])"


def _without_foot(sheet: Sheet, draft: Draft) -> Sheet:
    """Totals and notes are rows that open with such a word and have a blank where no other row does."""
    cells = sheet.cells.select(list(sheet.headers))
    worded = cells.to_series().cast(pl.String).str.contains(_FOOT).fill_null(False)
    full = [column.name for column in cells.filter(~worded) if not column.has_nulls()]
    foot = worded & cells.select(pl.any_horizontal(False, pl.col(full).is_null())).to_series()
    if not foot.any() or worded.all():
        return sheet
    texts = cells.to_series().filter(foot).unique(maintain_order=True).head(10).to_list()
    draft.put("leave_out.totals and notes", {next(iter(sheet.headers.values())): texts})
    return replace(sheet, cells=sheet.cells.filter(~foot))


def _without_repeated_header(sheet: Sheet, draft: Draft) -> Sheet:
    """Tables that were pasted one under another keep their headers."""
    repeats = sheet.cells.select(
        (pl.col(name).cast(pl.String).str.to_lowercase() == header.lower()).fill_null(False)
        for name, header in sheet.headers.items()
    )
    again = repeats.sum_horizontal() > 1
    telling = (header for name, header in sheet.headers.items() if repeats[name].equals(again))
    if not again.any() or again.all() or not (header := next(telling, None)):
        return sheet
    draft.put("leave_out.the header again", {header: header})
    return replace(sheet, cells=sheet.cells.filter(~again))


def _opinions(survey: Survey) -> list[Numbers]:
    sets = [*price_sets(survey), *probability_sets(survey)]
    opinions = [each.lean for each in sets if each.topic == "ml"]
    if scores := projected_scores(survey.columns):
        opinions.append(scores[0].numbers - scores[1].numbers)
    return [
        *opinions,
        *map(survey.home_wins, survey.columns.find("model|pick winner", "team", Profile.is_name)),
    ]


def _survey(columns: Profiles, draft: Draft, options: Options, file: str) -> Survey:
    suggest_start(columns, draft, options)
    teams = suggest_teams(columns, draft)
    suggest_id(columns, teams, draft)
    league = suggest_league(columns, teams, draft, options, file)
    ask_if_no_start(teams, league, draft)
    named_by = [teams.home, teams.away, *(each.cells for each in draft.columns("game|start"))]
    games, title = list(zip(*named_by, strict=True)), PurePath(file).stem
    survey = Survey(columns.with_sides(teams.sides), teams, league, Evidence(), title, games)
    survey = replace(survey, evidence=Evidence(_opinions(survey)))
    return replace(survey, evidence=replace(survey.evidence, margins=suggest_results(survey, draft)))


def _suggest_notation(draft: Draft, options: Options) -> None:
    """A layout's settings come before the lab's, which may be for other files."""
    stated, prices = draft.columns(".*prob.*"), draft.columns(".*odds.*|.*price")
    if any(each.in_percent for each in stated):
        draft.put("prob_scale", "percent")
    elif stated and options.prob_scale:
        draft.put("prob_scale", "fraction")
    american = [each for each in prices if each.american]
    if not american:
        if prices and options.odds == "american":
            draft.put("odds", "decimal")
    elif "american" in words_of(american[0].header).split() or any(
        cell[0] in "+-−" for each in american for cell in each.filled
    ):
        draft.put("odds", "american")
    elif not options.odds:
        draft.ask("odds", f"american or decimal, for {american[0].filled[0]}", "american")


def _blank_slips(draft: Draft) -> None:
    """A few cells that are no price at all are named and counted, and do not hold up the rest."""
    prices = draft.columns(f"price|{WIDE_PRICES}")
    cells = dict.fromkeys(cell for each in prices for cell in each.kinds)
    slips = [cell for cell in cells if not any(each.is_a_price(cell) for each in prices)]
    if 0 < len(slips) <= _MOST_SLIPS:
        draft.put(
            "values.price", dict.fromkeys(slips, "-"), check="these are no prices, and are read as blank"
        )


def _leave_out_other_bets(columns: Profiles, draft: Draft) -> None:
    """Rows that a column which is not read marks as parlays, live bets or bets on part of a game."""
    for column in columns.all if draft.has("outcome|book|forecaster") or "forecaster" in draft.lines else ():
        cells = [cell for cell in column.kinds if meaning(column.header, cell)]
        some_rows = cells and not column.whole.is_in(cells).fill_null(False).all()
        if some_rows and column.header not in draft.headers() and key(column.header) not in _ALWAYS_READ:
            check = f"each {meaning(column.header, cells[0])}"
            draft.put(
                f"leave_out.other bets under {column.header}", {column.header: cells}, column, check=check
            )


def pass_over(sheet: Sheet, draft: Draft) -> Draft:
    """A header that is one of our names would be read as that, whatever its values."""
    read = {*map(key, draft.headers()), *_ALWAYS_READ}
    unread = [f"columns.{name}" for name in sheet.headers if name in OUR_COLUMNS and name not in read]
    passed = DraftLine("", remark="not read, though it has one of our names")
    return Draft(draft.lines | {place: passed for place in unread if place not in draft.lines})


def draw_up(sheet: Sheet, options: Options, file: str) -> tuple[Draft, Competition]:
    draft = Draft()
    rows = _without_foot(_without_repeated_header(sheet, draft), draft)
    survey = _survey(Profiles.of(rows), draft, options, file)
    suggest_bets(survey, draft, options)
    if re.search(_PART, PurePath(file).stem.lower()) and "period" not in sheet.headers:
        question = "`1st half` or `full game`, as the file's name speaks of part of a game"
        draft.ask("fixed.period", question, "full game")
    ask_who_is_home(survey.columns, survey.teams, draft)
    suggest_zone(survey.columns, draft, options)
    suggest_calendar(draft, options, survey.name)
    _suggest_notation(draft, options)
    _blank_slips(draft)
    _leave_out_other_bets(survey.columns, draft)
    return draft, survey.league
