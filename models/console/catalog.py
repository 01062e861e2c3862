"""Reading tasks of both kinds. Only `definition_of` gives a spec, which may hold secrets."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from models import clock, money
from models.access import task_ids
from models.access.tables import ReservedTaskId
from models.console.definitions import COMMAND, PURCHASE
from models.console.tables import CommandRevision, CommandTask
from models.errors import Malformed, NotFound
from models.tasks import tasks
from models.tasks.tables import TaskRow

PAGE_SIZE, LARGEST_PAGE = 50, 100

_TABLE_OF_KIND: dict[str | None, type[ReservedTaskId | CommandTask | TaskRow]] = {
    None: ReservedTaskId,
    COMMAND: CommandTask,
    PURCHASE: TaskRow,
}


class Summary(NamedTuple):
    task_id: str
    kind: str
    revision: int
    name: str
    description: str
    labels: Mapping[str, str]
    enabled: bool
    status: str | None  # Only a purchase has one.
    created_at: clock.Instant


class Listing(NamedTuple):
    items: list[Summary]
    next_after: str | None


def page(project_id: int, kind: str | None, after: str = "", size: int = PAGE_SIZE) -> Listing:
    """In the order of their ids, the one order that the two kinds share."""
    bad_cursor = after and not task_ids.is_valid(after)
    if bad_cursor or kind not in _TABLE_OF_KIND or not 1 <= size <= LARGEST_PAGE:
        raise Malformed("bad_link")
    table = _TABLE_OF_KIND[kind]
    later = table.select(table.task_id).where(table.project == project_id, table.task_id > after)
    rows = list(later.order_by(table.task_id).limit(size + 1).scalars())
    ids = rows[:size]
    found = _summaries(project_id, ids)
    return Listing([found[task_id] for task_id in ids], ids[-1] if rows[size:] else None)


def get(project_id: int, task_id: str) -> Summary:
    if task_ids.is_valid(task_id) and (found := _summaries(project_id, [task_id])):
        return found[task_id]
    raise NotFound("no_such_task")


def current_revision(project_id: int, task_id: str) -> CommandRevision:
    head = CommandTask.get(project_id=project_id, task_id=task_id)
    return CommandRevision.get(task_row=head.id, revision=head.revision)


def definition_of(project_id: int, task_id: str) -> dict[str, Any]:
    """The members that a request would need to define the task again as it stands."""
    summary = get(project_id, task_id)
    if summary.kind == COMMAND:
        row = CommandTask.get(project_id=project_id, task_id=task_id).id
        stored = CommandRevision.get(task_row=row, revision=summary.revision)
        spec = {
            "file": stored.file,
            "args": json.loads(stored.args),
            "timeoutSeconds": stored.timeout_seconds,
        }
    else:
        task = tasks.get(project_id, task_id)
        summary = _of_purchase(task)  # The revision must be that of the spec, whoever edits now.
        spec = {
            "goods_id": task.draft.as_typed()["goods"],
            "color": task.color,
            "size": task.size,
            "quantity": task.quantity,
            "total_price_cap": money.show(task.total_price_cap) if task.total_price_cap else "",
            "reference": task.reference,
            "ship_to": task.ship_to,
        }
    members = ("name", "description", "kind", "labels", "enabled")
    shared = {name: getattr(summary, name) for name in members}
    return {"expectedRevision": summary.revision, **shared, "spec": spec}


def _summaries(project_id: int, ids: Sequence[str]) -> dict[str, Summary]:
    current = (
        CommandRevision.select(CommandRevision, CommandTask)
        .join(CommandTask)
        .where(
            CommandTask.project == project_id,
            CommandTask.task_id.in_(ids),
            CommandRevision.revision == CommandTask.revision,
        )
    )
    found = list(map(_of_command, current))
    found += map(_of_purchase, tasks.by_ids(project_id, ids))
    return {summary.task_id: summary for summary in found}


def _of_command(stored: CommandRevision) -> Summary:
    return Summary(
        task_id=stored.task.task_id,
        kind=COMMAND,
        revision=stored.revision,
        name=stored.name,
        description=stored.description,
        labels=json.loads(stored.labels),
        enabled=stored.enabled,
        status=None,
        created_at=stored.task.created_at,
    )


def _of_purchase(task: tasks.Task) -> Summary:
    head = (task.task_id, PURCHASE, task.version, task.title, task.note)
    return Summary(*head, labels={}, enabled=True, status=task.status, created_at=task.created_at)
