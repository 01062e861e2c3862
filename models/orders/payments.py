"""An admin records that orders were paid, or lapsed unpaid."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from models import money, paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Problem
from models.orders import following, orders
from models.orders.details import OrderDetails
from models.orders.tables import Order, OrderStatus
from models.paging import Page
from models.tasks import tasks
from models.tasks.states import NEEDS_REVIEW

PAGE_SIZE = 50


def unpaid(project_id: int, after: int | None) -> Page[Order]:
    from peewee import Tuple

    query = Order.select().where(Order.project == project_id, Order.status == OrderStatus.UNPAID)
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
        _revise(tx, orders.as_seen(tx.project_id, selected), status=payment)

    replay = Replay("orders.mark", key, (selected, payment))
    write_once(actor, Role.ADMIN, replay, change)


def correct(
    actor: Actor, key: str, order_id: int, version: int, stated: OrderDetails, payment: OrderStatus
) -> None:

    def change(tx: Write) -> None:
        seen = orders.as_seen(tx.project_id, {str(order_id): version})
        _revise(tx, seen, status=payment, **stated._asdict())

    replay = Replay("order.correct", key, (order_id, version, stated, payment))
    write_once(actor, Role.ADMIN, replay, change)


def _revise(tx: Write, some: Sequence[Order], **values: Any) -> None:
    moving = tasks.by_rows([order.task_row for order in some if order.status != values["status"]])
    if unsettled := [task.task_id for task in moving if task.status == NEEDS_REVIEW]:
        raise Conflict(
            "orders_changed", [Problem("settle_first", task_id=id_) for id_ in unsettled]
        )
    following.follow(tx, {order.task_row: orders.revise(tx, order, **values) for order in some})
