"""Comparing the marketplace's own list with our orders, by order number."""

from collections.abc import Sequence
from typing import NamedTuple

from models import money
from models.access.actors import Actor, Role
from models.access.writing import Write
from models.errors import Problem
from models.orders import following, listed, orders, shipping, unknown
from models.orders.listed import Listed, Progress, Step
from models.orders.tables import Order, OrderStatus, UnknownOrder
from models.tasks import tasks


class Match(NamedTuple):
    listed: Listed
    steps: Sequence[Step] = ()  # One for each of our orders with its number.
    stored: UnknownOrder | None = None  # If we have none, and an earlier list had it too.

    @property
    def changes_anything(self) -> bool:
        if self.steps:
            return any(step.values or step.parcels for step in self.steps)
        return unknown.is_news(self.listed, self.stored)


def compare(actor: Actor, entries: Sequence[Listed]) -> list[Match]:
    """What the list would do, given one entry for each order number."""
    numbers = {entry.order_number for entry in entries}
    ours = orders.numbered(actor.project_id, numbers)
    every = [order for same in ours.values() for order in same]
    its_tasks = tasks.keyed([order.task_row for order in every])
    parcels = shipping.parcels_of([order.id for order in every])
    stored = unknown.numbered(actor.project_id, numbers - ours.keys())
    may_pay = actor.may(Role.ADMIN)

    def steps(entry: Listed) -> list[Step]:
        same = ours.get(entry.order_number, [])
        same = [order for order in same if order.status != OrderStatus.LAPSED] or same
        if len(same) > 1:
            if not (shared := _shared(entry, same)):
                total = money.show(sum(order.total_price for order in same))
                note = Problem("number_shared", {"count": len(same), "total": total})
                return [Step(order, its_tasks[order.task_row], notes=[note]) for order in same]
            entry = shared
        return [
            listed.step(entry, order, its_tasks[order.task_row], parcels.get(order.id, []), may_pay)
            for order in same
        ]

    return [Match(entry, steps(entry), stored.get(entry.order_number)) for entry in entries]


def apply(tx: Write, matches: Sequence[Match]) -> None:
    """Carry out matches that were made in this write."""
    steps = [step for match in matches for step in match.steps]
    changed = orders.revise_all(tx, [(step.order, step.values) for step in steps])
    arrivals = [(step.order, step.task, step.parcels) for step in steps if step.parcels]
    for task_row, changes in shipping.attach(tx, arrivals).items():
        changed.setdefault(task_row, {}).update(changes)
    following.follow(tx, changed)
    for step in steps:
        if step.values.get("doubt") == "listed_paid":
            # Its sale may be about to be bought again.
            task = tasks.at_row(step.task.id)
            following.to_review(tx, task, task.draft, tasks.because("listed_paid"), {})
    unknown.note(tx, [(match.listed, match.stored) for match in matches if not match.steps])


def _shared(entry: Listed, same: Sequence[Order]) -> Listed | None:
    """What holds for each of several tasks that were bought in one order.

    A number may also be repeated by mistake, and then one of the tasks was never bought. Only
    amounts that add up tell the two apart. Nothing tells whose a part refund is.
    """
    total = sum(order.total_price for order in same)
    if entry.total_price != total or entry.refunded not in (None, total):
        return None
    whole = entry.refunded and entry.progress != Progress.REFUND_ASKED
    progress = Progress.REFUNDED if whole else entry.progress
    return entry._replace(progress=progress, total_price=None, refunded=None)
