"""A customer cancels or changes an order: its task follows, or past the fence gets a warning."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying import authorizations
from models.buying.tables import AuthorizationStatus
from models.errors import Conflict, NotFound, Problem
from models.tasks import sales, store, tasks
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED, CLAIMED, DRAFT, PENDING
from models.tasks.tables import Sale
from models.tasks.tasks import CUSTOMER_CANCELED, SALE_CHANGED, Task


class Stopped(NamedTuple):
    canceled: list[str]
    warned: list[str]


def is_in_time(task: Task) -> bool:
    """No buyer has had permission to submit it."""
    return task.status in (DRAFT, PENDING, CLAIMED)


def stop(actor: Actor, key: str, task_ids: Collection[str]) -> Stopped:
    """Stopping is always safe, so it asks for no version and takes the tasks as they now are."""

    def change(tx: Write) -> Stopped:
        if not (chosen := tasks.by_ids(tx.project_id, task_ids)):
            raise NotFound("no_such_task")
        return cancel_sales(tx, {task.sale_id for task in chosen})

    replay = Replay("task.stop", key, sorted(task_ids))
    return Stopped(*write_once(actor, Role.CLERK, replay, change).result)


def note_change(actor: Actor, key: str, task_id: str) -> Task:
    """Call a task back so that it can be edited, or warn if it is too late for that."""

    def change(tx: Write) -> None:
        task = tasks.get(tx.project_id, task_id)
        amend(tx, {task: task.draft})

    write_once(actor, Role.CLERK, Replay("task.note_change", key, task_id), change)
    return tasks.get(actor.project_id, task_id)


def resume(actor: Actor, key: str, task_id: str, version: int) -> None:
    """A cancellation that came after the fence was a mistake, or has been withdrawn."""

    def change(tx: Write) -> None:
        task = tasks.get(tx.project_id, task_id)
        if task.version != version:
            raise Conflict("tasks_changed", [Problem("stale_version", task_id=task_id)])
        if not Sale.get_by_id(task.sale_id).canceled:
            raise Conflict("not_canceled")
        others = [each for each in task.warnings.split() if each != CUSTOMER_CANCELED]
        store.move(tx, "task.wanted", [task], warnings=" ".join(others))
        sales.update([task.sale_id], canceled=False)

    write_once(actor, Role.ADMIN, Replay("task.wanted", key, (task_id, version)), change)


def cancel_sales(tx: Write, sale_ids: Collection[int]) -> Stopped:
    sales.update(sale_ids, canceled=True)
    living = [task for task in tasks.having("sale_id", sale_ids) if task.status not in ABANDONED]
    canceled = cancel(tx, [task for task in living if is_in_time(task)], CUSTOMER_CANCELED)
    late = [task for task in living if not is_in_time(task)]
    warn(tx, {task: [CUSTOMER_CANCELED] for task in late})
    return Stopped([task.task_id for task in canceled], [task.task_id for task in late])


def cancel(tx: Write, in_time: Sequence[Task], reason: str) -> list[Task]:
    """A held draft keeps its reason, which is needed again if the cancel is undone."""
    edits = [
        store.Edit(task, {} if task.held else tasks.because(reason))
        for task in recall(tx, in_time, reason)
    ]
    return store.update(tx, "task.canceled", edits)


def amend(tx: Write, revisions: Mapping[Task, Draft], other_variant: Collection[Task] = ()) -> None:
    in_time = {task.id: draft for task, draft in revisions.items() if is_in_time(task)}
    drafts = recall(tx, [task for task in revisions if task.id in in_time], SALE_CHANGED)
    edits = [
        store.Edit(task, in_time[task.id]._asdict())
        for task in drafts
        if task.draft != in_time[task.id]
    ]
    store.update(tx, "task.edited", edits)
    late = {task: draft for task, draft in revisions.items() if task.id not in in_time}
    warn(tx, {task: _news(task, draft, task in other_variant) for task, draft in late.items()})


def hold(tx: Write, reasons: Mapping[Task, tuple[str, str]]) -> None:
    """Keep tasks that are in time from being bought, each for a reason and with its details."""
    by_row = {task.id: reason for task, reason in reasons.items() if not task.held}
    drafts = recall(tx, [task for task in reasons if task.id in by_row], SALE_CHANGED)
    edits = [store.Edit(t, {"held": True, **tasks.because(*by_row[t.id])}) for t in drafts]
    store.update(tx, "task.held", edits)


def recall(tx: Write, in_time: Sequence[Task], reason: str) -> list[Task]:
    """The tasks as drafts, with any authorization revoked."""
    authorized = [task for task in in_time if task.status != DRAFT]
    revoked = authorizations.withdraw(
        tx, "task.revoked", authorized, AuthorizationStatus.REVOKED, **tasks.because(reason)
    )
    return [task for task in in_time if task.status == DRAFT] + revoked


def warn(tx: Write, warnings: Mapping[Task, Sequence[str]]) -> None:
    edits = [
        store.Edit(task, {"warnings": " ".join([*task.warnings.split(), *new])})
        for task, its in warnings.items()
        if (new := [each for each in its if each not in task.warnings.split()])
    ]
    store.update(tx, "task.sale_changed", edits)


def _news(task: Task, wanted: Draft, is_another_variant: bool) -> list[str]:
    """What has changed, but not to what: a warning outlives the customer's address."""
    changed = {
        "new_address": wanted.ship_to != task.ship_to,
        "new_quantity": wanted.quantity != task.quantity,
        "new_variant": is_another_variant,
    }
    return [SALE_CHANGED, *filter(changed.get, changed)]
