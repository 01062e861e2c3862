"""Reading .xlsx with calamine. This runs only in the child process."""

import io
from collections.abc import Iterator, Sequence
from itertools import product

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from models.errors import TooLarge
from models.sheets import cells, formulas, limits
from models.sheets.sheet import Flawed, Sheet
from models.sheets.xlsx_marks import DATE, Marks, Package


def read(content: bytes) -> list[Sheet]:
    package = Package(content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [_sheet(book, name, package) for name in package.sheets]


def _sheet(book: CalamineWorkbook, name: str, package: Package) -> Sheet:
    marks = package.marks(name)
    try:
        source = book.get_sheet_by_name(
            name, load_merged_cells=marks.may_merge, load_hyperlinks=marks.may_link
        )
    except CalamineError as error:
        if "limit exceeded" in str(error):  # On the rectangle around all cells.
            raise TooLarge("too_much_content") from None
        raise
    sheet = Sheet(name, hidden_rows=marks.hidden_rows, hidden_columns=marks.hidden_columns)
    with sheet.filling():
        for number, values in _rows(source, marks):
            row = [v if type(v) is str and v[:1] != "=" else _text(v) for v in values]
            for column, format_ in marks.formats.get(number, {}).items():
                if column < len(row) and isinstance(value := values[column], float):
                    row[column] = _formatted(value, format_, package.from_1904)
            for column, flaw in marks.flaws.get(number, {}).items():
                row += [""] * (column + 1 - len(row))
                row[column] = flaw
            while row and not row[-1]:
                row.pop()
            sheet.add(number, row)
        _add_links(sheet, source, marks)
        merges = source.merged_cell_ranges if marks.may_merge else ()
        sheet.spread(((top + 1, left), bottom + 1) for (top, left), (bottom, _) in merges)
    return sheet


def _rows(source: CalamineSheet, marks: Marks) -> Iterator[tuple[int, list[object]]]:
    """Those that hold anything, from column A. calamine ends before formulas with no result."""
    number = 0
    if source.start:
        margin, blank = [""] * source.start[1], [""] * source.width
        rows: Iterator[Sequence[object]] = source.iter_rows(preserve_errors=True)
        for number, values in enumerate(rows, 1):
            if values != blank or number in marks.flaws:
                yield number, [*margin, *values]
    yield from ((later, []) for later in sorted(marks.flaws) if later > number)


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float() | int():
            return cells.number(value)
        case str():
            return cells.string(value)
        case CellError():
            return Flawed(value.value, "error_cell")
    return cells.moment(value)


def _formatted(value: float, format_: str, from_1904: bool) -> str:
    return cells.serial_date(value, from_1904) if format_ == DATE else cells.number(value, format_)


def _add_links(sheet: Sheet, source: CalamineSheet, marks: Marks) -> None:
    end = max(sheet.rows, default=0)
    for link in source.hyperlinks if marks.may_link else ():
        (top, left), (bottom, right) = link.range
        rows = range(top + 1, min(bottom + 1, end) + 1)
        for place in product(rows, range(left, min(right + 1, limits.COLUMNS))):
            if link.target:
                sheet.link(place, "#".join(filter(None, (link.target, link.location))))
    for place, (formula, moved) in marks.link_formulas.items():
        formulas.follow(sheet, place, formula, moved)
