"""What a person should know about an order before paying it."""

from collections import Counter
from collections.abc import Sequence

from models import database
from models.orders.tables import Order


def of(orders: Sequence[Order]) -> dict[int, list[str]]:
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
