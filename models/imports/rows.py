"""From the cells of a row to its text by meaning."""

import re
from collections.abc import Iterator, Sequence

from models.errors import Invalid, Problem
from models.imports import footers, headings, looks
from models.imports.headings import IGNORE
from models.imports.kind import Row
from models.imports.layout import NOTHING, Column, Layout
from models.sheets.sheet import EXACT_DIGITS, Flawed, Sheet, cell_at
from models.tasks import goods

# Meanings that several columns can share, and what comes between their cells.
JOINED = {"ship_to": " ", "note": "\n", "sold_variant": ";"}

_IDS = ("goods", "reference", "line", "listing", "order_number", "tracking_number")
_NAMING = ("title", "title_variant", "color", "size", "color_size", "size_color", "sku", *_IDS)
_ID_AS_FLOAT = re.compile(r"([0-9]{4,15})\.0+")
_LONG_NUMBER = re.compile("[1-9][0-9]{15,}")
_ZEROS_BEYOND_CHANCE = 6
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
        typed, cells, width = row.typed, row.cells, len(row.cells)
        for column in self._without_outdated(cells) if self._changed else self._read:
            index, meaning = column.index, column.meaning
            if index >= width:
                continue
            cell = cells[index]
            if meaning in footers.AMOUNTS and (row.number, index) in self._sheet.merged:
                cell = cells[index] = Flawed(cell, "merged_amount")
            if meaning == "ship_to" and goods.is_rounded(cell.strip()):  # A phone number.
                cell = Flawed(cell, "rounded_by_spreadsheet")
            if meaning == "goods" and (link := self._sheet.links.get((row.number, index))):
                cell = cell if _names_goods(cell) else link
            if isinstance(cell, Flawed) and not (cell.suits(meaning) or meaning == "canceled_at"):
                row.problems.append(cell.problem(self._layout.kind.fills(meaning)[0]))
            elif (text := cell.strip()) in NOTHING and not (text and self._keeps(meaning, text)):
                continue
            elif meaning in _IDS and not self._exact:
                text = whole[1] if (whole := _ID_AS_FLOAT.fullmatch(text)) else text
                # Of an id and a link for the same goods, the link also names the marketplace.
                typed[meaning] = max(text, typed.get(meaning, ""), key=len)
            elif meaning in typed and meaning in JOINED:
                typed[meaning] += JOINED[meaning] + text
            else:
                typed[meaning] = text

    def other_header(self, row: Row) -> bool | None:
        """For a row of headings, whether they are another table's. For any other row, None."""
        known = self._layout.kind.by_heading
        found = {i: known.get(headings.plain(cell), IGNORE) for i, cell in enumerate(row.cells)}
        count = sum(meaning != IGNORE for meaning in found.values())
        if count < 2 or 2 * count <= len(self._read):
            return None
        return any(
            meaning not in (IGNORE, known.get(headings.plain(cell_at(self._header, index))))
            for index, meaning in found.items()
        )

    def _keeps(self, meaning: str, blank: str) -> bool:
        return self._exact or (meaning in ("color", "size") and blank.lower() != "null")

    def _without_outdated(self, cells: list[str]) -> list[Column]:
        changed = [c for c in self._changed if cell_at(cells, c.index).strip() not in NOTHING]
        outdated = {(column.meaning, _place(column)) for column in changed}
        return [c for c in self._read if c in changed or (c.meaning, _place(c)) not in outdated]


def flag_rounded_ids(layout: Layout, rows: Sequence[Row]) -> None:
    """Shown in full, a number that a spreadsheet has rounded has only zeros after 15 digits."""
    for column in (
        () if layout.is_our_export else layout.meaning("reference", "line", "order_number")
    ):
        at = column.index
        long = [row.cells for row in rows if _LONG_NUMBER.fullmatch(cell_at(row.cells, at).strip())]
        ends = "".join(cells[at].strip()[EXACT_DIGITS:] for cells in long)
        if len(ends) >= _ZEROS_BEYOND_CHANCE and not ends.strip("0"):
            for cells in long:
                cells[at] = Flawed(cells[at], "rounded_by_spreadsheet")


def goods_that_disagree(layout: Layout, rows: Sequence[Row]) -> Iterator[Problem]:
    """Of two columns for the goods, one may be the shop's own listing."""
    if len(rivals := layout.filling("goods")) < 2:
        return
    for row in rows:
        typed = {cell_at(row.cells, column.index).strip() for column in rivals} - NOTHING
        if len(typed) > 1 and (not all(map(_names_goods, typed)) or len({*map(_id, typed)}) > 1):
            names = ", ".join(column.name for column in rivals)
            yield Problem("goods_disagree", {"columns": names, "row": row.number})
            return


def _place(column: Column) -> int:
    """An address is joined as name, phone, and then its parts in the file's order."""
    return _PARTS.index(looks.part_of_address(column)) if column.meaning == "ship_to" else 0


def _names_goods(cell: str) -> bool:
    try:
        return not isinstance(cell, Flawed) and bool(_id(cell))
    except Invalid:
        return False


def _id(cell: str) -> str:
    found = goods.parse(cell)
    return found.goods_id or found.goods_url
