"""What the marketplace's own list says of an order, and what follows from that for ours.

A list may be older than what we know, so it only ever moves an order on. Where it contradicts
ours, it flags the order for a person.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from models import money
from models.clock import Instant
from models.errors import Problem
from models.money import Fen
from models.orders import shipping
from models.orders.tables import Order, OrderStatus, Parcel, Shipping
from models.orders.tracking import Tracking
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tasks import Task


class Progress(StrEnum):
    """What a status in the list means, in the order in which they can follow one another."""

    UNPAID = "unpaid"
    LAPSED = "lapsed"
    PAID = "paid"
    SHIPPED = "shipped"
    REFUND_ASKED = "refund_asked"
    PART_REFUNDED = "part_refunded"  # Perhaps all of it: only an amount can tell.
    REFUNDED = "refunded"


_REFUNDED = (Progress.PART_REFUNDED, Progress.REFUNDED)


class Listed(NamedTuple):
    order_number: str
    progress: str = ""  # Blank if the list has no status.
    total_price: Fen | None = None
    refunded: Fen | None = None
    parcels: Sequence[Tracking] = ()
    is_unsure: bool = False  # Its rows disagreed about an amount, which was then left out.
    refund_closed: bool = False  # A request for a refund was closed, refused or withdrawn.
    event_at: Instant | None = None  # The latest time in its row of anything that has happened.

    @property
    def was_paid(self) -> bool:
        """Marketplaces also call an order closed when it was paid and then refunded."""
        unpaid = ("", Progress.UNPAID, Progress.LAPSED)
        return self.progress not in unpaid or bool(self.refunded)


@dataclass
class Step:
    """What becomes of one order. Without values or parcels, it stays as it is."""

    order: Order
    task: Task
    values: dict[str, Any] = field(default_factory=dict)
    parcels: list[Tracking] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)

    def set(self, **values: Any) -> None:
        self.values |= {name: new for name, new in values.items() if new != self.get(name)}

    def get(self, name: str) -> Any:
        return self.values.get(name, getattr(self.order, name))


def furthest(*progress: str) -> str:
    return max(progress, key=["", *Progress].index)


def combine(rows: Sequence[Listed]) -> Listed:
    """One order from its rows: lists have one for each line, or for each parcel."""
    totals = {row.total_price for row in rows} - {None}
    refunds = {row.refunded for row in rows} - {None}
    stages = {row.progress for row in rows}
    progress = furthest(*stages)
    # The refund of one line among several is not the whole order's.
    if len(refunds) > 1 or (progress == Progress.REFUNDED and len(stages) > 1):
        progress = Progress.PART_REFUNDED
    return Listed(
        rows[0].order_number,
        progress,
        next(iter(totals)) if len(totals) == 1 else None,
        next(iter(refunds)) if len(refunds) == 1 else None,
        [parcel for row in rows for parcel in row.parcels],
        is_unsure=len(totals) > 1 or len(refunds) > 1,
    )


def step(listed: Listed, order: Order, task: Task, has: Sequence[Parcel], may_pay: bool) -> Step:
    found = Step(order, task)
    _follow_payment(found, listed)
    _follow_refund(found, listed)
    if found.values and (task.status == NEEDS_REVIEW or not may_pay):
        found.values = {}
        found.notes = [Problem("settle_first" if may_pay else "left_to_an_admin")]
    _follow_shipping(found, listed, has)
    return found


def _follow_payment(step: Step, listed: Listed) -> None:
    order = step.order
    if order.status == OrderStatus.LAPSED:
        if listed.progress in (Progress.PAID, Progress.SHIPPED, Progress.REFUND_ASKED):
            step.set(doubt="listed_paid")
            step.notes.append(Problem("listed_paid"))
        elif listed.progress == Progress.UNPAID:
            step.notes.append(Problem("listed_unpaid"))
    elif listed.was_paid:
        step.set(status=OrderStatus.PAID)
        _follow_amount(step, listed)
    elif listed.progress != Progress.LAPSED:
        if order.status == OrderStatus.UNPAID or not listed.progress:
            _follow_amount(step, listed)
        elif order.stands:
            step.notes.append(Problem("listed_behind"))
    elif order.status == OrderStatus.UNPAID:
        step.set(status=OrderStatus.LAPSED)
    elif order.stands and not order.owed:
        step.set(doubt="listed_lapsed")
        step.notes.append(Problem("listed_lapsed"))


def _follow_amount(step: Step, listed: Listed) -> None:
    order, total = step.order, listed.total_price
    refund = max(order.refund_asked, listed.refunded or 0)
    # Some lists lower the amount by what was refunded, which must not be taken off twice.
    unsaid = listed.progress == Progress.PART_REFUNDED and not refund
    if not total or order.refunded or total < refund:
        return
    if total < order.total_price and (unsaid or total + refund == order.total_price):
        return
    step.set(total_price=total, other_total=None)
    if total != order.total_price:
        amounts = {"old": money.show(order.total_price), "new": money.show(total)}
        step.notes.append(Problem("amount_changed", amounts))
    if total > order.total_price_cap and not step.values.keys().isdisjoint(
        ("status", "total_price")
    ):
        step.set(doubt="over_cap")
        step.notes.append(Problem("listed_over_cap", {"cap": money.show(order.total_price_cap)}))


def _follow_refund(step: Step, listed: Listed) -> None:
    order, total = step.order, step.get("total_price")
    if step.get("status") != OrderStatus.PAID:
        return
    # Without an amount, it is the refund that we know of, or else the whole.
    known = max(order.refund_asked, order.refunded)
    amount = listed.refunded or known or total
    if listed.progress == Progress.PART_REFUNDED and not (listed.refunded or known):
        step.set(doubt="listed_refund")
        step.notes.append(Problem("listed_refund"))
    elif amount > total:
        step.notes.append(Problem("refund_above_total", {"total": money.show(total)}))
    elif listed.progress == Progress.REFUND_ASKED:
        if amount > known:
            step.set(refund_asked=amount)
    elif (listed.progress in _REFUNDED or listed.refunded) and amount > order.refunded:
        step.set(refunded=amount)


def _follow_shipping(step: Step, listed: Listed, has: Sequence[Parcel]) -> None:
    if step.get("status") == OrderStatus.LAPSED:
        return
    step.parcels = shipping.lacking(listed.parcels, has)
    untracked = listed.progress == Progress.SHIPPED and not listed.parcels
    if untracked and step.order.shipping == Shipping.AWAITED:
        step.set(shipping=Shipping.UNTRACKED)
