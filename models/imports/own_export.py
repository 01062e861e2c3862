"""Our own export of tasks, when it comes back."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from models import clock
from models.imports.layout import Layout
from models.imports.rows import Row
from models.sales.rows import Exported
from models.sheets.sheet import cell_at
from models.tasks.states import DRAFT

_DRAFT_IN_CHINESE = "草稿"


def tasks_of(layout: Layout, rows: Iterable[Row]) -> dict[int, Exported]:
    """By row number. Someone may have added rows, or edited these cells."""
    places = {column.heading: column.index for column in layout.columns}
    found = {}
    for row in rows:
        task_id, status, created_at, version, alerts = (
            cell_at(row.cells, places[name]).strip() if name in places else ""
            for name in ("task_id", "status", "created_at", "version", "alerts")
        )
        if task_id and task_id.isprintable():
            found[row.number] = Exported(
                task_id,
                DRAFT if status == _DRAFT_IN_CHINESE else status,
                _instant(created_at),
                int(version) if re.fullmatch("[0-9]{1,9}", version) else None,
                alerts,
            )
    return found


def _instant(typed: str) -> clock.Instant | None:
    with suppress(ValueError, OverflowError):
        if (at := datetime.fromisoformat(typed)).tzinfo:
            return clock.instant(at)
    return None
