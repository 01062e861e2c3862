"""What buyers report. An order is always recorded, and nothing past the fence is retried."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from models import money, text
from models.access.actors import Actor
from models.access.writing import Replay, Write, digest, write_once
from models.buying import attempts, checkout, troubles
from models.buying.attempts import Claim
from models.buying.tables import AuthorizationStatus
from models.errors import Conflict
from models.orders import concerns, details, flags, following, orders
from models.orders.details import OrderDetails
from models.orders.tables import Order, OrderStatus
from models.rules import Rule, parse_fields, required
from models.sales import stored
from models.sales.following import follow, follow_tasks
from models.tasks import authorizations, history, remarks, store, tasks
from models.tasks.alerts import Alert
from models.tasks.states import CLAIMED, DRAFT, NEEDS_REVIEW, SUBMITTING
from models.tasks.tasks import Task

_IN_DOUBT = ("silent", "failed", "unknown")
_AS_BOUGHT = ("color", "size", "quantity", "ship_to")


class NoOrder(NamedTuple):
    outcome: str  # "failed" or "unknown".
    reason: str
    total_price: money.Fen | None
    trouble: str = ""  # What is wrong with the goods, whoever buys them.


def parse_no_order(outcome: str, typed: Mapping[str, str]) -> NoOrder:
    rules: dict[str, Rule] = {
        "reason": required(partial(text.line, limit=300)),
        "total_price": money.parse,
        "trouble": troubles.parse,
    }
    return NoOrder(outcome, **parse_fields(rules, typed))


def report(
    actor: Actor, attempt_id: str, result: OrderDetails | NoOrder, together: Collection[str] = ()
) -> dict[str, Any]:
    """Record how an attempt ended, and those `together` with it. The same report again gets the
    same answer, which has the first task's id and status, and the flags of all."""

    def change(tx: Write) -> dict[str, Any]:
        cart = attempts.find_together(actor, attempt_id, together)
        flagged: list[str] = []
        if isinstance(result, OrderDetails):
            task, flagged = _one_order(tx, cart, result)
        else:
            for each in cart:  # Read anew, since the report on one may have changed the next.
                _no_order(tx, attempts.find(actor, each.attempt.attempt_id), result)
            task = tasks.at_row(cart[0].task.id)
        return {
            "attempt_id": attempt_id,
            "task_id": task.task_id,
            "status": task.status,
            "flags": flagged,
        }

    request = (*result, *sorted(together))
    replay = Replay("result", f"{attempt_id}:{digest(request)}", request)
    answer, is_replayed = write_once(actor, attempts.role_to_buy(actor), replay, change)
    if is_replayed:
        attempts.require_own(actor, attempt_id)  # Nobody else may read the stored answer.
    return dict(answer)


def _one_order(tx: Write, cart: Sequence[Claim], stated: OrderDetails) -> tuple[Task, list[str]]:
    """Returns the first task as it now is, and the flags of all."""
    shares = checkout.shares(stated.total_price, [each.authorization for each in cart])
    # Read anew, since the report on one may have changed the next.
    anew = chain(cart[:1], (attempts.find(tx.actor, each.attempt.attempt_id) for each in cart[1:]))
    made = [
        _ordered(tx, each, stated._replace(total_price=share))
        for each, share in zip(anew, shares, strict=True)
    ]
    found = flags.of([order for _, order in made], {task.id: task for task, _ in made})
    return made[0][0], list(dict.fromkeys(flag for its in found.values() for flag in its))


def _no_order(tx: Write, claimed: Claim, result: NoOrder) -> None:
    _not_ordered(tx, claimed, result)
    remarks.add(task := tasks.at_row(claimed.task.id), result.reason)
    if task.status == DRAFT:
        follow_tasks(tx, [task])
    if result.trouble:
        troubles.mark(tx, claimed.as_authorized, result.trouble, result.total_price)


def _ordered(tx: Write, claimed: Claim, stated: OrderDetails) -> tuple[Task, Order]:
    attempt, authorization, task = claimed.attempt, claimed.authorization, claimed.task
    expected = attempt.fenced_at is not None and authorization.status == AuthorizationStatus.FENCED
    attempt.outcome = "ordered"
    attempt.save()

    # One number is one order: an admin may have entered it while its report was on the way.
    earlier = orders.of_task(task.id) if task.order_numbers else []
    known = next((each for each in earlier if each.order_number == stated.order_number), None)
    cap = authorization.total_price_cap
    order = known or orders.add(tx, task, stated, cap, attempt.buyer, not expected)
    recorded = details.as_changes(stated)
    if known:  # What is recorded stays. Where the report differs, an admin is asked.
        recorded = orders.revise(tx, known, pay_by=known.pay_by or stated.pay_by)
    raised = list(_differences(task, known, stated)) if known else []
    columns: dict[str, Any] = {"order_numbers": orders.numbers([*earlier, order])}

    if expected:
        authorizations.advance([task.id], AuthorizationStatus.CONSUMED)
        # Beside another order, this one settles nothing: a person must look at both.
        alone = order.stands and earlier in ([], [order])
        columns |= tasks.NO_REASON if alone else {}
        action = "task.ordered" if alone else "task.order_changed"
        [task] = store.update(tx, action, [store.Edit(task, columns, recorded)])
    elif known and known.status != OrderStatus.LAPSED:
        following.follow(tx, {task.id: recorded})
        task = tasks.at_row(task.id)
    else:
        late = "late_order" if attempt.fenced_at else "unexpected_order"
        columns |= tasks.because("lapsed_order" if known else late)
        task = following.to_review(tx, task, columns, recorded)
        _note_changes_since(tx, task, authorization.task_version)
    concerns.update(tx, [task], raised)
    return task, order


def _note_changes_since(tx: Write, task: Task, version: int) -> None:
    """The buyer ordered what they were given, and the task has been a draft since."""
    edits = [each.values for each in history.changes(task, version) if each.action == "task.edited"]
    if changed := [name for name in _AS_BOUGHT if any(name in each for each in edits)]:
        loaded = stored.load([task.sale_id])
        loaded[task.sale_id].alert("sale_changed", fields=changed)
        follow(tx, loaded.values())


def _differences(task: Task, order: Order, stated: OrderDetails) -> Iterator[Alert]:
    if stated.total_price != order.total_price:
        yield concerns.about(order, task, "other_total", total=stated.total_price)
    if order.status == OrderStatus.LAPSED:
        yield concerns.about(order, task, "reported_again", version=order.version)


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
        _note_late_word(tx, claimed, result)


def _note_late_word(tx: Write, claimed: Claim, result: NoOrder) -> None:
    """The task has moved on, perhaps to another buyer, and keeps its status."""
    attempt, task = claimed.attempt, claimed.task
    denies = result.outcome == "failed" and attempt.fenced_at is not None
    noted: dict[str, Any] = {}
    its = [o for o in orders.of_task(task.id) if denies and o.stands and o.buyer == attempt.buyer]
    concerns.update(tx, [task], [concerns.about(order, task, "denied") for order in its])
    if task.reason == "not_ordered" and not task.reason_text:
        columns = tasks.because(task.reason, result.reason, result.total_price)
    elif not task.reason and (its or not task.order_numbers):
        columns = tasks.because("late_report", result.reason, result.total_price)
    else:
        # The task goes on saying why it is where it is, and its history has the words.
        columns = {}
        noted |= {"price_seen": (None, result.total_price)} if result.total_price else {}
    store.update(tx, "task.reported_late", [store.Edit(task, columns, noted)])
