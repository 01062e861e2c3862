"""What the status columns ask for each row."""

from collections.abc import Mapping, Sequence
from functools import cache

from models.errors import Problem
from models.imports.kind import Row
from models.imports.layout import NOTHING, Layout
from models.imports.statuses import Status
from models.sheets.sheet import cell_at

MOST_SHOWN = 60  # A column with more different values is hardly one of statuses.


def settle(
    project_id: int, layout: Layout, rows: Sequence[Row], chosen: Mapping[str, str]
) -> list[Status]:
    """Gives each row its status. Returns the file's values, with the open ones first."""
    if not (statuses := layout.kind.statuses):
        return []
    if not (columns := [each for each in layout.meaning(*statuses.known) if each.samples]):
        return []

    @cache
    def values(*cells: str) -> tuple[tuple[str, str], ...]:
        found = [(each.meaning, cell.strip()) for each, cell in zip(columns, cells, strict=True)]
        given = tuple((meaning, value) for meaning, value in found if value not in NOTHING)
        is_silent = statuses.main in dict(found).keys() - dict(given).keys()
        return (*given, (statuses.main, "")) if is_silent else given

    by_row = [values(*[cell_at(row.cells, each.index) for each in columns]) for row in rows]
    found = dict.fromkeys(value for own in by_row for value in own)
    settled = statuses.settle(project_id, found, chosen)
    rank = (*statuses.actions, "").index
    for row, own in zip(rows, by_row, strict=True):
        if own:
            decisive = max(map(settled.__getitem__, own), key=lambda each: rank(each.action))
            row.status = decisive.action
            row.problems += [] if decisive.action else [question(decisive)]
    distinct = {status.key: status for status in settled.values()}.values()
    return sorted(distinct, key=lambda status: (bool(status.action), not status.answered))


def question(status: Status) -> Problem:
    return Problem("which_status" if status.value else "blank_status", {"value": status.value})
