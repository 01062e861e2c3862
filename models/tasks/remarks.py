"""What buyers have typed about tasks. It may name a customer, so it is kept beside the history,
from which nothing can be erased."""

from collections.abc import Collection

from models.tasks.tables import Remark
from models.tasks.tasks import Task


def add(task: Task, words: str) -> None:
    """The words belong to the change that gave the task its present version."""
    Remark.insert(task=task.id, version=task.version, words=words).execute()


def by_version(task: Task) -> dict[int, str]:
    return {each.version: each.words for each in Remark.select().where(Remark.task == task.id)}


def rows_with_any(rows: Collection[int]) -> set[int]:
    return set(Remark.select(Remark.task).where(Remark.task.in_(list(rows))).scalars())


def remove(rows: Collection[int]) -> None:
    Remark.delete().where(Remark.task.in_(list(rows))).execute()
