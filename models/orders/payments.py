"""An admin records payments and corrects orders. A task's status follows its orders."""

from collections.abc import Iterable, Mapping
from typing import Any

from peewee import Tuple

from models import money, paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying import holds
from models.errors import Conflict, Problem
from models.orders import orders
from models.orders.details import OrderDetails
from models.orders.tables import Order, OrderStatus
from models.paging import Page
from models.tasks import store, tasks, twins
from models.tasks.states import FAILED, NEEDS_REVIEW, ORDERED, PAID
from models.tasks.store import Changes
from models.tasks.tasks import Task

PAGE_SIZE = 50

# The first of these that any of its orders has decides a task's status.
_FOLLOWS = {
    OrderStatus.UNPAID: (ORDERED, "task.order_reopened"),
    OrderStatus.PAID: (PAID, "task.paid"),
    OrderStatus.LAPSED: (FAILED, "task.order_lapsed"),
}


def unpaid(project_id: int, after: int | None) -> Page[Order]:
    """Unpaid orders, the most urgent first. One with no known deadline counts as due now."""
    query = Order.select().where(Order.project_id == project_id, Order.status == OrderStatus.UNPAID)
    if after:
        last = orders.get(project_id, after)
        query = query.where(Tuple(Order.due_at, Order.id) > Tuple(last.due_at, last.id))
    found = list(query.order_by(Order.due_at, Order.id).limit(PAGE_SIZE + 1))
    return paging.page_of(found, PAGE_SIZE, newer=after)


def total_of(project_id: int, order_ids: Iterable[str]) -> money.Fen:
    its_orders = Order.select().where(Order.id.in_([*map(paging.row_id, order_ids)]))
    return sum(order.total_price for order in its_orders if order.project_id == project_id)


def mark(actor: Actor, key: str, selected: Mapping[str, int], payment: OrderStatus) -> None:
    """Mark orders, given as id → expected version, as paid or lapsed."""

    def change(tx: Write) -> None:
        for order_id, version in selected.items():
            _revise(tx, paging.row_id(order_id), version, status=payment)

    replay = Replay("orders.mark", key, (selected, payment))
    write_once(actor, Role.ADMIN, replay, change)


def correct(
    actor: Actor, key: str, order_id: int, version: int, stated: OrderDetails, payment: OrderStatus
) -> None:

    def change(tx: Write) -> None:
        _revise(tx, order_id, version, status=payment, **stated._asdict())

    replay = Replay("order.correct", key, (order_id, version, stated, payment))
    write_once(actor, Role.ADMIN, replay, change)


def _revise(tx: Write, order_id: int, version: int, **values: Any) -> None:
    order = orders.get(tx.project_id, order_id)
    task = tasks.at_row(order.task_row)
    if order.version != version:
        raise Conflict("orders_changed", [Problem("order_changed", task_id=task.task_id)])
    if task.status == NEEDS_REVIEW and values["status"] != order.status:
        raise Conflict("orders_changed", [Problem("settle_first", task_id=task.task_id)])
    if changes := orders.revise(tx, order, **values):
        follow_orders(tx, task, changes)


def follow_orders(tx: Write, task: Task, changes: Changes) -> None:
    status, action = implied(task)
    if task.status in (status, NEEDS_REVIEW):
        action = "task.order_changed"
    if task.status == FAILED and status != FAILED:
        holds.hold_twins(tx, task, task.draft)
    columns = {"order_numbers": orders.numbers(task.id), **twins.revival(task)}
    store.update(tx, action, [store.Edit(task, columns, changes)])


def implied(task: Task) -> tuple[str, str]:
    statuses = {order.status for order in orders.of_task(task.id)}
    return next(follows for payment, follows in _FOLLOWS.items() if payment in statuses)
