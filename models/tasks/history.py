"""Everything that has happened to one task."""

import json
from typing import Any, NamedTuple

from models import clock, database, paging
from models.access.audit import Event
from models.paging import Page
from models.tasks.tasks import Task

PAGE_SIZE = 100


class Change(NamedTuple):
    version: int
    at: clock.Instant
    actor: str
    via: str
    action: str
    values: dict[str, list[Any]]  # Name → [old, new], or [] for an address or a note.


class Touched(NamedTuple):
    id: int  # Of the change.
    task_row: int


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


def of_event(project_id: int, event: Event, after: int | None) -> Page[Touched]:
    """The tasks that an event changed. Their changes were written in one run, under the write
    lock, so they are read from the first task's on, and need no index of their own."""
    first = database.value(
        """SELECT c.id FROM task JOIN task_change c ON c.task_row = task.id
           WHERE task.project_id = ? AND task.task_id = ? AND c.event_id = ?""",
        *(project_id, next(iter(event.details.get("tasks", ())), ""), event.id),
    )
    rows = first and database.rows(
        "SELECT id, task_row, event_id FROM task_change WHERE id >= ? ORDER BY id LIMIT ?",
        *(max(first, min((after or 0) + 1, paging.LAST_ROW)), PAGE_SIZE + 1),
    )
    touched = [Touched(id_, row) for id_, row, event_id in rows or () if event_id == event.id]
    return paging.page_of(touched, PAGE_SIZE, newer=after)
