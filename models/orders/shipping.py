"""The parcels of an order. A tracking number is text: it may have letters and leading zeros."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from models import database, text
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.chunks import chunked
from models.errors import Conflict, Invalid, Problem
from models.orders import following, orders
from models.orders.tables import Order, Parcel, Shipping
from models.rules import parse_fields, required
from models.tasks import goods, tasks
from models.tasks.tasks import Task

_BETWEEN_NUMBERS = re.compile(r"[,;、/|\n]|(?<=[0-9]{8}) +(?=[A-Za-z]*[0-9]{8})")
# What stands before a number: its label or its carrier, and a spreadsheet's text mark.
_LABELLED = re.compile(r"(?:(?P<label>[^:0-9]*):|(?P<name>[\u4e00-\u9fff]+))? *['`]*(?P<number>.*)")
_NUMBER = re.compile(r"(?=.*[0-9])[0-9A-Za-z][0-9A-Za-z-]{0,63}")
_NO_CARRIER = re.compile(r"no\.?|.*[号码]", re.IGNORECASE)
_BLANKS = {"-", "--", "无", "暂无", "未发货", "无需物流", "null", "none"}
_INSERT = """INSERT INTO parcel
    (project_id, order_id, carrier, tracking_number, created_at, to_file)
    VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (order_id, tracking_number) DO UPDATE SET carrier = excluded.carrier"""


class Tracking(NamedTuple):
    carrier: str
    tracking_number: str


Arrival = tuple[Order, Task, Sequence[Tracking]]


def parse(typed: Mapping[str, str], *, needed: bool = True) -> list[Tracking]:
    """The parcels in a carrier and a tracking number. Each of the two may list several."""
    rules = {
        "carrier": partial(text.line, limit=200),
        "tracking_number": required(_tracking) if needed else _tracking,
    }
    values = parse_fields(rules, typed)
    parcels: list[Tracking] = values["tracking_number"]
    carriers = [each for each in _pieces(values["carrier"]) if each.lower() not in _BLANKS]
    if len(carriers) != len(parcels):
        carriers = [carriers[0] if len(set(carriers)) == 1 else ""] * len(parcels)
    return [
        Tracking(parcel.carrier or carrier, parcel.tracking_number)
        for parcel, carrier in zip(parcels, carriers, strict=True)
    ]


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


def remove_parcel(actor: Actor, key: str, order_id: int, parcel_id: int) -> bool:
    """Take back a mistyped parcel, and return whether a shipments file has had it."""

    def change(tx: Write) -> bool:
        order = orders.get(tx.project_id, order_id)
        parcels = parcels_of([order.id]).get(order.id, [])
        if not (parcel := next((p for p in parcels if p.id == parcel_id), None)):
            raise Conflict("changed_meanwhile")
        parcel.delete_instance()
        if len(parcels) == 1:
            orders.revise(tx, order, shipping=Shipping.AWAITED)
        following.follow(tx, {order.task_row: {"tracking_number": (parcel.tracking_number, None)}})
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
        (tx.project_id, order.id, *each, tx.now, orders.is_for_platform(order, task))
        for order, task, new in arrivals
        for each in new
    ]
    database.execute_many(_INSERT, rows)
    orders.revise_all(tx, [(order, {"shipping": Shipping.TRACKED}) for order, *_ in arrivals])
    return {
        task.id: {"tracking_number": (None, ", ".join(" ".join(each).strip() for each in new))}
        for _, task, new in arrivals
    }


def _tracking(typed: str) -> list[Tracking]:
    found = []
    for piece in _pieces(text.lines(typed, 1000)):
        if piece.lower() in _BLANKS or not (match := _LABELLED.fullmatch(piece)):
            continue
        number = goods.refuse_rounded(match["number"].replace(" ", "")).upper()
        if not _NUMBER.fullmatch(number):
            raise Invalid("not_a_tracking_number")
        label = (match["label"] or match["name"] or "").strip()
        found.append(Tracking("" if _NO_CARRIER.fullmatch(label) else label, number))
    return found


def _pieces(typed: str) -> list[str]:
    return [each.strip() for each in _BETWEEN_NUMBERS.split(text.narrow(typed)) if each.strip()]
