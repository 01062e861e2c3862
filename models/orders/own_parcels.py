"""A buyer's own paid orders that lack a parcel. Only their account shows the tracking numbers."""

from peewee import ModelSelect, Tuple

from models import paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, NotFound, Problem
from models.orders import concerns, filing, following, orders, shipping, tracking, waiting
from models.orders.tables import Order
from models.orders.tracking import Tracking
from models.paging import MOST_COUNTED
from models.rules import parse_fields, required
from models.tasks import tasks

PAGE = 10


def count(actor: Actor) -> int:
    """Tasks that were bought in one order count once."""
    found = _own(actor).where(waiting.TO_SHIP).order_by(Order.paid_at, Order.id)
    return len(set(found.select(Order.order_number).limit(MOST_COUNTED).scalars()))


def page(actor: Actor, after: int | None) -> paging.Page[Order]:
    """The oldest first. Tasks that were bought in one order have one row, that of the first."""
    query = _own(actor).where(waiting.TO_SHIP)
    if after and (last := _own(actor).where(Order.id == after).get_or_none()) and last.paid_at:
        query = query.where(Tuple(Order.paid_at, Order.id) > Tuple(last.paid_at, last.id))
    found = paging.page_of(list(query.order_by(Order.paid_at, Order.id).limit(PAGE + 1)), PAGE)
    firsts: dict[str, Order] = {}
    for order in found.items:
        firsts.setdefault(order.order_number, order)
    return paging.Page(list(firsts.values()), after, found.older)


def add(actor: Actor, key: str, order_id: int, pasted: str, queried: str = "") -> Tracking:
    """Give an order the parcel in a pasted text, along with the others of its cart.

    A number that another customer's parcel has is refused, unless it is the one in `queried`.
    """
    rules = {"tracking_number": required(tracking.picked_from)}
    parcel: Tracking = parse_fields(rules, {"tracking_number": pasted})["tracking_number"]
    number = parcel.tracking_number

    def change(tx: Write) -> None:
        if not (order := _own(actor).where(Order.id == order_id).get_or_none()):
            raise NotFound("not_found")
        if not order.to_ship:
            raise Conflict("needs_no_parcel")
        numbered = orders.numbered(tx.project_id, [order.order_number, number])
        if number in numbered:  # It was copied to find the order on the marketplace.
            raise Invalid(
                "invalid_fields", [Problem("is_an_order_number", field="tracking_number")]
            )
        task = tasks.at_row(order.task_row)
        customer = filing.Customer(task.store, task.reference, task.ship_to)
        if number != queried and filing.is_anothers(tx.project_id, number, customer):
            doubt = Problem("parcel_in_use", field="tracking_number")
            raise Invalid("parcel_queried", [doubt], queried=number)
        same = [each for each in numbered[order.order_number] if each.to_ship]
        its_tasks = tasks.keyed([each.task_row for each in same])
        arrivals = [
            (each, its_tasks[each.task_row], [parcel])
            for each in same
            if each.buyer == actor.name and concerns.is_one_cart(task, its_tasks[each.task_row])
        ]
        following.follow(tx, shipping.attach(tx, arrivals))

    replay = Replay("parcel.add_own", key, (actor.name, order_id, parcel))
    write_once(actor, Role.BUYER, replay, change)
    return parcel


def _own(actor: Actor) -> "ModelSelect[Order]":
    return Order.select().where(Order.project == actor.project_id, Order.buyer == actor.name)
