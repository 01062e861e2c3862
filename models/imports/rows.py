"""From the cells of a row to its text by meaning."""

import re
from collections.abc import Sequence

from models.errors import Invalid
from models.imports import footers, looks
from models.imports.kind import Row
from models.imports.layout import NOTHING, Column, Layout
from models.sheets.sheet import Flawed, Sheet, cell_at
from models.tasks import goods

# Meanings that several columns can share, and what comes between their cells.
JOINED = {"ship_to": " ", "note": "\n", "sold_variant": ";"}
LINK_OF_TITLE = "link_of_title"  # Typed beside the title, for a kind that has a use for it.

_IDS = ("goods", "reference", "line", "listing", "order_number", "tracking_number")
_NAMING = ("title", "title_variant", "color", "size", "color_size", "size_color", "sku", *_IDS)
_ID_AS_FLOAT = re.compile(r"^([0-9]{4,15})\.0+$")
_PARTS = ("name", "phone", "address")


class Reader:
    def __init__(self, sheet: Sheet, layout: Layout) -> None:
        self._sheet, self._layout = sheet, layout
        self._read = sorted((column for column in layout.columns if column.is_read), key=_place)
        self._meanings = {column.index: column.meaning for column in self._read}
        self._naming = [column.index for column in layout.meaning(*_NAMING)]
        self._header = sheet.rows.get(layout.header, [])
        self._exact = layout.is_our_export
        # Taobao has the first address in one column, and a later one in another.
        self._changed = [column for column in self._read if column.heading.startswith("修改后的")]

    def is_row(self, cells: list[str]) -> bool:
        """Not totals or a signature, nor a row with nothing in the columns that we read."""
        if cells == self._header or not any(cell_at(cells, index) for index in self._meanings):
            return False
        return self._exact or not footers.is_footer(cells, self._meanings, self._naming)

    def ends_in_sum(self, rows: Sequence[list[str]]) -> bool:
        return bool(rows) and footers.is_sum(rows[-1], rows[:-1], self._meanings)

    def fill(self, row: Row) -> None:
        cells, typed = row.cells, row.typed
        may_be_marked = self._sheet.merged or self._sheet.links
        for index, meaning in self._current(cells) if self._changed else self._meanings.items():
            if index >= len(cells):
                continue
            cell = self._as_marked(row, index, meaning) if may_be_marked else cells[index]
            text = cell.strip()
            if meaning == "ship_to" and goods.is_rounded(text):  # A phone number.
                cell = Flawed(cell, "rounded_by_spreadsheet")
            if isinstance(cell, Flawed) and not (cell.suits(meaning) or meaning == "canceled_at"):
                row.problems.append(cell.problem(self._layout.kind.fills(meaning)[0]))
            elif text in NOTHING and not (text and self._keeps(meaning, text)):
                continue
            elif meaning not in typed:
                is_float = meaning in _IDS and "." in text and not self._exact
                typed[meaning] = _ID_AS_FLOAT.sub(r"\1", text) if is_float else text
            elif meaning in JOINED:
                typed[meaning] += JOINED[meaning] + text
            else:  # Of an id and a link for the same goods, the link also names the marketplace.
                typed[meaning] = max(typed[meaning], text, key=len)

    def _as_marked(self, row: Row, index: int, meaning: str) -> str:
        """The cell's text, corrected by what else the sheet says about the cell."""
        place, cell = (row.number, index), row.cells[index]
        if meaning in footers.AMOUNTS and place in self._sheet.merged:
            row.cells[index] = Flawed(cell, "merged_amount")
        elif link := self._sheet.links.get(place):
            if meaning == "goods" and not goods_in(cell):
                row.cells[index] = link
            elif meaning == "title" and goods_in(link).isdigit():
                row.typed[LINK_OF_TITLE] = link
        return row.cells[index]

    def _keeps(self, meaning: str, blank: str) -> bool:
        return self._exact or (meaning in ("color", "size") and blank.lower() != "null")

    def _current(self, cells: list[str]) -> list[tuple[int, str]]:
        changed = [c for c in self._changed if cell_at(cells, c.index).strip() not in NOTHING]
        outdated = {(column.meaning, _place(column)) for column in changed}
        current = (c for c in self._read if c in changed or (c.meaning, _place(c)) not in outdated)
        return [(column.index, column.meaning) for column in current]


def _place(column: Column) -> int:
    """An address is joined as name, phone, and then its parts in the file's order."""
    return _PARTS.index(looks.part_of_address(column)) if column.meaning == "ship_to" else 0


def goods_in(cell: str) -> str:
    """The id or the short link, or "" if the cell has neither."""
    try:
        found = goods.Goods() if isinstance(cell, Flawed) else goods.parse(cell)
    except Invalid:
        return ""
    return found.goods_id or found.goods_url
