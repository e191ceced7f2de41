import pytest

from harness.errors import InputError
from harness.reading.pairs import read_columns

TABLE = b"Id;Our Model;Market;Won\n007;61%;0,5;Yes\n7;;0,4;0.0\n7;0,2;0,3;tie\n"


def read_pairs(table, name, forecast, against, outcome, game):
    columns = {"forecast": (forecast, "probability"), "against": (against, "probability")}
    return read_columns(table, name, columns | {"outcome": (outcome, "outcome")}, game)


def test_pairs_keep_blanks_and_text_ids():
    pairs = read_pairs(TABLE, "t", "our model", "MARKET", "won", "id")
    assert pairs.rows() == [(0.61, 0.5, 1, "007"), (None, 0.4, 0, "7"), (0.2, 0.3, 0.5, "7")]


def test_with_no_game_each_row_is_one():
    assert read_pairs(TABLE, "t", "our model", "market", "won", None)["game"].n_unique() == 3


def test_every_bad_cell_is_reported():
    with pytest.raises(InputError) as raised:
        read_pairs(TABLE + b"8;1,4;x;2\n", "t", "our model", "market", "won", None)
    assert [problem.line for problem in raised.value.problems] == [5, 5, 5]


def test_a_missing_column_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean `Market`"):
        read_pairs(TABLE, "t", "our model", "markt", "won", None)
