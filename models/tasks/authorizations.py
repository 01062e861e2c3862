"""Moving authorizations on, and ending the attempts that rest on them."""

from collections.abc import Sequence

from models import database, money
from models.access.writing import Write
from models.buying.tables import (
    OPEN,
    REACHED_FROM,
    Attempt,
    Authorization,
    AuthorizationStatus,
    Batch,
)
from models.chunks import chunked
from models.errors import Conflict
from models.tasks import store
from models.tasks.tasks import Task


def open_for(task_row: int) -> Authorization | None:
    every = Authorization.select().where(Authorization.task == task_row)
    return next((each for each in every if each.status in OPEN), None)


def advance(task_rows: Sequence[int], status: AuthorizationStatus) -> None:
    """Move each task's open authorization to `status`, or roll everything back."""
    hit = database.execute_many(
        # `cart` is made from the address, and only the queue needs it.
        "UPDATE task_authorization SET status = ?, cart = NULL WHERE task_row = ? AND status = ?",
        [(status, row, REACHED_FROM[status]) for row in task_rows],
    )
    if hit != len(task_rows):
        raise Conflict("changed_meanwhile")


def end_attempts(task_rows: Sequence[int], outcome: str) -> None:
    for some in chunked(task_rows, 1000):
        still_open = Attempt.task.in_(some) & Attempt.outcome.is_null()
        Attempt.update(outcome=outcome).where(still_open).execute()


def withdraw(
    tx: Write, action: str, tasks: Sequence[Task], status: AuthorizationStatus, **columns: object
) -> list[Task]:
    """End the active authorizations of tasks that have not passed the fence."""
    if not tasks:
        return []
    rows = [task.id for task in tasks]
    batch = _only_batch(rows)
    advance(rows, status)
    end_attempts(rows, "withdrawn")
    edits = [store.Edit(task, columns) for task in tasks]
    total = money.show(sum(task.total_price_cap or 0 for task in tasks))
    return store.update(tx, action, edits, batch=batch, total=total)


def of_batch(batch: Batch) -> list[Authorization]:
    return list(
        Authorization.select().where(Authorization.batch_id == batch.id).order_by(Authorization.id)
    )


def of_task(task: Task) -> list[Authorization]:
    every = Authorization.select().where(Authorization.task == task.id)
    return list(every.order_by(Authorization.id.desc()))


def _only_batch(task_rows: Sequence[int]) -> int | None:
    """The batch of these tasks' active authorizations, unless there are several."""
    found = {
        each.batch_id
        for some in chunked(task_rows, 1000)
        for each in Authorization.select().where(Authorization.task.in_(some))
        if each.status == AuthorizationStatus.ACTIVE
    }
    return found.pop() if len(found) == 1 else None
