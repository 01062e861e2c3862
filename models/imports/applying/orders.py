"""What the rows of the marketplace's list do to our orders."""

from collections.abc import Iterator, Mapping, Sequence

from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Problem
from models.imports.effects import Decision, Effect, Report
from models.orders import fitting, lists
from models.orders.hearing import Step
from models.orders.listed import Listed
from models.orders.lists import Match
from models.orders.tables import OrderStatus, UnknownState

EFFECTS = {
    "order_unknown": "attention",
    "order_flagged": "attention",
    "order_refunded": "warning",
    "order_refund_asked": "warning",
    "order_lapsed": "warning",
    "order_left": "warning",
    "order_shipped": "success",
    "order_paid": "success",
    "order_amount": "success",
    "order_same": "",
}


def decide(actor: Actor, rows: Sequence[tuple[int, Listed]]) -> Decision:
    by_order: dict[str, list[tuple[int, Listed]]] = {}
    for row in rows:
        by_order.setdefault(row[1].order_number, []).append(row)
    said = {number: [its for _, its in same] for number, same in by_order.items()}
    as_of = max((its.event_at or 0 for _, its in rows), default=0)
    expected = lists.compare(actor, said, as_of)

    def report(matches: Sequence[Match]) -> Report:
        effects = _effects(actor.project_id, matches, by_order)
        return Report(sorted(effects, key=lambda effect: effect.row))

    def apply(tx: Write, _import_id: int) -> Report:
        # Most of a list is old news. Only the rest is compared again, now that nothing can change.
        old = [match for match in expected if not match.changes_anything]
        numbers = (match.listed.order_number for match in expected if match.changes_anything)
        news = lists.compare(actor, {number: said[number] for number in numbers}, as_of)
        done = report([*old, *news])
        lists.remember([step for match in old for step in match.steps])
        lists.apply(tx, news)
        return done

    return Decision(report(expected), apply)


def _effects(
    project_id: int, matches: Sequence[Match], rows: Mapping[str, Sequence[tuple[int, Listed]]]
) -> Iterator[Effect]:
    """An order's first row says what becomes of it."""
    fits = fitting.tasks_for(project_id, [m.listed.total_price for m in matches if not m.steps])
    for entry, steps, stored in matches:
        first, *others = (number for number, _ in rows[entry.order_number])
        notes = [Problem("rows_disagree")] * entry.is_unsure
        if steps:
            name = min(map(_name, steps), key=list(EFFECTS).index)
            yield Effect(first, name, notes + steps[0].notes, steps[0].task.task_id)
        elif stored and stored.state == UnknownState.DISMISSED:
            yield Effect(first, "order_same", [Problem("dismissed_earlier")])
        else:
            notes = [Problem("nobody_authorized", {"number": entry.order_number})]
            fitted = fits[entry.total_price] if fitting.can_fit(entry.progress) else []
            notes += [Problem("fits", {"task": task.task_id}) for task in fitted]
            yield Effect(first, "order_unknown", notes)
        for row in others:
            yield Effect(row, "order_same", [Problem("with_row", {"row": first})])


def _name(step: Step) -> str:
    values = step.values
    is_over = values.get("total_price", 0) > step.order.total_price_cap
    candidates = {
        "order_flagged": step.alerts
        or step.record.disputed != step.order.record.disputed
        or is_over,
        "order_refunded": "refunded" in values,
        "order_refund_asked": values.get("refund_asked", 0) > step.order.refund_asked,
        "order_lapsed": values.get("status") == OrderStatus.LAPSED,
        "order_shipped": step.parcels or "shipping" in values,
        "order_paid": "status" in values,
        "order_amount": values,
        "order_left": step.notes,
    }
    return next((name for name, holds in candidates.items() if holds), "order_same")
