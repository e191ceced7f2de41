"""The size of a zipped workbook, taken before it is opened: a small file can ask for all of memory."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from xml.parsers.expat import ParserCreate

from harness.reading.files.sheet import MAX_TYPED_CELLS
from harness.reading.problems import refusal

# Each file of the archive, by its name in lower case.
Members = list[tuple[str, bytes]]
MAX_UNPACKED = 250_000_000
MAX_TEXT = 500_000_000
_TAG = rb"<(?:\w{1,20}:)?"
# A row, or a cell that is not empty, with its attributes and any whole value.
_PIECE = re.compile(_TAG + rb"(?:row\b([^<>]*+)|c(\s[^<>]*+)?(?<!/)>(?:" + _TAG + rb"v>(\d{1,9})<)?)")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,9})(\d{1,12})""")
# Record types of [MS-XLSB]. Those of cells that hold a value run from 2 to 11.
_ROW, _SHARED_CELL, _SHARED_TEXT = 0, 7, 19
_RECORD = re.compile(rb"([\x80-\xff]?[\x00-\x7f])([\x80-\xff]{0,3}[\x00-\x7f])")
_SHARED = re.compile(rb"""["']s["']""")


def _weigh(xml: bytes, lengths: list[int]) -> tuple[int, int]:
    """The cells from A1 to the last row and column in use, and the shared text in them: all get allocated."""
    height = width = text = line = column = 0
    for piece in _PIECE.finditer(xml):
        row, cell, value = piece.groups()
        place = _PLACE.search(row or cell or b"")
        if row is not None:
            line, column = int(place[2]) if place else line + 1, 0
            continue
        column = _column_number(place[1]) if place else column + 1
        height, width = max(height, int(place[2]) if place else line), max(width, column)
        if value and int(value) < len(lengths) and _SHARED.search(cell or b""):
            text += lengths[int(value)]
    return height * width, text


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _xlsx(members: Members) -> Iterator[tuple[int, int]]:
    shared = b"".join(xml for name, xml in members if name.endswith("sharedstrings.xml"))
    starts = [entry.start() for entry in re.finditer(_TAG + rb"si\b", shared)]
    lengths = [end - start for start, end in pairwise([*starts, len(shared)])]
    return (_weigh(xml, lengths) for _, xml in members)


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    place = 0
    while head := _RECORD.match(content, place):
        kind, size = (sum((byte & 127) << 7 * n for n, byte in enumerate(part)) for part in head.groups())
        place = head.end() + size
        yield kind, content[head.end() : place]


def _xlsb(members: Members) -> Iterator[tuple[int, int]]:
    shared = b"".join(content for name, content in members if name.endswith("sharedstrings.bin"))
    lengths = [len(body) // 2 for kind, body in _records(shared) if kind == _SHARED_TEXT]
    for content in (content for name, content in members if re.search(r"sheets/[^/]*$", name)):
        height = width = text = line = 0
        for kind, body in _records(content):
            place, entry = (int.from_bytes(body[at : at + 4], "little") for at in (0, 8))
            if kind == _ROW:
                line = place + 1
            elif 2 <= kind <= 11:
                height, width = max(height, line, 1), max(width, place + 1)
                text += lengths[entry] if kind == _SHARED_CELL and entry < len(lengths) else 0
        yield height * width, text


class _OpenDocument:
    """Rows, cells and spaces are written once with a count. Blank ones pad each sheet to its far corner."""

    def __init__(self) -> None:
        self.sheets: list[list[int]] = []
        self.line = self.column = self.rows = self.columns = self.text = 0

    def element(self, name: str, attributes: dict[str, str]) -> None:
        if name == "table:table":
            self.sheets.append([0, 0])
            self.line, self.rows, self.columns = 0, 1, 1
        elif name == "table:table-row":
            self.rows = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.line, self.column = self.line + self.rows, 0
        elif name.endswith("table-cell") and self.sheets:
            self.columns = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += self.columns
            if any(each.startswith(("office:", "table:formula")) for each in attributes):
                self.sheets[-1] = [self.line, max(self.sheets[-1][1], self.column)]
                self.characters(
                    attributes.get("office:string-value", "") + attributes.get("table:formula", "")
                )
        elif name == "text:s":
            self.text += abs(int(attributes.get("text:c", 1))) * self.rows * self.columns

    def characters(self, text: str) -> None:
        self.text += len(text.strip()) * self.rows * self.columns


def _ods(members: Members) -> Iterator[tuple[int, int]]:
    document, parser = _OpenDocument(), ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = document.element, document.characters
    parser.Parse(dict(members)["content.xml"], True)
    yield sum(height * width for height, width in document.sheets), document.text


# Each kind of workbook, by the file that marks it.
_KINDS = {"xl/workbook.xml": _xlsx, "xl/workbook.bin": _xlsb, "content.xml": _ods}


def measure(content: bytes, file: str) -> None:
    fix = "Delete stray cells far from the table, or save the sheet as CSV."
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        kinds = [kind for mark, kind in _KINDS.items() if mark in archive.namelist()]
        if not kinds:
            raise refusal(file, "This archive is not a workbook.", "Unpack it, or save it as .xlsx or CSV.")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise refusal(file, f"The workbook unpacks past the limit of {MAX_UNPACKED:,} bytes.", fix)
        # A member that understates its size fails its checksum here.
        members = [
            (each.filename.lower(), archive.open(each).read(each.file_size + 1))
            for each in archive.infolist()
        ]
    sizes = [size for kind in kinds for size in kind(members)]
    if sum(cells for cells, _ in sizes) > MAX_TYPED_CELLS or sum(text for _, text in sizes) > MAX_TEXT:
        limits = f"{MAX_TYPED_CELLS:,} cells or {MAX_TEXT:,} characters"
        raise refusal(file, f"The workbook is past the limit of {limits}.", fix)
