"""Reading and writing orders. Every write comes here, which keeps the sum to pay in step."""

from collections.abc import Sequence
from typing import Any

from models import database, money
from models.access.writing import Write
from models.errors import NotFound
from models.orders.details import OrderDetails
from models.orders.tables import Order, OrderStatus
from models.tasks.store import Changes
from models.tasks.tasks import Task


def add(
    tx: Write, task: Task, stated: OrderDetails, cap: money.Fen, buyer: str, unexpected: bool
) -> Order:
    order = Order.create(
        project_id=tx.project_id,
        task_row=task.id,
        status=OrderStatus.UNPAID,
        total_price_cap=cap,
        buyer=buyer,
        unexpected=unexpected,
        created_at=tx.now,
        due_at=stated.pay_by or tx.now,
        **stated._asdict(),
    )
    _count_if_unpaid(order, +1)
    return order


def revise(tx: Write, order: Order, **values: Any) -> Changes:
    """Change an order that was read in this write, and return what changed."""
    old = {
        name: getattr(order, name) for name, new in values.items() if getattr(order, name) != new
    }
    if not old:
        return {}
    _count_if_unpaid(order, -1)
    for name in old:
        setattr(order, name, values[name])
    order.version += 1
    order.due_at = order.pay_by or order.created_at
    order.paid_at = (order.paid_at or tx.now) if order.status == OrderStatus.PAID else None
    order.save()
    _count_if_unpaid(order, +1)
    return {"payment" if name == "status" else name: (old[name], values[name]) for name in old}


def merge(reports: Sequence[Order]) -> Order:
    """Make one row of an order that was reported at several amounts. The history keeps them."""
    kept, *repeats = sorted(reports, key=lambda order: order.status != OrderStatus.PAID)
    for repeat in repeats:
        _count_if_unpaid(repeat, -1)
        repeat.delete_instance()
    # It takes the highest id, which SQLite would otherwise give to the next order.
    newest = max(order.id for order in reports)
    if newest != kept.id:
        version = max(order.version for order in reports) + 1
        Order.update(id=newest, version=version).where(Order.id == kept.id).execute()
    return Order.get_by_id(newest)


def of_task(task_row: int) -> list[Order]:
    return of_tasks([task_row]).get(task_row, [])


def of_tasks(task_rows: Sequence[int]) -> dict[int, list[Order]]:
    found: dict[int, list[Order]] = {}
    for order in Order.select().where(Order.task_row.in_(task_rows)).order_by(Order.id):
        found.setdefault(order.task_row, []).append(order)
    return found


def numbers(task_row: int) -> str:
    return " ".join(dict.fromkeys(order.order_number for order in of_task(task_row)))


def unpaid_total(project_id: int) -> tuple[int, money.Fen]:
    """How many orders are unpaid, and their sum."""
    sql = "SELECT orders, total_price FROM unpaid_total WHERE project_id = ?"
    orders, total = (database.rows(sql, project_id) or [(0, 0)])[0]
    return orders, total


def _count_if_unpaid(order: Order, sign: int) -> None:
    if order.status == OrderStatus.UNPAID:
        database.execute(
            """INSERT INTO unpaid_total VALUES (?, ?, ?) ON CONFLICT (project_id) DO UPDATE
               SET orders = unpaid_total.orders + excluded.orders,
                   total_price = unpaid_total.total_price + excluded.total_price""",
            order.project_id,
            sign,
            sign * order.total_price,
        )


def get(project_id: int, order_id: int) -> Order:
    if order := Order.get_or_none(id=order_id, project_id=project_id):
        return order
    raise NotFound("not_found")
