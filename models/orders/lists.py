"""Comparing the marketplace's own list with our orders, by order number."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models import clock, database, money
from models.access.actors import Actor, Role
from models.access.writing import Write
from models.buying import attempts
from models.errors import Problem
from models.orders import concerns, following, hearing, listed, orders, shipping, unknown
from models.orders.hearing import Step
from models.orders.listed import Listed, Progress
from models.orders.tables import Order, OrderStatus, UnknownOrder
from models.sales import stored
from models.statements import Age
from models.tasks import alerts, tasks
from models.tasks.alerts import Alert
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tasks import Task


class Match(NamedTuple):
    listed: Listed
    steps: Sequence[Step] = ()  # One for each of our orders with its number.
    stored: UnknownOrder | None = None  # If we have none, and an earlier list had it too.

    @property
    def changes_anything(self) -> bool:
        if self.steps:
            return any(step.changes_anything for step in self.steps)
        return unknown.is_news(self.listed, self.stored)


def compare(actor: Actor, rows: Mapping[str, Sequence[Listed]], as_of: int = 0) -> list[Match]:
    """What the list would do, given its rows by order number and the latest event in it."""
    ours = {
        number: [order for order in same if order.status != OrderStatus.LAPSED] or same
        for number, same in orders.numbered(actor.project_id, rows).items()
    }
    every = [order for same in ours.values() for order in same]
    its_tasks = tasks.keyed([order.task_row for order in every])
    parcels = shipping.parcels_of([order.id for order in every])
    strays = unknown.numbered(actor.project_id, rows.keys() - ours.keys())
    may_pay, now = actor.may(Role.ADMIN), clock.now()

    def hear(entry: Listed, order: Order) -> Step:
        task = its_tasks[order.task_row]
        left = "settle_first" * (task.status == NEEDS_REVIEW) if may_pay else "left_to_an_admin"
        age = Age(min(as_of, now), now, min(entry.event_at or 0, now))
        step = hearing.hear(entry, order, task, age, left)
        step.parcels = shipping.lacking(step.parcels, parcels.get(order.id, []))
        return step

    found = []
    for number, its_rows in rows.items():
        same = ours.get(number, [])
        entry = listed.combine(its_rows, sum(order.total_price for order in same))
        shares = _shares(entry, same, its_tasks) if same[1:] else dict.fromkeys(same, entry)
        steps = [hear(share, order) for order, share in shares.items()]
        steps = steps or _not_one_cart(entry, same, its_tasks)
        found.append(Match(entry, steps, strays.get(number)))
    return found


def apply(tx: Write, matches: Sequence[Match]) -> None:
    """Carry out matches that were made in this write."""
    take(tx, [step for match in matches for step in match.steps])
    for steps in (match.steps for match in matches if match.steps[1:]):
        if any(step.values for step in steps):  # So the list's total fits the cart now.
            for step in steps:
                concerns.answer(tx, step.order, "listed", ("cart_total",))
    unknown.note(tx, [(match.listed, match.stored) for match in matches if not match.steps])


def take(tx: Write, steps: Sequence[Step]) -> None:
    remember(steps)
    raised = [
        concerns.about(step.order, step.task, code, **facts)
        for step in steps
        for code, facts in step.alerts.items()
    ]
    raised += _given_up([s for s in steps if s.get("refund_asked") < s.order.refund_asked])
    changed = orders.revise_all(tx, [(step.order, step.values) for step in steps])
    arrivals = [(step.order, step.task, step.parcels) for step in steps if step.parcels]
    for task_row, changes in shipping.attach(tx, arrivals).items():
        changed.setdefault(task_row, {}).update(changes)
    for step in steps:
        changed.setdefault(step.task.id, {})
        if step.values.keys() & {"refunded", "refund_asked"}:
            concerns.answer(tx, step.order, "listed", ("listed_refund", "listed_lapsed"))
    following.follow(tx, changed, raised)
    for step in steps:
        if "listed_paid" in step.alerts:  # Its sale may be about to be bought again.
            following.to_review(tx, tasks.at_row(step.task.id), tasks.because("listed_paid"), {})


def remember(steps: Sequence[Step]) -> None:
    """Keep what was said, of each order that nobody has touched since it was read."""
    database.execute_many(
        "UPDATE purchase_order SET statement = ? WHERE id = ? AND version = ? AND statement = ?",
        [(s.record.dump(), s.order.id, s.order.version, s.order.statement) for s in steps],
    )


def _given_up(steps: Sequence[Step]) -> list[Alert]:
    """A request that the marketplace has closed is owed no more. If the goods are not wanted or
    came back, somebody has to say whether the shop bears that."""
    sales = stored.load({step.task.sale_id for step in steps})
    return [
        concerns.about(
            order, task, "refund_closed", asked=order.refund_asked, version=order.version
        )
        for order, task in ((step.order, step.task) for step in steps)
        if (sale := sales[task.sale_id]).is_canceled
        or sale.again
        or any(alert.answer == "ask_refund" for alert in sale.alerts)
    ]


def _shares(
    entry: Listed, same: Sequence[Order], its_tasks: Mapping[int, Task]
) -> dict[Order, Listed]:
    """What holds for each of several tasks that were bought in one order, if they were.

    A number may also be repeated by mistake, and then one of the tasks was never bought.
    """
    asked = {a.code for its in concerns.open_on([order.id for order in same]).values() for a in its}
    if "repeated_number" in asked or ("cart_total" in asked and not entry.total_price):
        return {}
    seen = attempts.buyers_to_ask([its_tasks[order.task_row] for order in same])
    checkouts = {row: attempt.checkout_total for row, attempt in seen.items()}
    # A buyer may have given each task the total of the whole order.
    weights = [min(o.total_price, checkouts.get(o.task_row) or o.total_price) for o in same]
    total, ours = entry.total_price, [order.total_price for order in same]
    is_short = bool(total and total < sum(weights) - min(weights) / 2)
    if is_short and not (entry.refunded or _is_accepted(same[-1], total)):
        return {}
    totals: Sequence[int | None] = [None] * len(same)
    if total and not (is_short and entry.refunded):  # Or else it was lowered by the refund.
        totals = ours if total == sum(ours) else money.share(total, weights)
    is_whole = entry.refunded in (total, sum(ours)) and bool(entry.refunded)
    found = {}
    for order, its_total in zip(same, totals, strict=True):
        refunded = (its_total or order.total_price) if is_whole else None
        # Nothing tells whose a part refund is, so each is asked about.
        is_part = entry.refunded and not is_whole and entry.progress != Progress.REFUND_ASKED
        progress = Progress.PART_REFUNDED if is_part else entry.progress
        share = entry._replace(total_price=its_total, refunded=refunded, progress=progress)
        is_unplaced = is_part and (entry.refunded or 0) > sum(each.refunded for each in same)
        found[order] = share._replace(cart_refund=entry.refunded) if is_unplaced else share
    return found


def _is_accepted(order: Order, total: int | None) -> bool:
    answered = alerts.select("order_id = ? AND state = 'ANSWERED'", order.id)
    return any((each.code, each.facts) == ("cart_total", {"total": total}) for each in answered)


def _not_one_cart(
    entry: Listed, same: Sequence[Order], its_tasks: Mapping[int, Task]
) -> list[Step]:
    facts = {"count": len(same), "total": money.show(sum(order.total_price for order in same))}
    steps = [Step(order, its_tasks[order.task_row], order.record) for order in same]
    for step in steps:
        step.notes.append(Problem("number_shared", facts))
    if steps and not concerns.open_on([order.id for order in same]):
        steps[-1].alerts["cart_total"] = {"total": entry.total_price}
    return steps
