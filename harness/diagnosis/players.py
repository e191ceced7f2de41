"""Players who were forecast and have no stat, and winners of a field who are none of its entrants."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from harness.diagnosis.spellings import Suggestion, among
from harness.grading.study import Study
from harness.matching.links import linked
from harness.matching.sample import Sample
from harness.model.gaps import Gap
from harness.model.instants import NEVER
from harness.model.markets import market_named

_Found = tuple[str, str, list[Suggestion]]


def unknown_players(study: Study) -> Iterator[_Found]:
    """Those of games that have stats, once for each player and reason."""
    sample = study.sample
    if "stats" not in sample.sealed.tables:
        return
    indexes = pl.Series([played.game.index for played in sample.games], dtype=pl.Int32)
    asked = pl.concat(
        block.questions.frame.select(
            "player", "subject", "market", index=indexes.gather(block.questions.g)
        ).with_columns(waiting=(block.settled.gap == Gap.NO_STAT) & block.begun[block.questions.g])
        for block in {selection.block: None for selection in study.selections}
    ).drop_nulls("subject")
    waiting = asked.filter("waiting").unique(["index", "player"], maintain_order=True)
    if waiting.is_empty():
        return
    stats = sample.stats.filter(pl.col("index").is_in(waiting["index"].implode()), retracted=NEVER)
    played = set(stats.filter(pl.col("played").ne_missing(False)).select("index", "player").iter_rows())
    spare = _names(stats.join(asked, on=["index", "player"], how="anti"), "subject")
    games, told = set(stats["index"]), set()
    for player, subject, market, index, _ in waiting.iter_rows():
        game, suggestions = sample.schedule.games[index], []
        if index not in games:
            continue
        if (index, player) in played:
            reason = f"The player played in {game.id}, and has no `{market}` there. Seal it, even if it is 0."
        elif namesakes := sample.namesakes_of(game, subject):
            reason = f"In {game.id}, that could be {' or '.join(namesakes)}. Seal a settlement for it."
        else:
            reason = "No stat is sealed under this name."
            suggestions = among(sample.sealed.leagues[game.fixture.league], subject, spare[index])
        if (said := (player, reason, *suggestions)) not in told:
            told.add(said)
            yield f"the player {subject}", reason, suggestions


def unknown_entrants(study: Study) -> Iterator[_Found]:
    """Names in a field's results or prices that none of its forecasts has."""
    sample = study.sample
    fields = [name for name in study.protocol.sample.markets if market_named(name).quantity == "entrant"]
    if not fields:
        return
    ours, key = pl.col("index").is_in([played.game.index for played in sample.games]), ["index", "entrant"]
    forecast = sample.forecasts.filter(ours).drop_nulls("entrant").select(*key, written="outcome")
    priced = _priced(sample, fields).filter(ours) if "prices" in sample.sealed.tables else forecast
    entrants = forecast if forecast.height else priced
    winners = sample.results.filter(ours, retracted=NEVER).drop_nulls("entrant")
    for rows, who in ((winners, "winner"), (priced, "priced entrant")):
        spare = _names(entrants.join(rows, on=key, how="anti"), "written")
        unknown = rows.join(entrants, on="index", how="semi").join(entrants, on=key, how="anti")
        for index, names in sorted(_names(unknown, "written").items()):
            game = sample.schedule.games[index]
            for name in names:
                suggestions = among(sample.sealed.leagues[game.fixture.league], name, spare[index])
                if suggestions or who == "winner":
                    yield f"the {who} {name} in {game.id}", "None of its entrants has this name.", suggestions


def _priced(sample: Sample, markets: list[str]) -> pl.DataFrame:
    columns = ["index", "swapped", "reason", "late", "market", "subject", "outcome"]
    runs = (linked(run.rows().filter(pl.col("market").is_in(markets)), links) for run, links in sample.prices)
    rows = pl.concat(each.select(columns).unique() for each in runs).collect().with_columns(line=0.0)
    return sample.as_questions(rows).select("index", "entrant", written="outcome")


def _names(rows: pl.DataFrame, column: str) -> dict[int, list[str]]:
    each = rows.drop_nulls(column).group_by("index").agg(pl.col(column).cast(pl.String).unique().sort())
    return defaultdict(list, each.iter_rows())
