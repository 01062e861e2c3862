"""A sales export, whose listing, variant and prices are the shop's own, or a purchase list."""

from collections.abc import Sequence

from models import money
from models.access.actors import Actor
from models.errors import TooLarge
from models.imports import mending, own_export
from models.imports.applying import sales as applying
from models.imports.effects import Decision
from models.imports.kinds import TIMES
from models.imports.layout import Layout
from models.imports.plan import Plan
from models.imports.reading import figures
from models.imports.reading.statements import Statements
from models.imports.rows import Row
from models.imports.times import Times
from models.sales.rows import SaleRow, Statement
from models.sheets import limits
from models.tasks import goods

EFFECTS = applying.EFFECTS

_EVENTS = tuple(meaning for meaning in TIMES if meaning != "ship_by")
_AS_TEXT = ("title", "sold_variant", "sku", "color", "size", "reference", "ship_to", "note")


def read(plan: Plan, rows: Sequence[Row]) -> None:
    statement = Statements(plan, Times(plan.layout.profile.time_formats)).of
    for row in rows:
        row.take(statement)
    figures.add(plan, rows)


def show(said: Statement) -> dict[str, str]:
    def shown(amount: int | None, currency: str = "") -> str:
        return (
            "" if amount is None else f"{currency} {money.show(amount)}".removeprefix("XXX").strip()
        )

    per_unit = f"{shown(said.unit_price_cap)} × ?" if said.unit_price_cap else ""
    return {name: getattr(said, name) for name in _AS_TEXT} | {
        "goods": goods.as_typed(said.goods_id, said.marketplace)
        if said.goods_id
        else said.goods_url,
        "quantity": str(said.quantity or ""),
        "total_price_cap": shown(said.total_price_cap) or per_unit,
        "sale_amount": shown(said.amount, said.currency),
        "customer_refunded": shown(said.refunded or None, said.currency),
    }


def decide(actor: Actor, plan: Plan) -> Decision:
    rows = sale_rows(plan)
    _require_within_limits([row.said for row in rows])
    again = {row.number for row in rows} if plan.choices.again else set(plan.choices.again_rows)
    return applying.decide(actor, rows, plan.key, plan.stores, again)


def sale_rows(plan: Plan) -> list[SaleRow]:
    layout, rows, given = plan.layout, plan.valid, tuple(plan.choices.values)
    exported = own_export.tasks_of(layout, rows) if layout.profile.exact else {}
    times, half = Times(layout.profile.time_formats), _half(layout)
    events = [meaning for meaning in _EVENTS if layout.meaning(meaning)]
    return [
        SaleRow(
            row.number,
            row.value,
            plan.stores.of(row),
            times.latest(row.typed.get(meaning, "") for meaning in events) if events else None,
            given,
            exported.get(row.number),
            half,
            mending.key_in(row.cells),
        )
        for row in rows
    ]


def _half(layout: Layout) -> str:
    """A file to which the other half's columns have been added is whole."""
    others = {"items": ("ship_to",), "orders": ("line", "sold_variant")}.get(
        layout.profile.half, ()
    )
    return "" if any(column.values for column in layout.meaning(*others)) else layout.profile.half


def _require_within_limits(every: Sequence[Statement]) -> None:
    searchable = sum(len(s.title) + len(s.goods_id) + len(s.reference) for s in every)
    if searchable > limits.SEARCHABLE_TEXT:
        raise TooLarge("too_much_to_index", length=searchable, limit=limits.SEARCHABLE_TEXT)
    rest = sum(len(s.goods_url + s.color + s.size + s.ship_to + s.note) for s in every)
    if searchable + rest > limits.STORED_TEXT:
        raise TooLarge("too_much_content")
