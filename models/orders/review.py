"""Settling a task for which an order may or may not exist."""

from collections.abc import Sequence
from typing import Any

from models import clock, installation
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying.tables import Attempt, AuthorizationStatus
from models.errors import Conflict, NotFound
from models.orders import concerns, details, following, lists, orders, unknown
from models.orders.details import OrderDetails
from models.orders.listed import Listed
from models.orders.tables import Order, OrderStatus, UnknownState
from models.sales import hearing, stored
from models.sales.following import follow as follow_sales
from models.sales.stored import StoredSale
from models.tasks import alerts, authorizations, store, tasks
from models.tasks.states import CANCELED, DRAFT, FAILED, NEEDS_REVIEW
from models.tasks.tables import Sale
from models.tasks.tasks import Task

_MAY_BE_BOUGHT = ("maybe_same", "maybe_canceled", "maybe_bought")
_SETTLED = ("other_total", "denied", "reported_again", "listed_paid")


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
        turned_up = listed or (stated and may_have_been_bought(task))
        if task.version != version or not (task.status == NEEDS_REVIEW or turned_up):
            raise Conflict("changed_meanwhile")
        if task.status != NEEDS_REVIEW:
            task = following.to_review(tx, task, {}, {})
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
        _answer_its_alerts(tx, task, is_ordered=stated is not None)
        lists.apply(tx, lists.compare(actor, {each.order_number: [each] for each in listed}))

    replay = Replay("task.settle", key, (task_id, version, stated, another))
    write_once(actor, Role.ADMIN, replay, change)


def last_reported(its_orders: Sequence[Order]) -> Order | None:
    """The order that settling is about, if there is one."""
    asked = concerns.open_on([order.id for order in its_orders])
    return next((o for o in reversed(its_orders) if o.stands or o.id in asked), None)


def may_have_been_bought(task: Task) -> bool:
    """It is not under review, yet an admin may come across an order for it."""
    if task.status not in (DRAFT, CANCELED):
        return task.status == FAILED
    its = alerts.of_sales([task.sale_id], "state IN ('OPEN', 'ASLEEP')").get(task.sale_id, ())
    codes = (*_MAY_BE_BOUGHT, "twin_ordered")
    return any(each.code in codes and each.sale_id == task.sale_id for each in its)


def without_task(project_id: int, reference: str) -> list[StoredSale]:
    """The lines of a customer's order that were shipped before any list had them to buy."""
    found = stored.of_orders(project_id, [reference]).values()
    return [sale for sale in found if sale.wish.is_shipped and not (sale.tasks or sale.is_canceled)]


def task_for(actor: Actor, key: str, sale_id: int) -> Task:
    """Give such a line a task, to take the order that it was bought with."""

    def change(tx: Write) -> int:
        if not Sale.get_or_none(id=sale_id, project=tx.project_id):
            raise NotFound("not_found")
        loaded = stored.load([sale_id])
        if not (sale := loaded[sale_id]).tasks:
            hearing.want(sale)
            sale.alert("maybe_bought", why="restored")
            follow_sales(tx, loaded.values())
        if not (its := tasks.having("sale_id", [sale_id])):
            raise Conflict("nothing_to_buy")
        return its[-1].id

    return tasks.at_row(
        write_once(actor, Role.ADMIN, Replay("sale.task", key, sale_id), change).result
    )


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


def _answer_its_alerts(tx: Write, task: Task, is_ordered: bool) -> None:
    """With an order of its own it repeats no earlier sale, and that order is as the admin says."""
    loaded = stored.load([task.sale_id])
    for alert in loaded[task.sale_id].alerts if is_ordered else ():
        if alert.is_open and alert.code in _MAY_BE_BOUGHT and alert.sale_id == task.sale_id:
            alert.give(tx, "ordered")
    follow_sales(tx, loaded.values())
    concerns.update(tx, [task], numbers=task.order_numbers.split())
    for order in orders.of_task(task.id):
        concerns.answer(tx, order, "settled", _SETTLED)


def _settle_as_ordered(tx: Write, task: Task, stated: OrderDetails, another: bool) -> None:
    its_orders = orders.of_task(task.id)
    same = [each for each in its_orders if each.order_number == stated.order_number]
    mistyped = None if another else last_reported(its_orders)
    if order := orders.merge(tx, same) if same else mistyped:
        # A list that has it as paid said so while it was lapsed, and will not say it again.
        is_listed_paid = same and order.status == OrderStatus.LAPSED and "paid" in order.record.said
        is_paid = is_listed_paid or order.status == OrderStatus.PAID
        payment = OrderStatus.PAID if is_paid else OrderStatus.UNPAID
        stated = stated._replace(pay_by=stated.pay_by or order.pay_by)
        changes = orders.revise(tx, order, status=payment, **stated._asdict())
    else:
        attempt = last_fenced(task.id)
        buyer = attempt.buyer if attempt else tx.actor.name
        orders.add(tx, task, stated, task.total_price_cap or 0, buyer, unexpected=False)
        changes = details.as_changes(stated)
    its_orders = orders.of_task(task.id)
    columns = {"order_numbers": orders.numbers(its_orders), **tasks.NO_REASON}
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
        changes |= orders.revise(tx, order, status=status)
    # What the buyer said, and the price that they saw, stay.
    store.update(tx, "task.not_ordered", [store.Edit(task, {"reason": "not_ordered"}, changes)])
