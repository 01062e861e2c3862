"""Keeps the index of grams in step with the tasks.

Indexing is a third of the work of adding a task. So a very large write leaves it to smaller ones
that follow, and buyers can write between them. Until then a search reads those tasks one by one.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from models import database, paging
from models.access import actors
from models.access.writing import Write, write_in_chunks
from models.database import db
from models.errors import Unavailable
from models.installation import InstallationRow
from models.tasks import search
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task

AT_ONCE = 10_000
NONE = paging.LAST_ROW


def first_unindexed() -> int:
    """The index has all the rows before this one and none from it on. Mostly it is `NONE`."""
    # Plain SQL, as it is part of the table's search.
    return database.value("SELECT first_unindexed FROM installation") or NONE


def add(new: Sequence[Task]) -> None:
    if first_unindexed() != NONE:
        return
    if len(new) > AT_ONCE:
        InstallationRow.update(first_unindexed=new[0].id).execute()
    else:
        db.grams.add(entries((task.id, task.search_text) for task in new))


def replace(olds: Sequence[Task], news: Sequence[Task]) -> None:
    end = first_unindexed()
    changed = [
        (old, new)
        for old, new in zip(olds, news, strict=True)
        if old.search_text != new.search_text and old.id < end
    ]
    db.grams.remove(entries((old.id, old.search_text) for old, _ in changed))
    db.grams.add(entries((new.id, new.search_text) for _, new in changed))


def catch_up() -> None:
    """Outside any write. What cannot be done now is left for the next call."""
    with suppress(Unavailable):
        if first_unindexed() != NONE:
            write_in_chunks(actors.system(), None, AT_ONCE, _index_next)


def clear() -> None:
    """For a write that goes on to index every task."""
    db.grams.clear()
    InstallationRow.update(first_unindexed=None).execute()


def _index_next(_tx: Write) -> int:
    waiting = TaskRow.select(TaskRow.id, TaskRow.search_text).where(TaskRow.id >= first_unindexed())
    texts = database.tuples(waiting.order_by(TaskRow.id).limit(AT_ONCE + 1))
    db.grams.add(entries(texts[:AT_ONCE]))
    InstallationRow.update(first_unindexed=texts[-1][0] if texts[AT_ONCE:] else None).execute()
    return len(texts[:AT_ONCE])


def entries(texts: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(row, search.grams(text)) for row, text in texts]
