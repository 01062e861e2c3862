"""The kinds of order that need someone, and how many there are of each."""

from typing import Any, NamedTuple

from peewee import SQL, ModelSelect

from models import clock
from models.money import Fen
from models.orders import totals
from models.orders.tables import Order, Parcel, UnknownOrder, UnknownState
from models.tasks import tasks
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tables import TaskRow

# Counts that are not stored stop here, so that a neglected list slows no page.
MOST_COUNTED = 1000
LATE_AFTER = clock.DAY

# Each is written as its partial index is, without parameters, or the index would go unused.
TO_PAY = Order.status == SQL("'UNPAID'")
OVER_CAP = TO_PAY & (Order.total_price > Order.total_price_cap)
TO_SHIP = Order.to_ship
OWED = Order.refund_asked > Order.refunded
IN_DOUBT = (Order.doubt != SQL("''")) | Order.other_total.is_null(False)
WARNED = TaskRow.warnings != SQL("''")


class Counts(NamedTuple):
    tasks_to_review: int
    in_doubt: int  # A later report contradicts the order, or gives another amount.
    unknown: int
    warned: int  # The sale was canceled or changed after the purchase.
    to_pay: int
    to_pay_total: Fen
    to_ship: int
    late: int
    to_file: int  # Parcels that the sales platform has not been told of.
    refunds_owed: int
    orders: int

    @property
    def to_review(self) -> int:
        return self.tasks_to_review + self.in_doubt + self.unknown + self.warned


def counts(project_id: int, now: clock.Instant) -> Counts:
    buyers = totals.of_buyers(project_id)
    return Counts(
        tasks_to_review=tasks.status_counts(project_id)[NEEDS_REVIEW],
        in_doubt=count(where(project_id, IN_DOUBT)),
        unknown=count(unknown(project_id)),
        warned=count(warned(project_id)),
        to_pay=sum(each.unpaid for each in buyers),
        to_pay_total=sum(each.unpaid_price for each in buyers),
        to_ship=sum(each.to_ship for each in buyers),
        late=count(where(project_id, late(now))),
        to_file=count(to_file(project_id)),
        refunds_owed=count(where(project_id, OWED)),
        orders=sum(each.orders for each in buyers),
    )


def owed(project_id: int) -> Fen:
    return sum(order.owed for order in where(project_id, OWED).limit(MOST_COUNTED))


def where(project_id: int, *conditions: Any) -> "ModelSelect[Order]":
    return Order.select().where(Order.project == project_id, *conditions)


def late(now: clock.Instant) -> Any:
    return TO_SHIP & (Order.paid_at < now - LATE_AFTER)


def unknown(project_id: int) -> "ModelSelect[UnknownOrder]":
    return UnknownOrder.select().where(
        UnknownOrder.project == project_id, UnknownOrder.state == UnknownState.OPEN
    )


def warned(project_id: int) -> "ModelSelect[TaskRow]":
    return tasks.where(project_id, WARNED)


def to_file(project_id: int) -> "ModelSelect[Parcel]":
    return Parcel.select().where(Parcel.project == project_id, Parcel.to_file)


def count(query: "ModelSelect[Any]") -> int:
    return int(query.select(SQL("1")).limit(MOST_COUNTED).count())
