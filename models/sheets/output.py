"""Writing rows as CSV or xlsx, a piece at a time. Text stays text in both."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

from peewee import chunked

XLSX_ROWS = 1_048_576

_ERROR_VALUE = "#(?:N/A|NAME[?]|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|#{4,})"
is_error_value = re.compile(_ERROR_VALUE).fullmatch

_FORMULA_STARTS = tuple("=+-@＝＋－＠'")
_GUARDED = re.compile(r"""'([=+\-@＝＋－＠'#].*|[0-9][0-9-]*)|="([^"]*)\"""", re.DOTALL)
_UNFIT_FOR_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ROWS_AT_ONCE = 500
_SHEET = "xl/worksheets/sheet1.xml"


class Unknown:
    """A cell of an xlsx that shows #N/A, so that it cannot be taken for a value."""


Cell = str | int | Decimal | Unknown | None


def guard(text: str) -> str:
    """CSV has no types, so an apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) or is_error_value(text) else text


def unguard(text: str) -> str:
    """Undo `guard`, and the '0123 and ="0123" with which other programs protect numbers."""
    match = _GUARDED.fullmatch(text)
    return match[1] or match[2] if match else text


def as_csv(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    yield _csv_lines([headings])
    yield from map(_csv_lines, chunked(rows, _ROWS_AT_ONCE))


def as_xlsx(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """openpyxl makes an empty workbook. It would spool rows to disk, so they are added here."""
    parts, text_style, amount_style = _empty_workbook(headings)
    head, end_of_rows, foot = parts.pop(_SHEET).partition(b"</sheetData>")
    columns = [column_letter(index) for index in range(len(headings))]

    def cell_xml(place: str, cell: Cell) -> str:
        match cell:
            case None | "":
                return ""
            case str():
                text = f'<t xml:space="preserve">{_xml_text(cell)}</t>'
                return f'<c r="{place}" s="{text_style}" t="inlineStr"><is>{text}</is></c>'
            case Decimal():
                return f'<c r="{place}" s="{amount_style}"><v>{cell}</v></c>'
            case Unknown():
                return f'<c r="{place}" s="{text_style}" t="e"><v>#N/A</v></c>'
        return f'<c r="{place}"><v>{cell}</v></c>'

    def row_xml(number: int, row: Sequence[Cell]) -> str:
        cells = (cell_xml(f"{at}{number}", cell) for at, cell in zip(columns, row, strict=True))
        return f'<row r="{number}">{"".join(cells)}</row>'

    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
        with archive.open(_SHEET, "w") as sheet:
            sheet.write(head + row_xml(1, headings).encode())
            for some in chunked(enumerate(rows, 2), _ROWS_AT_ONCE):
                sheet.write("".join(row_xml(*numbered) for numbered in some).encode())
                yield pipe.drain()
            sheet.write(end_of_rows + foot)
    yield pipe.drain()


def column_letter(index: int) -> str:
    """0 is A, and 26 is AA."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def _csv_lines(rows: Iterable[Sequence[Cell]]) -> bytes:
    lines = io.StringIO()
    csv.writer(lines).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return lines.getvalue().encode()


def _xml_text(text: str) -> str:
    return _UNFIT_FOR_XML.sub(lambda unfit: f"_x{ord(unfit[0]):04X}_", escape(text, quote=False))


def _empty_workbook(headings: Sequence[str]) -> tuple[dict[str, bytes], int, int]:
    """Its files, and the numbers of its styles for text and for amounts."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("buygate")
    sheet.freeze_panes = "A2"
    for index in range(len(headings)):
        # As text, so that an id typed in later keeps its digits too.
        column = sheet.column_dimensions[column_letter(index)]
        column.width, column.number_format = 22, "@"
    text, amount = WriteOnlyCell(sheet), WriteOnlyCell(sheet)
    text.number_format, amount.number_format = "@", "0.00"
    styles = text.style_id, amount.style_id
    book.save(saved := io.BytesIO())
    with ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[_SHEET] = re.sub(rb"<sheetData ?/>", b"<sheetData></sheetData>", parts[_SHEET])
    return parts, *styles


class _Pipe:
    """A file that cannot seek, which makes zipfile write strictly forwards."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)

    def flush(self) -> None: ...

    def close(self) -> None: ...
