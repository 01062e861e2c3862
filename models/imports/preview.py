"""A plan as people look through it: what needs their attention comes first."""

from typing import NamedTuple

from models.errors import Problem
from models.imports import imports
from models.imports.outcome import Kind, Outcome, Verdict
from models.imports.planning import Plan
from models.imports.rows import Row
from models.paging import Page
from models.sheets.sheet import cell_at
from models.tasks.fields import obstacles

PAGE_SIZE = 100


class Line(NamedTuple):
    id: int  # The row's number.
    values: dict[str, str]  # As they will be stored, or for a row with errors, as they stand.
    problems: list[Problem]
    skip: Verdict | None
    obstacles: list[Problem]


def page(plan: Plan, outcome: Outcome, start: int) -> Page[Line]:
    skips = {skip.row: skip for skip in imports.skips(outcome)}

    def urgency(row: Row) -> int:
        if not row.draft:
            return 0
        if skip := skips.get(row.number):
            return 4 if skip.kind == Kind.KNOWN else 1
        return 2 if obstacles(row.draft) else 3

    def line(row: Row) -> Line:
        if not row.draft:
            return Line(row.number, _as_they_stand(plan, row), row.problems, None, [])
        skip = skips.get(row.number)
        return Line(
            row.number, row.draft.as_typed(), [], skip, [] if skip else obstacles(row.draft)
        )

    end = start + PAGE_SIZE
    lines = [line(row) for row in sorted(plan.rows, key=urgency)[start:end]]
    return Page(lines, newer=0 if start else None, older=end if end < len(plan.rows) else None)


def count_unready(outcome: Outcome) -> int:
    return sum(bool(obstacles(row.draft)) for row in outcome.new)


def _as_they_stand(plan: Plan, row: Row) -> dict[str, str]:
    values = dict(plan.choices.values)
    for column in plan.layout.columns:
        if column.fills and (cell := cell_at(row.cells, column.index)):
            name = column.fills[0]
            values[name] = f"{values.get(name, '')} {cell[:120]}".lstrip()
    if plan.layout.is_priced_per_unit and values.get("total_price_cap"):
        values["total_price_cap"] += f" × {values.get('quantity') or '?'}"
    return values
