"""What the marketplace's list says to one of our orders. Nothing here reads or writes.

Only what is news acts, so a person's correction or answer outlives any number of lists. No amount
is ever invented: one that is not given is asked for.
"""

from dataclasses import dataclass, field
from typing import Any

from models import money, statements
from models.errors import Problem
from models.orders.listed import Listed, Progress
from models.orders.tables import Order, OrderStatus, Shipping
from models.orders.tracking import Tracking
from models.statements import Age, Record, Timing
from models.tasks.tasks import Task

# The stages of a refund, each with its amount or 0.
ASKED, CLOSED, PAID_BACK, WHOLE = "asked", "closed", "paid_back", "whole"
_STAGES: dict[str, str] = {Progress.REFUND_ASKED: ASKED, Progress.REFUNDED: WHOLE}


@dataclass
class Step:
    """What becomes of one order. Without values, parcels or alerts, it stays as it is."""

    order: Order
    task: Task
    record: Record
    values: dict[str, Any] = field(default_factory=dict)
    parcels: list[Tracking] = field(default_factory=list)
    alerts: dict[str, dict[str, Any]] = field(default_factory=dict)  # Their facts, by code.
    notes: list[Problem] = field(default_factory=list)

    @property
    def changes_anything(self) -> bool:
        disputes = self.record.disputed != self.order.record.disputed
        return bool(self.values or self.parcels or self.alerts or disputes)

    def set(self, **values: Any) -> None:
        self.values |= {name: new for name, new in values.items() if new != self.get(name)}

    def get(self, name: str) -> Any:
        return self.values.get(name, getattr(self.order, name))

    def ask(self, code: str, **facts: Any) -> None:
        """It is news, so no answer about an earlier version of the order covers it."""
        self.alerts[code] = facts | {"version": self.order.version}
        self.notes.append(Problem(code))


def key(_name: str, value: Any) -> str:
    return str(value)


def hear(listed: Listed, order: Order, task: Task, age: Age, left: str = "") -> Step:
    """`left` says why payments and refunds are left for later, if they are."""
    step, values = Step(order, task, order.record), _spoken(listed)
    is_behind = _is_behind(listed, values, step.record.said)
    if listed.progress == Progress.UNPAID and order.status != OrderStatus.UNPAID:
        values.pop("total_price", None)  # It may have changed before the order was paid.
        is_paid = order.status == OrderStatus.PAID
        step.notes += [Problem("listed_behind" if is_paid else "listed_unpaid")] * (not is_behind)
    if left:
        tried = hear(listed, order, task, age)
        step.notes = [Problem(left)] * bool(tried.values.keys() - {"shipping"} or tried.alerts)
        values = {name: values[name] for name in values.keys() & {"shipped"}}
    timing = Timing.LOOKS_OLDER if is_behind else None
    # A refund that says no more than has already come back is old news.
    is_covered = is_behind and (listed.refunded or order.total_price) <= order.refunded
    heard = statements.hear(step.record, values, age, key, timing, ["refund"] * is_covered)
    step.notes += [Problem("list_differs")] * bool(heard.disputed)
    step.notes += [Problem("list_is_older")] * bool(heard.outdated)
    follow(step, heard.news)
    if step.get("status") != OrderStatus.LAPSED:
        _follow_parcels(step, listed)
    return step


def follow(step: Step, news: dict[str, Any]) -> None:
    order, said = step.order, step.record.said
    if order.status == OrderStatus.LAPSED:
        if "paid" in news and said.get("refund", [""])[0] not in (PAID_BACK, WHOLE):
            step.ask("listed_paid")
        return
    if "paid" in news:
        step.set(status=OrderStatus.PAID)
    if "total_price" in news:
        _follow_total(step, news["total_price"])
    if "cart_refund" in news and step.get("status") == OrderStatus.PAID:
        step.ask("listed_refund", stage=PAID_BACK, cart=news["cart_refund"])
    elif "refund" in news and step.get("status") == OrderStatus.PAID:
        _follow_refund(step, *news["refund"])
    elif "closed" in news and step.get("status") == OrderStatus.UNPAID:
        step.set(status=OrderStatus.LAPSED)
    elif "closed" in news and order.stands and order.refund_asked < order.total_price:
        step.ask("listed_lapsed")
    if "shipped" in news and order.shipping == Shipping.AWAITED:
        step.set(shipping=Shipping.UNTRACKED)


