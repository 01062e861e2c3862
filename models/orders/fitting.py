"""Which unknown orders could be the answer for which tasks under review. A person decides.

An order fits if its amount is the one that the buyer saw at the checkout. Failing any such, one
fits that is within the cap and at least half of what was seen: a coupon may have been taken off.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from models.buying import attempts
from models.money import Fen
from models.orders import unknown
from models.orders.listed import Progress
from models.orders.tables import UnknownOrder
from models.paging import MOST_COUNTED
from models.tasks import listing
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tasks import Task

Item = TypeVar("Item")

MOST_OFFERED = 3


def can_fit(progress: str) -> bool:
    """No goods come of an order that was canceled or refunded."""
    return progress not in (Progress.LAPSED, Progress.REFUNDED)


def tasks_for(project_id: int, totals: Sequence[Fen | None]) -> dict[Fen | None, list[Task]]:
    """The tasks that an order of each amount fits."""
    if not totals:
        return {}
    wanted = listing.Filter(status=NEEDS_REVIEW, per_page=100)
    seen = _seen(listing.find(project_id, wanted).page.items)
    return {
        total: _closest({task: _gap(task, price, total) for task, price in seen.items()})
        for total in set(totals)
    }


def orders_for(project_id: int, some: Sequence[Task]) -> dict[int, list[UnknownOrder]]:
    """The orders that fit each task, by its row."""
    if not some:
        return {}
    strays = unknown.page(project_id, None, MOST_COUNTED).items
    among = [each for each in strays if can_fit(each.progress)]
    return {
        task.id: _closest({order: _gap(task, price, order.total_price) for order in among})
        for task, price in _seen(some).items()
    }


def _seen(some: Sequence[Task]) -> dict[Task, Fen]:
    checkouts = {row: each.checkout_total for row, each in attempts.buyers_to_ask(some).items()}
    return {task: checkouts.get(task.id) or task.total_price_cap or 0 for task in some}


def _gap(task: Task, seen: Fen, total: Fen | None) -> Fen | None:
    fits = total and seen <= 2 * total and total <= (task.total_price_cap or 0)
    return abs(total - seen) if total and fits else None


def _closest(gaps: Mapping[Item, Fen | None]) -> list[Item]:
    fitting = {item: gap for item, gap in gaps.items() if gap is not None}
    exact = [item for item, gap in fitting.items() if not gap]
    return (exact or sorted(fitting, key=fitting.__getitem__))[:MOST_OFFERED]
