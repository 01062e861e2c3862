"""Reading .xls with xlrd. This runs only in the child process."""

import io
from bisect import bisect
from collections.abc import Iterator
from struct import pack, unpack_from

import xlrd
from xlrd.biffh import XLRDError
from xlrd.book import Book
from xlrd.compdoc import CompDoc
from xlrd.formula import FMLA_TYPE_CELL, decompile_formula
from xlrd.sheet import Cell

from models.errors import Unsupported
from models.sheets import cells, formulas
from models.sheets.sheet import Flawed, Place, Sheet

_FORMULA_RECORD, _SHEET_RECORD, _STRINGS_RECORD, _STRING_CELL_RECORD = 0x06, 0x85, 0xFC, 0xFD
_HYPERLINK = b"\x67\x01"  # The function's number, with which such a formula ends.


def read(content: bytes) -> list[Sheet]:
    document = CompDoc(content, logfile=io.StringIO())
    stream = document.get_named_stream("Workbook") or document.get_named_stream("Book") or b""
    try:
        book = xlrd.open_workbook(
            file_contents=_with_strings_counted(stream),
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
    except XLRDError as error:
        if "encrypted" in str(error):
            raise Unsupported("password_protected") from None
        raise
    kinds = {key: cells.kind_of_format(f.format_str or "") for key, f in book.format_map.items()}
    formats = [kinds.get(style.format_key, "") for style in book.xf_list]
    return [
        _sheet(book, source, formats, its_formulas)
        for source, its_formulas in zip(book.sheets(), _formulas(stream), strict=True)
        if not source.visibility
    ]


def _records(stream: bytes) -> Iterator[tuple[int, int]]:
    """The kind of each, and where it starts."""
    at = 0
    while at + 4 <= len(stream):
        kind, length = unpack_from("<HH", stream, at)
        yield kind, at
        at += 4 + length


def _with_strings_counted(stream: bytes) -> bytes:
    """Some writers miscount their shared strings. xlrd needs only those that cells refer to."""
    table, count = 0, 0
    for kind, at in _records(stream):
        if kind == _STRINGS_RECORD:
            table = at
        elif kind == _STRING_CELL_RECORD:
            count = max(count, unpack_from("<I", stream, at + 10)[0] + 1)
    if not table:
        return stream
    return stream[: table + 8] + pack("<I", min(count, len(stream))) + stream[table + 12 :]


def _formulas(stream: bytes) -> list[dict[Place, bytes]]:
    """For each worksheet, since xlrd gives a formula's result as if it had been typed."""
    starts, found = list[int](), list[dict[Place, bytes]]()
    for kind, at in _records(stream):
        if kind == _SHEET_RECORD and stream[at + 9] == 0:  # Not a chart or a macro.
            starts.append(unpack_from("<I", stream, at + 4)[0])
            found.append({})
        elif kind == _FORMULA_RECORD:
            index, column, size = unpack_from("<HH16xH", stream, at + 4)
            found[bisect(starts, at) - 1][index + 1, column] = stream[at + 26 : at + 26 + size]
    return found


def _sheet(
    book: Book, source: xlrd.sheet.Sheet, formats: list[str], its_formulas: dict[Place, bytes]
) -> Sheet:
    sheet = Sheet(source.name)
    rows, columns = source.rowinfo_map.items(), source.colinfo_map.items()
    sheet.hidden_rows = {index + 1 for index, row in rows if row.hidden or not row.height}
    sheet.hidden_columns = {index for index, column in columns if column.hidden or not column.width}
    with sheet.filling():
        for number, row in enumerate(source.get_rows(), 1):
            texts = [_text(book, cell, formats) for cell in row]
            for column, cell in enumerate(row):
                # LibreOffice saves 0 for a result that is text, and scripts for any result.
                if cell.value == 0 and (number, column) in its_formulas:
                    texts[column] = cells.not_calculated()
            if any(texts):
                sheet.add(number, texts)
        for (index, column), link in source.hyperlink_map.items():
            if link.type == "url":
                target = "#".join(filter(None, (str(link.url_or_path), link.textmark)))
                sheet.link((index + 1, column), target)
        for place, code in its_formulas.items():
            if code.endswith(_HYPERLINK):
                text = decompile_formula(
                    book, code, len(code), FMLA_TYPE_CELL, place[0] - 1, place[1]
                )
                formulas.follow(sheet, place, text or "")
        sheet.spread(((top + 1, left), end) for top, end, left, _ in source.merged_cells)
    return sheet


def _text(book: Book, cell: Cell, formats: list[str]) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return cells.string(str(cell.value))
        case xlrd.XL_CELL_NUMBER:
            return cells.number(float(cell.value), formats[cell.xf_index or 0])
        case xlrd.XL_CELL_DATE:
            return cells.serial_date(float(cell.value), from_1904=bool(book.datemode))
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return Flawed(xlrd.error_text_from_code.get(int(cell.value), "#N/A"), "error_cell")
    return ""
