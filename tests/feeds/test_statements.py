import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from harness.model.tables import COLUMNS
from harness.sealing.statements import new_rows


def frame(table, *rows, **more):
    return pl.DataFrame(rows, schema=COLUMNS[table] | more)


def sealed(table, *batches, **more):
    rows = [row | {"entry": n} for n, batch in enumerate(batches) for row in batch]
    return frame(table, *rows, entry=pl.Int64, **more)


def final(game, score, **more):
    return {"game": game, "status": "final", "home_score": score, "away_score": 0, **more}


def quote(book, outcome, price):
    return {
        "game": "g",
        "book": book,
        "market": "moneyline",
        "outcome": outcome,
        "price": price,
        "label": "pre",
    }


@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.integers(0, 2)), max_size=6))
def test_a_row_is_new_exactly_when_it_differs_from_the_latest(pulls):
    batches, latest = [], {}
    for pull in pulls:
        rows = frame("results", *(final(game, score) for game, score in pull.items()))
        news = new_rows("results", rows, sealed("results", *batches))
        assert news["game"].to_list() == [game for game in pull if latest.get(game) != pull[game]]
        batches.append(news.to_dicts())
        latest |= pull


def test_a_books_quote_is_sealed_whole_when_a_side_moves_or_goes():
    before = [quote(book, side, 1.9) for book in "abc" for side in ("home", "away")]
    after = [*before[:3], quote("b", "away", 2.0), before[4]]
    news = new_rows("prices", frame("prices", *after), sealed("prices", before))
    assert news.select("book", "price").rows() == [("b", 1.9), ("b", 2.0), ("c", 1.9)]


def test_a_start_that_drifts_is_news_for_games_alone():
    before, after = ({"game": "g", "start": f"2027-09-12T17:0{minute}:00Z"} for minute in (0, 2))
    assert new_rows("games", frame("games", after), sealed("games", [before])).height == 1
    assert new_rows(
        "results", frame("results", final("g", 3) | after), sealed("results", [final("g", 3) | before])
    ).is_empty()


def test_games_without_ids_are_told_apart_by_their_start():
    first, second = (final(None, 3, home="A", away="B", start=f"2027-09-1{day}+00:00") for day in (1, 2))
    news = new_rows("results", frame("results", first, second), sealed("results", [first]))
    assert news["start"].to_list() == [second["start"]]
