"""Task ids, which are unique in a project across purchases and commands."""

import re
from collections.abc import Sequence

from models import database
from models.access.tables import Project, ReservedTaskId
from models.access.writing import Write
from models.errors import Conflict, Invalid

PATTERN = "[A-Za-z0-9][A-Za-z0-9._-]{0,63}"

is_valid = re.compile(PATTERN).fullmatch


def parse(typed: str) -> str:
    if not is_valid(typed):
        raise Invalid("bad_id")
    return typed


def kind_of(project_id: int, task_id: str) -> str | None:
    reserved = ReservedTaskId.get_or_none(project=project_id, task_id=task_id)
    return reserved.kind if reserved else None


def reserve(tx: Write, kind: str, task_ids: Sequence[str]) -> None:
    if _taken(tx, task_ids):
        raise Conflict("task_id_taken")
    _insert(tx, kind, task_ids)


def _insert(tx: Write, kind: str, task_ids: Sequence[str]) -> None:
    rows = [(tx.project_id, task_id, kind) for task_id in task_ids]
    database.insert_many("reserved_task_id", ("project_id", "task_id", "kind"), rows)


def _taken(tx: Write, task_ids: Sequence[str]) -> set[str]:
    sql = "SELECT task_id FROM reserved_task_id WHERE project_id = ? AND task_id IN ({})"
    return {task_id for (task_id,) in database.rows_among(sql, task_ids, tx.project_id)}


def reserve_next(tx: Write, kind: str, count: int) -> list[str]:
    """The project's next free ids, such as T000042."""
    last = Project.get_by_id(tx.project_id).last_task_number
    free: list[str] = []
    while wanted := count - len(free):
        candidates = [f"T{number:06}" for number in range(last + 1, last + wanted + 1)]
        taken = _taken(tx, candidates)
        free += [task_id for task_id in candidates if task_id not in taken]
        last += wanted
    Project.update(last_task_number=last).where(Project.id == tx.project_id).execute()
    _insert(tx, kind, free)
    return free
