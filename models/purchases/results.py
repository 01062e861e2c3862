"""What buyers report. An order is always recorded, and nothing past the fence is retried."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from models import money, text
from models.access.fence import Fence
from models.access.writing import Replay, Write, digest
from models.errors import Conflict, parse_fields, required
from models.purchases import buying, grants, ledger, store, tasks, twins
from models.purchases.buying import Work
from models.purchases.ledger import Placed
from models.purchases.states import CLAIMED, NEEDS_REVIEW, PENDING, SUBMITTING, Grant

_IN_DOUBT = ("silent", "failed", "unknown")


class NotPlaced(NamedTuple):
    outcome: str  # "failed" or "unknown".
    reason: str
    total_price: money.Fen | None


def parse_not_placed(outcome: str, typed: Mapping[str, str]) -> NotPlaced:
    rules = {"reason": required(partial(text.line, limit=300)), "total_price": money.parse}
    return NotPlaced(outcome, **parse_fields(rules, typed))


def report(fence: Fence, attempt_id: str, result: Placed | NotPlaced) -> dict[str, Any]:
    """Record how an attempt ended. The same report again gets the same answer."""
    with buying.as_buyer(fence) as tx:
        work = buying.find(fence, attempt_id)
        replay = Replay(fence, "result", f"{attempt_id}:{digest(result)}", result)
        if earlier := replay.earlier():
            return dict(earlier)
        flags: list[str] = []
        if isinstance(result, Placed):
            flags = _ordered(tx, work, result)
        else:
            _not_ordered(tx, work, result)
        task = tasks.at_row(work.task.id)
        answer = {
            "attempt_id": attempt_id,
            "task_id": task.task_id,
            "status": task.status,
            "flags": flags,
        }
        replay.remember(answer)
        return answer


def _ordered(tx: Write, work: Work, placed: Placed) -> list[str]:
    attempt, authorization, task = work.attempt, work.authorization, work.task
    permitted = attempt.fenced_at is not None and authorization.status == Grant.FENCED
    attempt.outcome = "ordered"
    attempt.save()

    # An admin may have entered this very order while its report was on the way.
    earlier = ledger.of_task(task.id)
    known = [o for o in earlier if (o.order_number, o.total_price) == placed[:2]]
    if known and not permitted:
        if changes := ledger.revise(tx, known[0], pay_by=known[0].pay_by or placed.pay_by):
            store.update(tx, "task.order_changed", [store.Edit(task, {}, changes)])
        return ledger.flags(known)[known[0].id]
    cap = authorization.total_price_cap
    order = known[0] if known else ledger.add(tx, task, placed, cap, attempt.buyer, not permitted)
    columns: dict[str, Any] = {"order_numbers": ledger.numbers(task.id)}
    recorded = {} if known else ledger.as_changes(placed)

    if not permitted:
        _stop_buying(tx, work)
        columns |= tasks.because("unexpected_order") | twins.revival(task)
        action = "task.unexpected_order"
    else:
        grants.advance([task.id], Grant.CONSUMED)
        # Beside another order, this one settles nothing: a person must look at both.
        alone = len(earlier) == len(known)
        action = "task.ordered" if alone else "task.order_changed"
        columns |= tasks.NO_REASON if alone else {}
    store.update(tx, action, [store.Edit(task, columns, recorded)])
    return ledger.flags([order])[order.id]


def _stop_buying(tx: Write, work: Work) -> None:
    """These goods have been ordered, so nobody may buy them under this task or a twin of it."""
    task = work.task
    if task.status in (PENDING, CLAIMED):
        grants.advance([task.id], Grant.REVOKED)
        grants.end_attempts([task.id], "withdrawn")
    # The task may have been edited since the buyer saw it.
    for ordered in {task.draft, work.as_authorized.draft}:
        twins.hold(tx, task, ordered)


def _not_ordered(tx: Write, work: Work, result: NotPlaced) -> None:
    attempt, task = work.attempt, work.task
    if attempt.outcome == "ordered":
        raise Conflict("already_ordered")
    was_open = attempt.outcome is None
    attempt.outcome = result.outcome
    attempt.save()

    because = partial(tasks.because, words=result.reason, price_seen=result.total_price)
    if was_open and task.status == CLAIMED:
        grants.advance([task.id], Grant.RELEASED)
        store.move(tx, "task.not_bought", [task], **because("not_bought"))
    elif was_open and task.status == SUBMITTING:
        store.move(tx, "task.outcome_unknown", [task], **because(result.outcome))
    elif attempt.fenced_at and task.status == NEEDS_REVIEW and task.reason in _IN_DOUBT:
        store.move(tx, "task.reported_late", [task], **because(result.outcome))
    else:
        # The task has moved on, perhaps to another buyer, and must not be disturbed.
        tx.audit("attempt.reported_late", tasks=[task.task_id], count=1, reason=result.reason)
