"""An admin corrects an order, and answers what was flagged."""

from collections.abc import Sequence
from typing import Any

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.orders import following, orders, payments
from models.orders.details import OrderDetails
from models.orders.tables import OrderStatus
from models.tasks import store, tasks
from models.tasks.selection import Selection
from models.tasks.states import FAILED, PAID
from models.tasks.tasks import Task


def correct(
    actor: Actor, key: str, order_id: int, version: int, stated: OrderDetails, payment: OrderStatus
) -> None:
    """Say how an order really is. A twin is then held, and is no reason to refuse."""

    def change(tx: Write) -> None:
        [order] = orders.as_seen(tx.project_id, {str(order_id): version})
        payments.require_settled([order] if payment != order.status else [])
        others = {each.order_number for each in orders.of_task(order.task_row) if each != order}
        if stated.order_number != order.order_number and stated.order_number in others:
            raise Invalid("invalid_fields", [Problem("task_has_number", field="order_number")])
        values: dict[str, Any] = {"status": payment, **stated._asdict()}
        if stated.total_price != order.total_price:
            values["other_total"] = None
        following.revise(tx, [(order, values)])

    replay = Replay("order.correct", key, (order_id, version, stated, payment))
    write_once(actor, Role.ADMIN, replay, change)


def confirm(actor: Actor, key: str, order_id: int, version: int) -> None:
    """Say that an order is right as it is recorded, whatever was reported of it later."""

    def change(tx: Write) -> None:
        [order] = orders.as_seen(tx.project_id, {str(order_id): version})
        payments.require_settled([order])
        following.revise(tx, [(order, orders.NO_DOUBT)])

    write_once(actor, Role.ADMIN, Replay("order.confirm", key, (order_id, version)), change)


def clear_warnings(actor: Actor, key: str, selected: Selection) -> None:
    """Say that sales which were canceled or changed after their purchase have been dealt with."""

    def change(tx: Write) -> None:
        some = tasks.by_ids(tx.project_id, selected)
        if {task.task_id: task.version for task in some if task.warnings} != selected:
            raise Conflict("changed_meanwhile")
        _require_none_to_pay([task for task in some if tasks.CUSTOMER_CANCELED in task.warnings])
        store.move(tx, "task.dealt_with", some, warnings="")

    write_once(actor, Role.ADMIN, Replay("tasks.dealt_with", key, selected), change)


def _require_none_to_pay(canceled: Sequence[Task]) -> None:
    """Without its flag, an order that nobody wants would be paid with the others."""
    problems = [
        Problem("still_unpaid", task_id=task.task_id)
        for task in canceled
        if task.status not in (PAID, FAILED)
    ]
    if problems:
        raise Conflict("orders_changed", problems)
