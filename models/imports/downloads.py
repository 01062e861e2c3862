"""The workbooks that people fill in or mend, and then import."""

from collections.abc import Callable, Sequence

from models.errors import Problem
from models.imports import mending, rows
from models.imports.layout import Column
from models.imports.plan import Plan
from models.sheets import output
from models.sheets.output import Cell, Unknown
from models.sheets.sheet import Flawed, cell_at

TEMPLATE_HEADINGS = {
    "en": "title goods color size quantity total_price_cap reference ship_to note",
    "zh": "商品名称 商品链接 颜色 尺码 数量 最高总额 订单号 收货信息 备注",
}


def template(language: str) -> bytes:
    """It has no example row, since sooner or later someone would buy it."""
    return b"".join(output.as_xlsx(TEMPLATE_HEADINGS[language].split(), []))


def invalid_rows(plan: Plan, added: Sequence[str], explain: Callable[[Problem], str]) -> bytes:
    """The rows with errors, and any that share an amount with them, so that it is shared again.

    `added` heads two more columns: the row's number and its problems.
    """
    columns, values = plan.layout.columns, dict(plan.choices.values)
    store = plan.stores.name(plan.stores.chosen or plan.stores.usual)
    if store and not plan.layout.meaning("store"):
        values["store"] = store
    wanted = {row.number for row in plan.invalid}
    wanted = wanted.union(*(order for order in plan.sharing if not wanted.isdisjoint(order)))
    lines: list[list[Cell]] = [
        [
            *(_to_mend(cell_at(row.cells, column.index), column) for column in columns),
            *values.values(),
            row.number,
            "\n".join(map(explain, row.problems)),
            mending.mark(plan.key) if row.problems else "",
        ]
        for row in plan.rows
        if row.number in wanted
    ]
    names = (_heading(plan, column) for column in columns)
    return b"".join(output.as_xlsx([*names, *values, *added, mending.HEADING], lines))


def _heading(plan: Plan, column: Column) -> str:
    """One that will be understood as this column was."""
    if column.meaning == "sale_amount" and plan.sharing:
        return plan.amounts_are
    is_as_headed = column.entry and column.entry.meaning == column.meaning
    if is_as_headed or not (column.answered or column.proven):
        return column.heading
    return column.meaning if column.is_read else f"({column.heading})"


def _to_mend(cell: str, column: Column) -> Cell:
    """Written as plain text, a date or a shared quantity would pass the next time."""
    refused = isinstance(cell, Flawed) and column.is_read and not rows.suits(cell, column.meaning)
    return Unknown() if refused else cell[:32_767]
