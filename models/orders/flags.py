"""What a person should know about an order before paying it."""

from collections.abc import Sequence

from models.buying.tables import Attempt
from models.orders import orders
from models.orders.tables import STANDS, Order
from models.tasks.tables import TaskRow


def of(some: Sequence[Order]) -> dict[int, list[str]]:
    if not some:
        return {}
    same_number = orders.numbered(some[0].project_id, [order.order_number for order in some])
    repeated = _beside_another([order.id for order in some])
    permitted = _permitted([order.task_row for order in some if order.unexpected])
    return {
        order.id: [
            *["over_cap"] * (order.total_price > order.total_price_cap),
            *["repeated_number"] * (len(same_number.get(order.order_number, ())) > 1),
            *["late" if (order.task_row, order.buyer) in permitted else "unexpected"]
            * order.unexpected,
            *["another_order"] * (order.id in repeated),
            *["other_total"] * bool(order.other_total),
            *[order.doubt] * bool(order.doubt),
        ]
        for order in some
    }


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
        .join(TaskRow, on=TaskRow.id == own.task_row)
        .join(twin, on=twin.sale == TaskRow.sale)
        .join(Order, on=Order.task_row == twin.id)
        .where(own.id.in_(ids), Order.id != own.id, STANDS)
    )
    return {order.id for order in found}
