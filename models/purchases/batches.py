"""Reading batches: who authorized what, and how far it has got."""

from collections.abc import Sequence

from models import database, paging
from models.errors import NotFound
from models.paging import Page
from models.purchases.states import Grant, Status
from models.purchases.tables import Authorization, Batch

PAGE_SIZE = 20


def get(project_id: int, batch_id: int) -> Batch:
    if batch := Batch.get_or_none(id=batch_id, project_id=project_id):
        return batch
    raise NotFound("not_found")


def authorizations(batch: Batch) -> list[Authorization]:
    return list(
        Authorization.select().where(Authorization.batch_id == batch.id).order_by(Authorization.id)
    )


def page(project_id: int, before: int | None) -> Page[Batch]:
    older = Batch.select().where(
        Batch.project_id == project_id, Batch.id < (before or paging.LAST_ROW)
    )
    found = list(older.order_by(Batch.id.desc()).limit(PAGE_SIZE + 1))
    return paging.page_of(found, PAGE_SIZE, newer=before)


def progress(batches: Sequence[Batch]) -> dict[int, dict[str, int]]:
    """For each batch, how many of its tasks are in each state.

    A task that left its batch may since have joined another, so it counts by how it left.
    """
    found: dict[int, dict[str, int]] = {batch.id: {} for batch in batches}
    rows = database.rows(
        f"""SELECT a.batch_id,
                   CASE WHEN a.status IN ('ACTIVE', 'FENCED', 'CONSUMED')
                        THEN task.status ELSE a.status END, count(*)
            FROM task_authorization a JOIN task ON task.id = a.task_row
            WHERE a.batch_id IN ({database.marks(found)}) GROUP BY 1, 2""",
        *found,
    )
    for batch_id, state, count in sorted(rows, key=lambda row: [*Status, *Grant].index(row[1])):
        found[batch_id][state] = count
    return found
