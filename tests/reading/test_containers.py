"""One table, saved in every way, reads the same."""

import io
import json
import struct
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

from harness.model.tables import COLUMNS
from harness.reading.files import containers, delimited

CLEAN = """\
game,league,start,home,away,week,forecaster,market,line,outcome,prob
007,nfl,2027-09-19 17:00,Montréal,Jets,2,model,spread,-3.5,home,0.577
12,nfl,2027-10-03 00:00,Bills,Rams,4,model,moneyline,,away,0.4
"""
HEADER, FIRST, SECOND = CLEAN.splitlines()
EVENING, MIDNIGHT = map(datetime.fromisoformat, ["2027-09-19 17:00", "2027-10-03 00:00"])
TYPED = [
    HEADER.split(","),
    ["007", "nfl", EVENING, "Montréal", "Jets", 2.0, "model", "spread", -3.5, "home", 0.577],
    [12.0, "nfl", MIDNIGHT, "Bills", "Rams", 4, "model", "moneyline", None, "away", 0.4],
]
RECORDS = [dict(zip(TYPED[0], row, strict=True)) for row in TYPED[1:]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def typed_frame():
    return pl.read_csv(CLEAN.encode(), schema_overrides={"game": pl.String, "prob": pl.Float32}).with_columns(
        pl.col("start").str.to_datetime(time_zone="UTC").dt.convert_time_zone("Asia/Kolkata"),
        pl.col("week").cast(pl.Float64),
    )


def parquet():
    typed_frame().write_parquet(out := io.BytesIO())
    return out.getvalue()


SAVED = {
    "bom": lambda: CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": lambda: CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": lambda: CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": lambda: CLEAN.replace("\n", "\r").encode(),
    "decimal commas": lambda: "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "titles and blank rows": lambda: f"Week 2, final\n\n{HEADER}\n,,,\n{FIRST}\n   \n{SECOND}\n\n",
    "capital headers": lambda: CLEAN.replace(HEADER, HEADER.upper().replace(",", " ,")),
    "spaced and quoted": lambda: CLEAN.replace(",", ", ").replace("Jets", '"Jets"'),
    "trailing separators": lambda: f"{HEADER}\n{FIRST},,\n{SECOND},",
    "joined files": lambda: f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}\n",
    "starred headers": lambda: f"{HEADER}*,*\n{FIRST},\n{SECOND},",
    "from R": lambda: CLEAN.replace(",,", ",NA,"),
    "a typographic minus": lambda: CLEAN.replace("-3.5", "−3.5").replace("é", "e\u0301"),
    "percentages": lambda: CLEAN.replace("0.577", "57.7%").replace("0.4", "40 %"),
    "excel": lambda: workbook(Notes=[["By the model"]], Data=[["Week 2"], [], *TYPED]),
    "json": lambda: json.dumps(RECORDS, default=str),
    "json under a key": lambda: json.dumps({"count": 2, "data": RECORDS}, default=str, indent=1),
    "json lines": lambda: "\n".join(json.dumps(record, default=str) for record in RECORDS),
    "parquet": parquet,
    "polars": typed_frame,
    "pandas": lambda: pd.DataFrame(RECORDS).set_index("game"),
    "pandas with zones": lambda: typed_frame().to_pandas().astype({"home": "category"}),
}


def test_a_clean_file_gives_the_sealed_columns(reading):
    tables = reading(CLEAN).tables
    assert tables["games"].rows() == [
        ("007", "nfl", "2027-09-19T17:00:00Z", "Montréal", "Jets", "2"),
        ("12", "nfl", "2027-10-03T00:00:00Z", "Bills", "Rams", "4"),
    ]
    forecasts = tables["forecasts"].cast({pl.Categorical: pl.String})
    assert forecasts.schema == COLUMNS["forecasts"] | {"week": pl.String}
    assert forecasts.select("line", "outcome", "prob").rows() == [(-3.5, "home", 0.577), (None, "away", 0.4)]


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_reads_the_same(reading, way):
    expected, tables = reading(CLEAN).tables, reading(SAVED[way]()).tables
    assert {name: table.rows() for name, table in tables.items()} == {
        name: table.rows() for name, table in expected.items()
    }


def test_utf8_is_never_taken_for_windows_1252(rows):
    assert rows(CLEAN.replace("Jets", "朗喊差廖"), "games", "home away")[0] == ("Montréal", "朗喊差廖")


