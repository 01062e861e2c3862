"""What a person should know about an order before paying it: its alerts, and a few remarks."""

from collections.abc import Mapping, Sequence

from models import clock
from models.buying.tables import Attempt
from models.orders import numbers, orders, waiting
from models.orders.tables import Order, OrderStatus
from models.tasks import alerts, tasks
from models.tasks.tasks import Task


def of(some: Sequence[Order], its_tasks: Mapping[int, Task] | None = None) -> dict[int, list[str]]:
    """By order id. The tasks are given by row, if the caller has read them."""
    if not some:
        return {}
    its_tasks, now = its_tasks or tasks.keyed([order.task_row for order in some]), clock.now()
    same_number = orders.numbered(some[0].project_id, [order.order_number for order in some])
    asked = alerts.stopping(list(its_tasks.values()))
    permitted = _permitted([order.task_row for order in some if order.unexpected])

    def flags(order: Order) -> list[str]:
        task, unpaid = its_tasks[order.task_row], order.status == OrderStatus.UNPAID
        found = [each.code for each in asked.get(task.id, ()) if each.order_id in (None, order.id)]
        is_shared = len(same_number.get(order.order_number, ())) > 1
        had_permission = (order.task_row, order.buyer) in permitted
        remarks = {
            "over_cap": order.total_price > order.total_price_cap,
            "shared_number": is_shared and "repeated_number" not in found,
            "late" if had_permission else "unexpected": order.unexpected,
            "odd_number": unpaid and not numbers.looks_right(task.marketplace, order.order_number),
            "past_deadline": unpaid and order.pay_by and order.pay_by < now,
            "no_parcel_yet": order.to_ship and (order.paid_at or now) < now - waiting.LATE_AFTER,
        }
        # An order that is over needs no remarks.
        return list(dict.fromkeys([*found, *filter(remarks.get, remarks if order.stands else ())]))

    return {order.id: flags(order) for order in some}


def _permitted(task_rows: Sequence[int]) -> set[tuple[int, str]]:
    """Who had permission to submit each of the tasks."""
    if not task_rows:
        return set()
    fenced = Attempt.select().where(Attempt.task.in_(task_rows), ~Attempt.fenced_at.is_null())
    return {(attempt.task_row, attempt.buyer) for attempt in fenced}
