"""Rows that leave blank, or mark as ditto, what a row above them has said."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from models import text
from models.imports.layout import NOTHING, Layout
from models.imports.rows import Row
from models.sheets.sheet import Flawed, cell_at

# An after-sales status is not among these: one item's refund says nothing of the others.
_OF_THE_ORDER = (
    *("sale_status", "order_status", "order_amount", "currency", "store"),
    *("sold_at", "paid_at", "canceled_at", "ship_by"),
)
_DITTO = re.compile(
    r"[(（]?(?:地址|收货信息|收货人)?[同如] *[上前](?:一?[行条单个]|地址)?[)）。]?"
    r"|[〃″〞々”“\"↑ ]+|''|-do-|ditto|(?:same )?as above",
    re.IGNORECASE,
)


def replace_dittos(layout: Layout, rows: Sequence[Row]) -> None:
    for column in () if layout.profile.exact else layout.columns:
        if not (column.is_read and (marks := {*filter(_DITTO.fullmatch, column.values)})):
            continue
        for above, row in pairwise([None, *rows]):
            if row and (mark := cell_at(row.cells, column.index).strip()) in marks:
                has_value = above and not _is_blank(above, column.index)
                value = above.cells[column.index] if above and has_value else None
                row.cells[column.index] = value or Flawed(mark, "nothing_above")


def without_number(layout: Layout, rows: Sequence[Row]) -> list[int]:
    """A blank among order numbers may mean "as above", which is how a merge looks in a CSV."""
    if not (found := layout.meaning(layout.kind.order)) or layout.profile.exact:
        return []
    blank = [row.number for row in rows if _is_blank(row, found[0].index)]
    return blank if len(blank) < len(rows) else []


def number_as_above(layout: Layout, rows: Iterable[Row], passed_over: Collection[int]) -> None:
    index = layout.meaning(layout.kind.order)[0].index
    ends, above = sorted(passed_over, reverse=True), None
    for row in rows:
        while ends and ends[-1] < row.number:  # An order does not go on past a line of totals.
            ends.pop()
            above = None
        if not _is_blank(row, index):
            above = row
        elif above:
            _copy(above, row, [index])


def fill_blanks(layout: Layout, rows: Sequence[Row]) -> None:
    """From the first of an order's rows that has the value, wherever it stands."""
    shared = (*_OF_THE_ORDER, *layout.profile.of_order)
    groups = [[column.index] for column in layout.meaning(*shared)]
    if address := [column.index for column in layout.meaning("ship_to")]:
        groups.append(address)  # Whole or not at all, so that two addresses are never mixed.
    if not (groups and (found := layout.meaning(layout.kind.order))) or layout.profile.exact:
        return
    orders: dict[str, list[Row]] = {}
    for row in rows:
        orders.setdefault(text.narrow(cell_at(row.cells, found[0].index)).strip(), []).append(row)
    for number, lines in orders.items():
        for group in groups if len(lines) > 1 and number not in NOTHING else ():
            blank = [row for row in lines if all(_is_blank(row, index) for index in group)]
            numbers = {row.number for row in blank}
            if source := next((row for row in lines if row.number not in numbers), None):
                for row in blank:
                    _copy(source, row, group)


def _is_blank(row: Row, index: int) -> bool:
    return cell_at(row.cells, index).strip() in NOTHING


def _copy(source: Row, row: Row, indexes: list[int]) -> None:
    row.cells += [""] * (max(indexes) + 1 - len(row.cells))
    for index in indexes:
        row.cells[index] = cell_at(source.cells, index)
