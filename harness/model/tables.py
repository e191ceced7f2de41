"""The tables as they are sealed: what reading produces and grading trusts.

Names of teams, players and leagues stay as their source wrote them, since matching them is
part of a grading. Leagues, books, markets and the fixed words below are in lower case.
"""

import polars as pl

from harness.model.markets import PERIODS

MOMENT = pl.Datetime("us", "UTC")
TEXT, NUMBER = pl.String(), pl.Float64()

FIXTURE = ["league", "start", "home", "away"]
# A row names its game by `game`, by its fixture, or by all five. `start` is text: a moment in
# UTC (`2027-09-10T00:20:00Z`), or a bare date with its zone's offset (`2027-09-09-04:00`).
REFERENCE: dict[str, pl.DataType] = dict.fromkeys(["game", *FIXTURE], TEXT)
_QUESTION = {**REFERENCE, "market": TEXT, "subject": TEXT, "line": NUMBER, "outcome": TEXT}

ENDINGS = ("regulation", "overtime", "shootout", "shortened", "retired", "walkover", "no contest")

COLUMNS: dict[str, dict[str, pl.DataType]] = {
    # Any further columns follow as text, with lower-case names.
    "games": REFERENCE,
    # A pick has no `prob`. Prices are decimal, here and below.
    "forecasts": {
        **_QUESTION,
        "forecaster": TEXT,
        "prob": NUMBER,
        "made_at": MOMENT,
        "price": NUMBER,
        "confidence": TEXT,
        # The year in which the season began, which dates a row whose game is unknown.
        "season": NUMBER,
        # A number, in place of `outcome` and `prob`. With a `quantile` or `sample`, part of a distribution.
        "predicted": NUMBER,
        "quantile": NUMBER,
        "sample": TEXT,
        "stake": NUMBER,
    },
    # Exactly one of `quoted_at` and `label` is given. A row with a line may have no `price`.
    "prices": {**_QUESTION, "book": TEXT, "price": NUMBER, "quoted_at": MOMENT, "label": TEXT},
    # A final has both scores or a `winner`: home, away, draw or a team's name.
    # In a field, `winner` is an entrant, and a dead heat has a row for each.
    "results": {
        **REFERENCE,
        "status": TEXT,
        "home_score": NUMBER,
        "away_score": NUMBER,
        "winner": TEXT,
        # How a final ended, where the source says: one of ENDINGS.
        "ending": TEXT,
        **{f"{side}_score_{period}": NUMBER for period in PERIODS for side in ("home", "away")},
    },
    # The market `*` says only whether the subject played.
    "stats": {
        **REFERENCE,
        "market": TEXT,
        "subject": TEXT,
        "value": NUMBER,
        "played": pl.Boolean(),
        "subject_id": TEXT,
    },
    "settlements": {**_QUESTION, "result": TEXT},
    # The league `*` holds the names of leagues themselves.
    "aliases": {"league": TEXT, "alias": TEXT, "name": TEXT},
}

Tables = dict[str, pl.DataFrame]


def naming_columns(rows: pl.DataFrame) -> list[str]:
    """The columns of REFERENCE that any of these rows fills."""
    return [name for name in REFERENCE if name in rows.schema and rows[name].count()]


def references_of(rows: pl.DataFrame) -> pl.DataFrame:
    """Each way in which these rows name a game, once."""
    filled = naming_columns(rows)
    absent = (pl.lit(None, pl.Categorical).alias(name) for name in REFERENCE if name not in filled)
    distinct = rows.select(filled).unique(maintain_order=True).with_columns(absent).select(*REFERENCE)
    return distinct if filled else distinct.clear()
