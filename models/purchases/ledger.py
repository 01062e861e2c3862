"""Every operation writes orders through here, which keeps the sum to pay in step with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from models import clock, database, installation, money
from models.access.writing import Write
from models.errors import Invalid, Rule, parse_fields, required
from models.purchases import fields
from models.purchases.states import Payment
from models.purchases.store import Changes
from models.purchases.tables import Order
from models.purchases.tasks import Task


class Placed(NamedTuple):
    """An order, as a buyer or an admin states it."""

    order_number: str
    total_price: money.Fen
    pay_by: clock.Instant | None = None


def parse_placed(typed: Mapping[str, str]) -> Placed:
    rules: dict[str, Rule] = {
        "order_number": required(fields.order_number),
        "total_price": required(money.parse),
        "pay_by": _deadline,
    }
    return Placed(**parse_fields(rules, typed))


def parse_reported(typed: Mapping[str, str]) -> Placed:
    """For a program, which cannot mend its report: an unreadable deadline loses no order."""
    try:
        return parse_placed(typed)
    except Invalid:
        return parse_placed({**typed, "pay_by": ""})


def _deadline(typed: str) -> clock.Instant | None:
    """To the minute, as it is shown, so that saving a form unchanged changes nothing."""
    at = clock.parse_moment(typed, installation.current().settings.timezone)
    return at and at - at % clock.MINUTE


def as_changes(placed: Placed) -> Changes:
    return {name: (None, value) for name, value in placed._asdict().items() if value}


def add(
    tx: Write, task: Task, placed: Placed, cap: money.Fen, buyer: str, unexpected: bool
) -> Order:
    order = Order.create(
        project_id=tx.project_id,
        task_row=task.id,
        status=Payment.UNPAID,
        total_price_cap=cap,
        buyer=buyer,
        unexpected=unexpected,
        created_at=tx.now,
        due_at=placed.pay_by or tx.now,
        **placed._asdict(),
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
    order.paid_at = (order.paid_at or tx.now) if order.status == Payment.PAID else None
    order.save()
    _count_if_unpaid(order, +1)
    return {"payment" if name == "status" else name: (old[name], values[name]) for name in old}


def merge(reports: Sequence[Order]) -> Order:
    """Make one row of an order that was reported at several amounts. The history keeps them."""
    kept, *repeats = sorted(reports, key=lambda order: order.status != Payment.PAID)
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


def flags(orders: Sequence[Order]) -> dict[int, list[str]]:
    """What a person should know about each order before paying it."""
    if not orders:
        return {}
    wanted = {order.order_number for order in orders}
    times = Counter(
        database.rows(
            f"""SELECT order_number FROM purchase_order
                WHERE project_id = ? AND order_number IN ({database.marks(wanted)})""",
            orders[0].project_id,
            *wanted,
        )
    )
    repeated = _beside_another([order.id for order in orders])
    return {
        order.id: [
            *["over_cap"] * (order.total_price > order.total_price_cap),
            *["repeated_number"] * (times[order.order_number,] > 1),
            *["unexpected"] * order.unexpected,
            *["another_order"] * (order.id in repeated),
        ]
        for order in orders
    }


def _beside_another(ids: Sequence[int]) -> set[int]:
    """Those of the orders whose task, or a twin of it, has another that has not lapsed."""
    found = database.rows(
        f"""SELECT o.id FROM purchase_order o JOIN task ON task.id = o.task_row
            LEFT JOIN task twin
                ON twin.project_id = task.project_id AND twin.match_key = task.match_key
            JOIN purchase_order other ON other.task_row = coalesce(twin.id, task.id)
            WHERE o.id IN ({database.marks(ids)})
                AND other.id <> o.id AND other.status <> 'LAPSED'""",
        *ids,
    )
    return {id_ for (id_,) in found}


def unpaid_total(project_id: int) -> tuple[int, money.Fen]:
    """How many orders are unpaid, and their sum."""
    sql = "SELECT orders, total_price FROM unpaid_total WHERE project_id = ?"
    orders, total = (database.rows(sql, project_id) or [(0, 0)])[0]
    return orders, total


def _count_if_unpaid(order: Order, sign: int) -> None:
    if order.status == Payment.UNPAID:
        database.execute(
            """INSERT INTO unpaid_total VALUES (?, ?, ?) ON CONFLICT (project_id) DO UPDATE
               SET orders = unpaid_total.orders + excluded.orders,
                   total_price = unpaid_total.total_price + excluded.total_price""",
            order.project_id,
            sign,
            sign * order.total_price,
        )
