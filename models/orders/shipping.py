"""The parcels of an order."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from models import database
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.chunks import chunked
from models.errors import Conflict, Invalid, Problem
from models.orders import filing, following, orders
from models.orders.tables import Order, Parcel, Shipping
from models.orders.tracking import Tracking
from models.sales.stored import StoredSale
from models.tasks import tasks
from models.tasks.tasks import Task

# A platform cannot have taken a parcel with no carrier, so one that gains it is filed again.
_INSERT = """INSERT INTO parcel
    (project_id, store, order_id, carrier, tracking_number, created_at, to_file)
    VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (order_id, tracking_number) DO UPDATE SET carrier = excluded.carrier,
        to_file = parcel.to_file OR parcel.file_id IS NOT NULL, file_id = NULL"""


Arrival = tuple[Order, Task, Sequence[Tracking]]


def parcels_of(order_ids: Collection[int]) -> dict[int, list[Parcel]]:
    found: dict[int, list[Parcel]] = {}
    for some in chunked(order_ids, 1000):
        for parcel in sorted(Parcel.select().where(Parcel.order.in_(some)), key=Parcel.get_id):
            found.setdefault(parcel.order_id, []).append(parcel)
    return found


def add_parcel(actor: Actor, key: str, order_id: int, *parcels: Tracking) -> None:

    def change(tx: Write) -> None:
        order = orders.get(tx.project_id, order_id)
        if not order.stands:
            raise Conflict("order_is_over")
        if not (new := lacking(parcels, parcels_of([order.id]).get(order.id, []))):
            raise Invalid("invalid_fields", [Problem("parcel_known", field="tracking_number")])
        following.follow(tx, attach(tx, [(order, tasks.at_row(order.task_row), new)]))

    write_once(actor, Role.CLERK, Replay("parcel.add", key, (order_id, parcels)), change)


def add_from_stock(tx: Write, sale: StoredSale, parcel: Tracking) -> None:
    """It has no order's page to be corrected on, so what looks like a slip is refused."""
    customer = filing.Customer(sale.store, sale.wish.reference, None)
    if not parcel.carrier or filing.is_anothers(tx.project_id, parcel.tracking_number, customer):
        code = "parcel_of_another" if parcel.carrier else "carrier_missing"
        raise Invalid("invalid_fields", [Problem(code, field="tracking_number")])
    kept = {"store": sale.store, "created_at": tx.now, "to_file": bool(sale.wish.reference)}
    Parcel.create(project=tx.project_id, sale=sale.id, **parcel._asdict(), **kept)


def remove_parcel(actor: Actor, key: str, order_id: int, parcel_id: int) -> bool:
    """Take back a mistyped parcel, and return whether a shipments file has had it."""

    def change(tx: Write) -> bool:
        order = orders.get(tx.project_id, order_id)
        parcels = parcels_of([order.id]).get(order.id, [])
        if not (parcel := next((p for p in parcels if p.id == parcel_id), None)):
            raise Conflict("changed_meanwhile")
        detach(tx, order, [parcel.tracking_number])
        return parcel.file_id is not None

    replay = Replay("parcel.remove", key, (order_id, parcel_id))
    return bool(write_once(actor, Role.CLERK, replay, change).result)


def set_needed(actor: Actor, key: str, selected: Mapping[str, int], needed: bool) -> dict[str, int]:
    """Take orders off To ship without a parcel, or put them back. Returns their new versions."""

    def change(tx: Write) -> dict[str, int]:
        some = orders.as_seen(tx.project_id, selected)
        some = [order for order in some if order.shipping != Shipping.TRACKED]
        values = {"shipping": Shipping.AWAITED if needed else Shipping.NOT_NEEDED}
        following.revise(tx, [(order, values) for order in some])
        return {str(order.id): order.version for order in some}

    replay = Replay("parcels.needed", key, (selected, needed))
    return dict(write_once(actor, Role.CLERK, replay, change).result)


def lacking(offered: Collection[Tracking], parcels: Collection[Parcel]) -> list[Tracking]:
    """Those that are new, or that name the carrier of a parcel which has none."""
    carriers = {parcel.tracking_number: parcel.carrier for parcel in parcels}
    found = {}
    for each in offered:
        number = each.tracking_number
        if number not in carriers or (each.carrier and not carriers[number]):
            found[number], carriers[number] = each, each.carrier
    return list(found.values())


def attach(tx: Write, arrivals: Sequence[Arrival]) -> dict[int, dict[str, Any]]:
    """Store parcels that orders are `lacking`, and return the changes by task row."""
    rows = [
        (tx.project_id, order.store, order.id, *each, tx.now, orders.is_for_platform(order, task))
        for order, task, new in arrivals
        for each in new
    ]
    database.execute_many(_INSERT, rows)
    orders.revise_all(tx, [(order, {"shipping": Shipping.TRACKED}) for order, *_ in arrivals])
    return {
        task.id: {"tracking_number": (None, ", ".join(" ".join(each).strip() for each in new))}
        for _, task, new in arrivals
    }


def detach(tx: Write, order: Order, numbers: Sequence[str]) -> None:
    """Without its last parcel, an order waits for one again."""
    Parcel.delete().where(Parcel.order == order, Parcel.tracking_number.in_(numbers)).execute()
    if not parcels_of([order.id]):
        orders.revise(tx, order, shipping=Shipping.AWAITED)
    following.follow(tx, {order.task_row: {"tracking_number": (", ".join(numbers), None)}})
