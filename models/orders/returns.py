"""Goods that a customer has sent back: what they got for them, and what the supplier now owes."""

from collections.abc import Mapping
from typing import NamedTuple

from models import money
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.money import Fen
from models.orders import details, orders, refunds
from models.orders.tables import Order, OrderStatus
from models.rules import parse_fields
from models.sales import following, stored
from models.tasks import alerts, tasks
from models.tasks.states import PAID


class Return(NamedTuple):
    """Each amount is the whole of its kind so far."""

    customer_refunded: Fen | None
    refund_asked: Fen | None


def parse(typed: Mapping[str, str]) -> Return:
    return Return(**parse_fields(dict.fromkeys(Return._fields, details.amount), typed))


def order_of(its_orders: list[Order]) -> Order | None:
    return next((o for o in its_orders if o.stands and o.status == OrderStatus.PAID), None)


def record(actor: Actor, key: str, task_id: str, version: int, returned: Return) -> None:
    def change(tx: Write) -> None:
        task = tasks.get(tx.project_id, task_id)
        order = order_of(orders.of_task(task.id))
        if (task.status, task.version) != (PAID, version) or not order:
            raise Conflict("tasks_changed", [Problem("stale_version", task_id=task_id)])
        loaded = stored.load([task.sale_id])
        sale, amount = loaded[task.sale_id], loaded[task.sale_id].wish.amount
        if amount is not None and (returned.customer_refunded or 0) > amount:
            facts = {"total": money.show(amount)}
            raise Invalid(
                "invalid_fields", [Problem("refund_above_sale", facts, "customer_refunded")]
            )
        if returned.customer_refunded:
            sale.corrected["refunded"] = returned.customer_refunded
        if task.round == sale.round:  # Once the supplier has paid it back, it is not to be bought.
            sale.again = sale.again | {"returned": True}
        tx.audit("sale.returned", tasks=[task_id], count=1)
        following.follow(tx, loaded.values())
        answered = [
            alert
            for alert in alerts.stopping([task]).get(task.id, ())
            if alert.code in ("canceled_after_order", "refund_asked")
        ]
        for alert in answered:
            alert.give(tx, "recorded")
        alerts.save(tx, answered)
        refunds.set_amounts(tx, order, returned.refund_asked or order.refund_asked, order.refunded)

    write_once(actor, Role.ADMIN, Replay("sale.return", key, (task_id, version, returned)), change)
