"""Numbers, probabilities and prices as people write them. Only a column or a setting settles a doubt."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial

import polars as pl

from harness.model.tables import NUMBER
from harness.odds import from_american
from harness.reading.cells import CELL, Unreadable, distinct, folded, parse, remembered, rewritten, unsettled
from harness.reading.options import how_to_set
from harness.reading.problems import Findings

NO_QUOTE = 0.0
_LARGEST = 1e12
# The share of a column that may be in another form, and be taken for mistakes.
_MOST_SLIPS = 0.25
_PLAIN = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?")
# By decimal mark: a number with that mark, and perhaps the other one between its thousands.
_MARKED = {
    mark: re.compile(rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d+)?(?:e[+-]\d+)?")
    for mark, other in (".,", ",.")
}
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# No American price is under 100, so this mark can only be between thousands.
_SIGNED_THOUSANDS = re.compile(r"[+-][1-9]\d?[.,]\d{3}")
# A racecard marks the favourite with F, JF or CF.
_FRACTION = re.compile(r"(\d{1,6})(?: ?/ ?|-| to )([1-9]\d{0,5})(?: ?[jc]?f(?:av)?)?")
_DRESSED = re.compile(r"(?:@ ?|a?\$)(.*)|\(([+-].*)\)")
_AMERICAN = re.compile(r"[+-].*|\d{3,}")
_PARTS = {"1⁄2": ".5", "1⁄4": ".25", "3⁄4": ".75"}
_VULGAR = re.compile(rf"([+-])?([0-9]{{0,6}}) ?({'|'.join(_PARTS)})")
_SPLIT_LINE = re.compile(r"([+-]?[0-9]{1,3}(?:[.,][05])?)(?: ?/ ?|, )([+-]?[0-9]{1,3}(?:[.,][05])?)")
_ACCOUNTED = re.compile(r"\(([0-9][0-9.,]*)\)|([0-9][0-9.,]*)-")
_TERMS = re.compile(" [+-] ")
_UNITS = re.compile(r"^(?:[a-z]{0,2}[$£€]) ?| ?(?:[$£€%]|u|units?)$")
_EVENS = re.compile(r"(even|evens|evs|ev|even money)( ?[jc]?f(av)?)?")
_UNPRICED = {"nl", "otb", "off", "sp"}
_LEVEL = {"pk", "pick", "pick'em", "pickem"}
_PRICE_FIX = "Write it like 1.91, -110, +150, EVEN or 10/11."


def _decimal_mark(cells: list[str], usual: str | None, presume: bool = True) -> str | None:
    """The mark that a column's plain cases use, else the one usual in its kind of file."""
    if usual != "," and not any("," in cell for cell in cells):
        return "."
    plain = [cell for cell in map(folded, cells) if not _EITHER.fullmatch(cell)]
    marks = {mark for cell in plain for mark in ".," if mark in cell and _MARKED[mark].fullmatch(cell)}
    return marks.pop() if len(marks) == 1 else usual if presume and not marks else None


@remembered
def number(cell: str, mark: str | None = ".") -> float:
    """
    >>> number("−3½"), number("1,234.5"), number("0,61", None), number("1,234", ",")
    (-3.5, 1234.5, 0.61, 1.234)
    """
    text = re.sub(r"^([+-]) ", r"\1", folded(cell))
    if part := _VULGAR.fullmatch(text):
        return float(f"{part[1] or ''}{part[2] or 0}{_PARTS[part[3]]}")
    if mark != "." and _EITHER.fullmatch(text) and not (mark and mark in text):
        raise Unreadable("could have decimals or thousands", "Write it with one kind of mark, like 1234.5.")
    if not _PLAIN.fullmatch(text):
        own = next((each for each in (mark or ".", ",", ".") if _MARKED[each].fullmatch(text)), None)
        text = "".join("." if sign == own else sign for sign in text if sign == own or sign not in ".,' ")
        if own is None or not _PLAIN.fullmatch(text):
            raise Unreadable("is not a number", "Write the number alone, like 3.5 or -7.")
    if abs(value := float(text)) > _LARGEST:
        raise Unreadable("is too large", "Check the number.")
    return value + 0.0


