"""A layout to paste into lab.yaml, drawn from the headers of a file that none fits."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

import polars as pl

from harness.reading.cells import distinct, folded
from harness.reading.files.sheet import Sheet, key
from harness.reading.layouts.headers import about_a_line, guess, words_of
from harness.reading.layouts.layout import OUR_COLUMNS, SIDES, split_names
from harness.reading.options import Options
from harness.reading.values.dates import YEARLESS, ZONES
from harness.reading.values.spellings import BY_PICK, pick

# Some cells of each column, by header.
Samples = dict[str, list[str]]

_CLOCK = r"\d\d?:\d\d.{0,12}|\d\d? ?[ap]m.{0,4}|tb[ad]"
_DATE = r"\d+[-/.]\d+[-/.]\d+.*"
_PRICE = r"[+-]?\d+[.,/]\d+|[+-]\d{3,}|ev(en)?s?"
_BARE_SIDES = {
    word: side for side, one in (("home", "1"), ("draw", "x"), ("away", "2")) for word in (side, side[0], one)
}
_VISITING = ["away", "a", "@", "at"]
_HOME_WON = r"home( team)? (win|wins|won)"
_WON = {"1": "home", "0": "away", "true": "home", "false": "away", "yes": "home", "no": "away"}
_FINAL = r"(final|ft|full time)( score)?|score|result"
_FOOT = r"(?i)^((grand )?totals?|sum|average|avg|mean|overall|record|notes?|source)\b"
_MATCHUPS = {" @ ": "away @ home", "@": "away @ home", " at ": "away at home"} | {
    f" {word} ": f"home {word} away" for word in ("vs.", "vs", "v", "-")
}


def _quoted(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][\w +]*", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _all(cells: list[str], pattern: str) -> bool:
    return bool(cells) and all(re.fullmatch(pattern, cell[:200], re.IGNORECASE) for cell in cells)


def matchup_forms(cells: list[str]) -> list[str]:
    """The patterns for `split`, if every cell names two teams."""
    shapes = {rf"[^:]*[a-z][^:]*{re.escape(mark)}[^:]+": form for mark, form in _MATCHUPS.items()}
    forms = [next((shapes[each] for each in shapes if _all([cell], each)), "") for cell in cells]
    return list(dict.fromkeys(forms)) if all(forms) else []


def _splits(samples: Samples) -> dict[str, list[str]]:
    """The first header that holds both teams, and the first that holds both final scores."""
    guessed = {_role(header, cells) for header, cells in samples.items()}
    splits: dict[str, list[str]] = {}
    if not {"home", "away"} <= guessed:
        splits |= dict(islice(((h, forms) for h in samples if (forms := matchup_forms(samples[h]))), 1))
    finals = [h for h in samples if re.fullmatch(_FINAL, words_of(h)) and _all(samples[h], r"\d+-\d+")]
    if finals and "home_score" not in guessed:
        # A score is most often written in the order of the teams.
        teams = (splits[h][0][:4] if h in splits else guess(h) for h in samples)
        away_first = next((side for side in teams if side in ("home", "away")), None) == "away"
        splits[finals[0]] = ["away_score-home_score" if away_first else "home_score-away_score"]
    return splits


def _role(header: str, cells: list[str]) -> str | None:
    """A header's guess, put right by its cells."""
    ours = guess(header)
    if _all(cells, r"0?[.,]\d+|.*%"):
        return guess(f"{words_of(header)} prob")
    if (side := _BARE_SIDES.get(words_of(header))) and _all(cells, _PRICE):
        return f"{side}_odds"
    if ours == "result" and _all(cells, "[hdax12]|home|away|draw") and not _all(cells, r"\d"):
        return "winner"
    if re.fullmatch(_HOME_WON, words_of(header)) and _all(cells, "|".join(_WON)):
        return "winner"
    return ours or ("start" if _all(cells, _DATE) else None)


def _label(header: str) -> str:
    found = re.search(r"\b(open|clos)(e|ing)?\b", words_of(header))
    return {"open": "open", "clos": "close"}[found[1]] if found else "pre"


