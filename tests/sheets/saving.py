"""One table, saved in each format by another library than the one that reads it."""

import io
from dataclasses import dataclass, field
from html import escape

import openpyxl
import xlwt

from models.sheets import files
from models.sheets.sheet import Flawed


@dataclass
class Table:
    rows: list
    merges: list = field(default_factory=list)  # (row, column, last row), as a `Sheet` counts.
    formats: dict = field(default_factory=dict)
    hidden_rows: set = field(default_factory=set)
    hidden_columns: set = field(default_factory=set)

    def cells(self):
        for number, row in enumerate(self.rows, 1):
            yield from (((number, at), value) for at, value in enumerate(row) if value is not None)


def xlsx(table):
    book = openpyxl.Workbook()
    sheet = book.active
    for (number, column), value in table.cells():
        cell = sheet.cell(number, column + 1, value)
        cell.number_format = table.formats.get((number, column), cell.number_format)
    for number, column, last in table.merges:
        sheet.merge_cells(None, number, column + 1, last, column + 1)
    for number in table.hidden_rows:
        sheet.row_dimensions[number].hidden = True
    for column in table.hidden_columns:
        sheet.column_dimensions[chr(ord("A") + column)].hidden = True
    return saved(book)


def xls(table):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for (number, column), value in table.cells():
        style = xlwt.easyxf(num_format_str=table.formats.get((number, column)))
        sheet.write(number - 1, column, value, style)
    for number, column, last in table.merges:
        sheet.merge(number - 1, last - 1, column, column)
    for number in table.hidden_rows:
        sheet.row(number - 1).hidden = True
    for column in table.hidden_columns:
        sheet.col(column).hidden = True
    return saved(book)


def web_page(table):
    def style(hidden):
        return " style='display: none'" * hidden

    heights = {(number, column): last - number + 1 for number, column, last in table.merges}
    parts = ["<html><meta charset=gb2312><table>"]
    parts += (f"<col{style(at in table.hidden_columns)}>" for at in range(len(table.rows[0])))
    for number, row in enumerate(table.rows, 1):
        parts.append(f"\n<tr{style(number in table.hidden_rows)}>")
        for column, value in enumerate(row):
            if value is not None:
                text = escape(str(value)).replace("\n", "<br>")
                parts.append(f"<td rowspan={heights.get((number, column), 1)}>{text}")
    return "".join([*parts, "</table>"]).encode("gbk")


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def sheet_of(content):
    [sheet] = files.read(content).sheets
    sheet.require_whole()
    return sheet


def rows_of(content):
    """With the code of its flaw in place of each flawed cell."""
    return [
        [cell.code if isinstance(cell, Flawed) else cell for cell in row]
        for row in sheet_of(content).rows.values()
    ]
