"""What tasks are expected to earn, for the person who authorizes them."""

from collections.abc import Sequence
from typing import NamedTuple

from models import database
from models.money import Fen
from models.tasks.states import ABANDONED, ORDERED, PAID
from models.tasks.tasks import Task

# What is not ordered yet counts at its cap, so a part that has none leaves the margin unknown.
_OF_SALES = """SELECT earning.sale_id,
        CASE WHEN count(*) = count(total_price_cap) THEN
            min(expected + amount - customer_refunded - fee - cost + refunded) END,
        min(part) <> max(part)
    FROM earning CROSS JOIN task WHERE task.sale_id = earning.sale_id AND status <> 'CANCELED'
    AND sales > unpriced AND earning.sale_id IN ({}) GROUP BY earning.sale_id"""


class Prospect(NamedTuple):
    margin: Fen | None = None
    is_of_set: bool = False  # Then the margin is that of the whole set.


class Total(NamedTuple):
    margin: Fen | None
    unknown: int  # The tasks that are left out of it.


def of(some: Sequence[Task]) -> dict[int, Prospect]:
    """By task row."""
    priced = {task.sale_id for task in some if task.sale_amount is not None}
    of_sale = {row[0]: Prospect(*row[1:]) for row in database.rows_among(_OF_SALES, priced)}
    found = dict.fromkeys((task.id for task in some), unknown := Prospect())
    for task in (task for task in some if task.status not in ABANDONED):
        if not task.round:
            found[task.id] = of_sale.get(task.sale_id, unknown)
        # A reshipment earns nothing. Once it is ordered, its cost is in its sale's margin.
        elif task.total_price_cap and task.status not in (ORDERED, PAID):
            found[task.id] = Prospect(-task.total_price_cap)
    return found


def total(some: Sequence[Task]) -> Total:
    """A set counts once, however many of its parts are among them."""
    found = of(some)
    known = [(task, its) for task in some if (its := found[task.id].margin) is not None]
    once = {(task.sale_id, task.round and task.id): margin for task, margin in known}
    return Total(sum(once.values()) if once else None, len(some) - len(known))