def _columns(samples: Samples) -> dict[str, str]:
    columns: dict[str, str] = {}
    clocks = [header for header, cells in samples.items() if _all(cells, _CLOCK)]
    # A header that is exactly our name comes before one that only resembles it, and closing prices first.
    for header in sorted(samples, key=lambda each: (key(each) not in OUR_COLUMNS, _label(each) != "close")):
        if header not in clocks and (ours := _role(header, samples[header])):
            columns.setdefault(ours, header)
    if clocks and "start" in columns and not any(":" in cell for cell in samples[columns["start"]]):
        columns["start"] += f" + {clocks[0]}"
    if "subject" in columns and columns.keys() & {"over_prob", "over_odds"}:
        # In a row a prop, the team is the player's and no pick.
        columns.pop("outcome", None)
    if "outcome" not in columns:
        columns.pop("result", None)
        # With no side named, a lone probability is most often the home team's.
        for ours, wide in (("prob", "home_prob"), ("price", "home_odds")):
            if (lone := columns.pop(ours, None)) and not about_a_line(lone):
                columns.setdefault(wide, lone)
    elif "home_line" in columns and "home" not in columns["home_line"].lower():
        columns.setdefault("line", columns.pop("home_line"))
    if "quoted_at" in columns and not any(ours == "book" or ours.endswith("_odds") for ours in columns):
        columns.setdefault("made_at", columns.pop("quoted_at"))
    if any(re.fullmatch(r"fav(ou?rite)?( team)?", words_of(header)) for header in samples):
        # Such a spread is the favourite's, whichever side is at home.
        columns = {ours: h for ours, h in columns.items() if ours != "home_line" or "home" in h.lower()}
    return {ours: columns[ours] for ours in OUR_COLUMNS if ours in columns}


def _settings(columns: dict[str, str], samples: Samples, options: Options) -> Iterator[str]:
    stated = [cell for ours, header in columns.items() if ours.endswith("prob") for cell in samples[header]]
    if "league" not in columns:
        yield f"league: {_quoted(options.league or 'my-league')}  # the league of these games"
    if "forecaster" not in columns and (stated or ("outcome" in columns and "book" not in columns)):
        yield f"forecaster: {_quoted(options.forecaster or 'model')}  # its name in your protocol"
    named = [ZONES[word] for word in words_of(columns.get("start", "")).split() if word in ZONES]
    zone = named[0] if named else options.timezone or "America/New_York"
    yield f"timezone: {zone}  # of the times that give no offset: check it"
    if any(
        YEARLESS.fullmatch(folded(cell)) for cell in samples.get(columns.get("start", "").split(" + ")[0], [])
    ):
        yield "dates_from: YYYY-MM-DD  # the dates have no year: a day just before the first of them"
    if any(re.fullmatch(r"[1-9]\d([.,]\d+)?", cell) for cell in stated):
        yield "prob_scale: percent  # 61 means 61%"


def _fixed(columns: dict[str, str], samples: Samples) -> Iterator[str]:
    """What the tables need and the file does not say."""
    wide = any(f"{side}_odds" in columns for side in SIDES)
    if wide or ({"price", "book"} <= columns.keys() and "prob" not in columns):
        if "book" not in columns:
            yield "book: my-book  # whose prices these are"
        if "quoted_at" not in columns:
            labels = {_label(header) for ours, header in columns.items() if ours.endswith(("odds", "price"))}
            label = labels.pop() if len(labels) == 1 else "pre"
            yield f"quoted_at: {label}  # open, close, or pre for some time before the start"
    if "market" not in columns and ("draw_prob" in columns) != ("draw_odds" in columns):
        yield "market: 1x2  # home and away are two of three outcomes"
    elif "outcome" in columns and "market" not in columns:
        if "line" in columns or any(pick(cell)[1] for cell in samples[columns["outcome"]]):
            yield f"market: {BY_PICK}  # total for over and under, spread with a line, else moneyline"
        else:
            market = "spread" if "home_line" in columns else "moneyline"
            yield f"market: {market}  # check this; or 1x2, total, score"


