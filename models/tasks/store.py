"""Every operation writes the task table through here.

It keeps each task's version, history, search entry, place in the queue, the status counts and the
earnings in step.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from models import addresses, database
from models.access import task_ids
from models.access.writing import Write, to_json
from models.buying.tables import NEVER
from models.chunks import chunked
from models.errors import Conflict
from models.tasks import contacts, customers, earnings, indexing, search
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED, DRAFT, TRANSITIONS
from models.tasks.tasks import STORED, Task

_NAMED_IN_AUDIT = 5
_NOT_IN_HISTORY = frozenset(
    {"search_text", "blocked", "twin_allowed", "reason_text", "trouble"}
) | {"wish", "product_id", "store"}
_NOTHING: Mapping[str, Any] = MappingProxyType({})

Changes = Mapping[str, tuple[Any, Any]]  # Name → (old, new).


class Prepared(NamedTuple):
    """A draft with the slow work done, so that none of it happens under the write lock."""

    draft: Draft
    columns: Mapping[str, Any]
    search_text: str
    history: str
    contacts: list[str]


class Edit(NamedTuple):
    task: Task
    columns: Mapping[str, Any]
    also_changed: Changes = _NOTHING  # For the history: changes to other tables.


def prepare(draft: Draft, columns: Mapping[str, Any]) -> Prepared:
    filled = {
        name: (None, value)
        for name, value in zip(Draft._fields, draft, strict=True)
        if value and value != Draft._field_defaults[name]
    }
    found_by = addresses.contacts(draft.ship_to) if draft.ship_to else []
    return Prepared(
        draft, columns, search_text_of(draft, columns["sku"]), _history(filled), found_by
    )


def insert(
    tx: Write, drafts: Sequence[Prepared], action: str, ids: Sequence[str] = (), **details: Any
) -> list[Task]:
    """Add drafts, under generated ids unless `ids` gives them."""
    if not drafts:
        return []
    if ids:
        task_ids.reserve(tx, "purchase", ids)
    else:
        ids = task_ids.reserve_next(tx, "purchase", len(drafts))
    newest = database.rows("SELECT id, created_at FROM task ORDER BY id DESC LIMIT 1")
    last, latest = newest[0] if newest else (0, 0)
    # Never decreasing, even if the clock does, so that a range of days is a range of rows.
    created_at, import_id = max(tx.now, latest), details.get("import_number")
    tasks, found_by = [], list[contacts.Entry]()
    for row, (task_id, new) in enumerate(zip(ids, drafts, strict=True), last + 1):
        search_text = f"{new.search_text} {task_id.lower()}".lstrip()
        head = (row, tx.project_id, task_id, DRAFT.value, 1, created_at, search_text)
        values: tuple[Any, ...] = (*head, *new.draft)
        tasks.append(Task(*values, **{"import_id": import_id, **new.columns}))
        found_by += [(tx.project_id, contact, row) for contact in new.contacts]
    database.insert_many("task", STORED, [task[: len(STORED)] for task in tasks])
    indexing.add(tasks)
    contacts.insert(found_by)
    _count(tx, Counter((task.status, task.store) for task in tasks))
    _record(tx, action, tasks, [new.history for new in drafts], details)
    return tasks


def mark(readiness: Mapping[int, tuple[bool, str]]) -> None:
    """Set drafts' `blocked` and `trouble`. They only serve the indexes, and make no version."""
    if readiness:
        rows = [(*its, row) for row, its in readiness.items()]
        database.execute_many("UPDATE task SET blocked = ?, trouble = ? WHERE id = ?", rows)


def move(tx: Write, action: str, tasks: Sequence[Task], **columns: Any) -> list[Task]:
    """Put tasks through one transition, setting the same columns on each."""
    return update(tx, action, [Edit(task, columns) for task in tasks])


