"""What buyers report. An order is always recorded, and nothing past the fence is retried."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from models import money, text
from models.access.actors import Actor
from models.access.writing import Replay, Write, digest, write_once
from models.buying import attempts, authorizations, holds
from models.buying.attempts import Claim
from models.buying.tables import AuthorizationStatus
from models.errors import Conflict
from models.orders import details, flags, orders
from models.orders.details import OrderDetails
from models.rules import parse_fields, required
from models.tasks import store, tasks, twins
from models.tasks.states import CLAIMED, NEEDS_REVIEW, PENDING, SUBMITTING

_IN_DOUBT = ("silent", "failed", "unknown")


class NoOrder(NamedTuple):
    outcome: str  # "failed" or "unknown".
    reason: str
    total_price: money.Fen | None


def parse_no_order(outcome: str, typed: Mapping[str, str]) -> NoOrder:
    rules = {"reason": required(partial(text.line, limit=300)), "total_price": money.parse}
    return NoOrder(outcome, **parse_fields(rules, typed))


def report(actor: Actor, attempt_id: str, result: OrderDetails | NoOrder) -> dict[str, Any]:
    """Record how an attempt ended. The same report again gets the same answer."""

    def change(tx: Write) -> dict[str, Any]:
        claimed = attempts.find(actor, attempt_id)
        flagged: list[str] = []
        if isinstance(result, OrderDetails):
            flagged = _ordered(tx, claimed, result)
        else:
            _not_ordered(tx, claimed, result)
        task = tasks.at_row(claimed.task.id)
        return {
            "attempt_id": attempt_id,
            "task_id": task.task_id,
            "status": task.status,
            "flags": flagged,
        }

    attempts.require_own(actor, attempt_id)  # Nobody else may read the stored answer.
    replay = Replay("result", f"{attempt_id}:{digest(result)}", result)
    return dict(write_once(actor, attempts.role_to_buy(actor), replay, change).result)


def _ordered(tx: Write, claimed: Claim, stated: OrderDetails) -> list[str]:
    attempt, authorization, task = claimed.attempt, claimed.authorization, claimed.task
    permitted = attempt.fenced_at is not None and authorization.status == AuthorizationStatus.FENCED
    attempt.outcome = "ordered"
    attempt.save()

    # An admin may have entered this very order while its report was on the way.
    earlier = orders.of_task(task.id)
    known = [o for o in earlier if (o.order_number, o.total_price) == stated[:2]]
    if known and not permitted:
        if changes := orders.revise(tx, known[0], pay_by=known[0].pay_by or stated.pay_by):
            store.update(tx, "task.order_changed", [store.Edit(task, {}, changes)])
        return flags.of(known)[known[0].id]
    cap = authorization.total_price_cap
    order = known[0] if known else orders.add(tx, task, stated, cap, attempt.buyer, not permitted)
    columns: dict[str, Any] = {"order_numbers": orders.numbers(task.id)}
    recorded = {} if known else details.as_changes(stated)

    if not permitted:
        _stop_buying(tx, claimed)
        columns |= tasks.because("unexpected_order") | twins.revival(task)
        action = "task.unexpected_order"
    else:
        authorizations.advance([task.id], AuthorizationStatus.CONSUMED)
        # Beside another order, this one settles nothing: a person must look at both.
        alone = len(earlier) == len(known)
        action = "task.ordered" if alone else "task.order_changed"
        columns |= tasks.NO_REASON if alone else {}
    store.update(tx, action, [store.Edit(task, columns, recorded)])
    return flags.of([order])[order.id]


def _stop_buying(tx: Write, claimed: Claim) -> None:
    """These goods have been ordered, so nobody may buy them under this task or a twin of it."""
    task = claimed.task
    if task.status in (PENDING, CLAIMED):
        authorizations.advance([task.id], AuthorizationStatus.REVOKED)
        authorizations.end_attempts([task.id], "withdrawn")
    # The task may have been edited since the buyer saw it.
    for ordered in {task.draft, claimed.as_authorized.draft}:
        holds.hold_twins(tx, task, ordered)


def _not_ordered(tx: Write, claimed: Claim, result: NoOrder) -> None:
    attempt, task = claimed.attempt, claimed.task
    if attempt.outcome == "ordered":
        raise Conflict("already_ordered")
    was_open = attempt.outcome is None
    attempt.outcome = result.outcome
    attempt.save()

    because = partial(tasks.because, words=result.reason, price_seen=result.total_price)
    if was_open and task.status == CLAIMED:
        authorizations.advance([task.id], AuthorizationStatus.RELEASED)
        store.move(tx, "task.not_bought", [task], **because("not_bought"))
    elif was_open and task.status == SUBMITTING:
        store.move(tx, "task.outcome_unknown", [task], **because(result.outcome))
    elif attempt.fenced_at and task.status == NEEDS_REVIEW and task.reason in _IN_DOUBT:
        store.move(tx, "task.reported_late", [task], **because(result.outcome))
    else:
        # The task has moved on, perhaps to another buyer, and must not be disturbed.
        tx.audit("attempt.reported_late", tasks=[task.task_id], count=1, reason=result.reason)
