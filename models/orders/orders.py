"""Reading and writing orders. Every write comes here, which keeps what rests on them in step."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from models import clock, database, money, paging
from models.access.writing import Write
from models.chunks import chunked
from models.errors import Conflict, Invalid, NotFound, Problem
from models.orders import totals
from models.orders.details import OrderDetails
from models.orders.tables import (
    NOT_MERGED,
    Order,
    OrderStatus,
    Parcel,
    Shipping,
    UnknownOrder,
    UnknownState,
)
from models.tasks import tasks
from models.tasks.store import Changes
from models.tasks.tasks import Task

Revision = tuple[Order, Mapping[str, Any]]


# A task's history has other uses for these two names.
_IN_HISTORY = {"status": "payment", "shipping": "delivery"}
_LACKS_A_PARCEL = (Shipping.AWAITED, Shipping.UNTRACKED)
_REVISED = (
    *("status", "version", "order_number", "total_price", "pay_by", "due_at", "paid_at"),
    *("merged_into_id", "shipping", "to_ship", "refund_asked", "refunded"),
)
# A list changes thousands of orders under the lock, and peewee would build a query for each.
_UPDATE = f"UPDATE purchase_order SET {' = ?, '.join(_REVISED)} = ? WHERE id = ?"


def get(project_id: int, order_id: int) -> Order:
    """A merged order's id leads to the order that was kept."""
    if not (order := Order.get_or_none(id=order_id, project=project_id)):
        raise NotFound("not_found")
    return get(project_id, order.merged_into_id) if order.merged_into_id else order


def of_task(task_row: int) -> list[Order]:
    return of_tasks([task_row]).get(task_row, [])


def of_tasks(task_rows: Sequence[int]) -> dict[int, list[Order]]:
    found: dict[int, list[Order]] = {}
    for some in chunked(task_rows, 1000):
        for order in Order.select().where(Order.task.in_(some), NOT_MERGED).order_by(Order.id):
            found.setdefault(order.task_row, []).append(order)
    return found


def numbered(project_id: int, order_numbers: Collection[str]) -> dict[str, list[Order]]:
    """The orders that have these numbers. Several tasks may have been given the same one."""
    found: dict[str, list[Order]] = {}
    of_project = Order.select().where(Order.project == project_id, NOT_MERGED)
    for some in chunked(set(order_numbers), 1000):
        for order in sorted(of_project.where(Order.order_number.in_(some)), key=Order.get_id):
            found.setdefault(order.order_number, []).append(order)
    return found


def sharing_numbers(project_id: int, task_rows: Collection[int]) -> dict[str, list[Order]]:
    """Like `numbered`, for the numbers of these tasks' orders."""
    found: dict[str, dict[int, Order]] = {}
    own = Order.alias()
    for some in chunked(task_rows, 1000):
        theirs = own.select(own.order_number).where(own.task.in_(some), own.merged_into.is_null())
        same = Order.project == project_id, NOT_MERGED, Order.order_number.in_(theirs)
        for order in Order.select().where(*same):
            found.setdefault(order.order_number, {})[order.id] = order
    return {number: sorted(its.values(), key=Order.get_id) for number, its in found.items()}


def by_ids(project_id: int, ids: Iterable[str]) -> list[Order]:
    found = Order.select().where(Order.id.in_([*map(paging.row_id, ids)]), NOT_MERGED)
    return [order for order in found if order.project_id == project_id]


def as_seen(project_id: int, selected: Mapping[str, int]) -> list[Order]:
    """The orders given as id → version, unless any has changed since."""
    versions = {paging.row_id(id_): version for id_, version in selected.items()}
    found = by_ids(project_id, selected)
    if len(found) < len(versions):
        raise NotFound("not_found")
    if stale := tasks.by_rows([o.task_row for o in found if o.version != versions[o.id]]):
        problems = [Problem("order_changed", task_id=task.task_id) for task in stale]
        raise Conflict("orders_changed", problems)
    return found


def numbers(its_orders: Sequence[Order]) -> str:
    """What a task keeps of its orders, to be found by."""
    return " ".join(dict.fromkeys(order.order_number for order in its_orders))


