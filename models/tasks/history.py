"""Everything that has happened to one task."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from models import clock, paging
from models.access.audit import Event
from models.access.tables import AuditEvent
from models.paging import Page
from models.tasks import remarks
from models.tasks.tables import TaskChange, TaskRow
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
    later = (
        TaskChange.select(TaskChange, AuditEvent)
        .join(AuditEvent)
        .where(TaskChange.task == task.id, TaskChange.version > after_version)
    )
    said = {at: {"reason_text": [None, words]} for at, words in remarks.by_version(task).items()}
    return [
        Change(
            *(c.version, c.event.at, c.event.actor, c.event.via, c.event.action),
            values=json.loads(c.changes) | said.get(c.version, {}),
        )
        for c in later.order_by(TaskChange.version.desc())
    ]


def has(task: Task, action: str) -> bool:
    return bool(having([task], action))


def having(some: Iterable[Task], action: str) -> list[Task]:
    """Those of the tasks that the action has happened to."""
    by_row = {task.id: task for task in some}
    found = (
        TaskChange.select(TaskChange.task)
        .join(AuditEvent)
        .where(TaskChange.task.in_(list(by_row)), AuditEvent.action == action)
    )
    return [by_row[row] for row in sorted(set(found.scalars()))]


def of_event(project_id: int, event: Event, after: int | None) -> Page[Touched]:
    """The tasks that an event changed. Their changes were written in one run, under the write
    lock, so they are read from the first task's on, and need no index of their own."""
    first = (
        TaskChange.select(TaskChange.id)
        .join(TaskRow)
        .where(
            TaskRow.project == project_id,
            TaskRow.task_id == next(iter(event.details.get("tasks", ())), ""),
            TaskChange.event == event.id,
        )
        .scalar()
    )
    start = max(first or paging.LAST_ROW, min((after or 0) + 1, paging.LAST_ROW))
    run = TaskChange.select().where(TaskChange.id >= start).order_by(TaskChange.id)
    touched = [
        Touched(c.id, c.task_row) for c in run.limit(PAGE_SIZE + 1) if c.event_id == event.id
    ]
    return paging.page_of(touched, PAGE_SIZE, newer=after)
