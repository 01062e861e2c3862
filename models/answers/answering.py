"""What each answer does. An alert's id is its version: when the facts change, so does the id."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from models import money, statements, text
from models.access.actors import Actor, Role
from models.access.tables import Project
from models.access.writing import Replay, Write, write_once
from models.answers import questions
from models.answers.questions import Question
from models.errors import Conflict, Invalid, Problem
from models.orders import concerns, lists, refunds, shipping, tracking
from models.orders import following as order_following
from models.orders import hearing as order_hearing
from models.orders.tables import Order, OrderStatus, Parcel
from models.orders.tracking import Tracking
from models.rules import Rule, parse_fields, required
from models.sales import drafting, following, hearing, own_shipments, stored
from models.sales.rows import CANCEL, Statement
from models.sales.stored import StoredSale
from models.tasks import alerts, selection, store, tasks
from models.tasks.selection import Selection
from models.tasks.tasks import Task

_LIFTED = ("maybe_canceled", "maybe_bought", "twin_ordered")
_DEALT_WITH = dict.fromkeys(("canceled_after_order", "sale_changed"), "dealt_with")
_DEALT_WITH["changed_after_order"] = "as_ordered"
_RULES: dict[str, Rule] = {
    "part": required(money.parse),
    "refunded": required(money.parse),
    "parcel": required(tracking.picked_from),
    "carrier": required(lambda typed: text.line(typed, 200)),
}


def answer(actor: Actor, key: str, ids: Sequence[int], given: str, value: str = "") -> int:
    """Give one answer to open alerts, all or none.

    `value` is an amount, a carrier, a parcel, or for "the same", the id of the sale that is meant.
    """
    field = f"value:{ids[0]}"
    typed = (
        parse_fields({field: _RULES[given]}, {field: value})[field] if given in _RULES else value
    )

    def change(tx: Write) -> None:
        if len(questions.still_open(tx.project_id, ids)) < len(set(ids)):
            raise Conflict("alert_changed")
        _give_all(tx, ids, given, typed)

    try:
        write_once(actor, Role.CLERK, Replay("alert.answer", key, (ids, given, value)), change)
    except Invalid as refusal:  # Whatever it is called elsewhere, this form has one field.
        refusal.problems = [replace(each, field=field) for each in refusal.problems]
        raise
    return len(ids)


def answer_for_drafts(actor: Actor, key: str, selected: Selection, given: str) -> int:
    """Say of held drafts that each is the "same" as an earlier sale, or is one to "buy"."""

    def change(tx: Write) -> None:
        chosen = selection.require_drafts(tx.project_id, selected)
        held = alerts.stopping(chosen)
        for task in chosen:
            own = [each for each in held.get(task.id, ()) if each.sale_id == task.sale_id]
            doubts = [each.id for each in own if each.code == "maybe_same"]
            if given == "same" and not doubts:
                raise Conflict("cannot_answer", [Problem("answer_unfit", task_id=task.task_id)])
            _give_all(tx, doubts, "same" if given == "same" else "another")
            if given == "buy":
                _give_all(tx, [a.id for a in own if a.code in _LIFTED], given)

    write_once(actor, Role.ADMIN, Replay("alert.drafts", key, (selected, given)), change)
    return len(selected)


def say_dealt_with(actor: Actor, key: str, selected: Selection) -> None:
    """Say so of the tasks whose sales were canceled or changed after they were bought."""

    def change(tx: Write) -> None:
        chosen = tasks.by_ids(tx.project_id, selected)
        asked = alerts.stopping(chosen)
        if {task.task_id: task.version for task in chosen if task.id in asked} != selected:
            raise Conflict("changed_meanwhile")
        for alert in {each.id: each for its in asked.values() for each in its}.values():
            if given := _DEALT_WITH.get(alert.code):
                _give_all(tx, [alert.id], given)

    write_once(actor, Role.ADMIN, Replay("tasks.dealt_with", key, selected), change)


def say_accounted_for(actor: Actor, key: str) -> None:
    """After a restore: every purchase since the backup is here again, so imports need no hold."""

    def change(tx: Write) -> None:
        if Project.get_by_id(tx.project_id).imports_held:
            Project.update(imports_held=False).where(Project.id == tx.project_id).execute()
            tx.audit("project.accounted_for")

    write_once(actor, Role.ADMIN, Replay("project.accounted_for", key, None), change)


def _give_all(tx: Write, ids: Sequence[int], given: str, value: object = "") -> None:
    """One at a time, since an answer may end another alert or change what it is about."""
    for alert_id in ids:
        loaded: dict[int, StoredSale] = {}
        for question in questions.of(tx.project_id, [alert_id], loaded):
            tx.actor.require(question.role)
            if given not in question.answers:
                task_id = question.task.task_id if question.task else None
                raise Conflict("cannot_answer", [Problem("answer_unfit", task_id=task_id)])
            _give(tx, question, given, value, loaded)


def _give(
    tx: Write, question: Question, given: str, value: object, loaded: dict[int, StoredSale]
) -> None:
    alert, sale, task = question.alert, question.sale, question.task
    alert.give(tx, given)
    named: dict[str, Any] = {"tasks": [task.task_id], "count": 1} if task else {}
    tx.audit("alert.answered", alert=alert.code, answer=given, **named)
    again = {sale.id: [task.part]} if task and given == "again" else {}
    if not alert.order_id:
        _to_the_sale(tx, question, given, value, loaded)
    following.apply(tx, following.plan(tx.project_id, list(loaded.values()), again))
    if task and given in ("passed_on", "drop"):
        _to_the_task(tx, tasks.at_row(task.id), given)
    if task and question.order:
        _to_the_order(tx, question, question.order, tasks.at_row(task.id), given, value)


def _to_the_sale(
    tx: Write, question: Question, given: str, value: object, loaded: dict[int, StoredSale]
) -> None:
    sale = question.sale
    if given == "same":
        lines = {str(each.id): each for each in question.lines}
        meant = lines.get(str(value)) or question.earlier
        if meant and question.earlier and meant is not question.earlier:
            _move_doubts(meant, question.earlier, loaded)  # Two rows were paired crosswise.
        _pass_on(tx, sale, meant, loaded)
    elif given == "canceled":
        sale.corrected["status"] = CANCEL
    elif given == "wanted":
        hearing.want(sale)
    elif given in ("keep", "take"):
        hearing.settle(sale, tx.now, hearing.in_question(sale), take=given == "take")
    elif given == "alone":
        sale.is_whole_order = False
    elif given == "part":
        sale.corrected["refunded"] = value
    elif isinstance(value, Tracking):
        shipping.add_from_stock(tx, sale, value)


def _pass_on(
    tx: Write, sale: StoredSale, earlier: StoredSale | None, loaded: dict[int, StoredSale]
) -> None:
    """From now on its row is known as the earlier sale, and says to it what any other row would."""
    if not earlier or earlier is sale:
        raise Conflict("cannot_answer", [Problem("answer_unfit")])
    sale.same_as_id = earlier.id
    _move_doubts(sale, earlier, loaded)  # A yet later row may be this one.
    # A typed draft has the supplier's words and units, which say nothing of what was sold.
    said = sale.wish if sale.wordings else Statement("", ship_to=sale.wish.ship_to)
    age, its = sale.record.age, earlier.record.age
    is_older = 0 < age.at_least < its.at_least or age.at_most < its.at_most
    if "is_shipped" in hearing.adopt(earlier, said, age, is_newest=not is_older).added:
        own_shipments.recognize(tx.project_id, [earlier])


def _move_doubts(old: StoredSale, new: StoredSale, loaded: dict[int, StoredSale]) -> None:
    """The rows that may be one sale may be another in its place, and stop that one."""
    for doubt in [each for each in old.alerts if each.is_open and each.other_id == old.id]:
        if doubt.sale_id > new.id:
            doubt.state = alerts.OVER
            loaded[doubt.sale_id].may_be(new)


def _to_the_task(tx: Write, task: Task, given: str) -> None:
    if given == "drop":
        store.move(tx, "task.canceled", [task])
    else:  # The supplier has the change, so a change back is one more to pass on.
        sale = stored.one(task.sale_id)
        need = drafting.any_need(sale, sale.wish, following.needs_of([sale])[sale.id])
        ship_to = need.wish.ship_to or task.ship_to
        store.move(tx, "task.passed_on", [task], wish=drafting.wish_of(need), ship_to=ship_to)
    following.follow_tasks(tx, [task])


def _to_the_order(
    tx: Write, question: Question, order: Order, task: Task, given: str, value: object
) -> None:
    facts = question.alert.facts
    if given in ("lapse", "not_ordered"):
        order_following.revise(tx, [(order, {"status": OrderStatus.LAPSED})])
    elif given in ("ask_refund", "ask_again"):
        refunds.set_amounts(tx, order, facts.get("asked", order.total_price), order.refunded)
    elif given == "take_total":
        order_following.revise(tx, [(order, {"total_price": facts["total"]})])
    elif given == "refunded" and isinstance(value, int):
        is_asked = facts.get("stage") == order_hearing.ASKED
        amounts = (value, order.refunded) if is_asked else (order.refund_asked, value)
        refunds.set_amounts(tx, order, *amounts)
    elif given in ("keep", "take"):
        step = order_hearing.Step(order, task, order.record)
        taken = statements.settle(
            step.record, order_hearing.key, tx.now, [*step.record.disputed], take=given == "take"
        )
        order_hearing.follow(step, taken)
        lists.take(tx, [step])
    elif given == "carrier":
        parcels = [Tracking(str(value), number) for number in facts["numbers"]]
        order_following.follow(tx, shipping.attach(tx, [(order, task, parcels)]))
    elif given == "leave_out" and question.alert.code == "shared_parcel":  # It is the other's.
        shipping.detach(tx, order, facts["numbers"])
    elif given == "leave_out":
        its = Parcel.order == order, Parcel.tracking_number.in_(facts["numbers"])
        Parcel.update(to_file=False).where(*its).execute()
        concerns.update(tx, [task])