@pytest.mark.parametrize("block", [700, delimited.BLOCK])
@pytest.mark.parametrize("space", ["", " "])
def test_lines_are_the_files_own_across_blocks_and_quoted_line_ends(problems, monkeypatch, block, space):
    monkeypatch.setattr(delimited, "BLOCK", block)
    body = "".join(f'g{n},{"x" if n % 40 == 39 else 1},2,{space}"two\nlines"\n\n' for n in range(120))
    text = f"A title\n\ngame,home_score,away_score,remark\n{body}"
    expected = [n for n, line in enumerate(text.splitlines(), 1) if ",x," in line]
    assert [problem.line for problem in problems(text)] == expected


def test_an_accent_late_in_a_windows_file_is_read(rows, monkeypatch):
    monkeypatch.setattr(containers, "BLOCK", 64)
    text = "league,alias,name\n" + "".join(f"nfl,a{n},b\n" for n in range(40)) + "nfl,Montréal,b\n"
    assert rows(text.encode("cp1252"), "aliases", "alias")[-1] == "Montréal"


def test_each_container_says_where_a_bad_row_is(problems):
    bad = [RECORDS[0], RECORDS[1] | {"prob": 1.4}]
    assert problems(workbook(Data=[["Title"], TYPED[0], TYPED[1], [], list(bad[1].values())]))[0].line == 5
    assert problems(json.dumps(bad, default=str, indent=1))[0].line == 15
    assert problems(json.dumps(bad, default=str))[0].cause.startswith("Record 2: The prob `1.4`")
    assert problems(pd.DataFrame(bad))[0].cause.startswith("Row 2: The prob `1.4`")


def test_a_row_with_too_many_cells_is_bad_and_can_be_skipped(problems, reading):
    text = CLEAN.replace("0.577", "0,577")
    assert [(each.line, "more cells" in each.cause) for each in problems(text)] == [(2, True)]
    assert reading(text, skip_invalid=True).tables["forecasts"]["game"].to_list() == ["12"]


def test_a_stray_quote_is_text_and_an_open_one_swallows_no_rows(rows, problems):
    assert rows(CLEAN.replace("Jets", 'Jets 5"'), "games", "away") == ['Jets 5"', "Rams"]
    (problem,) = problems(CLEAN.replace("Jets", '"Jets'))
    assert (problem.line, problem.cause) == (2, "A quoted cell does not end properly.")


def test_a_workbook_with_a_sheet_a_table_is_one_batch(reading, problems, rows):
    scores = [["game", "home_score", "away_score"], ["007", 3, 1]]
    tables = reading(workbook(Model=TYPED, Scores=scores)).tables
    assert {table: len(found) for table, found in tables.items()} == {
        "games": 2,
        "forecasts": 2,
        "results": 1,
    }
    other = workbook(Model=TYPED, Scores=scores, Older=[scores[0], ["007", 0, 1]])
    assert "sheets Scores and Older give different results for 007" in problems(other)[0].cause
    assert rows(other, "results", "home_score", sheet="Model, Scores") == [3]
    unknown = problems(workbook(Model=TYPED, Summary=[["Week", "Hits"], [1, 5]]))
    assert unknown[0].file == "file, sheet Summary"
    assert '--sheet "Model"' in unknown[-1].fix


def test_rows_in_windows_1252_may_follow_utf8s_mark(rows):
    content = "\ufeffleague,alias,name\nx,Köln,A\n".encode() + "x,Álder,B\n".encode("cp1252")
    assert rows(content, "aliases", "alias") == ["Köln", "Álder"]


def test_one_sheet_can_be_named(rows):
    book = workbook(Old=TYPED[:2], New=[TYPED[0], TYPED[2]])
    assert rows(book, "games", "game", sheet="new") == ["12"]
    assert rows(book, "games", "game", layout="{sheet: Old, columns: {game: game}}") == ["007"]


def test_a_column_of_dates_stays_dates(rows):
    cells = [["league", "start", "home", "away"], ["nfl", date(2027, 9, 9), "A", "B"]]
    frame = pd.DataFrame(cells[1:], columns=cells[0]).astype({"start": "datetime64[ns]"})
    for source in (workbook(Data=cells), frame):
        assert rows(source, "games", "start", timezone="America/New_York") == ["2027-09-09-04:00"]


def test_a_frame_has_the_same_hash_until_it_changes(reading):
    assert reading(typed_frame()).sha256 == reading(typed_frame().to_pandas()).sha256
    assert reading(typed_frame()).sha256 != reading(typed_frame().head(1)).sha256


