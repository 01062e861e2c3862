"""The kinds of order that need someone, and how many there are of each."""

from typing import Any, NamedTuple

from peewee import SQL, ModelSelect, Select, fn

from models import clock, database
from models.money import Fen
from models.orders import filing, totals
from models.orders.tables import Order, Parcel, UnknownOrder, UnknownState
from models.paging import MOST_COUNTED
from models.tasks import tasks
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tables import AlertRow, Sale

LATE_AFTER = clock.DAY

_AFTER_THE_ORDER = ("canceled_after_order", "changed_after_order", "sale_changed")

# Each is written as its partial index is, without parameters, or the index would go unused.
TO_PAY = Order.status == SQL("'UNPAID'")
OVER_CAP = TO_PAY & (Order.total_price > Order.total_price_cap)
TO_SHIP = Order.to_ship
OWED = Order.refund_asked > Order.refunded
_IS_ASKED_ABOUT = SQL(f"""EXISTS (SELECT 1 FROM alert WHERE order_id = t1.order_id
    AND state = 'OPEN' AND code IN {filing.CODES})""")
_IS_CANCELED = SQL("""(SELECT canceled FROM sale WHERE sale.id = coalesce(t1.sale_id,
    (SELECT task.sale_id FROM purchase_order o JOIN task ON task.id = o.task_row
        WHERE o.id = t1.order_id)))""")


class Counts(NamedTuple):
    tasks_by_status: dict[str, int]
    alerts: int
    unknown: int
    to_pay: int
    to_pay_total: Fen
    to_ship: int
    late: int
    to_file: int  # Parcels that the sales platform has not been told of.
    refunds_owed: int
    orders: int

    @property
    def tasks_to_review(self) -> int:
        return self.tasks_by_status[NEEDS_REVIEW]

    @property
    def to_review(self) -> int:
        return self.tasks_to_review + self.alerts + self.unknown


def counts(project_id: int, now: clock.Instant, store: int | None = None) -> Counts:
    """Orders that nobody authorized belong to no store, and count for each."""
    buyers = totals.of_accounts(project_id, store)
    asked, unknown_, late_, refunds = count_each(
        alerts(project_id, "orders", store),
        unknown(project_id),
        where(project_id, late(now), store=store),
        where(project_id, OWED, store=store),
    )
    return Counts(
        tasks_by_status=tasks.status_counts(project_id, store),
        alerts=asked,
        unknown=unknown_,
        to_pay=sum(each.unpaid for each in buyers),
        to_pay_total=sum(each.unpaid_price for each in buyers),
        to_ship=sum(each.to_ship for each in buyers),
        late=late_,
        to_file=count(to_file(project_id, store)),
        refunds_owed=refunds,
        orders=sum(each.orders for each in buyers),
    )


def owed(project_id: int, store: int | None = None) -> Fen:
    return sum(order.owed for order in where(project_id, OWED, store=store).limit(MOST_COUNTED))


def where(project_id: int, *conditions: Any, store: int | None = None) -> "ModelSelect[Order]":
    found = Order.select().where(Order.project == project_id, *conditions)
    return found.where(Order.store == store) if store else found


def late(now: clock.Instant) -> Any:
    return TO_SHIP & (Order.paid_at < now - LATE_AFTER)


def unknown(project_id: int) -> "ModelSelect[UnknownOrder]":
    return UnknownOrder.select().where(
        UnknownOrder.project == project_id, UnknownOrder.state == UnknownState.OPEN
    )


def alerts(project_id: int, only: str = "", store: int | None = None) -> "ModelSelect[AlertRow]":
    """The open ones: all, those of one code, or those about "orders" or else about "sales"."""
    found = AlertRow.select().where(AlertRow.project == project_id, AlertRow.state == SQL("'OPEN'"))
    if store:
        found = found.where(
            fn.EXISTS(Sale.select(Sale.id).where(Sale.id == AlertRow.sale, Sale.store == store))
        )
    is_bought = AlertRow.order_id.is_null(False) | AlertRow.code.in_(_AFTER_THE_ORDER)
    parts = {"orders": is_bought, "sales": ~is_bought}
    return found.where(parts.get(only, AlertRow.code == only)) if only else found


def to_file(project_id: int, store: int | None = None) -> "ModelSelect[Parcel]":
    return _unfiled(project_id, store).where(~_IS_ASKED_ABOUT)


def held_back(project_id: int, store: int) -> "ModelSelect[Parcel]":
    """They go into a file once their alerts are answered."""
    return _unfiled(project_id, store).where(_IS_ASKED_ABOUT)


def _unfiled(project_id: int, store: int | None) -> "ModelSelect[Parcel]":
    found = Parcel.select().where(Parcel.project == project_id, Parcel.to_file, ~_IS_CANCELED)
    return found.where(Parcel.store == store) if store else found


def count(query: "ModelSelect[Any]") -> int:
    return count_each(query)[0]


def count_each(*queries: "ModelSelect[Any]") -> tuple[int, ...]:
    found = (query.select(SQL("1")).limit(MOST_COUNTED).alias("_wrapped") for query in queries)
    counted = Select(columns=[Select([each], [fn.COUNT(SQL("1"))]) for each in found])
    return tuple(database.tuples(counted)[0])
