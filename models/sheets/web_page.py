"""Reading the tables of a web page, one under another. This runs only in the child process."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from models.errors import Unsupported
from models.sheets import cells, limits
from models.sheets.sheet import Place, Sheet

Attributes = dict[str, str | None]


@dataclass(slots=True)
class _Cell:
    width: int
    height: int
    hidden: bool
    parts: list[str] = field(default_factory=list)
    links: set[str] = field(default_factory=set)
    rows: list["_Row"] = field(default_factory=list)  # Of the tables inside it.

    @property
    def text(self) -> str:
        inner = (" ".join(cell.text for cell in row.cells) for row in self.rows)
        lines = ["".join(self.parts), *inner]
        return re.sub(r"\s*\n\s*", "\n", "\n".join(lines)).strip()


@dataclass(slots=True)
class _Row:
    hidden: bool
    is_first: bool  # Of its table.
    cells: list[_Cell] = field(default_factory=list)


def read(content: bytes) -> list[Sheet]:
    text = content.decode()
    parser = _Parser()
    parser.feed(text)
    parser.close()
    # Excel's XML has a Table but no tr, and its frameset has only tabs for sheets in other files.
    if not parser.page.rows or "Excel Workbook Frameset" in text:
        raise Unsupported("old_excel_file")
    if parser.tables:
        raise Unsupported("not_a_spreadsheet")  # The download was cut short.
    sheet = Sheet(hidden_columns=parser.hidden_columns)
    with sheet.filling():
        _fill(sheet, _unwrapped(parser.page.rows))
    return [sheet]


def _unwrapped(rows: list[_Row]) -> Iterator[_Row]:
    """A table whose row holds nothing but another table only lays the page out."""
    for row in rows:
        filled = [cell for cell in row.cells if cell.rows or "".join(cell.parts).strip()]
        if len(filled) == 1 and filled[0].rows:
            yield from _unwrapped(filled[0].rows)
        else:
            yield row


def _fill(sheet: Sheet, rows: Iterator[_Row]) -> None:
    merges: list[tuple[Place, int]] = []
    taken_until: dict[int, int] = {}  # By column, the last row of a cell from above.
    for number, row in enumerate(rows, 1):
        if row.is_first and taken_until:  # No cell reaches into the next table.
            merges = [(place, min(last, number - 1)) for place, last in merges]
            taken_until.clear()
        texts: list[str] = []
        for cell in row.cells:
            while taken_until.get(len(texts), 0) >= number:
                texts.append("")
            column, last = len(texts), number + cell.height - 1
            texts += [cell.text] + [""] * (cell.width - 1)
            if last > number:
                merges.append(((number, column), last))
                taken_until |= dict.fromkeys(range(column, len(texts)), last)
            if len(cell.links) == 1:
                sheet.link((number, column), *cell.links)
            if cell.hidden and not row.hidden:
                sheet.hidden_columns.add(column)
        if row.hidden:
            sheet.hidden_rows.add(number)
        sheet.add(number, cells.from_text(sheet, number, texts))
    sheet.spread(merges)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.page = _Cell(1, 1, hidden=False)
        self.hidden_columns: set[int] = set()
        # For each open table, the cell that it is in and whether it is hidden.
        self.tables: list[tuple[_Cell, bool]] = []
        self._cell: _Cell | None = None
        self._row_is_open = self._is_first = False
        self._column = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "table":
            self.tables.append((self._cell or self.page, _is_hidden(attributes)))
            self._cell, self._row_is_open, self._is_first, self._column = None, False, True, 0
        elif not self.tables:
            return
        elif tag == "col":
            start, self._column = self._column, self._column + _span(attributes, "span")
            if _is_hidden(attributes):
                self.hidden_columns.update(range(start, self._column))
        elif tag == "tr":
            self._start_row(_is_hidden(attributes))
        elif tag in ("td", "th"):
            if not self._row_is_open:
                self._start_row(hidden=False)
            width, height = _span(attributes, "colspan"), _span(attributes, "rowspan")
            self._cell = _Cell(width, height, _is_hidden(attributes))
            self.tables[-1][0].rows[-1].cells.append(self._cell)
        elif self._cell and tag in ("br", "p", "div", "li"):
            self._cell.parts.append("\n")
        elif self._cell and tag == "a" and (target := attributes.get("href")):
            self._cell.links.add(target.strip())

    def handle_endtag(self, tag: str) -> None:
        if tag == "table" and self.tables:
            around, _ = self.tables.pop()
            self._cell = None if around is self.page else around
            self._row_is_open, self._is_first = bool(self._cell), False
        elif tag in ("td", "th", "tr"):
            self._cell, self._row_is_open = None, self._row_is_open and tag != "tr"

    def handle_data(self, data: str) -> None:
        if self._cell and not self.cdata_elem:  # Not a script or a style.
            self._cell.parts.append(re.sub(r"\s+", " ", data))

    def _start_row(self, hidden: bool) -> None:
        around, table_is_hidden = self.tables[-1]
        around.rows.append(_Row(hidden or table_is_hidden, self._is_first))
        self._cell, self._row_is_open, self._is_first = None, True, False


def _span(attributes: Attributes, name: str) -> int:
    digits = re.match(r"\s*0*([1-9][0-9]{0,5})", attributes.get(name) or "")
    most = limits.ROWS if name == "rowspan" else limits.COLUMNS
    return min(int(digits[1]), most) if digits else 1


def _is_hidden(attributes: Attributes) -> bool:
    style = "".join((attributes.get("style") or "").lower().split())
    return "hidden" in attributes or "display:none" in style
