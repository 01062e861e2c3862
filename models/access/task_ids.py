"""Task ids, which are unique in a project across purchases and commands."""

import re
from collections.abc import Sequence

from models import database
from models.access.writing import Write
from models.errors import Conflict, Invalid

PATTERN = "[A-Za-z0-9][A-Za-z0-9._-]{0,63}"

is_valid = re.compile(PATTERN).fullmatch


def parse(typed: str) -> str:
    if not is_valid(typed):
        raise Invalid("bad_id")
    return typed


def kind_of(project_id: int, task_id: str) -> str | None:
    kind: str | None = database.value(
        "SELECT kind FROM reserved_task_id WHERE project_id = ? AND task_id = ?",
        project_id,
        task_id,
    )
    return kind


def reserve(tx: Write, kind: str, task_ids: Sequence[str]) -> None:
    reserved = database.execute_many(
        "INSERT INTO reserved_task_id VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        [(tx.project_id, task_id, kind) for task_id in task_ids],
    )
    if reserved != len(task_ids):
        raise Conflict("task_id_taken")


def generate(tx: Write, count: int) -> list[str]:
    """The project's next free ids, such as T000042."""
    free: list[str] = []
    while wanted := min(count - len(free), 1000):
        last = database.value(
            """UPDATE project SET last_task_number = last_task_number + ?
               WHERE id = ? RETURNING last_task_number""",
            wanted,
            tx.project_id,
        )
        candidates = [f"T{number:06}" for number in range(last - wanted + 1, last + 1)]
        rows = database.rows(
            f"""SELECT task_id FROM reserved_task_id
                WHERE project_id = ? AND task_id IN ({database.marks(candidates)})""",
            tx.project_id,
            *candidates,
        )
        taken = {task_id for (task_id,) in rows}
        free += [task_id for task_id in candidates if task_id not in taken]
    return free
