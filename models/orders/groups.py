"""The unpaid orders of each buyer's account on each marketplace, to compare with that account."""

from collections import defaultdict
from typing import NamedTuple

from peewee import SQL, fn

from models import database
from models.money import Fen
from models.orders import totals, waiting
from models.orders.tables import Order
from models.tasks.states import NEEDS_REVIEW

# One write takes no more, so that it holds nobody else up.
MOST_AT_ONCE = 2000

_UNPAID_OF = """SELECT o.id, o.buyer, o.marketplace, o.total_price FROM ({}) AS found
    JOIN purchase_order o ON o.task_row = found.id WHERE o.status = 'UNPAID'"""
_UNDER_REVIEW = f"""SELECT id FROM task WHERE project_id = ? AND status = '{NEEDS_REVIEW}'
    ORDER BY id DESC LIMIT {MOST_AT_ONCE}"""
_WITH_AN_ALERT = f"""SELECT task.id FROM (SELECT * FROM alert WHERE project_id = ?
        AND state = 'OPEN' AND code <> 'unbought' ORDER BY id DESC LIMIT {MOST_AT_ONCE}) AS a
    JOIN task ON task.sale_id IN (a.sale_id, a.other_id)
    WHERE coalesce(a.task_row, task.id) = task.id"""
_IS_SET_ASIDE = """EXISTS (SELECT 1 FROM task WHERE task.id = t1.task_row AND (
    status = 'NEEDS_REVIEW'
    OR EXISTS (SELECT 1 FROM alert WHERE state = 'OPEN' AND sale_id = task.sale_id
        AND coalesce(task_row, task.id) = task.id)
    OR EXISTS (SELECT 1 FROM alert WHERE state = 'OPEN' AND other_id = task.sale_id)))"""


class Payable(NamedTuple):
    orders: int
    total: Fen


class Group(NamedTuple):
    buyer: str
    marketplace: str
    unpaid: Payable
    payable: Payable  # Without those that have an alert or are under review.

    @property
    def can_be_marked(self) -> bool:
        return 0 < self.payable.orders <= MOST_AT_ONCE


def of(project_id: int) -> list[Group]:
    aside: dict[tuple[str, str], dict[int, Fen]] = defaultdict(dict)
    for reason in (_UNDER_REVIEW, _WITH_AN_ALERT):
        for id_, buyer, marketplace, total in database.rows(_UNPAID_OF.format(reason), project_id):
            aside[buyer, marketplace][id_] = total
    groups = []
    for each in totals.of_accounts(project_id):
        if each.unpaid:
            own = aside[each.buyer, each.marketplace]
            unpaid = Payable(each.unpaid, each.unpaid_price)
            payable = Payable(unpaid.orders - len(own), unpaid.total - sum(own.values()))
            groups.append(Group(each.buyer, each.marketplace, unpaid, payable))
    return groups


def payable(project_id: int, buyer: str, marketplace: str) -> list[Order]:
    """With no marketplace, all of the buyer's."""
    unpaid = waiting.where(project_id, waiting.TO_PAY, Order.buyer == buyer, ~SQL(_IS_SET_ASIDE))
    unpaid = unpaid.where(Order.marketplace == marketplace) if marketplace else unpaid
    return list(unpaid.limit(MOST_AT_ONCE + 1))


def newest(project_id: int) -> int:
    return int(waiting.where(project_id).select(fn.max(Order.id)).scalar() or 0)
