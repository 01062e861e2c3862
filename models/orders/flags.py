"""What a person should know about an order before paying it."""

from collections.abc import Mapping, Sequence

from models import clock
from models.buying.tables import Attempt
from models.orders import numbers, orders, waiting
from models.orders.tables import STANDS, Order, OrderStatus
from models.tasks import tasks
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task


def of(some: Sequence[Order], its_tasks: Mapping[int, Task] | None = None) -> dict[int, list[str]]:
    """By order id. The tasks are given by row, if the caller has read them."""
    if not some:
        return {}
    its_tasks, now = its_tasks or tasks.keyed([order.task_row for order in some]), clock.now()
    same_number = orders.numbered(some[0].project_id, [order.order_number for order in some])
    repeated = _beside_another([order.id for order in some])
    permitted = _permitted([order.task_row for order in some if order.unexpected])

    def flags(order: Order) -> list[str]:
        task, unpaid = its_tasks[order.task_row], order.status == OrderStatus.UNPAID
        had_permission = (order.task_row, order.buyer) in permitted
        holds = {
            "over_cap": order.total_price > order.total_price_cap,
            "repeated_number": len(same_number.get(order.order_number, ())) > 1,
            "late" if had_permission else "unexpected": order.unexpected,
            "another_order": order.id in repeated,
            "other_total": order.other_total,
            "odd_number": unpaid and not numbers.looks_right(task.marketplace, order.order_number),
            "past_deadline": unpaid and order.pay_by and order.pay_by < now,
            "no_parcel_yet": order.to_ship and (order.paid_at or now) < now - waiting.LATE_AFTER,
        }
        # An order that is over asks nothing of anyone, unless it is in doubt.
        found = [*of_sale(task, order), *filter(holds.get, holds)] if order.stands else []
        return found + [order.doubt] * (order.doubt not in ("", *found))

    return {order.id: flags(order) for order in some}


def of_sale(task: Task, order: Order | None) -> list[str]:
    """How the sale has changed since the purchase, with what that means for its order."""
    advice = f".{order.status}" if order and order.stands and not order.refund_asked else ""
    advised = (tasks.CUSTOMER_CANCELED, tasks.SALE_CHANGED)
    return [warning + advice * (warning in advised) for warning in task.warnings.split()]


def _permitted(task_rows: Sequence[int]) -> set[tuple[int, str]]:
    """Who had permission to submit each of the tasks."""
    if not task_rows:
        return set()
    fenced = Attempt.select().where(Attempt.task.in_(task_rows), ~Attempt.fenced_at.is_null())
    return {(attempt.task_row, attempt.buyer) for attempt in fenced}


def _beside_another(ids: Sequence[int]) -> set[int]:
    """Those of the orders whose task, or a twin of it, has another that stands."""
    own, twin = Order.alias(), TaskRow.alias()
    found = (
        own.select(own.id)
        .join(TaskRow, on=TaskRow.id == own.task)
        .join(twin, on=twin.sale == TaskRow.sale)
        .join(Order, on=Order.task == twin.id)
        .where(own.id.in_(ids), Order.id != own.id, STANDS)
    )
    return {order.id for order in found}