def update(tx: Write, action: str, edits: Sequence[Edit], **details: Any) -> list[Task]:
    """Put tasks through one transition. Unless each is just as it was read, all is rolled back."""
    if not edits:
        return []
    sources, target = TRANSITIONS[action]
    olds, news, histories = [edit.task for edit in edits], [], []
    written = set[str]()
    history = cache(lambda *changes: _history(dict(changes)))  # A batch's tasks change alike.
    for old, columns, also_changed in edits:
        if old.status not in sources:
            raise Conflict("wrong_status", task_status=old.status)
        columns = {"status": target.value if target else old.status, **columns}
        if not columns.keys().isdisjoint(search.SEARCHED):
            columns["search_text"] = search_text_of(old._replace(**columns))
        if old.blocked and columns["status"] != DRAFT:
            columns |= {"blocked": False, "trouble": ""}
        changes = {
            name: (getattr(old, name), value)
            for name, value in columns.items()
            if value != getattr(old, name)
        }
        written.update(changes)
        news.append(old._replace(version=old.version + 1, **columns))
        histories.append(history(*(changes | dict(also_changed)).items()))

    if _write(sorted(written), olds, news) != len(edits):
        raise Conflict("changed_meanwhile")

    if "search_text" in written:
        indexing.replace(olds, news)
    if "ship_to" in written:
        contacts.remove(olds)
        contacts.add(news)
    if "ship_by" in written:
        database.execute_many(
            "UPDATE task_authorization SET due_at = ? WHERE task_row = ? AND status = 'ACTIVE'",
            [(new.ship_by or NEVER, new.id) for new in news],
        )
    moved = Counter((new.status, new.store) for new in news)
    moved.subtract((old.status, old.store) for old in olds)
    _count(tx, moved)
    earnings.follow(
        new.sale_id for old, new in zip(olds, news, strict=True) if _earns_otherwise(old, new)
    )
    _record(tx, action, news, histories, details)
    return news


def search_text_of(task: Task | Draft, sku: str = "") -> str:
    return search.searchable([sku, *(getattr(task, name, "") for name in search.SEARCHED)])


def _write(names: Sequence[str], olds: Sequence[Task], news: Sequence[Task]) -> int:
    """Returns how many were still as they had been read. Tasks that change alike, as a batch's do,
    share a statement, which takes half the time."""
    alike, by_size = defaultdict(list), defaultdict(list)
    for old, new in zip(olds, news, strict=True):
        alike[(*[getattr(new, name) for name in names], old.status, old.version)].append(old.id)
    for values, rows in alike.items():
        for some in chunked(rows, 1000):
            by_size[len(some)].append((*values, *some))
    sql = f"""UPDATE task SET {"".join(f"{name} = ?, " for name in names)} version = version + 1
        WHERE status = ? AND version = ? AND id IN ({{}})"""
    return sum(
        database.execute_many(sql.format(database.marks(range(size))), params)
        for size, params in by_size.items()
    )


def _earns_otherwise(old: Task, new: Task) -> bool:
    """Whether a change may alter what the sale earns. An order changes only with its task."""
    is_ending = old.status != new.status and (old.status in ABANDONED or new.status in ABANDONED)
    is_repriced = (old.product_id, old.total_price_cap) != (new.product_id, new.total_price_cap)
    return bool(new.order_numbers) or is_ending or is_repriced


def _history(changes: Changes) -> str:
    # The log outlives every edit, so it says that an address or note changed but not what it was.
    return to_json(
        {
            name: () if name in customers.FIELDS else change
            for name, change in changes.items()
            if name not in _NOT_IN_HISTORY
        }
    )


def _count(tx: Write, moved: Mapping[tuple[str, int], int]) -> None:
    database.execute_many(
        """INSERT INTO status_count VALUES (?, ?, ?, ?) ON CONFLICT (project_id, status, store)
           DO UPDATE SET tasks = status_count.tasks + excluded.tasks""",
        [(tx.project_id, status, store, by) for (status, store), by in moved.items() if by],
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
