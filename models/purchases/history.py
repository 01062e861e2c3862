"""Everything that has happened to one task."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from models import clock, database
from models.purchases.tables import Attempt, Authorization
from models.purchases.tasks import Task


class Change(NamedTuple):
    version: int
    at: clock.Instant
    actor: str
    via: str
    action: str
    values: dict[str, list[Any]]  # Name → [old, new], or [] for an address.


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


def authorizations(task: Task) -> list[Authorization]:
    of_task = Authorization.select().where(Authorization.task_row == task.id)
    return list(of_task.order_by(Authorization.id.desc()))


def attempts(task: Task) -> list[Attempt]:
    return list(Attempt.select().where(Attempt.task_row == task.id).order_by(Attempt.id.desc()))


def buyers_to_ask(tasks: Sequence[Task]) -> dict[int, Attempt]:
    """For each task, the last attempt that may have made an order, or else the last of all."""
    every = Attempt.select().where(Attempt.task_row.in_([task.id for task in tasks]))
    ranked = sorted(every, key=lambda a: (bool(a.fenced_at) or a.outcome == "ordered", a.id))
    return {attempt.task_row: attempt for attempt in ranked}