def repacked(change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(Data=TYPED))) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def claims_to_be_huge():
    content = bytearray(workbook(Data=TYPED))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (4_000_000_000).to_bytes(4, "little")
    return bytes(content)


def one_long_text_in_many_cells():
    row = b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>"
    out = io.BytesIO(repacked(lambda _, xml: xml.replace(b"</sheetData>", row * 10 + b"</sheetData>")))
    with zipfile.ZipFile(out, "a") as archive:
        archive.writestr("xl/SharedStrings.xml", b"<sst><si><t>" + b"x" * 1_000_000 + b"</t></si></sst>")
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def ods(rows, repeats=1):
    """Padded with blanks to the sheet's far corner, as LibreOffice saves it."""

    def cell(value):
        if isinstance(value, datetime):
            typed = f'office:value-type="date" office:date-value="{value.isoformat()}"'
        elif isinstance(value, str):
            typed = 'office:value-type="string"'
        else:
            typed = "" if value is None else f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {typed}><text:p>{value or ''}</text:p></table:table-cell>"

    def row(cells, times):
        blanks = '<table:table-cell table:number-columns-repeated="16000"/>'
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}{blanks}</table:table-row>'

    body = "".join(row("".join(map(cell, each)), repeats) for each in rows) + row("", 1_048_000)
    table = f'<office:spreadsheet><table:table table:name="Data">{body}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


def xlsb(rows, first_row=0, first_column=0):
    """The fewest records of [MS-XLSB] that make a workbook of text and numbers."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, bytes(16)) + record(145)
    for line, row in enumerate(rows, first_row):
        sheet += record(0, struct.pack("<I", line) + bytes(13))
        for column, value in enumerate(row, first_column):
            place = struct.pack("<II", column, 0)
            if isinstance(value, int | float):
                sheet += record(5, place + struct.pack("<d", value))
            elif value:
                sheet += record(6, place + wide(str(value)))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
    link = f'<Relationship Id="r" Type="{kind}" Target="worksheets/sheet1.bin"/>'
    listed = record(156, bytes(8) + wide("r") + wide("Data"))
    return zipped(
        {
            "xl/workbook.bin": record(131) + listed + record(144) + record(157) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )


@pytest.mark.parametrize("save", [ods, xlsb])
def test_other_workbooks_read_the_same(reading, save):
    saved, plain = reading(save(TYPED)).tables, reading(CLEAN).tables
    assert {name: saved[name].rows() for name in saved} == {name: plain[name].rows() for name in plain}


REFUSED = {
    "past the limit of 20": lambda: ods(TYPED, repeats=1_000_000),
    "workbook is past": lambda: xlsb(TYPED, 1_000_000, 16_000),
    "not a workbook": lambda: zipped({"picks.csv": CLEAN}),
    "is empty": lambda: b"\n\n",
    "web page": lambda: b"<!DOCTYPE html><html>Sign in</html>",
    "compressed": lambda: b"\x1f\x8b\x08rest",
    "not a text file": lambda: b"\x81\x8d\x00\x90",
    "damaged or has a password": lambda: workbook(Data=TYPED)[:900],
    "Parquet file is damaged": lambda: parquet()[:-20],
    "not valid JSON": lambda: b'[{"game": 1},]',
    "two values for `game`": lambda: b'[{"game": 1, "game": 2}]',
    "list of records": lambda: b'{"game": {"0": "g1"}, "prob": {"0": 0.5}}',
    "32 levels": lambda: b"[" * 100_000,
    "2,000 columns": lambda: b"a," * 3_000,
    "500,000,000 cells": lambda: b"a," * 1_900 + b"\n" * 300_000,
    "unpacks past": claims_to_be_huge,
    "20,000,000 cells": lambda: repacked(lambda _, xml: xml.replace(b'r="K3"', b'r="XFD1048576"')),
    "500,000,000 characters": one_long_text_in_many_cells,
    "More than one column": lambda: CLEAN.replace("week", "Prob"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_no_table_or_past_a_limit_is_refused_by_name(problems, cause):
    (problem,) = problems(REFUSED[cause]())
    assert cause in problem.cause


def test_a_missing_file_is_named(problems, tmp_path):
    assert "cannot be read" in problems(tmp_path / "absent.csv")[0].cause


def test_a_table_may_be_pasted_from_markdown(rows):
    assert rows(f"```csv\n{CLEAN}```\n", "games", "game") == ["007", "12"]
    assert rows("| game | winner |\n|---|:---:|\n| g1 | home |\n", "results", "winner") == ["home"]
