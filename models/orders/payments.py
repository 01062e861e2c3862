"""An admin records that orders were paid, or lapsed unpaid."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models import money
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Problem
from models.orders import following, groups, orders
from models.orders.groups import Payable
from models.orders.tables import Order, OrderStatus
from models.sales import twins
from models.tasks import tasks
from models.tasks.states import NEEDS_REVIEW


class Marked(NamedTuple):
    versions: dict[str, int]  # Each order's id, and its version afterwards.
    total: money.Fen


def mark(actor: Actor, key: str, selected: Mapping[str, int], payment: OrderStatus) -> Marked:
    """Mark orders, given as id → expected version. Marking them unpaid undoes either mark."""

    def change(tx: Write) -> Marked:
        some = orders.as_seen(tx.project_id, selected)
        if payment == OrderStatus.UNPAID:
            _refuse_a_second_purchase(some)
        return _mark(tx, some, payment)

    replay = Replay("orders.mark", key, (selected, payment))
    # The first release stored no result under its keys.
    return Marked(*write_once(actor, Role.ADMIN, replay, change).result or ({}, 0))


def mark_group(
    actor: Actor, key: str, buyer: str, marketplace: str, shown: Payable, newest: int
) -> Marked:
    """Mark all that an account has to pay as paid, if that is what the page showed.

    `newest` is the id of the newest order at that time. Without it, a new order could pass for
    one of the same amount that has gone meanwhile.
    """

    def change(tx: Write) -> Marked:
        some = groups.payable(tx.project_id, buyer, marketplace)
        now = Payable(len(some), sum(order.total_price for order in some))
        if now != shown or any(order.id > newest for order in some):
            raise Conflict("group_changed", buyer=buyer, count=now[0], total=money.show(now[1]))
        return _mark(tx, some, OrderStatus.PAID)

    replay = Replay("orders.mark_group", key, (buyer, marketplace, shown, newest))
    return Marked(*write_once(actor, Role.ADMIN, replay, change).result)


def require_settled(some: Sequence[Order]) -> None:
    its_tasks = tasks.by_rows([order.task_row for order in some])
    unsettled = [task.task_id for task in its_tasks if task.status == NEEDS_REVIEW]
    if unsettled:
        raise Conflict(
            "orders_changed", [Problem("settle_first", task_id=id_) for id_ in unsettled]
        )


def _mark(tx: Write, some: Sequence[Order], payment: OrderStatus) -> Marked:
    require_settled([order for order in some if order.status != payment])
    following.revise(tx, [(order, {"status": payment}) for order in some])
    versions = {str(order.id): order.version for order in some}
    return Marked(versions, sum(order.total_price for order in some))


def _refuse_a_second_purchase(some: Sequence[Order]) -> None:
    """A lapsed order does not return once its sale has another task."""
    lapsed = [order.task_row for order in some if order.status == OrderStatus.LAPSED]
    problems = [
        Problem("bought_again", {"twin": others[0].task_id}, task_id=task.task_id)
        for task in tasks.by_rows(lapsed)
        if (others := twins.living(task))
    ]
    if problems:
        raise Conflict("twin_exists", problems)
