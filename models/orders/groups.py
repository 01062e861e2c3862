"""Each buyer's unpaid orders, to compare with that buyer's account on the marketplace."""

from collections import Counter
from typing import NamedTuple

from peewee import fn

from models.money import Fen
from models.orders import totals, waiting
from models.orders.tables import Order
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tables import TaskRow

# One write takes no more, so that it holds nobody else up.
MOST_AT_ONCE = 2000


class Payable(NamedTuple):
    orders: int
    total: Fen


class Group(NamedTuple):
    buyer: str
    unpaid: Payable
    payable: Payable  # Without those that are set aside.
    over_cap: int

    @property
    def can_be_marked(self) -> bool:
        return 0 < self.payable.orders <= MOST_AT_ONCE


def of(project_id: int) -> list[Group]:
    aside = _set_aside(project_id)
    dear = waiting.where(project_id, waiting.OVER_CAP).select(Order.buyer)
    over_cap = Counter(order.buyer for order in dear.limit(waiting.MOST_COUNTED))
    groups = []
    for each in totals.of_buyers(project_id):
        if each.unpaid:
            own = [order.total_price for order in aside if order.buyer == each.buyer]
            unpaid = Payable(each.unpaid, each.unpaid_price)
            payable = Payable(unpaid.orders - len(own), unpaid.total - sum(own))
            groups.append(Group(each.buyer, unpaid, payable, over_cap[each.buyer]))
    return groups


def payable(project_id: int, buyer: str) -> list[Order]:
    aside = _set_aside(project_id)
    unpaid = waiting.where(project_id, waiting.TO_PAY, Order.buyer == buyer)
    return [order for order in unpaid.limit(MOST_AT_ONCE + len(aside)) if order not in aside]


def newest(project_id: int) -> int:
    return int(waiting.where(project_id).select(fn.max(Order.id)).scalar() or 0)


def _set_aside(project_id: int) -> set[Order]:
    """Unpaid orders that should not be paid yet: under review, or of a sale that has changed."""
    of_project = TaskRow.select(TaskRow.id).where(TaskRow.project == project_id)
    return {
        order
        for reason in (TaskRow.status == NEEDS_REVIEW, waiting.WARNED)
        for order in Order.select().where(
            Order.task.in_(
                of_project.where(reason).order_by(TaskRow.id.desc()).limit(MOST_AT_ONCE)
            ),
            waiting.TO_PAY,
        )
    }
