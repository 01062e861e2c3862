"""Going through any number of tasks in bounded memory."""

from collections.abc import Iterator
from typing import Any

from models.tasks import tasks
from models.tasks.tasks import Task


def tasks_where(condition: str = "TRUE", *params: Any) -> Iterator[list[Task]]:
    """Oldest first, a chunk at a time. The caller may change each chunk as it comes."""
    after = 0
    clauses = f"task WHERE {condition} AND id > ? ORDER BY id LIMIT 2000"
    while chunk := tasks.select(clauses, *params, after):
        yield chunk
        after = chunk[-1].id
