"""Giving each row's statement its amount, its refund and its fee."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from models import money, text
from models.errors import Invalid
from models.imports import amounts
from models.imports.amounts import LINE, ORDER, Amount, Figures, Share
from models.imports.plan import Plan
from models.imports.rows import Row
from models.sales.rows import BUY, CANCEL, REFUND, REFUND_ASKED, Statement
from models.tasks import fields

# A meaning → its name among a row's figures.
_FIGURES = {
    **dict.fromkeys(("sale_amount", LINE, ORDER), "amount"),
    "sale_price": "price",
    "amount_added": "added",
    "amount_deducted": "deducted",
    "customer_refunded": "refunded",
    "fee": "fee",
}
_NO_REFUND = ("无", "無", "未", "没", "沒")  # As in 无退款申请.
_IN_A_HEADING = re.compile(r"[(（]\s*(?!SKU|GST|VAT)([A-Z]{3}|美元|欧元|港币|新台币)\s*[)）]")


def add(plan: Plan, rows: Sequence[Row]) -> None:
    """Rows that are left out or have errors take their share too, as they may come later."""
    if not (columns := plan.layout.meaning(*_FIGURES)):
        return
    parse, orders, currencies = cache(amounts.parse), defaultdict(list), {}
    in_headings = _IN_A_HEADING.search(" ".join(each.heading for each in plan.layout.columns))
    usual = in_headings[1] if in_headings else plan.layout.profile.currency
    meanings = {column.meaning for column in columns}
    for row in rows:
        figures, named = _figures(row, meanings, parse)
        orders[(row.value and row.value.reference) or _as_typed(row)].append(figures)
        currencies[row.number] = _currency(row.typed.get("currency", ""), named, usual)
    of_order = _of_order(plan, list(orders.values()))
    shares: dict[int, Share] = {}
    for order in orders.values():
        shares |= amounts.shares(order, of_order)
        if of_order and len(order) > 1:
            plan.sharing.append([line.row for line in order])
    for row in rows:
        if row.problems:
            row.value = None
        else:
            row.value = _with_share(row, shares[row.number], currencies[row.number])


def _figures(row: Row, meanings: set[str], parse: Callable[[str], Amount]) -> tuple[Figures, str]:
    typed, found, currency = row.typed, {}, ""
    for meaning in sorted(meanings & typed.keys()):
        name, cell = _FIGURES[meaning], typed[meaning]
        try:
            parts = [] if name == "refunded" and cell.startswith(_NO_REFUND) else cell.split("\n")
            parsed = list(map(parse, parts))
            # Exports disagree on the sign of what is taken off.
            if name in ("amount", "price") and any(each.hundredths < 0 for each in parsed):
                raise Invalid("not_positive")
        except Invalid as refusal:
            if not row.value or row.value.status == BUY:  # A cancellation must get through.
                row.reject([refusal.as_problem(meaning)])
            continue
        found[name] = sum(abs(each.hundredths) for each in parsed)
        currency = currency or next((each.currency for each in parsed if each.currency), "")
    title = typed.get("title") or typed.get("title_variant", "")
    what = (title, typed.get("sold_variant", ""), typed.get("sku", ""), typed.get("line", ""))
    is_refunded = ("after_sales_status", REFUND) in row.actions
    return Figures(row.number, what, _quantity(row), **found, is_refunded=is_refunded), currency


def _as_typed(row: Row) -> str | int:
    """The order of a row that could not be read, or that has none."""
    return text.narrow(row.typed.get("reference", "")) or row.number


def _quantity(row: Row) -> int:
    if row.value and row.value.quantity:
        return int(row.value.quantity)
    with suppress(Invalid):
        return fields.quantity(row.typed.get("quantity", "")) or 1
    return 0 if row.typed.get("quantity") == "0" else 1


def _currency(in_its_column: str, in_its_cells: str, usual: str) -> str:
    code = amounts.currency_of(in_its_column or in_its_cells or usual)
    if code == "$":
        code = amounts.currency_of(usual) or money.UNNAMED_CURRENCY
    return "" if code == "CNY" else code


def _of_order(plan: Plan, orders: Sequence[Sequence[Figures]]) -> set[str]:
    """The figures that this file gives for whole orders."""
    layout = plan.layout
    found = {_FIGURES[meaning] for meaning in layout.profile.of_order if meaning in _FIGURES}
    if not (columns := layout.filling("sale_amount")):
        return found
    column, whose = columns[0], columns[0].meaning
    if whose == "sale_amount":
        whose, column.proven = amounts.whose(orders)
        column.meaning = whose if column.proven else column.meaning
        if not whose and layout.meaning("line"):  # An export of lines has the lines' amounts.
            whose = LINE
        elif not whose and column.simple != "saleamount":
            column.ask("whose_amount", None)
        plan.amounts_are = whose or ORDER
    if whose == LINE:
        return found
    return found | {"amount"} if layout.profile.name else {*_FIGURES.values()}


def _with_share(row: Row, share: Share, currency: str) -> Statement:
    said: Statement = row.value
    status, refunded = said.status, share.refunded
    if status == REFUND_ASKED or (refunded and ("after_sales_status", BUY) in row.actions):
        refunded = None  # It is what was asked for, in a request that is open or was closed.
    elif refunded and status != CANCEL:
        status = REFUND
        # Which line it was for is for a person to say, while there is still time not to buy it.
        refunded = None if share.may_be_refunded_whole and not said.is_shipped else refunded
    elif status in (REFUND, CANCEL):
        refunded = refunded or None
    has_figures = (share.amount, refunded, share.fee) != (None, None, None)
    return said._replace(
        status=status,
        amount=share.amount,
        refunded=refunded,
        fee=share.fee,
        currency=currency if has_figures else "",
    )
