"""The index that finds a task by a whole phone number or recipient.

It is apart from the keyword index, which viewers can search and from which nothing is erased at
once. It follows `ship_to`, so erasing an address erases its entries.
"""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from models import addresses, database
from models.tasks.tasks import Task

Entry = tuple[int, str, int]  # Project, contact and the task's row.


def entries(tasks: Iterable[Task]) -> list[Entry]:
    return [
        (task.project_id, contact, task.id)
        for task in tasks
        if task.ship_to
        for contact in addresses.contacts(task.ship_to)
    ]


def add(tasks: Iterable[Task]) -> None:
    insert(entries(tasks))


def insert(found: Sequence[Entry]) -> None:
    in_order = sorted(found, key=itemgetter(1))
    database.insert_many("task_contact", ("project_id", "contact", "task_row"), in_order)


def remove(tasks: Iterable[Task]) -> None:
    sql = "DELETE FROM task_contact WHERE project_id = ? AND contact = ? AND task_row = ?"
    database.execute_many(sql, entries(tasks))


def rows_with(project_id: int, contact: str) -> set[int]:
    sql = "SELECT task_row FROM task_contact WHERE project_id = ? AND contact = ?"
    return {row for (row,) in database.rows(sql, project_id, contact)}


def is_known(project_id: int, contact: str) -> bool:
    # Plain SQL, as it is part of the table's search.
    sql = "SELECT 1 FROM task_contact WHERE project_id = ? AND contact = ? LIMIT 1"
    return bool(database.value(sql, project_id, contact))
