"""Reading tasks. A `Task` is an immutable copy of a row; operations write through `store`."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from peewee import chunked

from models import clock, database, installation, money
from models.access import task_ids
from models.errors import NotFound, Problem
from models.tasks import customers, goods
from models.tasks.fields import LOCKED, Draft
from models.tasks.states import Status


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
    match_key: str | None = None
    import_id: int | None = None
    order_numbers: str = ""
    reason: str = ""  # Why it came back or needs review: a code,
    reason_text: str = ""  # the buyer's own words,
    price_seen: money.Fen | None = None  # and the total that the buyer saw.
    held: bool = False  # It may have been bought already; an admin must say that it was not.
    twin_allowed: bool = False  # An order brought it back after a twin had taken its place.

    @property
    def draft(self) -> Draft:
        return Draft._make(getattr(self, name) for name in Draft._fields)

    @property
    def name(self) -> str:
        return self.title or self.goods_id or self.task_id

    @property
    def link(self) -> str | None:
        return goods.product_page(self.goods_id, self.goods_url)

    @property
    def may_have_been_bought(self) -> bool:
        """It is not under review, yet an admin may come across an order for it."""
        return self.status == Status.FAILED or (self.status == Status.DRAFT and self.held)

    def obstacles(self) -> list[Problem]:
        """Why this draft cannot be authorized as it stands."""
        limits = installation.current().settings
        found: list[tuple[str, dict[str, Any]]] = []
        if lacking := [name for name in LOCKED if not getattr(self, name)]:
            found.append(("incomplete", {"fields": lacking}))
        if (self.quantity or 0) > limits.max_task_quantity:
            found.append(("quantity_over_limit", {"limit": limits.max_task_quantity}))
        if (self.total_price_cap or 0) > limits.max_task_total:
            found.append(("cap_over_limit", {"limit": money.show(limits.max_task_total)}))
        if self.held:
            found.append(("held", {}))
        return [Problem(code, facts, task_id=self.task_id) for code, facts in found]


COLUMNS = ", ".join(f"task.{name}" for name in Task._fields)


def because(reason: str, words: str = "", price_seen: money.Fen | None = None) -> dict[str, Any]:
    """The columns that tell people why a task is where it is."""
    return {"reason": reason, "reason_text": words, "price_seen": price_seen}


NO_REASON = because("")


def select(clauses: str, *params: Any) -> list[Task]:
    """The tasks that `SELECT … FROM <clauses>` finds."""
    found = list(map(Task._make, database.rows(f"SELECT {COLUMNS} FROM {clauses}", *params)))
    return customers.screened(found)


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
    return sorted(
        task
        for some in chunked(values, 1000)
        for task in select(
            f"task WHERE {scope} {column} IN ({database.marks(some)})", *params, *some
        )
    )


def status_counts(project_id: int) -> dict[str, int]:
    stored = database.rows(
        "SELECT status, tasks FROM status_count WHERE project_id = ?", project_id
    )
    return dict.fromkeys(Status, 0) | dict(stored)
