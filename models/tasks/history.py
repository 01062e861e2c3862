"""Everything that has happened to one task."""

import json
from typing import Any, NamedTuple

from models import clock, database
from models.tasks.tasks import Task


class Change(NamedTuple):
    version: int
    at: clock.Instant
    actor: str
    via: str
    action: str
    values: dict[str, list[Any]]  # Name → [old, new], or [] for an address or a note.


def changes(task: Task, after_version: int = 0) -> list[Change]:
    """Newest first."""
    rows = database.rows(
        """SELECT c.version, e.at, e.actor, e.via, e.action, c.changes
           FROM task_change c JOIN audit_event e ON e.id = c.event_id
           WHERE c.task_row = ? AND c.version > ? ORDER BY c.version DESC""",
        task.id,
        after_version,
    )
    return [Change._make((*head, json.loads(values))) for *head, values in rows]


def has(task: Task, action: str) -> bool:
    return any(change.action == action for change in changes(task))