def if_number(cell: str) -> str | None:
    return cell if any(pattern.fullmatch(folded(cell)) for pattern in (_PLAIN, *_MARKED.values())) else None


def handicap(cell: str, mark: str | None) -> float:
    """
    >>> [handicap(cell, ".") for cell in ("PK", "-3.5 pts", "-0.5/1", "0, +0.5", "-1¼")]
    [0.0, -3.5, -0.75, 0.25, -1.25]
    """
    text = re.sub(r" ?(pts?|points?|goals?|runs?)$", "", folded(cell))
    if halves := _SPLIT_LINE.fullmatch(text):
        one, other = (abs(_small(half)) for half in halves.groups())
        if abs(one - other) == 0.5:
            return (one + other) / (-2 if "-" in text else 2)
    return 0.0 if text in _LEVEL else number(text, mark)


def score(cell: str, mark: str | None) -> float:
    if (value := number(cell, mark)) < 0:
        raise Unreadable("is below zero", "Give each side's final score.")
    return value


def stake(cell: str, mark: str | None) -> float:
    """
    >>> stake("$1,250", "."), stake("1.5u", "."), stake("2 units", ".")
    (1250.0, 1.5, 2.0)
    """
    if (value := number(_UNITS.sub("", folded(cell)), mark)) < 0:
        raise Unreadable("is below zero", "Give the amount that was risked.")
    return value


def level(cell: str) -> float:
    """
    >>> level("0.025"), level("97.5%"), level("0,5")
    (0.025, 0.975, 0.5)
    """
    with suppress(Unreadable):
        if 0 < (value := probability(cell)) < 1:
            return round(value, 12)
    raise Unreadable("is not a level between 0 and 1", "Write it like 0.25 or 25%, and leave out 0 and 1.")


def _small(cell: str) -> float:
    """A number that never has thousands."""
    return number(cell.replace(",", "."))


def probability(cell: str, scale: str | None = None) -> float:
    """
    >>> probability("0.61"), probability("61,5 %"), probability("57.7", "percent")
    (0.61, 0.615, 0.577)
    """
    text = folded(cell)
    value = _small(text.removesuffix("%").strip())
    percent = text.endswith("%") or scale == "percent"
    if percent:
        # Dividing would leave 57.7% a hair away from 0.577.
        value = float(Decimal(repr(value)) / 100)
    if not 0 <= value <= 1:
        fix = f"Write it like 0.61 or 61%. Is the column in percent? {how_to_set('prob_scale', 'percent')}"
        raise Unreadable(
            "is not between 0 and 1",
            fix if 1 < value <= 100 and not percent else "Write it like 0.61 or 61%.",
        )
    return value


@remembered
def price(cell: str, mark: str | None = ".", american: bool = False) -> float:
    """The decimal price. `american` says what a number with no sign is.

    >>> [price(cell) for cell in ("1.91", "-200", "+150", "EVEN", "5/2", "1")], price("150", american=True)
    ([1.91, 1.5, 2.5, 2.0, 3.5, 0.0], 2.5)
    """
    text = folded(cell)
    if _EVENS.fullmatch(text):
        return 2.0
    if (parts := _FRACTION.fullmatch(text)) and int(parts[1]):
        return 1 + int(parts[1]) / int(parts[2])
    signed = text.startswith(("+", "-"))
    if _SIGNED_THOUSANDS.fullmatch(text):
        text = re.sub("[.,]", "", text)
    # No decimal price is written with thousands, so 1,909 among points is a slip.
    value = number(text, "." if signed else None if mark == "." and "," in text and not american else mark)
    if value == 0 or (value == 1 and not signed):
        return NO_QUOTE
    if signed or american:
        if abs(value) < 100:
            raise Unreadable(
                "is not an American price, which is 100 or more",
                "Write it like -110 or +150, as the rest of its column is." if american else _PRICE_FIX,
            )
        return float(from_american(value))
    if value < 1:
        raise Unreadable("is below 1, which no decimal price is", _PRICE_FIX)
    return value


