"""A plan as people look through it: what needs their attention comes first."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from models.access.actors import Actor, Role
from models.errors import Problem
from models.imports import reading
from models.imports.effects import Decision, Effect, Report
from models.imports.kinds import Kind
from models.imports.plan import Plan
from models.imports.rows import Row
from models.paging import Page
from models.paging import Row as Numbered

PAGE_SIZE = 100
ERROR, LEFT_OUT, PASSED_OVER = "error", "left_out", "passed_over"

Item = TypeVar("Item", bound=Numbered)


class Line(NamedTuple):
    id: int  # The row's number.
    effect: Effect
    values: Mapping[str, str]  # As they will be stored, or else as they stand.
    text: str = ""  # In place of values, for what is not one of the table's rows.


def decide(actor: Actor, plan: Plan) -> Decision:
    actor.require(Role.CLERK)
    return reading.of(plan.kind).decide(actor, plan)


def tones(kind: Kind) -> dict[str, str]:
    """Every effect that a row can have, with the most pressing first."""
    return {ERROR: "attention", LEFT_OUT: "warning", **reading.of(kind).EFFECTS, PASSED_OVER: ""}


def effects(plan: Plan, report: Report) -> list[Effect]:
    """One for every row under the header."""
    hidden = set(plan.hidden) - set(plan.choices.left_out)
    found = [
        *(Effect(row.number, ERROR, row.problems) for row in plan.invalid),
        *(
            Effect(row.number, LEFT_OUT, [Problem("row_hidden")] * (row.number in hidden))
            for row in plan.left_out
        ),
        *report.effects,
        *(Effect(row.number, PASSED_OVER, [row.skipped]) for row in plan.rows if row.skipped),
        *(Effect(number, PASSED_OVER) for number in plan.passed_over),
    ]
    # A row that is ticked moves to the front, so that the next page still starts where it did.
    order = {name: place for place, name in enumerate(tones(plan.kind))}
    again = {*plan.choices.again_rows}
    return sorted(found, key=lambda e: (order[LEFT_OUT if e.row in again else e.name], e.row))


def page(plan: Plan, every: Sequence[Effect], start: int) -> Page[Line]:
    rows = {row.number: row for row in (*plan.rows, *plan.left_out)}

    def line(effect: Effect) -> Line:
        if not (row := rows.get(effect.row)):
            return Line(effect.row, effect, {}, " ".join(plan.sheet.rows[effect.row])[:200])
        if not row.typed:
            return Line(effect.row, effect, {}, " ".join(row.cells)[:200])
        return Line(effect.row, effect, shown(plan.kind, row, effect))

    return page_of(list(map(line, every[start : start + PAGE_SIZE])), start, len(every))


def shown(kind: Kind, row: Row, effect: Effect) -> Mapping[str, str]:
    if row.value is None:
        return _as_they_stand(kind, row)
    value = row.value._replace(**effect.draft._asdict()) if effect.draft else row.value
    return reading.of(kind).show(value)


def page_of(items: Sequence[Item], start: int, count: int) -> Page[Item]:
    end = start + PAGE_SIZE
    return Page(items, newer=0 if start else None, older=end if end < count else None)


def _as_they_stand(kind: Kind, row: Row) -> dict[str, str]:
    values = {
        problem.field: problem.facts.get("value", "") for problem in row.problems if problem.field
    }
    for meaning, typed in row.typed.items():
        name = kind.fills(meaning)[0]
        is_per_unit = meaning == "unit_price_cap" != name
        values[name] = typed[:120] + f" × {row.typed.get('quantity', '?')}" * is_per_unit
    return values
