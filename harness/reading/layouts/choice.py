"""Which layout a file is in: the user's own, our tables, or a built-in one."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files

import yaml

from harness.errors import InputError, Problem, suggest
from harness.reading import replies
from harness.reading.cells import distinct
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.headers import guess, matchup_forms
from harness.reading.layouts.layout import Layout
from harness.reading.layouts.plan import STATED, Plan, absent, make_plan
from harness.reading.options import Options
from harness.reading.problems import refusal

OWN = "tables"
_NO_MAPPING = Layout.model_construct()


@cache
def built_in() -> dict[str, Layout]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    folder = files("harness.reading.layouts") / "built_in"
    documents = (yaml.load(file.read_bytes(), loader) for file in sorted(folder.iterdir(), key=str))
    layouts = {name: Layout.model_validate(layout) for each in documents for name, layout in each.items()}
    return {name: each.over(layouts[each.like]) if each.like else each for name, each in layouts.items()}


def _whole(layout: Layout, file: str) -> Layout:
    if layout.like and layout.like not in built_in():
        cause = f"A format is `like: {layout.like}`, and no such format is built in."
        raise refusal(file, cause, suggest(layout.like, built_in()))
    return layout.over(built_in()[layout.like]) if layout.like else layout


def _best(
    layouts: Mapping[str, Layout], sheet: Sheet, options: Options, file: str
) -> tuple[str, Plan] | None:
    """Of the layouts whose headers are all there, the one that accounts for most of the file."""
    fitting = {name: layout for name, layout in layouts.items() if not absent(layout, sheet.headers)}
    plans = {name: make_plan(each, sheet.headers, bool(options.forecaster)) for name, each in fitting.items()}
    reach = {name: (not plan.lacks, len(plan.used() & sheet.headers.keys())) for name, plan in plans.items()}
    best = [name for name in plans if reach[name] == max(reach.values())]
    if len(best) > 1:
        raise refusal(file, f"The headers fit several formats: {', '.join(best)}.", "Name one with --format.")
    return (best[0], plans[best[0]]) if best else None


def own_plan(sheet: Sheet, options: Options) -> Plan:
    plan = make_plan(_NO_MAPPING, sheet.headers, bool(options.forecaster))
    used = plan.used()
    unused = [header for name, header in sheet.headers.items() if name not in used]
    # Forecasts whose probabilities stand under another header must not pass for picks.
    if any(part.table == "forecasts" and not part.sources.keys() & STATED for part in plan.parts):
        plan.lacks += [f"It lacks `prob`, which may be `{each}`." for each in unused if guess(each) == "prob"]
    # `Jets @ Bills` beside a date would make a poor id: it would match no other file's game.
    dated = "start" in plan.sources or "start" in map(guess, unused)
    teamless = "home" not in plan.sources and "away" not in plan.sources
    # Nor must games whose teams stand under other headers pass for events with none.
    if teamless and "start" in plan.sources and options.format_name != OWN:
        teams = [each for each in unused if guess(each) in ("home", "away")]
        plan.lacks += [f"It lacks `{guess(each)}`, which may be `{each}`." for each in teams]
    if (
        dated
        and teamless
        and "game" in used
        and options.format_name != OWN
        and matchup_forms(distinct(sheet.cells["game"].head(5)))
    ):
        plan.lacks.append(f"`{sheet.headers['game']}` holds teams. If those are ids, pass --format {OWN}.")
    return plan


def _named(name: str, sheet: Sheet, options: Options, file: str) -> tuple[str, Plan]:
    """A built-in name stands for its whole family: `nflverse` for `nflverse-stats` too."""
    if name == OWN:
        return name, own_plan(sheet, options)
    family = {each: layout for each, layout in options.formats.items() if each.lower() == name} or {
        each: layout for each, layout in built_in().items() if f"{each}-".startswith(f"{name}-")
    }
    if name in replies.FORMATS and not family:
        raise refusal(file, f"This is not a reply of {name}.", "Give the JSON as it came, or drop --format.")
    if not family:
        known = dict.fromkeys([OWN, *options.formats, *built_in(), *replies.FORMATS])
        raise refusal(file, f"There is no format `{name}`.", suggest(name, known))
    nearest = min(family, key=lambda each: len(absent(family[each], sheet.headers)))
    fallback = nearest, make_plan(family[nearest], sheet.headers, bool(options.forecaster))
    return _best(family, sheet, options, file) or fallback


def _recognised(sheet: Sheet, options: Options, file: str) -> tuple[str, Plan]:
    # A layout that names no header would fit every file, so it is used only by name.
    users = {name: layout for name, layout in options.formats.items() if absent(layout, ())}
    own = own_plan(sheet, options)
    chosen = _best(users, sheet, options, file)
    if chosen and (own.lacks or not chosen[1].lacks):
        return chosen
    # A filled-in board has our headers too, but is no source of games.
    board = "market_prob" in sheet.headers and [part.table for part in own.parts] == ["forecasts"]
    if not own.lacks and not (board and "prob" in sheet.headers):
        return OWN, own
    # Anyone's file may have the few headers by which a publisher's is known.
    published = _best(built_in(), sheet, options, file)
    return published if published and not published[1].lacks else (OWN, own)


def choose(sheet: Sheet, options: Options, file: str) -> tuple[str, Plan]:
    """The format's name, and the plan for reading the sheet in it. If none fits, what our tables lack."""
    wanted = options.format_name
    options = replace(options, formats={name: _whole(each, file) for name, each in options.formats.items()})
    name, plan = _named(wanted, sheet, options, file) if wanted else _recognised(sheet, options, file)
    if name in options.formats:
        # Built-in layouts list more than any one file has. In a user's, that is a misspelling.
        entries = [] if plan.layout.like else plan.layout.rows
        idle = [n for n, rows in enumerate(entries, 1) if all(p.rows is not rows for p in plan.parts)]
        plan.lacks += [f"Entry {n} under `rows` names a header that is not there." for n in idle]
    if plan.lacks and name != OWN:
        fix = f"The file's headers are: {', '.join(list(sheet.headers.values())[:40])}."
        raise refusal(file, f"This does not fit the format `{name}`. {' '.join(plan.lacks)}", fix)
    if not plan.lacks and (repeated := sorted(plan.used() & sheet.repeated)):
        cause = f"More than one column is headed `{sheet.headers[repeated[0]]}`."
        raise refusal(file, cause, "Rename or delete the others.")
    return name, plan


def unknown_layout(sheet: Sheet, plan: Plan, options: Options, file: str, fix: str) -> InputError:
    near = [
        Problem(f"It would fit the format `{each}`, but has no header `{missing[0]}`.", "", file)
        for each, layout in options.formats.items()
        if len(missing := absent(layout, sheet.headers)) == 1 < len(layout.columns)
    ]
    return InputError(*near, Problem(f"The layout is not known. {' '.join(plan.lacks)}", fix, file))
