"""Reading tasks. A `Task` is an immutable copy of a row; operations write through `store`."""

from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from peewee import ModelSelect

from models import clock, database, money
from models.access import task_ids
from models.errors import NotFound
from models.tasks import goods
from models.tasks.fields import Draft
from models.tasks.states import FINISHED, Status
from models.tasks.tables import Sale, TaskRow

_own_values = attrgetter(*Draft._fields)


class Task(NamedTuple):
    id: int
    project_id: int
    task_id: str
    status: str
    version: int
    created_at: clock.Instant
    search_text: str
    title: str
    goods_id: str
    goods_url: str
    color: str
    size: str
    quantity: int | None
    total_price_cap: money.Fen | None
    reference: str
    ship_to: str
    note: str
    marketplace: str
    sale_id: int
    product_id: int | None = None
    import_id: int | None = None
    order_numbers: str = ""
    reason: str = ""  # Why it came back or needs review: a code,
    reason_text: str = ""  # the buyer's own words,
    price_seen: money.Fen | None = None  # and the total that the buyer saw.
    twin_allowed: bool = False  # An order brought it back after a twin had taken its place.
    trouble: str = ""  # A buyer found a draft's goods sold out, delisted or too dear.
    blocked: bool = False  # It is a draft with an obstacle. Stored so that it can be indexed.
    round: int = 0  # With `part`, the need of its sale that it is for.
    part: str = ""
    wish: str = ""  # What the customer wanted when it was last worked out.
    sku: str = ""
    store: int = 1
    ship_by: clock.Instant | None = None
    # These are its sale's.
    line: str = ""
    sale_amount: money.Fen | None = None

    @property
    def draft(self) -> Draft:
        return Draft._make(_own_values(self))

    @property
    def name(self) -> str:
        name = self.title or self.goods_id or self.task_id
        return f"{name} · {self.part}" if self.part else name

    @property
    def link(self) -> str | None:
        return goods.product_page(self.goods_id, self.goods_url, self.marketplace)

    @property
    def is_erased(self) -> bool:
        return self.status in FINISHED and not (self.ship_to or self.note)

    @property
    def may_lose_money(self) -> bool:
        return self.sale_amount is not None and (self.total_price_cap or 0) > self.sale_amount


# As the index of deadlines has them, or it would go unused.
UNFINISHED = "task.status NOT IN ('PAID', 'FAILED', 'CANCELED')"
DEADLINE = f"coalesce(task.ship_by, {clock.NEVER})"

_OF_SALE = {"line": "line", "sale_amount": "amount"}
STORED = Task._fields[: -len(_OF_SALE)]
COLUMNS = ", ".join(
    [f"task.{name}" for name in STORED]
    + [f"(SELECT {name} FROM sale WHERE sale.id = task.sale_id)" for name in _OF_SALE.values()]
)
_FIELDS = [getattr(TaskRow, name) for name in STORED] + [
    Sale.select(getattr(Sale, name)).where(Sale.id == TaskRow.sale) for name in _OF_SALE.values()
]


def because(reason: str, words: str = "", price_seen: money.Fen | None = None) -> dict[str, Any]:
    """The columns that tell people why a task is where it is."""
    return {"reason": reason, "reason_text": words, "price_seen": price_seen}


NO_REASON = because("")


def where(project_id: int, *conditions: Any) -> "ModelSelect[TaskRow]":
    return TaskRow.select().where(TaskRow.project == project_id, *conditions)


def read(query: "ModelSelect[TaskRow]") -> list[Task]:
    """The tasks that a query on `TaskRow` finds."""
    return list(map(Task._make, database.tuples(query.select(*_FIELDS))))


def select(clauses: str, *params: Any) -> list[Task]:
    """Like `read`, from `SELECT … FROM <clauses>`, for where building a query is too slow."""
    return list(map(Task._make, database.rows(f"SELECT {COLUMNS} FROM {clauses}", *params)))


def get(project_id: int, task_id: str) -> Task:
    if found := by_ids(project_id, [task_id]):
        return found[0]
    raise NotFound("no_such_task")


def at_row(row: int) -> Task:
    return select("task WHERE id = ?", row)[0]


def by_ids(project_id: int, ids: Iterable[str]) -> list[Task]:
    """Those of the tasks that exist, in row order."""
    return having("task_id", set(filter(task_ids.is_valid, ids)), project_id)


def by_rows(rows: Collection[int]) -> list[Task]:
    return having("id", set(rows))


def keyed(rows: Collection[int]) -> dict[int, Task]:
    return {task.id: task for task in by_rows(rows)}


def having(column: str, values: Collection[Any], project_id: int | None = None) -> list[Task]:
    """The tasks with any of the values in an indexed column, in row order."""
    scope, params = ("", []) if project_id is None else ("project_id = ? AND", [project_id])
    sql = f"SELECT {COLUMNS} FROM task WHERE {scope} {column} IN ({{}})"
    return sorted(map(Task._make, database.rows_among(sql, values, *params)))


def status_counts(project_id: int, store: int | None = None) -> dict[str, int]:
    sql = "SELECT status, tasks, store FROM status_count WHERE project_id = ?"
    counts: dict[str, int] = dict.fromkeys(Status, 0)
    for status, count, its_store in database.rows(sql, project_id):
        counts[status] += count if store in (None, its_store) else 0
    return counts
