"""Dates and times as people, spreadsheets and feeds write them."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import product
from zoneinfo import ZoneInfo

import polars as pl

from harness.model.prose import MONTHS
from harness.model.tables import MOMENT
from harness.model.times import iso
from harness.reading.cells import CELL, Unreadable, distinct, folded, parse, rewritten, unsettled
from harness.reading.options import how_to_set
from harness.reading.problems import LINE, Findings

_ISO = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(:\d\d(\.\d+)?)?(z|[+-]\d\d:?\d\d)?|\d{8}t\d{4,6}z?")
_ZONED_DAY = re.compile(r"\d{4}-\d\d-\d\d[+-](0[0-9]|1[0-4]):[0-5][0-9]")
# German, French, Spanish, Italian, Dutch and Portuguese, without their accents.
_OTHER_MONTHS = (
    "januar februar marz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
)
# Words that say nothing, and a time that is put before its date.
_FILLER = re.compile(r" (de|of|um|uhr|hrs|-|@)(?= |$)|[()\u0300-\u036f]")
_TIME_FIRST = re.compile(r"(\d\d?:\d\d(?: ?[ap]m)?),? (.*\d{4})")
_MIDNIGHT = re.compile(r"(.+)[T ]00?:00(:00(\.0+)?)?")
_WEEKDAY = r"(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_WRITTEN = re.compile(
    rf"{_WEEKDAY}(?P<day>(?:(?:\d{{1,4}}(?:st|nd|rd|th)?|[a-z]{{3,10}})[-/., ]+){{2}}\d{{1,4}}"
    r"|(?:18|19|20|21)\d{6}|[2-7]\d{4})"
    r"(?:(?:t|,? |,? at )(?:tb[ad]|(?P<hour>\d\d?)(?=[:.]\d\d| ?[ap]|h)(?:[:.h](?P<minute>\d\d)|h)?"
    r"(?::(?P<second>\d\d(?:\.\d+)?))? ?(?:(?P<half>[ap])(?:\.?m\.?|\b))? ?(?P<zone>[a-z]{1,4})? ?"
    r"(?P<offset>[+-]\d\d?(?::?\d\d)?)?))?"
)
_MONTH = {
    name[:size]: n
    for months in (MONTHS.lower(), *_OTHER_MONTHS)
    for n, name in enumerate(months.split(), 1)
    for size in (3, 4, 10)
    # In French these letters begin both June and July.
    if name[:size] != "jui"
}
_NAMED, _NTH = f"(?:{'|'.join(_MONTH)})", r"\d\d?(?:st|nd|rd|th)?"
YEARLESS = re.compile(
    rf"{_WEEKDAY}(?P<day>\d\d?/\d\d?|\d\d?\.\d\d?\.|{_NAMED}\.?[ -]{_NTH}|{_NTH}[ -]{_NAMED})"
    r"(?P<time>,? (?:at )?(?:tb[ad]|\d\d?(?::\d\d| ?[ap]m?\b).{0,20}))?"
)
# A day and month with no year and no stroke, such as 909 or 1105.
_RUN_TOGETHER = re.compile(r"[0-3]?[0-9][0-3][0-9]")
ZONES = {
    **dict.fromkeys(["z", "utc", "gmt"], "UTC"),
    **{
        "et": "America/New_York",
        "ct": "America/Chicago",
        "mt": "America/Denver",
        "pt": "America/Los_Angeles",
    },
}
# After the lab's own, the zones that letters such as `EDT` or `CEST` are taken for.
_LETTERED = [
    *ZONES.values(),
    *(f"Europe/{city}" for city in ("London", "Berlin", "Athens", "Lisbon")),
    *(f"Australia/{city}" for city in ("Sydney", "Adelaide", "Perth")),
    "Pacific/Auckland",
]
_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_UNIX = re.compile(r"(\d{9,10})(\.\d+)?|(\d{13})")
_FIX = "Write it like 2027-09-09, 2027-09-09 20:20 or 2027-09-09T20:20-04:00."


@dataclass(frozen=True)
class Calendar:
    """What it takes to turn a cell into a moment."""

    # With none, a time must give its own, and a bare date is in UTC.
    zone: tzinfo | None = None
    order: str | None = None
    clock_change: str = "refuse"
    dates_from: date | None = None
    # Whether midnight is a time, even in a column that has no other.
    keeps_midnight: bool = False
    # Among a spreadsheet's serial times, a whole number is midnight and not a bare date.
    timed_serials: bool = False


def _day(text: str, order: str | None) -> date:
    if text.isdigit():
        return _SERIAL_ZERO + timedelta(int(text)) if len(text) == 5 else date.fromisoformat(text)
    parts = re.findall(r"\d+|[a-z]{3,}", text)
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif parts[0] in _MONTH or parts[1] in _MONTH:
        order = "mdy" if parts[0] in _MONTH else "dmy"
    fields = dict(zip(order or "dmy", parts, strict=True))
    if len(fields["y"]) not in (2, 4) or len(fields["d"]) > 2:
        raise ValueError(text)
    year = int(fields["y"])
    century = 0 if len(fields["y"]) == 4 else 1900 if year > 68 else 2000
    return date(century + year, _MONTH.get(fields["m"]) or int(fields["m"]), int(fields["d"]))


def _lettered(moment: datetime, letters: str, own: tzinfo | None) -> datetime:
    """People write `EST` in summer too, so the letters must be those of the clock on that day."""
    for zone, fold in product([own or UTC, *map(ZoneInfo, _LETTERED)], (0, 1)):
        local = moment.replace(tzinfo=zone, fold=fold)
        if (local.tzname() or "").lower() == letters:
            return local.astimezone(UTC)
    fix = "Write ET, CT, MT, PT or an offset such as -05:00, or no zone and set `timezone` in lab.yaml."
    raise Unreadable("names its zone by letters that are not known, or not in use on that day", fix)


def _written(parts: re.Match[str], calendar: Calendar) -> date:
    day = _day(parts["day"], calendar.order)
    if not parts["hour"]:
        return day
    hour = int(parts["hour"])
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (parts["half"] == "p")
    offset = re.sub(r"^([+-])(\d(?::?\d\d)?)$", r"\g<1>0\2", parts["offset"] or "")
    clock = f"{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}{offset}"
    moment = datetime.fromisoformat(f"{day}T{clock}")
    if parts["zone"] and not parts["offset"]:
        if parts["zone"] not in ZONES:
            return _lettered(moment, parts["zone"], calendar.zone)
        return moment.replace(tzinfo=ZoneInfo(ZONES[parts["zone"]]))
    return moment


def _given_a_year(parts: re.Match[str], calendar: Calendar) -> date:
    if not (first := calendar.dates_from):
        fix = "Write the year, or give a day just before the first game with --dates-from or `dates_from:`."
        raise Unreadable("has no year", fix)
    day = _day(f"{parts['day']} 2000", calendar.order)
    day = day.replace(year=first.year + ((day.month, day.day) < (first.month, first.day)))
    if parts["weekday"] not in (None, day.ctime()[:3].lower()):
        raise Unreadable(f"is not that day of the week in {day.year}", "Check the layout's `dates_from`.")
    return _as_given(f"{day}{parts['time'] or ''}", calendar)


def _as_given(text: str, calendar: Calendar) -> date:
    if _ISO.fullmatch(text):
        return datetime.fromisoformat(text.upper())
    if serial := _SERIAL.fullmatch(text):
        span = timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        timed = serial[1] or calendar.timed_serials
        return (datetime.combine(_SERIAL_ZERO, time()) if timed else _SERIAL_ZERO) + span
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if unix[3] else 1), UTC)
    if _RUN_TOGETHER.fullmatch(text):
        text = f"{text[:-2]}/{text[-2:]}"
    if parts := YEARLESS.fullmatch(text):
        return _given_a_year(parts, calendar)
    if len(text) < 80 and (parts := _WRITTEN.fullmatch(text)):
        return _written(parts, calendar)
    raise ValueError(text)


def _plainly(cell: str) -> str:
    """
    >>> _plainly("20:45, 3 de Août 2027"), _plainly("3 Aug 2027 at noon (BST)")
    ('3 aout 2027 20:45', '3 aug 2027 at 12:00 bst')
    """
    text = _FILLER.sub("", unicodedata.normalize("NFD", folded(cell))).replace("noon", "12:00")
    parts = _TIME_FIRST.fullmatch(text[:80])
    return f"{parts[2]} {parts[1]}" if parts else text


def moment_or_day(cell: str, calendar: Calendar) -> date:
    """A moment in UTC, or a date where the cell gives no time.

    >>> print(moment_or_day("Thu, Sep 9th 2027 8:20 PM ET", Calendar()))
    2027-09-10 00:20:00+00:00
    """
    try:
        given = _as_given(_plainly(cell), calendar)
        if not 1800 < given.year < 2200:
            raise ValueError(given)
    except ValueError:
        raise Unreadable("is not a date or time", _FIX) from None
    if not isinstance(given, datetime):
        return given
    if given.tzinfo and not isinstance(given.tzinfo, ZoneInfo):
        return given.astimezone(UTC)
    zone = given.tzinfo or calendar.zone
    if zone is None:
        fix = "Set `timezone` in lab.yaml, such as `timezone: America/New_York` or `timezone: UTC`."
        raise Unreadable("does not say which time zone it is in", fix)
    earlier, later = sorted(given.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if earlier != later and calendar.clock_change == "refuse":
        fix = "Add its offset, like -04:00, or give the layout `clock_change: earlier` or `later`."
        raise Unreadable(f"is repeated or skipped when the clocks change in {zone}", fix)
    return later if calendar.clock_change == "later" else earlier


def _settle(
    rows: pl.DataFrame, column: str, calendar: Calendar, findings: Findings
) -> tuple[pl.DataFrame, Calendar]:
    """Take the order of day and month from the column's dates that can be read only one way."""
    written = distinct(rows[column])
    # pandas and spreadsheets write a column of bare dates with midnight after each.
    timed_cells = [] if calendar.keeps_midnight else [cell for cell in written if ":" in cell]
    if len(written) > 1 and timed_cells and all(map(_MIDNIGHT.fullmatch, timed_cells)):
        rows = rows.with_columns(rewritten(rows[column], lambda cell: _MIDNIGHT.sub(r"\1", cell)))
    cells = [cell for cell in distinct(rows[column]) if cell[4:5] != "-" or not cell[:4].isdigit()]
    timed = any((serial := _SERIAL.fullmatch(cell)) and serial[1] for cell in cells)
    calendar = replace(calendar, timed_serials=timed)
    # The cells that can be in only one order, by that order.
    proven: dict[str, list[str]] = {}
    doubtful = []
    for cell in cells:
        days, dated = {}, re.sub(f"^{_WEEKDAY}", "", folded(cell))
        for order in ("dmy", "mdy"):
            with suppress(Unreadable):
                days[order] = moment_or_day(dated, replace(calendar, order=order, clock_change="earlier"))
        if len(days) == 1:
            proven.setdefault(next(iter(days)), []).append(cell)
        if len(days) == 1 or len(set(days.values())) == 2:
            doubtful.append(cell)
    fix = how_to_set("date_order", "dmy", "mdy")
    if calendar.order in ("dmy", "mdy") and (others := proven.keys() - {calendar.order}):
        doubt, odd = f"cannot be in the order {calendar.order}", proven[others.pop()]
    elif calendar.order or len(proven) == 1 or not doubtful:
        return rows, replace(calendar, order=calendar.order or next(iter(proven), None))
    elif proven:
        doubt, odd = (
            "is the odd one in a column that has dates both ways round",
            min(proven.values(), key=len),
        )
        fix = "Mend it, or write them all year first."
    else:
        doubt, odd = "could be day first or month first", doubtful
    rows = unsettled(rows, column, odd, doubt, fix, findings)
    # The message about the odd dates stands for the rest.
    return rows, replace(
        calendar, order=calendar.order or max(proven, key=lambda o: len(proven[o]), default=None)
    )