def _bare(cells: list[str], parser: Callable[[str], float]) -> dict[str, float]:
    """The cells that are a number with no sign or unit."""
    values = {}
    for cell in cells:
        with suppress(Unreadable):
            if not folded(cell).startswith(("+", "-")):
                values[cell] = parser(cell)
    return values


def _is_signed_price(cell: str, mark: str | None) -> bool:
    """A stray -1 is a mistake of its own, and says nothing of its column."""
    with suppress(Unreadable):
        return folded(cell).startswith(("+", "-")) and price(cell, mark) != NO_QUOTE
    return False


def _with_minus_signs(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Accountants write -3.5 as (3.5) or 3.5-. Brackets around every number say nothing of its sign."""
    cells = distinct(rows[column])
    found = {cell: parts[1] or parts[2] for cell in cells if (parts := _ACCOUNTED.fullmatch(cell))}
    if not 0 < len(found) < len(cells):
        return rows
    return rows.with_columns(
        rewritten(rows[column], lambda cell: f"-{found[cell]}" if cell in found else cell)
    )


def _plain_values(cells: pl.Series, least: float, most: float) -> pl.Series:
    """The cells that are bare numbers within these bounds, all at once. The others are null."""
    values = cells.cast(NUMBER, strict=False)
    return values.set(~values.is_between(least, most).fill_null(True), None)


def _with_rest(
    rows: pl.DataFrame, values: pl.Series, read: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Put these values in their column, and let `read` see to the cells that gave none."""
    rest = rows.with_columns(pl.when(values.is_null()).then(values.name).cast(CELL).alias(values.name))
    return read(rest).with_columns(pl.col(values.name).fill_null(values))


def _without_thousands(cell: str) -> str:
    return cell.replace(".", "") if _EITHER.fullmatch(folded(cell)) else cell


def read_numbers(
    rows: pl.DataFrame,
    column: str,
    parser: Callable[[str, str | None], float],
    usual_mark: str | None,
    findings: Findings,
) -> pl.DataFrame:
    # Under any other column, `24 - 17` is a scoreline in the wrong place.
    signed = column in ("predicted", "line", "home_line")
    if not rows[column].count():
        return rows.with_columns(pl.lit(None, NUMBER).alias(column))
    if rows[column].dtype == pl.String and parser is number and usual_mark != ",":
        values = _plain_values(rows[column], -_LARGEST, _LARGEST)
        # How these marks are read depends on the whole column.
        if not rows[column].filter(values.is_null()).str.contains("[,(]|-$").any():
            return _with_rest(rows, values, lambda rest: read_numbers(rest, column, parser, ".", findings))
    rows = _with_minus_signs(rows, column)
    written = [term for cell in distinct(rows[column]) for term in _TERMS.split(cell)]
    mark = _decimal_mark(written, usual_mark)
    if mark == "," and any("." in term and "," in term for term in written):
        # Beside 1.250,5 the point in 12.400 marks thousands too.
        rows = rows.with_columns(rewritten(rows[column], _without_thousands))

    def total(cell: str) -> float:
        first, *less = cell.split(" - ") if signed else [cell]
        terms = [
            *(parser(term, mark) for term in first.split(" + ")),
            *(-number(term, mark) for term in less),
        ]
        # In binary, 24.3 - 20.1 is a hair away from 4.2.
        return terms[0] if len(terms) == 1 else float(sum(Decimal(repr(term)) for term in terms))

    return parse(rows, column, total, NUMBER, findings)


def read_probabilities(
    rows: pl.DataFrame, column: str, scale: str | None, findings: Findings
) -> pl.DataFrame:
    values = _plain_values(rows[column].cast(pl.String), 0, 1)
    # A column of mostly 0.61s raises no doubt.
    if scale != "percent" and 2 * values.is_between(0, 1, closed="none").sum() > rows[column].count():
        return _with_rest(rows, values, lambda rest: parse(rest, column, probability, NUMBER, findings))
    bare = _bare(distinct(rows[column]), _small)
    over = [cell for cell, value in bare.items() if value > 1]
    if scale is None and 2 * len(over) > len(bare) and any(2 < bare[cell] <= 100 for cell in over):
        doubt = "is over 1, like most of its column, which may be in percent"
        rows = unsettled(rows, column, over, doubt, how_to_set("prob_scale", "percent"), findings)
    elif scale == "percent" and bare and not over:
        doubt = "is to be read as a percentage, yet nothing in its column is over 1"
        fix = f"Write % after each if they are. Otherwise: {how_to_set('prob_scale', 'fraction')}"
        rows = unsettled(rows, column, list(bare), doubt, fix, findings)
    return parse(rows, column, partial(probability, scale=scale), NUMBER, findings)


def if_offered(cell: str) -> str | None:
    return None if folded(cell) in _UNPRICED else cell


def _undressed(cell: str) -> str | None:
    """
    >>> [_undressed(cell) for cell in ("$1.91", "@ 2.50", "(-110)", "NL")]
    ['1.91', '2.50', '-110', None]
    """
    text = folded(cell)
    inner = _DRESSED.fullmatch(text)
    return None if text in _UNPRICED else inner[inner.lastindex or 0] if inner else cell


def _plain_prices(cells: pl.Series) -> pl.Series | None:
    """The column's values if all are like 1.91, which raises no doubt and needs no look at each."""
    known = cells.unique().drop_nulls()
    text = known.cast(pl.String)
    if not text.str.contains(r"^[1-9][0-9]?(\.[0-9]+)?$").all() or (text.cast(NUMBER) == 1).any():
        return None
    return cells.replace_strict(known, text.cast(NUMBER), return_dtype=NUMBER)


def read_prices(
    rows: pl.DataFrame, column: str, odds: str | None, usual_mark: str | None, findings: Findings
) -> pl.DataFrame:
    if not rows[column].count():
        return rows.with_columns(pl.lit(None, NUMBER).alias(column))
    if odds in (None, "decimal") and usual_mark != "," and (plain := _plain_prices(rows[column])) is not None:
        return rows.with_columns(plain)
    rows = _with_minus_signs(rows.with_columns(rewritten(rows[column], _undressed)), column)
    cells = distinct(rows[column])
    # Among American prices 1.250 may have thousands. Among decimal ones it cannot.
    whole = any(_AMERICAN.fullmatch(folded(cell)) for cell in cells)
    mark = _decimal_mark(cells, usual_mark if whole or "," in "".join(cells) else None, presume=not whole)
    bare = _bare(cells, lambda cell: number(cell, mark))
    large = [cell for cell, value in bare.items() if value >= 100]
    signed = any(_is_signed_price(cell, mark) for cell in cells)
    # Beside signed prices, 50 is more likely a slip for +150 than a sign of decimals.
    small = [
        cell for cell, value in bare.items() if 1 < value < 100 and (not signed or value < 10 or value % 1)
    ]
    # So is the odd decimal among many American prices, which must not cast doubt on the good ones.
    slips = signed and large and rows[column].is_in(small).sum() <= _MOST_SLIPS * rows[column].count()
    decimal = bool(small) and not slips
    if odds == "fractional" and (unstroked := [cell for cell, value in bare.items() if value]):
        fix = f"Write 3 to 1 as 3/1. Otherwise: {how_to_set('odds', 'decimal', 'american')}"
        rows = unsettled(rows, column, unstroked, "is no fraction, though `odds` says so", fix, findings)
    elif odds is None and large and signed == decimal:
        fix = how_to_set("odds", "american", "decimal")
        rows = unsettled(rows, column, large, "could be American or decimal", fix, findings)
    american = odds != "decimal" and ((signed and not decimal) or (odds == "american" and bool(large)))
    return parse(rows, column, partial(price, mark=mark, american=american), NUMBER, findings)
