"""A task's status follows its orders."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from models.access.writing import Write
from models.buying import authorizations, holds
from models.buying.tables import AuthorizationStatus
from models.orders import orders
from models.orders.tables import Order, OrderStatus
from models.tasks import store, tasks, twins
from models.tasks.fields import Draft
from models.tasks.states import CLAIMED, FAILED, NEEDS_REVIEW, ORDERED, PAID, PENDING
from models.tasks.store import Changes
from models.tasks.tables import Sale
from models.tasks.tasks import Task


def revise(tx: Write, revisions: Iterable[orders.Revision]) -> None:
    """Give each order its new values, and let the tasks follow."""
    follow(tx, orders.revise_all(tx, revisions))


def follow(tx: Write, changed: Mapping[int, Changes]) -> None:
    """Record what changed in the orders of these task rows, and move each task to match."""
    rows = [row for row, changes in changed.items() if changes]
    its_orders = orders.of_tasks(rows)
    edits: dict[str, list[store.Edit]] = {}
    for task in tasks.by_rows(rows):
        action, columns = _step(task, its_orders[task.id])
        columns["order_numbers"] = orders.numbers(its_orders[task.id])
        if task.status == FAILED and action != "task.order_changed":
            # At once, so that two tasks of one sale that return together see each other.
            holds.hold_twins(tx, task, task.draft)
            columns |= _returning(task)
            store.update(tx, action, [store.Edit(task, columns, changed[task.id])])
        else:
            edits.setdefault(action, []).append(store.Edit(task, columns, changed[task.id]))
    for action, some in edits.items():
        store.update(tx, action, some)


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


def to_review(
    tx: Write, task: Task, ordered: Draft, columns: Mapping[str, Any], changes: Changes
) -> Task:
    """These goods were ordered unexpectedly, so nobody may buy them under this task or a twin."""
    if task.status in (PENDING, CLAIMED):
        authorizations.advance([task.id], AuthorizationStatus.REVOKED)
        authorizations.end_attempts([task.id], "withdrawn")
    # The task may have been edited since the buyer saw it.
    for draft in {task.draft, ordered}:
        holds.hold_twins(tx, task, draft)
    edit = store.Edit(task, {**columns, **_returning(task)}, changes)
    return store.update(tx, "task.unexpected_order", [edit])[0]


def _returning(task: Task) -> dict[str, Any]:
    """The columns for a task that has an order after all. Its sale may have moved on."""
    columns: dict[str, Any] = {**twins.revival(task)}
    if Sale.get_by_id(task.sale_id).canceled and tasks.CUSTOMER_CANCELED not in task.warnings:
        columns["warnings"] = f"{task.warnings} {tasks.CUSTOMER_CANCELED}".strip()
    return columns


def _step(task: Task, its_orders: Sequence[Order]) -> tuple[str, dict[str, Any]]:
    status, action, reason = implied(its_orders)
    if task.status not in (status, NEEDS_REVIEW):
        columns = tasks.because(reason)
        if status == FAILED:  # With nothing coming and nothing spent, a cancellation is dealt with.
            columns["warnings"] = task.warnings.replace(tasks.CUSTOMER_CANCELED, "").strip()
        return action, columns
    # A buyer's late word stays on the task for as long as an order is flagged for it.
    answered = task.reason == "late_report" and not any(order.doubt for order in its_orders)
    return "task.order_changed", tasks.because(reason) if answered else {}
