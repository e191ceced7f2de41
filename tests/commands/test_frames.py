from datetime import UTC, datetime

import pandas as pd
import polars as pl

from harness.commands.frames import to_pandas


def test_a_table_becomes_the_frame_that_pyarrow_gives():
    table = pl.DataFrame(
        {
            "text": ["a", None],
            "blank": pl.Series([None, None], dtype=pl.String),
            "whole": [1, 2],
            "gappy": [1, None],
            "prob": [0.5, None],
            "flag": [True, False],
            "unknown": [True, None],
            "at": [datetime(2027, 1, 1, tzinfo=UTC), None],
        }
    )
    for rows in (table, table.clear()):
        pd.testing.assert_frame_equal(to_pandas(rows), rows.to_pandas())
    frame = to_pandas(table)
    frame.loc[0, "whole"] = 3
    assert table["whole"][0] == 1
