"""A person passes on that a customer has canceled or changed an order, or wants it after all."""

from collections.abc import Collection
from typing import NamedTuple

from models.access.actors import Actor, Role
from models.access.writing import NAMED_IN_AUDIT, Replay, Write, write_once
from models.errors import Conflict, NotFound, Problem
from models.sales import following, hearing, stored
from models.sales.rows import CANCEL
from models.tasks import tasks
from models.tasks.states import ABANDONED, CLAIMED, IN_TIME, PENDING
from models.tasks.tasks import Task


class Stopped(NamedTuple):
    canceled: list[str]
    too_late: list[str]


def stop(actor: Actor, key: str, task_ids: Collection[str]) -> Stopped:
    """Stopping is always safe, so it asks for no version and takes the tasks as they now are."""

    def change(tx: Write) -> Stopped:
        if not (chosen := tasks.by_ids(tx.project_id, task_ids)):
            raise NotFound("no_such_task")
        loaded = stored.load(ids := {task.sale_id for task in chosen})
        for sale_id in ids:
            loaded[sale_id].corrected["status"] = CANCEL
        named = [task.task_id for task in chosen[:NAMED_IN_AUDIT]]
        tx.audit("sale.canceled", tasks=named, count=len(chosen))
        following.follow(tx, loaded.values())
        living = sorted(task for sale_id in ids for task in loaded[sale_id].living)
        late = [task.task_id for task in living if task.status not in IN_TIME]
        return Stopped([task.task_id for task in living if task.status in IN_TIME], late)

    replay = Replay("task.stop", key, sorted(task_ids))
    return Stopped(*write_once(actor, Role.CLERK, replay, change).result)


def note_change(actor: Actor, key: str, task_id: str) -> Task:
    """Call a task back so that it can be edited, or raise an alert if it is too late for that."""

    def change(tx: Write) -> None:
        task = tasks.get(tx.project_id, task_id)
        if task.status in (PENDING, CLAIMED):
            following.recall(tx, [task], "sale_changed")
        elif task.status not in (*IN_TIME, *ABANDONED):
            loaded = stored.load([task.sale_id])
            loaded[task.sale_id].alert("sale_changed")
            tx.audit("task.sale_changed", tasks=[task_id], count=1)
            following.follow(tx, loaded.values())

    write_once(actor, Role.CLERK, Replay("task.note_change", key, task_id), change)
    return tasks.get(actor.project_id, task_id)


def resume(actor: Actor, key: str, task_id: str, version: int) -> None:
    """A cancellation was a mistake, or has been withdrawn."""

    def change(tx: Write) -> None:
        task = tasks.get(tx.project_id, task_id)
        if task.version != version:
            raise Conflict("tasks_changed", [Problem("stale_version", task_id=task_id)])
        loaded = stored.load([task.sale_id])
        if not loaded[task.sale_id].is_canceled:
            raise Conflict("not_canceled")
        hearing.want(loaded[task.sale_id])
        tx.audit("task.wanted", tasks=[task_id], count=1)
        following.follow(tx, loaded.values())

    write_once(actor, Role.ADMIN, Replay("task.wanted", key, (task_id, version)), change)
