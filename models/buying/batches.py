"""Batches: who authorized what, how far it has got, and revoking what is left."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from peewee import Case, fn

from models import paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying.tables import OPEN, Authorization, AuthorizationStatus, Batch
from models.errors import NotFound
from models.paging import Page
from models.sales import following
from models.tasks import authorizations, tasks
from models.tasks.states import Status
from models.tasks.tables import TaskRow

PAGE_SIZE = 20
_AUTHORIZED = (Status.PENDING, Status.CLAIMED, Status.SUBMITTING)


def get(project_id: int, batch_id: int) -> Batch:
    if batch := Batch.get_or_none(id=batch_id, project_id=project_id):
        return batch
    raise NotFound("not_found")


def page(project_id: int, before: int | None) -> Page[Batch]:
    ours = Batch.select().where(Batch.project == project_id)
    return paging.newest_page(ours, PAGE_SIZE, before)


def progress(batches: Sequence[Batch]) -> dict[int, dict[str, int]]:
    """For each batch, how many of its tasks are in each state.

    A task that left its batch may since have joined another, so it counts by how it left.
    """
    found: dict[int, dict[str, int]] = {batch.id: {} for batch in batches}
    stayed = Authorization.status.in_([*OPEN, AuthorizationStatus.CONSUMED])
    shown = Case(None, [(stayed, TaskRow.status)], Authorization.status).alias("state")
    rows: Iterable[Any] = (
        Authorization.select(Authorization.batch, shown, fn.COUNT(Authorization.id))
        .join(TaskRow)
        .where(Authorization.batch.in_(list(found)))
        .group_by(Authorization.batch, shown)
        .tuples()
    )
    for batch_id, state, count in sorted(
        rows, key=lambda row: [*Status, *AuthorizationStatus].index(row[1])
    ):
        found[batch_id][state] = count
    return found


class Standing(NamedTuple):
    progress: dict[str, int]
    open: int  # Still to be bought.
    ended: int  # Revoked, expired or given up.


def standing(batch: Batch) -> Standing:
    counts = progress([batch])[batch.id]
    ended = sum(count for state, count in counts.items() if state in list(AuthorizationStatus))
    return Standing(counts, counts.get(Status.PENDING, 0) + counts.get(Status.CLAIMED, 0), ended)


class Revoked(NamedTuple):
    task_ids: list[str]
    past_the_fence: list[str]
    authorized_again: Sequence[str] = ()  # These had left the batch, and are now in another.


def revoke(actor: Actor, key: str, batch_id: int, task_id: str | None = None) -> Revoked:
    """Revoke what is left of a batch, or one task of it."""

    def change(tx: Write) -> Revoked:
        locked = authorizations.of_batch(get(tx.project_id, batch_id))
        if not (chosen := [each for each in locked if task_id in (None, each.task_id)]):
            raise NotFound("no_such_task")
        active = tasks.by_rows(
            [each.task_row for each in chosen if each.status == AuthorizationStatus.ACTIVE]
        )
        following.recall(tx, active, "revoked")
        used = (AuthorizationStatus.FENCED, AuthorizationStatus.CONSUMED)
        left = [each.task_row for each in chosen if each.status not in used]
        return Revoked(
            [task.task_id for task in active],
            [each.task_id for each in chosen if each.status in used],
            [task.task_id for task in tasks.by_rows(left) if task.status in _AUTHORIZED],
        )

    replay = Replay("revoke", key, (batch_id, task_id))
    return Revoked(*write_once(actor, Role.ADMIN, replay, change).result)
