"""Settling a task for which an order may or may not exist."""

from collections.abc import Sequence
from typing import Any

from models import clock, installation
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying import authorizations
from models.buying.tables import Attempt, AuthorizationStatus
from models.errors import Conflict
from models.orders import details, following, lists, orders, unknown
from models.orders.details import OrderDetails
from models.orders.listed import Listed
from models.orders.tables import Order, OrderStatus, UnknownState
from models.tasks import sales, store, tasks
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tasks import Task


def settle(
    actor: Actor, key: str, task_id: str, version: int, stated: OrderDetails | None, another: bool
) -> None:
    """Say that a task was ordered, or with None, that it was not.

    A new number corrects that of the order last reported, unless it is `another` order's. An
    order that the marketplace's list had as unknown can be given to any task, and brings along
    what the list said of it.
    """

    def change(tx: Write) -> None:
        task = tasks.get(actor.project_id, task_id)
        listed = _listed(tx, stated)
        turned_up = listed or (stated and task.may_have_been_bought)
        if task.version != version or not (task.status == NEEDS_REVIEW or turned_up):
            raise Conflict("changed_meanwhile")
        if task.status != NEEDS_REVIEW:
            task = following.to_review(tx, task, task.draft, {}, {})
        if stated:
            _settle_as_ordered(tx, task, stated, another)
        else:
            _settle_as_not_ordered(tx, task)
        if authorizations.open_for(task.id):
            authorizations.advance([task.id], AuthorizationStatus.CONSUMED)
        authorizations.end_attempts([task.id], "withdrawn")
        # A buyer who never reported is no longer asked to.
        silent = (Attempt.task == task.id) & (Attempt.outcome == "silent")
        Attempt.update(outcome="withdrawn").where(silent).execute()
        lists.apply(tx, lists.compare(actor, listed))

    replay = Replay("task.settle", key, (task_id, version, stated, another))
    write_once(actor, Role.ADMIN, replay, change)


def last_reported(its_orders: Sequence[Order]) -> Order | None:
    """The order that settling is about, if there is one."""
    return next((o for o in reversed(its_orders) if o.stands or o.doubt), None)


def may_submit_until(attempt: Attempt | None, now: clock.Instant) -> clock.Instant | None:
    """While a buyer may still submit, a time by which they cannot, even shown to the minute."""
    return attempt.deadline + clock.MINUTE if attempt and attempt.deadline > now else None


def last_fenced(task_row: int) -> Attempt | None:
    fenced = Attempt.select().where(Attempt.task == task_row, Attempt.fenced_at.is_null(False))
    attempt: Attempt | None = fenced.order_by(Attempt.id.desc()).first()
    return attempt


def _listed(tx: Write, stated: OrderDetails | None) -> list[Listed]:
    stored = unknown.numbered(tx.project_id, [stated.order_number] if stated else []).values()
    free = [each for each in stored if each.state != UnknownState.ASSIGNED]
    # The amount is the admin's to say.
    return [unknown.as_listed(each)._replace(total_price=None) for each in free]


def _settle_as_ordered(tx: Write, task: Task, stated: OrderDetails, another: bool) -> None:
    its_orders = orders.of_task(task.id)
    same = [each for each in its_orders if each.order_number == stated.order_number]
    mistyped = None if another else last_reported(its_orders)
    if order := orders.merge(tx, same) if same else mistyped:
        payment = OrderStatus.PAID if order.status == OrderStatus.PAID else OrderStatus.UNPAID
        stated = stated._replace(pay_by=stated.pay_by or order.pay_by)
        changes = orders.revise(tx, order, status=payment, **orders.NO_DOUBT, **stated._asdict())
    else:
        attempt = last_fenced(task.id)
        buyer = attempt.buyer if attempt else tx.actor.name
        orders.add(tx, task, stated, task.total_price_cap or 0, buyer, unexpected=False)
        changes = details.as_changes(stated)
    if task.held:  # It has an order of its own, so it does not repeat an earlier sale.
        sales.update([task.sale_id], doubt=None)
    its_orders = orders.of_task(task.id)
    columns = {"order_numbers": orders.numbers(its_orders), "held": False, **tasks.NO_REASON}
    [task] = store.update(tx, "task.ordered", [store.Edit(task, columns, changes)])
    status, action, reason = following.implied(its_orders)
    if status != task.status:
        store.move(tx, action, [task], **tasks.because(reason))


def _settle_as_not_ordered(tx: Write, task: Task) -> None:
    if until := may_submit_until(last_fenced(task.id), tx.now):
        zone = installation.current().settings.timezone
        raise Conflict("may_still_submit", until=clock.local(until, zone))
    its_orders = orders.of_task(task.id)
    if any(order.status == OrderStatus.PAID and order.stands for order in its_orders):
        raise Conflict("has_paid_order")
    changes: dict[str, Any] = {}
    for order in its_orders:
        status = order.status if order.refunded else OrderStatus.LAPSED
        changes |= orders.revise(tx, order, status=status, **orders.NO_DOUBT)
    # What the buyer said, and the price that they saw, stay.
    store.update(tx, "task.not_ordered", [store.Edit(task, {"reason": "not_ordered"}, changes)])
