"""Two players of one game whose names fold alike. An exact spelling or an id wins, or else neither does."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

import polars as pl

from harness.matching.names import fold_player
from harness.model.names import fold

# A game and a folded name.
_GROUP = ["index", "_folded"]
_SPELLINGS = dict.fromkeys(["subject", "_folded", "_spelt", "_exact"], pl.Categorical)
# Reading writes two players of one name in one file as `Name (id)`.
_TAG = re.compile(r" \([^()]+\)$")


@lru_cache(maxsize=100_000)
def _spelling(subject: str) -> tuple[str, str, str, str]:
    """A name as written, as folded, as spelt without any id, and as the key of that one spelling."""
    name = _TAG.sub("", subject)
    spelt = " ".join(unicodedata.normalize("NFC", name).casefold().split())
    return subject, fold_player(name), spelt, fold(subject) if name != subject else f"={spelt}"


def folded_subject(subject: str) -> str:
    return _spelling(subject)[1]


def _spellings(rows: pl.DataFrame) -> pl.DataFrame:
    names = rows["subject"].unique().drop_nulls()
    return pl.DataFrame(list(map(_spelling, names)), schema=_SPELLINGS, orient="row")


def _spelt(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.join(_spellings(rows), on="subject", how="left", maintain_order="left")


def _rivals(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows whose name the table also spells in another way. There are seldom any."""
    rivals = _spellings(rows).filter(pl.col("_exact").n_unique().over("_folded") > 1)
    return (rows if rivals.height else rows.clear()).join(rivals, on="subject").drop_nulls("index")


def _shared(rivals: pl.DataFrame, within: Sequence[str]) -> pl.DataFrame:
    """The names that stand for two players, since one source has two spellings side by side."""
    return rivals.filter(pl.col("_exact").n_unique().over(*_GROUP, *within) > 1).select(_GROUP).unique()


def _among(rows: pl.DataFrame, keys: pl.DataFrame) -> pl.Series:
    marked = keys.unique().with_columns(_found=True)
    found = rows.select(keys.columns).join(marked, on=keys.columns, how="left", maintain_order="left")
    return found["_found"].fill_null(False)


class Namesakes:
    def __init__(self, forecasts: pl.DataFrame) -> None:
        """`forecasts` are those that were in time. Their spellings are the ones that other rows must meet."""
        named = forecasts.select("index", "subject", "who", "market").drop_nulls().unique()
        self.asked = _spelt(named).select(*_GROUP, "_spelt").unique()
        self._both_forecast = _shared(_rivals(named), ["who", "market"])

    def by_game(self) -> list[tuple[int, str]]:
        """All that decides the keys of a game's prices."""
        marked = self.asked.with_columns(both=_among(self.asked, self._both_forecast))
        each = marked.group_by("index").agg(pl.format("{} {}", "_spelt", "both").sort().str.join("\n"))
        return each.rows()

    def apart(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Forecasts, prices or settlements, with a `player` key for each of two namesakes."""
        if not rows["subject"].count():
            return rows
        within = [name for name in ("entry", "who", "book", "quoted_at", "market") if name in rows.schema]
        shared = self._both_forecast.clear() if "who" in within else _shared(_rivals(rows), within)
        return self._keyed(rows, shared, self.asked)

    def in_stats(
        self, rows: pl.DataFrame, shared: pl.DataFrame, priced: Callable[[], pl.DataFrame]
    ) -> pl.DataFrame:
        """`priced` gives each game's subjects in the prices, for questions that no forecast asks."""
        asked = self.asked
        if not _among(shared, asked.select(_GROUP)).all():
            others = _spelt(priced()).select(asked.columns).unique().join(asked, on=_GROUP, how="anti")
            asked = pl.concat([asked, others.filter(pl.len().over(_GROUP) == 1)])
        if shared.is_empty():
            return self._keyed(rows, shared, asked)
        # A spelling that goes with two ids says nothing, unless the row has an id of its own.
        spelt, tagged = _spelt(rows), ~pl.col("_exact").cat.starts_with("=")
        by_id = spelt.filter(tagged, _among(spelt, shared)).select(*_GROUP, "_spelt")
        unsure = _among(spelt, by_id) & ~spelt.select(tagged).to_series()
        own = [fold(f"{name} ({tag})") for name, tag in spelt.filter(unsure)["subject", "subject_id"].rows()]
        keyed = self._keyed(rows, shared, asked)
        players = keyed["player"].cast(pl.String).scatter(unsure.arg_true(), own).cast(pl.Categorical)
        return keyed.with_columns(players)

    def _keyed(self, rows: pl.DataFrame, shared: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
        if shared.is_empty() and self._both_forecast.is_empty():
            return rows
        spelt = _spelt(rows)
        own = _among(spelt, self._both_forecast) | (_among(spelt, shared) & ~_among(spelt, asked))
        exact = pl.when(own, pl.col("_exact").cat.starts_with("=")).then("_exact").otherwise("player")
        return rows.with_columns(player=spelt.select(exact).to_series())


def shared_in_stats(rows: pl.DataFrame, trusted: pl.Expr) -> pl.DataFrame:
    """The names that one file, or two values of one stat, show to be two players'.

    Only a game's first batch with the name, and the `trusted` rows, can show it.
    """
    rivals = _rivals(rows).filter(trusted | (pl.col("entry") == pl.col("entry").min().over(_GROUP)))
    differing = rivals.filter(pl.col("value").drop_nulls().n_unique().over(*_GROUP, "market") > 1)
    return pl.concat([_shared(rivals, ["entry", "market"]), _shared(differing, ["market"])]).unique()
