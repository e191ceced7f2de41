"""Rows that cannot be true of the game whose id they give."""

from collections.abc import Iterator

import polars as pl

from harness.errors import Problem
from harness.matching.contradictions import contradictory
from harness.matching.games import title
from harness.matching.likeness import alike
from harness.model.market_rows import TURNED_LINE
from harness.model.markets import OVER_UNDER, SIDES, THREE_WAY, YES_NO, scoreline
from harness.model.prose import some
from harness.model.sides import SIDE_WORDS
from harness.model.tables import REFERENCE, Tables, references_of
from harness.sealing.known import Catalogue, Listed

_OUTCOMES = {*THREE_WAY, *OVER_UNDER, *YES_NO}
_MOST_LISTED = 10
_NEW_ID = (
    "A replaced opponent makes another game: give it a new id, and seal the old one as `cancelled`. "
    "For another spelling, use `harness alias` first. To mend a sealed file, pass --replaces."
)


def reused_ids(catalogue: Catalogue, tables: Tables, file: str) -> dict[str, Problem]:
    """Ids that the lab has for other teams or, in a row that lists the game, with the sides swapped."""
    found = {}
    for table, rows in tables.items():
        if table == "aliases" or not rows["home"].count():
            continue
        for game, league, _, home, away in references_of(rows).iter_rows():
            old = catalogue.listed.get(game)
            if not (old and home and away) or (league, home, away) == old[:3]:
                continue
            new = Listed(league or old.league, home, away, old.no_home_side)
            either_way = table != "games" or old.no_home_side or "sides" in rows.schema
            turned = new._replace(home=away, away=home)
            if not (_same(catalogue, old, new) or (either_way and _same(catalogue, old, turned))):
                was, now = (f"{title(*one[1:])} ({one.league})" for one in (old, new))
                fix = "Keep its sides as they are." if _same(catalogue, old, turned) else _NEW_ID
                found[game] = Problem(f"The id `{game}` is sealed as {was}, and is here {now}.", fix, file)
    return found


def _same(catalogue: Catalogue, old: Listed, new: Listed) -> bool:
    names = catalogue.names
    league = names.league(old.league)
    return league == names.league(new.league) and all(
        names.meaning(league, ours).key == names.meaning(league, theirs).key or alike(ours, theirs)
        for ours, theirs in ((old.home, new.home), (old.away, new.away))
    )


def _side(catalogue: Catalogue, game: str | None, name: str) -> str | None:
    """The side of a listed game that has this name."""
    if not (listed := catalogue.listed.get(game or "")):
        return None
    league = catalogue.names.league(listed.league)
    *keys, own = (catalogue.names.meaning(league, one).key for one in (listed.home, listed.away, name))
    return dict(zip(keys, SIDES, strict=True)).get(own)


def _winners(catalogue: Catalogue, results: pl.DataFrame) -> Iterator[tuple[str, str, str | None]]:
    """Each winner of a listed game between two teams, with its side."""
    for game, name in results.select("game", "winner").drop_nulls().unique(maintain_order=True).iter_rows():
        if game in catalogue.listed:
            yield game, name, _side(catalogue, game, name) or SIDE_WORDS.get(name.lower())


def unknown_winners(catalogue: Catalogue, results: pl.DataFrame) -> list[str]:
    names = [f"{name} in `{game}`" for game, name, side in _winners(catalogue, results) if not side]
    fix = "They are unmatched until they have an alias: see `harness status`."
    return [f"Winners who are neither of the two that played: {some(names)}. {fix}"] if names else []


def several_winners(catalogue: Catalogue, results: pl.DataFrame, file: str) -> Iterator[Problem]:
    # Where a row names its teams, reading has checked them.
    sides: dict[str, str] = {}
    for game, _, side in _winners(catalogue, results.filter(pl.col("home").is_null())):
        if side and sides.setdefault(game, side) != side:
            yield Problem(f"`{game}` has two winners.", "Keep the right one, or write `draw`.", file)


def contradictions(catalogue: Catalogue, settlements: pl.DataFrame, file: str) -> Iterator[Problem]:
    """The questions that a batch settles in two ways. A team's name is a side only if its id is known."""
    sides = [
        name if name in _OUTCOMES or scoreline(name or "") else name and _side(catalogue, game, name)
        for game, name in settlements.select("game", "outcome").iter_rows()
    ]
    rows = settlements.with_columns(outcome=pl.Series(sides, dtype=pl.String)).drop_nulls("outcome")
    rows = rows.with_columns(line=TURNED_LINE)
    question = [*REFERENCE, "market", "subject", "line"]
    wrong = rows.filter(contradictory(question)).unique(question, keep="first", maintain_order=True)
    for row in wrong.head(_MOST_LISTED).iter_rows(named=True):
        what = " ".join(str(row[name]) for name in question[-3:] if row[name] is not None)
        game = row["game"] or title(row["home"], row["away"])
        cause = f"The results given for `{what}` in `{game}` cannot all be true."
        yield Problem(cause, "Keep the right one. A market with a draw is `1x2`.", file)