def read_starts(rows: pl.DataFrame, column: str, calendar: Calendar, findings: Findings) -> pl.DataFrame:
    rows, calendar = _settle(rows, column, calendar, findings)

    def start(cell: str) -> str:
        if _ZONED_DAY.fullmatch(cell):
            return f"{moment_or_day(cell[:10], calendar)}{cell[10:]}"
        given = moment_or_day(cell, calendar)
        if isinstance(given, datetime):
            return iso(given)
        midnight = datetime.combine(given, time(), calendar.zone or UTC).isoformat()
        return midnight[:10] + midnight[19:25]

    return parse(rows, column, start, CELL, findings)


def read_moments(rows: pl.DataFrame, column: str, calendar: Calendar, findings: Findings) -> pl.DataFrame:
    """A bare date counts as its last second, so that nothing is taken as known earlier than it was."""
    rows, calendar = _settle(rows, column, calendar, findings)
    bare = []

    def moment(cell: str) -> datetime:
        given = moment_or_day(cell, calendar)
        if isinstance(given, datetime):
            return given
        bare.append(cell)
        return datetime.combine(given, time(23, 59, 59), calendar.zone or UTC).astimezone(UTC)

    parsed = parse(rows, column, moment, MOMENT, findings)
    if bare:
        dated = rows.select(LINE, column).filter(pl.col(column).is_in(bare))
        findings.note(dated, f"A {column} with no time of day", "taken as the end of that day")
    return parsed
