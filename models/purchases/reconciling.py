"""Closing the day: an admin records payments, corrects orders and settles what is in doubt."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from peewee import Tuple

from models import clock, installation, money, paging
from models.access.fence import Fence, Role
from models.access.writing import Replay, Write, write
from models.errors import Conflict, NotFound, Problem
from models.paging import Page
from models.purchases import grants, ledger, store, tasks, twins
from models.purchases.ledger import Placed
from models.purchases.states import FAILED, NEEDS_REVIEW, ORDERED, PAID, Grant, Payment
from models.purchases.store import Changes
from models.purchases.tables import Attempt, Order
from models.purchases.tasks import Task

PAGE_SIZE = 50

# The first of these that any of its orders has decides a task's status.
_FOLLOWS = {
    Payment.UNPAID: (ORDERED, "task.order_reopened"),
    Payment.PAID: (PAID, "task.paid"),
    Payment.LAPSED: (FAILED, "task.order_lapsed"),
}


def find_order(project_id: int, order_id: int) -> Order:
    if order := Order.get_or_none(id=order_id, project_id=project_id):
        return order
    raise NotFound("not_found")


def unpaid(project_id: int, after: int | None) -> Page[Order]:
    """Unpaid orders, the most urgent first. One with no known deadline counts as due now."""
    query = Order.select().where(Order.project_id == project_id, Order.status == Payment.UNPAID)
    if after:
        last = find_order(project_id, after)
        query = query.where(Tuple(Order.due_at, Order.id) > Tuple(last.due_at, last.id))
    found = list(query.order_by(Order.due_at, Order.id).limit(PAGE_SIZE + 1))
    return paging.page_of(found, PAGE_SIZE, newer=after)


def total_of(project_id: int, order_ids: Iterable[str]) -> money.Fen:
    orders = Order.select().where(Order.id.in_([*map(paging.row_id, order_ids)]))
    return sum(order.total_price for order in orders if order.project_id == project_id)


def mark(fence: Fence, key: str, selected: Mapping[str, int], payment: Payment) -> None:
    """Mark orders, given as id → expected version, as paid or lapsed."""
    replay = Replay(fence, "orders.mark", key, (selected, payment))
    with write(fence, Role.ADMIN) as tx:
        if replay.earlier() is None:
            for order_id, version in selected.items():
                _revise(tx, paging.row_id(order_id), version, status=payment)
            replay.remember(True)


def correct(
    fence: Fence, key: str, order_id: int, version: int, placed: Placed, payment: Payment
) -> None:
    replay = Replay(fence, "order.correct", key, (order_id, version, placed, payment))
    with write(fence, Role.ADMIN) as tx:
        if replay.earlier() is None:
            _revise(tx, order_id, version, status=payment, **placed._asdict())
            replay.remember(True)


def settle(
    fence: Fence, key: str, task_id: str, version: int, placed: Placed | None, another: bool
) -> None:
    """Say that a task was ordered, or with None, that it was not.

    A new number corrects that of the order last reported, unless it is `another` order's.
    """
    replay = Replay(fence, "task.settle", key, (task_id, version, placed, another))
    with write(fence, Role.ADMIN) as tx:
        if replay.earlier():
            return
        task = tasks.get(fence.project_id, task_id)
        if task.version == version and placed and task.may_have_been_bought:
            twins.hold(tx, task, task.draft)
            [task] = store.move(tx, "task.unexpected_order", [task], **twins.revival(task))
        elif (task.status, task.version) != (NEEDS_REVIEW, version):
            raise Conflict("changed_meanwhile")
        if placed:
            _settle_as_ordered(tx, task, placed, another)
        else:
            _settle_as_not_ordered(tx, task)
        if grants.open_for(task.id):
            grants.advance([task.id], Grant.CONSUMED)
        grants.end_attempts([task.id], "withdrawn")
        replay.remember(True)


def last_standing(orders: Sequence[Order]) -> Order | None:
    return next((order for order in reversed(orders) if order.status != Payment.LAPSED), None)


def may_submit_until(attempt: Attempt | None, now: clock.Instant) -> clock.Instant | None:
    """While a buyer may still submit, a time by which they cannot, even shown to the minute."""
    return attempt.deadline + clock.MINUTE if attempt and attempt.deadline > now else None


def last_fenced(task_row: int) -> Attempt | None:
    fenced = Attempt.select().where(Attempt.task_row == task_row, Attempt.fenced_at.is_null(False))
    attempt: Attempt | None = fenced.order_by(Attempt.id.desc()).first()
    return attempt


def _revise(tx: Write, order_id: int, version: int, **values: Any) -> None:
    order = find_order(tx.project_id, order_id)
    task = tasks.at_row(order.task_row)
    if order.version != version:
        raise Conflict("orders_changed", [Problem("order_changed", task_id=task.task_id)])
    if task.status == NEEDS_REVIEW and values["status"] != order.status:
        raise Conflict("orders_changed", [Problem("settle_first", task_id=task.task_id)])
    if changes := ledger.revise(tx, order, **values):
        _follow_orders(tx, task, changes)


def _follow_orders(tx: Write, task: Task, changes: Changes) -> None:
    status, action = _implied(task)
    if task.status in (status, NEEDS_REVIEW):
        action = "task.order_changed"
    if task.status == FAILED and status != FAILED:
        twins.hold(tx, task, task.draft)
    columns = {"order_numbers": ledger.numbers(task.id), **twins.revival(task)}
    store.update(tx, action, [store.Edit(task, columns, changes)])


def _implied(task: Task) -> tuple[str, str]:
    payments = {order.status for order in ledger.of_task(task.id)}
    return next(follows for payment, follows in _FOLLOWS.items() if payment in payments)


def _settle_as_ordered(tx: Write, task: Task, placed: Placed, another: bool) -> None:
    orders = ledger.of_task(task.id)
    same = [each for each in orders if each.order_number == placed.order_number]
    mistyped = None if another else last_standing(orders)
    if order := ledger.merge(same) if same else mistyped:
        payment = Payment.PAID if order.status == Payment.PAID else Payment.UNPAID
        stated = placed._replace(pay_by=placed.pay_by or order.pay_by)
        changes = ledger.revise(tx, order, status=payment, **stated._asdict())
    else:
        attempt = last_fenced(task.id)
        buyer = attempt.buyer if attempt else tx.fence.actor
        ledger.add(tx, task, placed, task.total_price_cap or 0, buyer, unexpected=False)
        changes = ledger.as_changes(placed)
    columns = {"order_numbers": ledger.numbers(task.id), "held": False, **tasks.NO_REASON}
    [task] = store.update(tx, "task.ordered", [store.Edit(task, columns, changes)])
    if _implied(task)[0] != task.status:
        _follow_orders(tx, task, {})


def _settle_as_not_ordered(tx: Write, task: Task) -> None:
    if until := may_submit_until(last_fenced(task.id), tx.now):
        zone = installation.current().settings.timezone
        raise Conflict("may_still_submit", until=clock.local(until, zone))
    orders = ledger.of_task(task.id)
    if any(order.status == Payment.PAID for order in orders):
        raise Conflict("has_paid_order")
    changes: dict[str, Any] = {}
    for order in orders:
        changes |= ledger.revise(tx, order, status=Payment.LAPSED)
    store.update(tx, "task.not_ordered", [store.Edit(task, tasks.because("not_ordered"), changes)])
