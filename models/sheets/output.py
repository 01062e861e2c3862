"""Writing rows as CSV or .xlsx, in little memory. Text stays text in both."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import gettempdir

from models import scratch
from models.chunks import chunked
from models.sheets.cells import guard

_ROWS_AT_ONCE = 500
_BYTES_AT_ONCE = 2**18
# XlsxWriter takes the first for XML of its own, and escapes only half of the second.
# Written a character at a time, they are safe.
_MISTAKEN = re.compile("^<r>|_x[0-9A-Fa-f]{4}_x")


class Unknown:
    """A cell of an xlsx that shows #N/A, so that it cannot be taken for a value."""


Cell = str | int | Decimal | Unknown | None


def as_csv(
    headings: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str = ","
) -> Iterator[bytes]:
    yield _csv_lines([headings], delimiter)
    for some in chunked(rows, _ROWS_AT_ONCE):
        yield _csv_lines(some, delimiter)


def as_xlsx(
    headings: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "buygate"
) -> Iterator[bytes]:
    from xlsxwriter.exceptions import FileCreateError

    # The rows are spooled to disk, in a folder that only we can read and that never stays.
    with scratch.folder(Path(gettempdir())) as folder:
        path = folder / "rows.xlsx"
        try:
            yield from _write_workbook(path, title, headings, rows)
        except FileCreateError as wrapped:
            raise wrapped.args[0] from None  # The OSError, as for any other file.
        with path.open("rb") as file:
            yield from iter(partial(file.read, _BYTES_AT_ONCE), b"")


def for_people(pieces: Iterable[bytes], format_: str) -> Iterator[bytes]:
    """Without a byte order mark, Excel garbles the Chinese in a CSV file."""
    return chain([BOM_UTF8] if format_ == "csv" else [], pieces)


def column_letter(index: int) -> str:
    """0 is A, and 26 is AA."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def _csv_lines(rows: Iterable[Sequence[Cell]], delimiter: str) -> bytes:
    lines = io.StringIO()
    csv.writer(lines, delimiter=delimiter).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return lines.getvalue().encode()


def _write_workbook(
    path: Path, title: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> Iterator[bytes]:
    """Yields an empty piece now and then, at which whoever asked for the file can give up."""
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with Workbook(path, options) as book:
        sheet = book.add_worksheet(title)
        text, heading = (book.add_format({"num_format": "@", "bold": b}) for b in (False, True))
        amount, whole = (book.add_format({"num_format": code}) for code in ("0.00", "0"))
        sheet.freeze_panes(1, 0)
        # As text, so that an id typed in later keeps its digits too.
        sheet.set_column(0, len(headings) - 1, 22, text)

        def write(at: tuple[int, int], cell: Cell, style: object = text) -> None:
            match cell:
                case None | "":
                    pass
                case str() if _MISTAKEN.search(cell):
                    sheet.write_rich_string(*at, *cell, style)
                case str():
                    sheet.write_string(*at, cell, style)
                case Unknown():
                    sheet.write_formula(*at, "=NA()", text, "#N/A")
                case _:
                    sheet.write_number(*at, cell, whole if isinstance(cell, int) else amount)

        for column, name in enumerate(headings):
            write((0, column), name, heading)
        for index, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                write((index, column), cell)
            if index % 1000 == 0:
                yield b""
