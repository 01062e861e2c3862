"""Every operation writes the task table through here.

It keeps each task's version, history, search entry and the status counts in step.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from models import database
from models.access import task_ids
from models.access.writing import Write, to_json
from models.database import db
from models.errors import Conflict
from models.tasks import customers, search
from models.tasks.fields import Draft
from models.tasks.states import DRAFT, TRANSITIONS
from models.tasks.tasks import Task

_NAMED_IN_AUDIT = 5
_NOT_IN_HISTORY = frozenset({"search_text", "match_key", "twin_allowed"})
_FEED_DERIVED = frozenset({*search.SEARCHED, *Draft._fields})

Changes = Mapping[str, tuple[Any, Any]]  # Name → (old, new).


class Prepared(NamedTuple):
    """A draft with the slow work done, so that none of it happens under the write lock."""

    draft: Draft
    search_text: str
    grams: str
    match_key: str | None
    history: str


class Edit(NamedTuple):
    task: Task
    columns: Mapping[str, Any]
    also_changed: Changes = MappingProxyType({})  # For the history: changes to other tables.


def prepare(draft: Draft) -> Prepared:
    search_text = search_text_of(draft)
    filled = {name: (None, value) for name, value in draft._asdict().items() if value}
    return Prepared(
        draft, search_text, search.grams(search_text), draft.match_key, _history(filled)
    )


def insert(
    tx: Write,
    drafts: Sequence[Prepared],
    *,
    ids: Sequence[str] = (),
    import_id: int | None = None,
    action: str = "task.created",
    **details: Any,
) -> list[Task]:
    """Add drafts, under generated ids unless `ids` gives them."""
    ids = ids or task_ids.generate(tx, len(drafts))
    task_ids.reserve(tx, "purchase", ids)
    newest = database.rows("SELECT id, created_at FROM task ORDER BY id DESC LIMIT 1")
    row, latest = newest[0] if newest else (0, 0)
    # Never decreasing, even if the clock does, so that a range of days is a range of rows.
    created_at = max(tx.now, latest)

    tasks, entries = [], []
    for task_id, new in zip(ids, drafts, strict=True):
        row += 1
        id_text = task_id.lower()
        search_text = f"{new.search_text} {id_text}".lstrip()
        head = (row, tx.project_id, task_id, DRAFT.value, 1, created_at, search_text)
        values: tuple[Any, ...] = (*head, *new.draft, new.match_key, import_id)
        tasks.append(Task(*values))
        entries.append((row, f"{new.grams} {search.grams(id_text)}"))
    database.insert_many("task", Task._fields, tasks)
    db.grams.add(entries)
    _count(tx, Counter({DRAFT: len(tasks)}))
    _record(tx, action, tasks, [new.history for new in drafts], details)
    return tasks


def move(tx: Write, action: str, tasks: Sequence[Task], **columns: Any) -> list[Task]:
    """Put tasks through one transition, setting the same columns on each."""
    return update(tx, action, [Edit(task, columns) for task in tasks])


def update(tx: Write, action: str, edits: Sequence[Edit], **details: Any) -> list[Task]:
    """Put tasks through one transition. Unless each is just as it was read, all is rolled back."""
    if not edits:
        return []
    sources, target = TRANSITIONS[action]
    olds, news, histories = [edit.task for edit in edits], [], []
    written = {"version"}
    history = cache(lambda *changes: _history(dict(changes)))  # A batch's tasks change alike.
    for old, columns, also_changed in edits:
        if old.status not in sources:
            raise Conflict("wrong_status", task_status=old.status)
        columns = {"status": target.value if target else old.status, **columns}
        if not _FEED_DERIVED.isdisjoint(columns):
            columns |= _derived(old._replace(**columns))
        changes = {
            name: (getattr(old, name), value)
            for name, value in columns.items()
            if value != getattr(old, name)
        }
        written.update(changes)
        news.append(old._replace(version=old.version + 1, **columns))
        histories.append(history(*(changes | dict(also_changed)).items()))

    names = sorted(written)
    hit = database.execute_many(
        f"""UPDATE task SET {", ".join(f"{name} = ?" for name in names)}
            WHERE id = ? AND status = ? AND version = ?""",
        [
            (*[getattr(new, name) for name in names], old.id, old.status, old.version)
            for old, new in zip(olds, news, strict=True)
        ],
    )
    if hit != len(edits):
        raise Conflict("changed_meanwhile")

    if "search_text" in written:
        db.grams.remove([(old.id, search.grams(old.search_text)) for old in olds])
        db.grams.add([(new.id, search.grams(new.search_text)) for new in news])
    moved = Counter(new.status for new in news)
    moved.subtract(old.status for old in olds)
    _count(tx, moved)
    _record(tx, action, news, histories, details)
    return news


def search_text_of(task: Task | Draft) -> str:
    return search.searchable(getattr(task, name, "") for name in search.SEARCHED)


def _derived(task: Task) -> dict[str, Any]:
    return {"search_text": search_text_of(task), "match_key": task.draft.match_key}


def _history(changes: Changes) -> str:
    # The log outlives every edit, so it says that an address or note changed but not what it was.
    return to_json(
        {
            name: () if name in customers.FIELDS else change
            for name, change in changes.items()
            if name not in _NOT_IN_HISTORY
        }
    )


def _count(tx: Write, moved: Mapping[str, int]) -> None:
    database.execute_many(
        """INSERT INTO status_count VALUES (?, ?, ?) ON CONFLICT (project_id, status)
           DO UPDATE SET tasks = status_count.tasks + excluded.tasks""",
        [(tx.project_id, status, by) for status, by in moved.items() if by],
    )


def _record(
    tx: Write,
    action: str,
    tasks: Sequence[Task],
    histories: Sequence[str],
    details: Mapping[str, Any],
) -> None:
    named = [task.task_id for task in tasks[:_NAMED_IN_AUDIT]]
    event = tx.audit(action, tasks=named, count=len(tasks), **details)
    database.insert_many(
        "task_change",
        ("task_row", "version", "event_id", "changes"),
        [(task.id, task.version, event, each) for task, each in zip(tasks, histories, strict=True)],
    )
