"""Reading .xls with xlrd. This runs only in the child process."""

import io

import xlrd
from xlrd.biffh import XLRDError
from xlrd.book import Book
from xlrd.sheet import Cell

from models.errors import Unsupported
from models.sheets import cells
from models.sheets.sheet import Flawed, Sheet


def read(content: bytes) -> list[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except XLRDError as error:
        if "encrypted" in str(error):
            raise Unsupported("password_protected") from None
        raise
    kinds = {key: cells.kind_of_format(f.format_str or "") for key, f in book.format_map.items()}
    formats = [kinds.get(style.format_key, "") for style in book.xf_list]
    return [_sheet(book, source, formats) for source in book.sheets() if not source.visibility]


def _sheet(book: Book, source: xlrd.sheet.Sheet, formats: list[str]) -> Sheet:
    sheet = Sheet(source.name)
    rows, columns = source.rowinfo_map.items(), source.colinfo_map.items()
    sheet.hidden_rows = {index + 1 for index, row in rows if row.hidden or not row.height}
    sheet.hidden_columns = {index for index, column in columns if column.hidden or not column.width}
    with sheet.filling():
        for number, row in enumerate(source.get_rows(), 1):
            if any(texts := [_text(book, cell, formats) for cell in row]):
                sheet.add(number, texts)
        for (index, column), link in source.hyperlink_map.items():
            if link.type == "url":
                target = "#".join(filter(None, (str(link.url_or_path), link.textmark)))
                sheet.link((index + 1, column), target)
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
