"""Every operation writes the task table through here.

It keeps each task's version, history, search entry, the status counts and the earnings in step.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from models import addresses, database, installation
from models.access import task_ids
from models.access.tables import Project
from models.access.writing import Write, to_json
from models.chunks import chunked
from models.errors import Conflict
from models.tasks import contacts, customers, earnings, fields, indexing, sales, search
from models.tasks.fields import Draft
from models.tasks.states import CANCELED, DRAFT, TRANSITIONS
from models.tasks.tables import TaskRow, Trouble
from models.tasks.tasks import STORED, Task, because, held_beside, read, where

_NAMED_IN_AUDIT = 5
_NOT_IN_HISTORY = frozenset({"search_text", "blocked", "twin_allowed", "reason_text"})
_NOTHING: Mapping[str, Any] = MappingProxyType({})

Changes = Mapping[str, tuple[Any, Any]]  # Name → (old, new).


class Prepared(NamedTuple):
    """A draft with the slow work done, so that none of it happens under the write lock."""

    draft: Draft
    search_text: str
    history: str
    contacts: list[str]
    has_obstacles: bool
    sale: sales.New
    columns: Mapping[str, Any] = _NOTHING  # With a `sale_id` among them, no sale is added.

    def in_doubt(self, earlier: Task, doubt: str) -> "Prepared":
        sale = self.sale._replace(doubt_id=earlier.sale_id)
        return self._replace(sale=sale, columns={**self.columns, **held_beside(earlier, doubt)})

    def as_retry_of(self, last: Task) -> "Prepared":
        """Another task for the same sale. A doubt that nobody has answered passes on to it."""
        sold = sales.Sold(line=last.line, sku=last.sku, amount=last.sale_amount)
        columns = {"sale_id": last.sale_id, "product_id": last.product_id}
        hold = {"held": True, **because(last.reason, last.reason_text)} if last.held else {}
        again = prepare(self.draft, self.sale._replace(sold=sold))
        return again._replace(columns={**self.columns, **columns, **hold})


class Edit(NamedTuple):
    task: Task
    columns: Mapping[str, Any]
    also_changed: Changes = _NOTHING  # For the history: changes to other tables.


def prepare(draft: Draft, sale: sales.New | None = None) -> Prepared:
    sale = sale or sales.typed(draft)
    search_text = search_text_of(draft, sale.sold.sku)
    filled = {
        name: (None, value)
        for name, value in zip(Draft._fields, draft, strict=True)
        if value and value != Draft._field_defaults[name]
    }
    found_by = addresses.contacts(draft.ship_to) if draft.ship_to else []
    has_obstacles = bool(fields.obstacles(draft))
    return Prepared(draft, search_text, _history(filled), found_by, has_obstacles, sale)


def insert(
    tx: Write,
    drafts: Sequence[Prepared],
    *,
    ids: Sequence[str] = (),
    import_id: int | None = None,
    action: str = "task.created",
    **details: Any,
) -> list[Task]:
    """Add drafts and their sales, under generated ids unless `ids` gives them."""
    if ids:
        task_ids.reserve(tx, "purchase", ids)
    else:
        ids = task_ids.reserve_next(tx, "purchase", len(drafts))
    newest = database.rows("SELECT id, created_at FROM task ORDER BY id DESC LIMIT 1")
    row, latest = newest[0] if newest else (0, 0)
    # Never decreasing, even if the clock does, so that a range of days is a range of rows.
    created_at = max(tx.now, latest)
    first_tries = [(new.draft, new.sale) for new in drafts if "sale_id" not in new.columns]
    sale_ids = iter(sales.insert(tx, first_tries, import_id))
    retries = [
        (new.columns["sale_id"], new.sale.keys) for new in drafts if "sale_id" in new.columns
    ]
    sales.add_keys(tx, retries)
    sales.update([sale_id for sale_id, _ in retries], canceled=False)
    troubles = _troubles(tx)

    tasks, found_by, status = [], list[contacts.Entry](), DRAFT.value
    for task_id, new in zip(ids, drafts, strict=True):
        row += 1
        draft, sold = new.draft, new.sale.sold
        trouble = troubles.get((draft.marketplace, draft.goods_id), "")
        columns: dict[str, Any] = {
            "id": row,
            "project_id": tx.project_id,
            "task_id": task_id,
            "status": status,
            "version": 1,
            "created_at": created_at,
            "search_text": f"{new.search_text} {task_id.lower()}".lstrip(),
            **draft._asdict(),
            "sale_id": None if "sale_id" in new.columns else next(sale_ids),
            "import_id": import_id,
            "trouble": trouble,
            "blocked": new.has_obstacles or bool(trouble) or "held" in new.columns,
            "line": sold.line,
            "sku": sold.sku,
            "sale_amount": sold.amount,
            **new.columns,
        }
        tasks.append(Task(**columns))
        found_by += [(tx.project_id, contact, row) for contact in new.contacts]
    database.insert_many("task", STORED, [task[: len(STORED)] for task in tasks])
    indexing.add(tasks)
    contacts.insert(found_by)
    _count(tx, Counter({DRAFT: len(tasks)}))
    earnings.follow(task.sale_id for task in tasks)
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
    troubles = cache(lambda: _troubles(tx))
    for old, columns, also_changed in edits:
        if old.status not in sources:
            raise Conflict("wrong_status", task_status=old.status)
        columns = {"status": target.value if target else old.status, **columns}
        if not columns.keys().isdisjoint(search.SEARCHED):
            columns["search_text"] = search_text_of(old._replace(**columns))
        if columns["status"] == DRAFT:
            columns |= _readiness(old._replace(**columns), troubles())
        elif old.blocked:
            columns |= {"blocked": False, "trouble": ""}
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
        indexing.replace(olds, news)
    if "ship_to" in written:
        contacts.remove(olds)
        contacts.add(news)
    moved = Counter(new.status for new in news)
    moved.subtract(old.status for old in olds)
    _count(tx, moved)
    earnings.follow(
        new.sale_id for old, new in zip(olds, news, strict=True) if _earns_otherwise(old, new)
    )
    _record(tx, action, news, histories, details)
    return news


def search_text_of(task: Task | Draft, sku: str = "") -> str:
    return search.searchable([sku, *(getattr(task, name, "") for name in search.SEARCHED)])


def apply_limits() -> None:
    """Bring `blocked` into line with the limits on a task, which a restart may have changed."""
    limits = installation.current().settings
    is_over = TaskRow.quantity > limits.max_task_quantity
    is_over |= TaskRow.total_price_cap > limits.max_task_total
    for project in Project.select():
        suspects = read(where(project.id, TaskRow.status == DRAFT, TaskRow.blocked | is_over))
        wrong = [task for task in suspects if task.blocked != bool(task.obstacles())]
        for some in chunked(wrong, 1000):
            with database.locked():
                database.execute_many(
                    "UPDATE task SET blocked = ? WHERE id = ? AND version = ?",
                    [(not task.blocked, task.id, task.version) for task in some],
                )


def _troubles(tx: Write) -> dict[tuple[str, str], str]:
    found = Trouble.select().where(Trouble.project == tx.project_id)
    return {(each.marketplace, each.goods_id): each.kind for each in found}


def _readiness(draft: Task, troubles: Mapping[tuple[str, str], str]) -> dict[str, Any]:
    trouble = troubles.get((draft.marketplace, draft.goods_id), "")
    return {"trouble": trouble, "blocked": bool(fields.obstacles(draft.draft, draft.held, trouble))}


def _earns_otherwise(old: Task, new: Task) -> bool:
    """Whether a change may alter what the sale earns. An order changes only with its task."""
    is_canceling = CANCELED in (old.status, new.status)
    return bool(new.order_numbers) or is_canceling or old.product_id != new.product_id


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
