"""An admin corrects an order, and answers what was flagged."""

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Invalid, Problem
from models.orders import concerns, following, orders, payments
from models.orders.details import OrderDetails
from models.orders.tables import OrderStatus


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
        is_retotalled = stated.total_price != order.total_price
        following.revise(tx, [(order, {"status": payment, **stated._asdict()})])
        if is_retotalled:
            concerns.answer(tx, order, "corrected", ("other_total", "over_cap"))

    replay = Replay("order.correct", key, (order_id, version, stated, payment))
    write_once(actor, Role.ADMIN, replay, change)


def confirm(actor: Actor, key: str, order_id: int, version: int) -> None:
    """Say that an order is right as it is recorded, whatever was reported of it later."""

    def change(tx: Write) -> None:
        [order] = orders.as_seen(tx.project_id, {str(order_id): version})
        payments.require_settled([order])
        concerns.answer(tx, order, "as_recorded")
        tx.audit("order.confirmed", order_number=order.order_number)

    write_once(actor, Role.ADMIN, Replay("order.confirm", key, (order_id, version)), change)
