"""Prices, and the lines that a book gives with no price."""

import polars as pl

from harness.model.market_rows import among
from harness.model.markets import OVER_UNDER, SIDES
from harness.reading.cells import CELL, parse, rewritten
from harness.reading.problems import BAD, SPREAD_OUT, Findings
from harness.reading.validate.conflicts import about, check_prices
from harness.reading.validate.context import Context, given
from harness.reading.validate.draws import soccer_prices
from harness.reading.validate.questions import read_market, read_outcome
from harness.reading.values import numbers, outcomes, spellings
from harness.reading.values.dates import read_moments

# A working column: whether a row's price is blank in its file, so that it gives only a line.
_BARE = "BARE"


def _kind_of_line(cell: str) -> str | None:
    name = outcomes.market(cell)
    return name if name == spellings.BY_PICK else outcomes.kind_of(name).line


def _with_bare_lines(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """Of the rows with a blank price, keep those that give a line in a market that has one."""
    if not rows["price"].has_nulls():
        return rows.with_columns(pl.lit(False).alias(_BARE))
    bare, kind = ~given("price"), pl.col("kind")
    stated = [rewritten(rows[name], numbers.if_offered) for name in ("line", "home_line")]
    in_outcome = rewritten(rows["outcome"], lambda cell: spellings.pick(cell)[1])
    lined = pl.any_horizontal(pl.lit(each.is_not_null()) for each in (*stated, in_outcome))
    rows = rows.with_columns(bare.alias(_BARE), kind=rewritten(rows["market"], _kind_of_line))
    what = "Blank prices" if rows["price"].count() else "Blank lines"
    rows = findings.leave_out(rows, bare & ~(lined & given("kind")), what)
    unplaced = bare & ~(given("book") & given("quoted_at"))
    rows = findings.leave_out(rows, unplaced, "Lines with no price, whose book or time is blank")
    # A threshold is the same for both sides, and a `home_line` says whose it is.
    over, home = (pl.lit(pair[0], CELL) for pair in (OVER_UNDER, SIDES))
    side = pl.when(kind == "threshold").then(over).when(given("home_line")).then(home)
    return rows.with_columns(pl.coalesce("outcome", pl.when(bare).then(side))).drop("kind")


def _main_lines(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A book's main line is told by its prices, so a line with none counts only where it has no rival."""
    if not rows[_BARE].any():
        return rows
    bare = ~given("price") & ~pl.col(BAD)
    offer = about("book", "market", "subject", "label")
    rows = findings.leave_out(
        rows, bare & (~given("line") | given("price").any().over(offer)), "Blank prices"
    )
    several = pl.col("line").abs().n_unique().over(*offer, "quoted_at") > 1
    rows = findings.leave_out(
        rows, bare & several, "Several lines at once, with no price to tell the main one"
    )
    findings.note(rows.filter(bare), "Lines with no price", "kept for `kind: line`")
    return rows


def prices(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = _with_bare_lines(rows, findings)
    lineless = pl.col(SPREAD_OUT) & among(lambda market: market.line) & ~given("line", "home_line")
    rows = findings.leave_out(rows, lineless, "Prices whose line is blank")
    rows = parse(context.require(rows, ["book", "quoted_at"]), "book", spellings.bare, CELL, findings)
    rows = context.prices(read_outcome(read_market(rows, context), ["book"], context), "price")
    times = rewritten(rows["quoted_at"], lambda cell: None if spellings.label(cell) else cell)
    rows = rows.with_columns(times, label=rewritten(rows["quoted_at"], spellings.label))
    rows = read_moments(rows, "quoted_at", context.calendar, findings)
    unoffered = ~given("price") & ~pl.col(BAD) & ~pl.col(_BARE)
    rows = findings.leave_out(rows, unoffered, "Prices that were not offered")
    unquoted = pl.col("price") == numbers.NO_QUOTE
    rows = findings.leave_out(rows, unquoted, "Prices of 0 or 1, which mean no quote")
    return check_prices(soccer_prices(_main_lines(rows, findings), context), findings)
