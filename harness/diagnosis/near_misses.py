"""Names of markets and forecasters that are nearly ones that count. Only letter case is ignored in them."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher

import polars as pl

from harness.model.markets import MARKETS
from harness.model.names import fold

# One slip in a word of seven letters.
_CLOSE = 0.85
_WHOLE_GAME = {"game", "match", "full", "fulltime", "time", "ft", "main", "odds", "market"}


def _is_near(name: str, other: str) -> bool:
    """
    >>> [_is_near(name, "model") for name in ("model.", "modell", "model 2", "market")]
    [True, True, False, False]
    """
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    ours, theirs = fold(name), fold(other)
    return sorted(ours) == sorted(theirs) or SequenceMatcher(None, ours, theirs).ratio() >= _CLOSE


def near_forecasters(given: Iterable[str], wanted: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each name that is not wanted, with the wanted one that it is near."""
    for name in sorted(set(given) - set(wanted)):
        yield from [(name, other) for other in sorted(wanted) if _is_near(name, other)][:1]


def near_markets(given: Iterable[str], wanted: Collection[str]) -> Iterator[tuple[str, str]]:
    """
    >>> list(near_markets(["game total", "team total", "total_h1", "moneyline"], ["total", "monyline"]))
    [('game total', 'total'), ('moneyline', 'monyline')]
    """
    for name in sorted(set(given) - set(wanted)):
        bare = " ".join(word for word in re.findall(r"[^\W_]+", name) if word not in _WHOLE_GAME) or name
        others = (other for other in sorted(wanted) if not (name in MARKETS and other in MARKETS))
        yield from [(name, other) for other in others if _is_near(bare, other) and _alike(bare, other)][:1]


def _alike(name: str, other: str) -> bool:
    """Props share long beginnings, so a slip must leave each word's initial as it is.

    >>> [_alike("pass_yds", other) for other in ("pass yards", "passyds", "pass_tds", "passes")]
    [True, True, False, False]
    """
    ours, theirs = ([word[0] for word in re.findall(r"[^\W_]+", each)] for each in (name, other))
    return ours == theirs or len(ours) == len(theirs) == 1 or fold(name) == fold(other)


def notes_on(forecasts: pl.DataFrame, markets: Collection[str], forecasters: Collection[str]) -> list[str]:
    """For a file that is being added. Its own forecasters are also held against each other."""
    names = {name.lower() for name in forecasts["forecaster"].unique()}
    plainest = {fold(name): name for name in sorted(names, key=lambda name: (len(name), name), reverse=True)}
    twins = {name: plainest[fold(name)] for name in names - {*plainest.values(), *forecasters}}
    found = {
        "market": near_markets(forecasts["market"].unique(), markets),
        "forecaster": sorted((twins | dict(near_forecasters(names, forecasters))).items()),
    }
    return [
        f"The {kind} `{name}` is not `{other}`. If that is meant, mend it and use --replaces."
        for kind, misses in found.items()
        for name, other in misses
    ]
