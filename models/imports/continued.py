"""The later rows of one order, which leave blank what its first row has said."""

from collections.abc import Collection, Iterable, Sequence

from models.imports.kind import Row
from models.imports.layout import NOTHING, Layout
from models.sheets.sheet import cell_at

# An after-sales status is not among these: one item's refund says nothing of the others.
_OF_THE_ORDER = ("sale_status", "canceled_at", "order_status")


def without_number(layout: Layout, rows: Sequence[Row]) -> list[int]:
    """A blank among order numbers may mean "as above", which is how a merge looks in a CSV."""
    if not (found := layout.meaning(layout.kind.order)) or layout.is_our_export:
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


def fill_blanks(layout: Layout, rows: Iterable[Row]) -> None:
    groups = [[column.index] for column in layout.meaning(*_OF_THE_ORDER)]
    if address := [column.index for column in layout.meaning("ship_to")]:
        groups.append(address)  # Whole or not at all, so that two addresses are never mixed.
    if not (groups and (found := layout.meaning(layout.kind.order))) or layout.is_our_export:
        return
    first: dict[str, Row] = {}
    for row in rows:
        if _is_blank(row, found[0].index):
            continue
        if (above := first.setdefault(row.cells[found[0].index].strip(), row)) is not row:
            for group in groups:
                if all(_is_blank(row, index) for index in group):
                    _copy(above, row, group)


def _is_blank(row: Row, index: int) -> bool:
    return cell_at(row.cells, index).strip() in NOTHING


def _copy(source: Row, row: Row, indexes: list[int]) -> None:
    row.cells += [""] * (max(indexes) + 1 - len(row.cells))
    for index in indexes:
        row.cells[index] = cell_at(source.cells, index)