def _row_a_team(samples: Samples) -> tuple[dict[str, str], str | None]:
    """The headers of a team and its opponent, and the one that says which is at home, if all are there."""
    team, opponent = (
        next((h for h in samples if re.fullmatch(p, words_of(h))), None) for p in ("team", "opp(onent)?")
    )
    site = next((h for h in samples if _all(samples[h], "|".join(["home|h|vs[.]?", *_VISITING]))), None)
    return ({"home": team, "away": opponent}, site) if team and opponent and site else ({}, None)


def _caution(ours: str, header: str, samples: Samples) -> str:
    rivals = [
        h
        for h in samples
        if h != header and ours.endswith("prob") and _role(h, samples[h]) == _role(header, samples[header])
    ]
    if rivals:
        return f"  # check: it could also be {' or '.join(rivals[:5])}"
    if ours == "home_line":
        return "  # check that this is negative when the home team is favoured; if not, put - before it"
    presumed = ours in ("home", "home_prob", "home_odds") and not re.search(
        r"\b(home|host|h)\b", words_of(header)
    )
    return "  # check that this belongs to the home side" * presumed


def _lines(samples: Samples, options: Options) -> Iterator[str]:
    splits = _splits(samples)
    spare = {header: cells for header, cells in samples.items() if header not in splits}
    teams, site = _row_a_team(spare)
    spare.pop(site or "", None)
    columns = teams | _columns(spare)
    yield from _settings(columns, samples, options)
    if splits:
        yield "split:"
    for header, forms in splits.items():
        listed = forms[0] if len(forms) == 1 else f"[{', '.join(forms)}]"
        yield f"  {_quoted(header)}: {listed}  # check which side is at home"
    yield "columns:  # ours: yours"
    yield from (
        f"  {ours}: {_quoted(header)}{_caution(ours, header, spare) * (ours not in teams)}"
        for ours, header in columns.items()
    )
    if re.fullmatch(_HOME_WON, words_of(columns.get("winner", ""))):
        yield f"values: {{winner: {json.dumps(_WON)}}}  # check that no tie stands as a home defeat"
    if site:
        yield f"visiting: {{{_quoted(site)}: {json.dumps(_VISITING)}}}  # the rows whose team is away"
    if "game" not in columns:
        given = {*columns, *(name for forms in splits.values() for name in split_names(forms[0]))}
        needed = (ours for ours in ("start", "home", "away") if ours not in given)
        yield from (f"  {ours}: YOUR HEADER  # none was found" for ours in needed)
    if fixed := list(_fixed(columns, samples)):
        yield from ("fixed:", *(f"  {line}" for line in fixed))
    used = {part for header in columns.values() for part in (header, *header.split(" + "))}
    if unmapped := [header for header in spare if header not in used]:
        yield f"# Not mapped: {', '.join(unmapped[:30])}"


def _foot(sheet: Sheet) -> pl.Series:
    """Marks totals and notes: rows that open with such a word and have a blank where no other row does."""
    cells = sheet.cells.select(list(sheet.headers))
    worded = cells.to_series().cast(pl.String).str.contains(_FOOT).fill_null(False)
    full = [column.name for column in cells.filter(~worded) if not column.has_nulls()]
    return worded & cells.select(pl.any_horizontal(False, pl.col(full).is_null())).to_series()


def propose(sheet: Sheet, options: Options, file: str) -> str:
    name = "-".join(re.findall(r"[a-z]+", PurePath(file).stem.lower())[:4]) or "my-sheet"
    name += "-2" * (name in options.formats or name == "tables")
    foot = _foot(sheet)
    body = sheet.cells.filter(~foot).head(50)
    keys = list(_lines({header: distinct(body[each]) for each, header in sheet.headers.items()}, options))
    if foot.any():
        first, header = next(iter(sheet.headers.items()))
        texts = json.dumps(distinct(sheet.cells[first].filter(foot))[:10], ensure_ascii=False)
        keys += ["leave_out:", f"  totals and notes: {{{_quoted(header)}: {texts}}}"]
    lines = ["formats:", f"  {name}:", *(f"    {line}" for line in keys)]
    where = ", under the `formats:` that is there" * bool(options.formats)
    return f"Rename the columns, or check this mapping and paste it into lab.yaml{where}:\n\n" + "\n".join(
        lines
    )
