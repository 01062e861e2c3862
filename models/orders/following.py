"""A task's status follows its orders."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from models.access.writing import Write
from models.buying.tables import AuthorizationStatus
from models.orders import concerns, orders
from models.orders.tables import Order, OrderStatus
from models.sales import following, stored, twins
from models.tasks import authorizations, store, tasks
from models.tasks.alerts import Alert
from models.tasks.states import (
    ABANDONED,
    CLAIMED,
    FAILED,
    NEEDS_REVIEW,
    ORDERED,
    PAID,
    PENDING,
    TRANSITIONS,
)
from models.tasks.store import Changes
from models.tasks.tasks import Task


def revise(tx: Write, revisions: Iterable[orders.Revision]) -> None:
    """Give each order its new values, and let the tasks follow."""
    follow(tx, orders.revise_all(tx, revisions))


def follow(tx: Write, changed: Mapping[int, Changes], raised: Iterable[Alert] = ()) -> None:
    """Record what changed in the orders of these task rows, and move each task to match."""
    some, its_orders = tasks.by_rows(changed), orders.of_tasks(list(changed))
    edits: dict[str, list[store.Edit]] = {}
    turned = []  # These have failed, or come back.
    for task in (task for task in some if changed[task.id]):
        action, columns = _step(task, its_orders[task.id])
        columns["order_numbers"] = orders.numbers(its_orders[task.id])
        target = TRANSITIONS[action].target
        if target and FAILED in (task.status, target):
            turned.append(task)
        if target and task.status == FAILED:
            # At once, so that two tasks of one sale that return together see each other.
            columns |= _returning(task)
            store.update(tx, action, [store.Edit(task, columns, changed[task.id])])
        else:
            edits.setdefault(action, []).append(store.Edit(task, columns, changed[task.id]))
    for action, its in edits.items():
        store.update(tx, action, its)
    following.follow_tasks(tx, turned)
    renumbered = [its["order_number"][0] for its in changed.values() if "order_number" in its]
    concerns.update(tx, some, raised, list(filter(None, renumbered)))


def implied(its_orders: Sequence[Order]) -> tuple[str, str, str]:
    """The status that orders give their task, the action that leads there, and the reason."""
    standing = {order.status for order in its_orders if order.stands}
    if OrderStatus.UNPAID in standing:
        return ORDERED, "task.order_reopened", ""
    if standing:
        return PAID, "task.paid", ""
    if any(order.refunded for order in its_orders):
        return FAILED, "task.refunded", "refunded"
    return FAILED, "task.order_lapsed", "lapsed"


def to_review(tx: Write, task: Task, columns: Mapping[str, Any], changes: Changes) -> Task:
    """These goods were ordered unexpectedly, so nobody may buy them under this task or a twin."""
    if task.status in (PENDING, CLAIMED):
        authorizations.advance([task.id], AuthorizationStatus.REVOKED)
        authorizations.end_attempts([task.id], "withdrawn")
    store.update(
        tx, "task.unexpected_order", [store.Edit(task, {**columns, **_returning(task)}, changes)]
    )
    loaded = stored.load([task.sale_id])
    if (sale := loaded[task.sale_id]).wish.is_shipped:  # So it was shipped by us after all.
        sale.corrected["is_shipped"] = False
    following.follow(tx, loaded.values())
    return tasks.at_row(task.id)


def _returning(task: Task) -> dict[str, Any]:
    """An abandoned task returns even beside a twin: an order is a fact."""
    return {"twin_allowed": bool(twins.living(task))} if task.status in ABANDONED else {}


def _step(task: Task, its_orders: Sequence[Order]) -> tuple[str, dict[str, Any]]:
    status, action, reason = implied(its_orders)
    if task.status not in (status, NEEDS_REVIEW):
        return action, tasks.because(reason)
    return "task.order_changed", {}
