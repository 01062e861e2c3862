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
from models.access.writing import NAMED_IN_AUDIT, Write
from models.chunks import chunked
from models.clock import NEVER
from models.errors import Conflict
from models.tasks import contacts, customers, earnings, indexing, search
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED, DRAFT, TRANSITIONS
from models.tasks.tasks import STORED, Task
from models.text import to_json

_NOT_IN_HISTORY = frozenset(
    {"search_text", "blocked", "twin_allowed", "reason_text", "trouble"}
) | {"wish", "product_id", "store"}
_PLACES = {name: place for place, name in enumerate(Task._fields)}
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
    # Tasks that change alike, as a batch's do, share a statement and the text of their history.
    alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    history = cache(lambda *changes: _history(dict(changes)))
    for old, columns, also_changed in edits:
        if old.status not in sources:
            raise Conflict("wrong_status", task_status=old.status)
        changes = _changes(old, {"status": str(target or old.status), **columns})
        alike[old.status, old.version, *changes.items()].append(old.id)
        news.append(_after(old, changes))
        histories.append(history(*changes.items(), *also_changed.items()))
    if _write(alike) != len(edits):
        raise Conflict("changed_meanwhile")
    written = {name for _, _, *changes in alike for name, _ in changes}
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
    return search.searchable([sku, *[getattr(task, name, "") for name in search.SEARCHED]])


def _changes(old: Task, columns: dict[str, Any]) -> Changes:
    """With those that follow from them."""
    if not columns.keys().isdisjoint(search.SEARCHED):
        columns["search_text"] = search_text_of(old._replace(**columns))
    if old.blocked and columns["status"] != DRAFT:
        columns |= {"blocked": False, "trouble": ""}
    return {name: (was, new) for name, new in columns.items() if (was := getattr(old, name)) != new}


def _after(old: Task, changes: Changes) -> Task:
    values = list[Any](old)  # `_replace` takes three times as long.
    values[_PLACES["version"]] += 1
    for name, (_, new) in changes.items():
        values[_PLACES[name]] = new
    return Task._make(values)


def _write(alike: Mapping[tuple[Any, ...], Sequence[int]]) -> int:
    """Given rows by their status, version and changes. Returns how many were still as read."""
    params = defaultdict(list)
    for (status, version, *changes), rows in alike.items():
        columns = "".join(f"{name} = ?, " for name, _ in changes)
        for some in chunked(rows, 1000):
            sql = f"""UPDATE task SET {columns} version = version + 1
                WHERE status = ? AND version = ? AND id IN ({database.marks(some)})"""
            params[sql].append((*(new for _, (_, new) in changes), status, version, *some))
    return sum(database.execute_many(sql, each) for sql, each in params.items())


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
    named = [task.task_id for task in tasks[:NAMED_IN_AUDIT]]
    event = tx.audit(action, tasks=named, count=len(tasks), **details)
    database.insert_many(
        "task_change",
        ("task_row", "version", "event_id", "changes"),
        [(task.id, task.version, event, each) for task, each in zip(tasks, histories, strict=True)],
    )
