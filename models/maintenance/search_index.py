"""Verifying and rebuilding the search indexes, of grams and of contacts.

An index is ordered by its keys and the tasks by row, so neither is looked up in the other. Each
side adds up a number for every (key, row) that it has, and the two sums must agree.
"""

from collections.abc import Iterator, Sequence

from models import database
from models.access import projects
from models.database import db
from models.tasks import contacts, indexing, listing, search, store
from models.tasks.tables import TaskContact
from models.tasks.tasks import Task

# Rows count by their squares, so that 1 and 4 cannot pass for 2 and 3.
_PRIME = 2**31 - 1
_WEIGHT = f"doc * doc - doc * doc / {_PRIME} * {_PRIME}"


def every_task() -> Iterator[list[Task]]:
    """A chunk at a time, each in the order of its rows, which FTS5 indexes fastest."""
    for project in projects.every():
        for chunk in listing.chunks(project.id, listing.Filter()):
            yield chunk[::-1]


def expected_checksum(chunk: Sequence[Task]) -> int:
    """Comparable within one process, as Python's hashes are."""
    end = indexing.first_unindexed()
    return sum(map(hash, contacts.entries(chunk))) + sum(
        pow(task.id, 2, _PRIME) * sum(map(hash, set(search.grams(task.search_text).split())))
        for task in chunk
        if task.id < end
    )


def checksum() -> int:
    grams = sum(hash(gram) * weights for gram, weights in db.grams.sum_by_gram(_WEIGHT))
    return grams + sum(map(hash, TaskContact.select().tuples().iterator()))


def rebuild() -> None:
    """Inside a write, from the tasks' own fields."""
    indexing.clear()
    TaskContact.delete().execute()
    for chunk in every_task():
        texts = {task: store.search_text_of(task) for task in chunk}
        database.execute_many(
            "UPDATE task SET search_text = ? WHERE id = ?",
            [(text, task.id) for task, text in texts.items() if text != task.search_text],
        )
        db.grams.add(indexing.entries((task.id, text) for task, text in texts.items()))
        contacts.add(chunk)
