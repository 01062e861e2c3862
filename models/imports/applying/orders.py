"""What the rows of the marketplace's list do to our orders."""

from collections.abc import Iterator, Mapping, Sequence

from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Problem
from models.imports.effects import Decision, Effect, Report
from models.orders import fitting, listed, lists
from models.orders.listed import Listed, Step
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
    entries = [listed.combine([said for _, said in same]) for same in by_order.values()]

    def report(matches: Sequence[Match]) -> Report:
        effects = _effects(actor.project_id, matches, by_order)
        return Report(sorted(effects, key=lambda effect: effect.row))

    def apply(tx: Write, _import_id: int) -> Report:
        # Most of a list is old news. Only the rest is compared again, now that nothing can change.
        news = lists.compare(actor, [match.listed for match in expected if match.changes_anything])
        done = report([*(match for match in expected if not match.changes_anything), *news])
        lists.apply(tx, news)
        return done

    expected = lists.compare(actor, entries)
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
            notes += [Problem("fits", {"task": task.task_id}) for task in fits[entry.total_price]]
            yield Effect(first, "order_unknown", notes)
        for row in others:
            yield Effect(row, "order_same", [Problem("with_row", {"row": first})])


def _name(step: Step) -> str:
    values = step.values
    candidates = {
        "order_flagged": values.get("doubt"),
        "order_refunded": "refunded" in values,
        "order_refund_asked": "refund_asked" in values,
        "order_lapsed": values.get("status") == OrderStatus.LAPSED,
        "order_shipped": step.parcels or "shipping" in values,
        "order_paid": "status" in values,
        "order_amount": values,
        "order_left": step.notes,
    }
    return next((name for name, holds in candidates.items() if holds), "order_same")