def _spoken(listed: Listed) -> dict[str, Any]:
    progress, amount = listed.progress, listed.refunded or 0
    stage = _STAGES.get(progress) or PAID_BACK * bool(amount or progress == Progress.PART_REFUNDED)
    stage = stage or CLOSED * listed.refund_closed
    values = {
        "paid": listed.was_paid,
        "shipped": progress == Progress.SHIPPED,
        "closed": progress == Progress.LAPSED,
        "total_price": listed.total_price,
        "refund": stage and [stage, amount],
        "cart_refund": listed.cart_refund,
    }
    return {name: value for name, value in values.items() if value}


def _is_behind(listed: Listed, values: dict[str, Any], said: dict[str, Any]) -> bool:
    """No order goes back to being unpaid or unshipped, and no refund is taken back."""
    stage, amount = said.get("refund", ("", 0))
    now_stage, now_amount = values.get("refund", ("", 0))
    if stage in (PAID_BACK, WHOLE) and listed.progress:
        is_further = now_stage in (PAID_BACK, WHOLE) and not 0 < now_amount < amount
        if not (is_further or (now_stage == ASKED and now_amount > amount > 0)):
            return True
    if listed.progress == Progress.UNPAID:
        return "paid" in said or "closed" in said
    return listed.progress == Progress.PAID and "shipped" in said


def _follow_total(step: Step, total: int) -> None:
    order, (stage, listed) = step.order, step.record.said.get("refund", ("", 0))
    refund = max(order.refund_asked, order.refunded, listed)
    # Some lists lower the amount by what was refunded, which must not be taken off twice.
    is_lowered = order.refunded or total + refund == order.total_price or (stage and not listed)
    if total == order.total_price or total < refund or (total < order.total_price and is_lowered):
        return
    if stage == WHOLE and not order.stands:  # All came back, so it cost nothing at any total.
        return
    step.set(total_price=total)
    amounts = {"old": money.show(order.total_price), "new": money.show(total)}
    step.notes.append(Problem("amount_changed", amounts))
    if total > order.total_price_cap:
        step.notes.append(Problem("listed_over_cap", {"cap": money.show(order.total_price_cap)}))


def _follow_refund(step: Step, stage: str, amount: int) -> None:
    order, total = step.order, step.get("total_price")
    is_part_known = 0 < max(order.refund_asked, order.refunded) < total
    if stage == WHOLE and not (amount or is_part_known):
        amount = total
    if stage == CLOSED:
        if order.owed:
            step.set(refund_asked=order.refunded)
            step.notes.append(Problem("request_closed", {"total": money.show(order.owed)}))
    elif amount > total:
        step.ask("listed_refund", stage=stage)
        step.notes.append(Problem("refund_above_total", {"total": money.show(total)}))
    elif not amount:
        is_recorded = order.owed if stage == ASKED else order.refunded and not order.owed
        if not is_recorded or stage == WHOLE:
            step.ask("listed_refund", stage=stage)
    elif stage == ASKED:
        step.set(refund_asked=max(amount, order.refunded))
    elif amount > order.refunded:
        step.set(refunded=amount)


def _follow_parcels(step: Step, listed: Listed) -> None:
    """A parcel is news once, and once more if it gains its carrier."""
    said = step.record.said.get("parcels", {})
    for parcel in listed.parcels:
        if parcel.tracking_number not in said or (
            parcel.carrier and not said[parcel.tracking_number]
        ):
            said[parcel.tracking_number] = parcel.carrier
            step.record.said["parcels"] = said
            step.parcels.append(parcel)
    if step.parcels:
        step.values.pop("shipping", None)
