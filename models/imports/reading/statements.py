"""What one row of sales or of a purchase list says, apart from its amounts."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from models import money, text
from models.errors import Invalid, Problem
from models.imports import splits
from models.imports.plan import Plan
from models.imports.rows import LINK_OF_TITLE, Row
from models.imports.times import Times
from models.rules import Rule
from models.sales.rows import BUY, CANCEL, EXCHANGE, SKIP, STATUSES, UNPAID, Statement
from models.tasks import fields, goods

_LONGEST_TITLE, _LONGEST_ADDRESS = 120, 300
_CIPHERTEXT = re.compile(r"(?P<start>[!-~]{40})[!-~]{9,}(?P<end>[!-~]{20})")
_DASH = re.compile(r"\s[-–]\s")  # WordPress sets a hyphen between spaces as a dash.
_SHIPPED_FIRST = ("已发货", "已收货", "已签收")  # As in 已发货，退款成功.

RULES: dict[str, Rule] = {
    "title": partial(text.line, limit=_LONGEST_TITLE),
    "goods": goods.parse,
    "color": fields.variant,
    "size": fields.variant,
    "quantity": fields.quantity,
    "total_price_cap": money.parse,
    "unit_price_cap": money.parse,
    "reference": fields.order_number,
    "ship_to": partial(text.lines, limit=_LONGEST_ADDRESS),
    "note": partial(text.lines, limit=1000),
    "marketplace": goods.marketplace,
    "line": fields.order_number,
    "sku": partial(text.line, limit=100),
    "listing": fields.order_number,
    "sold_variant": partial(text.label, limit=200),
}
# A cancellation must get through, whatever is wrong with these.
_ONLY_TO_BUY = {"quantity", "total_price_cap", "ship_to", "note"}


class Statements:
    """Reads the rows of one file, which repeat their values a great deal."""

    def __init__(self, plan: Plan, times: Times) -> None:
        layout, self._times = plan.layout, times
        self._of_shop = plan.kind.name == "sales"
        self._rules = {name: cache(rule) for name, rule in RULES.items()}
        self._splits = {split.value: split.chosen for split in plan.splits}
        # Without a status, the times of payment and of shipping say how far an order has come.
        self._by_times = not any(column.values for column in layout.meaning("sale_status"))
        self._pays = self._by_times and any(column.values for column in layout.meaning("paid_at"))

    def of(self, row: Row) -> Statement:
        typed, problems = row.typed, list[Problem]()
        status, is_shipped = self._status(row)
        typed = self._as_sold(typed) if self._of_shop else typed
        if LINK_OF_TITLE in typed and not self._of_shop:
            typed = {"goods": typed[LINK_OF_TITLE]} | typed
        if "color_size" in typed or "size_color" in typed:
            typed = self._split(typed, problems)
        if "sku" in typed and "title" not in typed and "goods" not in typed:
            typed = typed | {"title": typed["sku"]}
        values = self._parse(typed, problems)
        _place_goods(values, problems)
        if "unit_price_cap" in values:
            _multiply(values, problems)
        if problems and (real := [p for p in problems if _counts(p, status)]):
            raise Invalid("invalid_fields", real)
        if sold_at := typed.get("sold_at") or typed.get("paid_at"):
            values["sold_at"] = self._times.instant(sold_at)
        if "ship_by" in typed:
            values["ship_by"] = self._times.deadline(typed["ship_by"])
        return Statement(status, is_shipped, of_shop=self._of_shop, **values)

    def _status(self, row: Row) -> tuple[str, bool]:
        typed, found = row.typed, {BUY, row.status or BUY}
        has_left = "shipped_at" in typed and self._times.has_come(typed["shipped_at"])
        # WooCommerce takes refunded units off the line.
        if "canceled_at" in typed or (self._of_shop and typed.get("quantity") == "0"):
            found.add(CANCEL)
        if self._pays and "paid_at" not in typed:
            found.add(UNPAID)
        if has_left and self._by_times and ("shipping_status", BUY) not in row.actions:
            found.add(SKIP)
        if len(found) == 1:
            return BUY, False
        said = {action for _, action in row.actions} | found
        is_waiting = not row.actions.isdisjoint((("sale_status", BUY), ("shipping_status", BUY)))
        is_shipped = (
            SKIP in said
            or ((has_left or EXCHANGE in said) and not is_waiting)
            or typed.get("sale_status", "").startswith(_SHIPPED_FIRST)
        )
        return max(found, key=STATUSES.index), is_shipped

    def _as_sold(self, typed: dict[str, str]) -> dict[str, str]:
        """The shop cannot mend what its platform writes, so it is made to fit."""
        if both := typed.get("title_variant"):
            title, _, variant = _DASH.sub(" - ", both).rpartition(" - ")
            has_both = title and "sold_variant" not in typed
            typed = typed | (
                {"title": title, "sold_variant": variant} if has_both else {"title": both}
            )
        if len(title := typed.get("title", "")) > _LONGEST_TITLE:  # Its ends tell products apart.
            typed = typed | {"title": f"{title[: _LONGEST_TITLE - 30]}…{title[-29:]}"}
        if len(address := typed.get("ship_to", "")) > _LONGEST_ADDRESS:
            typed = typed | {"ship_to": _CIPHERTEXT.sub(r"\g<start>\g<end>", address)}
        return typed

    def _split(self, typed: dict[str, str], problems: list[Problem]) -> dict[str, str]:
        cell = typed.get("color_size") or typed["size_color"]
        try:
            color, size = splits.color_and_size(cell, "size_color" in typed, self._splits)
        except Invalid as refusal:
            problems.append(refusal.as_problem("color"))
            return typed
        return typed | {"color": color, "size": size}

    def _parse(self, typed: Mapping[str, str], problems: list[Problem]) -> dict[str, Any]:
        values, rules = {}, self._rules
        for name, cell in typed.items():
            if name in rules:
                try:
                    values[name] = rules[name](cell)
                except Invalid as refusal:
                    problem = refusal.as_problem(name.replace("unit_", "total_"))
                    problems.append(replace(problem, facts={"value": cell[:60], **problem.facts}))
        return values


def _place_goods(values: dict[str, Any], problems: list[Problem]) -> None:
    found = values.pop("goods", None)
    if found and (found.goods_id or found.goods_url):
        values["goods_id"], values["goods_url"], linked = found
        values["marketplace"] = linked or values.get("marketplace") or goods.PINDUODUO
    elif not (values.get("title") or any(each.field in ("title", "goods") for each in problems)):
        problems.append(Problem("nothing_named", field="title"))


def _multiply(values: dict[str, Any], problems: list[Problem]) -> None:
    """Without a quantity, the cap for one unit waits for it."""
    if not (values["unit_price_cap"] and values.get("quantity")):
        return
    if (total := values.pop("unit_price_cap") * values["quantity"]) <= money.MOST:
        values["total_price_cap"] = total
    else:
        limit = {"limit": money.show(money.MOST)}
        problems.append(Problem("number_too_large", limit, "total_price_cap"))


def _counts(problem: Problem, status: str) -> bool:
    return status == BUY or problem.field not in _ONLY_TO_BUY
