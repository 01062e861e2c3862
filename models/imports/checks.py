"""Faults that only the rows together, or a row beside its header, can show."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from models.errors import Problem
from models.imports import columns, headings
from models.imports.headings import IGNORE
from models.imports.kinds import TIMES
from models.imports.layout import NOTHING, Layout
from models.imports.rows import Row, goods_in
from models.imports.times import Times
from models.orders import orders
from models.sheets.sheet import EXACT_DIGITS, Flawed, cell_at
from models.tasks import tasks

_LONG_NUMBER = re.compile("[1-9][0-9]{15,}")
_ROWS_FOR_TIMES = 1000
_ZEROS_BEYOND_CHANCE = 6
_SPLIT_AMOUNT = r"(?m)^[¥￥]?[0-9]{1,3}\n[0-9]{3}(?:\.[0-9]{1,2})?元?$"


def flag_rounded_ids(layout: Layout, rows: Sequence[Row]) -> None:
    """Shown in full, a number that a spreadsheet has rounded has only zeros after 15 digits."""
    for column in (
        () if layout.profile.exact else layout.meaning("reference", "line", "order_number")
    ):
        if not any(map(_LONG_NUMBER.fullmatch, column.values)):
            continue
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
        if len(typed) > 1 and len(named := set(map(goods_in, typed))) + ("" in named) > 1:
            names = ", ".join(column.name for column in rivals)
            yield Problem("goods_disagree", {"columns": names, "row": row.number})
            return


def unread_times(layout: Layout, rows: Sequence[Row]) -> Iterator[Problem]:
    """Times say when a sale is due, and which of two files is the newer."""
    times, read = Times(layout.profile.time_formats), rows[:_ROWS_FOR_TIMES]
    for column in layout.meaning(*TIMES):
        is_needed = column.meaning in ("ship_by", "sold_at")
        cells = (cell_at(row.cells, column.index).strip() for row in read)
        for cell in (cell for cell in cells if cell not in NOTHING):
            if not times.instant(cell) and (is_needed or times.is_unclear(cell)):
                yield Problem("time_not_read", {"column": column.name, "value": cell[:40]})
                return


def own_order(project_id: int, layout: Layout) -> str:
    """The list of what was bought reads just like one of what was sold, but for its numbers."""
    if not (found := layout.meaning("reference")):
        return ""
    if any(not column.question for column in layout.filling("total_price_cap")):
        return ""
    bought = orders.numbered(project_id, set(found[0].values))
    its_tasks = tasks.keyed([same[0].task_row for same in bought.values()])
    for number, (order, *_) in bought.items():
        if its_tasks[order.task_row].reference != number:  # A buyer may paste the wrong one.
            return number
    return ""


def later_headers(layout: Layout, rows: Sequence[Row]) -> set[int]:
    """The rows that repeat the header in other words. From another table's on, all are errors."""

    @cache
    def meaning(cell: str) -> str:
        entry = columns.usual_entry(layout.kind, [headings.simple(cell)])
        return entry.meaning if entry else IGNORE

    own, repeats = {(column.index, meaning(column.heading)) for column in layout.columns}, set()
    least = max(2, sum(column.is_read for column in layout.columns) // 2 + 1)
    for place, row in enumerate(rows):
        if not row.problems:
            continue
        found = {each for each in enumerate(map(meaning, row.cells)) if each[1] != IGNORE}
        if len(found) < least:
            continue
        if not found <= own:
            for later in rows[place:]:
                later.refuse(Problem("second_header", {"row": row.number}))
            break
        repeats.add(row.number)
    return repeats


def refuse_overflowing(header: list[str], rows: Sequence[Row]) -> None:
    """In a text file, an unquoted 1,299.00 pushes every later cell into the wrong column."""
    if not (overflowing := [row for row in rows if len(row.cells) > len(header)]):
        return
    # Some programs end every row but the header with a delimiter.
    all_alike = len(rows) > 1 and len({len(row.cells) for row in rows}) == 1
    excused = all_alike and not all(re.search(_SPLIT_AMOUNT, "\n".join(r.cells)) for r in rows)
    for row in overflowing:
        if not excused or any(map(str.strip, row.cells[len(header) :])):
            row.refuse(Problem("surplus_cells", {"cells": len(row.cells), "headings": len(header)}))
