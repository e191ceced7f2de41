"""The further columns of the games table, and the conditions that a `where` puts on a column."""

import polars as pl

from harness.ledger.batches import FURTHER
from harness.matching.games import Game
from harness.protocol.schema import Between, Condition, Excluding


class Columns:
    def __init__(self, games: pl.DataFrame) -> None:
        self._games = games
        self._texts: dict[str, list[str | None]] = {}
        self.names = further_names(games)

    def value(self, game: Game, column: str, cutoff: int) -> tuple[str | None, bool]:
        """The last value sealed before `cutoff`, or else the last of all, and whether it was that late."""
        if column not in self.names:
            return None, False
        if column not in self._texts:
            self._texts[column] = self._games[FURTHER + column].cast(pl.String).to_list()
        values = [
            (one.sealed < cutoff, one.row, text)
            for one in game.listings
            if (text := self._texts[column][one.row]) is not None
        ]
        in_time, _, text = max(values, default=(True, 0, None))
        return text, not in_time


def further_names(rows: pl.DataFrame) -> set[str]:
    return {name.removeprefix(FURTHER) for name in rows.columns if name.startswith(FURTHER)}


def meets(text: str | None, wanted: Condition) -> bool:
    if isinstance(wanted, Excluding):
        return not meets(text, wanted.excluded)
    if text is None:
        return False
    value = _comparable(text)
    if isinstance(wanted, Between):
        return isinstance(value, float) and wanted.low <= value <= wanted.high
    return value in map(_comparable, wanted)


def _comparable(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.casefold()
