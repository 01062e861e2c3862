"""Closing the day: an admin records payments, corrects orders and settles what is in doubt."""

from collections.abc import Mapping
from typing import Any

from peewee import Tuple

from models import clock, installation, paging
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


def mark(fence: Fence, key: str, selected: Mapping[str, int], payment: Payment) -> int:
    """Mark orders, given as id → expected version, as paid or lapsed."""
    replay = Replay(fence, "orders.mark", key, (selected, payment))
    with write(fence, Role.ADMIN) as tx:
        if replay.earlier() is None:
            for order_id, version in selected.items():
                _revise(tx, paging.row_id(order_id), version, status=payment)
            replay.remember(True)
    return len(selected)


def correct(
    fence: Fence, key: str, order_id: int, version: int, placed: Placed, payment: Payment
) -> None:
    replay = Replay(fence, "order.correct", key, (order_id, version, placed, payment))
    with write(fence, Role.ADMIN) as tx:
        if replay.earlier() is None:
            _revise(tx, order_id, version, status=payment, **placed._asdict())
            replay.remember(True)


def settle(fence: Fence, key: str, task_id: str, version: int, placed: Placed | None) -> None:
    """Say that a task under review was ordered, or with None, that it was not."""
    replay = Replay(fence, "task.settle", key, (task_id, version, placed))
    with write(fence, Role.ADMIN) as tx:
        if replay.earlier():
            return
        task = tasks.get(fence.project_id, task_id)
        if (task.status, task.version) != (NEEDS_REVIEW, version):
            raise Conflict("changed_meanwhile")
        if placed:
            _settle_as_ordered(tx, task, placed)
        else:
            _settle_as_not_ordered(tx, task)
        if grants.open_for(task.id):
            grants.advance([task.id], Grant.CONSUMED)
        grants.end_attempts([task.id], "withdrawn")
        replay.remember(True)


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
    columns = {"order_numbers": ledger.numbers(task.id), **twins.revival(task)}
    store.update(tx, action, [store.Edit(task, columns, changes)])


def _implied(task: Task) -> tuple[str, str]:
    payments = {order.status for order in ledger.of_task(task.id)}
    return next(follows for payment, follows in _FOLLOWS.items() if payment in payments)


def _settle_as_ordered(tx: Write, task: Task, placed: Placed) -> None:
    same = [each for each in ledger.of_task(task.id) if each.order_number == placed.order_number]
    if same:
        # One order that was reported at two amounts: the admin's amount stands, once.
        order, *repeats = same
        for repeat in repeats:
            ledger.revise(tx, repeat, status=Payment.LAPSED)
        payment = Payment.PAID if order.status == Payment.PAID else Payment.UNPAID
        stated = placed._replace(pay_by=placed.pay_by or order.pay_by)
        changes = ledger.revise(tx, order, status=payment, **stated._asdict())
    else:
        attempt = last_fenced(task.id)
        buyer = attempt.buyer if attempt else tx.fence.actor
        ledger.add(tx, task, placed, task.total_price_cap or 0, buyer, unexpected=False)
        changes = ledger.as_changes(placed)
    columns = {"order_numbers": ledger.numbers(task.id), **tasks.NO_REASON}
    [task] = store.update(tx, "task.ordered", [store.Edit(task, columns, changes)])
    if _implied(task)[0] != task.status:
        _follow_orders(tx, task, {})


def _settle_as_not_ordered(tx: Write, task: Task) -> None:
    attempt = last_fenced(task.id)
    if attempt and attempt.deadline > tx.now:
        zone = installation.current().settings.timezone
        raise Conflict("may_still_submit", until=clock.local(attempt.deadline + clock.MINUTE, zone))
    orders = ledger.of_task(task.id)
    if any(order.status == Payment.PAID for order in orders):
        raise Conflict("has_paid_order")
    changes: dict[str, Any] = {}
    for order in orders:
        changes |= ledger.revise(tx, order, status=Payment.LAPSED)
    store.update(tx, "task.not_ordered", [store.Edit(task, tasks.because("not_ordered"), changes)])