def add(
    tx: Write, task: Task, stated: OrderDetails, cap: money.Fen, buyer: str, unexpected: bool
) -> Order:
    order = Order.create(
        project=tx.project_id,
        task=task.id,
        status=OrderStatus.UNPAID,
        total_price_cap=cap,
        buyer=buyer,
        marketplace=task.marketplace,
        store=task.store,
        unexpected=unexpected,
        created_at=tx.now,
        due_at=stated.pay_by or tx.now,
        **stated._asdict(),
    )
    totals.follow(tx.project_id, [(order, totals.NO_SHARE)])
    _no_longer_unknown(order)
    return order


def revise(tx: Write, order: Order, **values: Any) -> Changes:
    """Change an order that was read in this write, and return what changed."""
    return revise_all(tx, [(order, values)]).get(order.task_row, {})


def revise_all(tx: Write, revisions: Iterable[Revision]) -> dict[int, dict[str, Any]]:
    """The same for many, each given once. What changed is returned by task row."""
    changed: dict[int, dict[str, Any]] = {}
    written, shares = [], []
    for order, values in revisions:
        share, stood = totals.share(order), order.stands
        if not (old := _set(order, values, tx.now)):
            continue
        written.append([*(getattr(order, name) for name in _REVISED), order.id])
        shares.append((order, share))
        changed.setdefault(order.task_row, {}).update(
            {_IN_HISTORY.get(name, name): (was, getattr(order, name)) for name, was in old.items()}
        )
        if "order_number" in old:  # What was listed under the old number was of another order.
            Order.update(statement="{}").where(Order.id == order.id).execute()
            _no_longer_unknown(order)
        if order.stands != stood and order.shipping == Shipping.TRACKED:
            to_file = is_for_platform(order, tasks.at_row(order.task_row))
            unfiled = (Parcel.order == order) & Parcel.file.is_null()
            Parcel.update(to_file=to_file).where(unfiled).execute()
    if written:
        database.execute_many(_UPDATE, written)
        totals.follow(tx.project_id, shares)
    return changed


def merge(tx: Write, records: Sequence[Order]) -> Order:
    """Keep one of several records of an order: the one that has got furthest."""
    kept, *repeats = sorted(
        records, key=lambda order: (order.status != OrderStatus.PAID, not order.refunded, order.id)
    )
    for repeat in repeats:
        own = Parcel.select(Parcel.tracking_number).where(Parcel.order == kept)
        Parcel.delete().where(Parcel.order == repeat, Parcel.tracking_number.in_(own)).execute()
        if Parcel.update(order=kept).where(Parcel.order == repeat).execute():
            revise(tx, kept, shipping=Shipping.TRACKED)
        nothing = {"status": OrderStatus.LAPSED, "shipping": Shipping.AWAITED}
        revise(tx, repeat, merged_into_id=kept.id, refund_asked=0, refunded=0, **nothing)
    return kept


def is_for_platform(order: Order, task: Task) -> bool:
    """Whether the sales platform is to be told of this order's parcels."""
    return order.stands and bool(task.reference)


def _set(order: Order, values: Mapping[str, Any], now: clock.Instant) -> dict[str, Any]:
    """Give an order its new values and those that follow from them. Returns the old ones."""
    old = {name: was for name, new in values.items() if (was := getattr(order, name)) != new}
    if old:
        for name in old:
            setattr(order, name, values[name])
        _require_refunds_fit(order)
        paid = order.status == OrderStatus.PAID
        order.version += 1
        order.due_at = order.pay_by or order.created_at
        order.paid_at = (order.paid_at or now) if paid else None
        order.to_ship = paid and order.stands and order.shipping in _LACKS_A_PARCEL
    return old


def _require_refunds_fit(order: Order) -> None:
    most = max(order.refund_asked, order.refunded)
    if most and order.status != OrderStatus.PAID:
        raise Invalid("invalid_fields", [Problem("refund_needs_payment", field="payment")])
    if most > order.total_price:
        field = "refunded" if order.refunded == most else "refund_asked"
        facts = {"total": money.show(order.total_price)}
        raise Invalid("invalid_fields", [Problem("refund_above_total", facts, field)])


def _no_longer_unknown(order: Order) -> None:
    UnknownOrder.update(state=UnknownState.ASSIGNED, version=UnknownOrder.version + 1).where(
        UnknownOrder.project == order.project_id, UnknownOrder.order_number == order.order_number
    ).execute()
