"""Creating, editing and cancelling drafts. A task changes only while it is a draft."""

from collections.abc import Mapping, Sequence
from typing import Any

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.tasks import selection, store, tasks, twins
from models.tasks.fields import Draft
from models.tasks.selection import Selection
from models.tasks.states import ABANDONED
from models.tasks.tasks import Task


def create(actor: Actor, key: str, draft: Draft) -> Task:
    replay, prepared = Replay("task.create", key, draft), store.prepare(draft)
    done = write_once(actor, Role.CLERK, replay, lambda tx: add(tx, prepared).id)
    return tasks.at_row(done.result)


def edit(actor: Actor, key: str, task_id: str, version: int, draft: Draft) -> None:
    def change(tx: Write) -> None:
        [task] = selection.require_drafts(tx.project_id, {task_id: version})
        if draft != task.draft:
            revise(tx, {task: draft})

    write_once(actor, Role.CLERK, Replay("task.edit", key, (task_id, version, draft)), change)


def cancel(actor: Actor, key: str, selected: Selection) -> int:
    return _move(actor, Role.CLERK, "task.canceled", key, selected)


def lift_hold(actor: Actor, key: str, selected: Selection) -> int:
    """An admin confirms that held drafts have not been bought."""
    return _move(actor, Role.ADMIN, "task.hold_lifted", key, selected, **tasks.NO_REASON)


def add(tx: Write, prepared: store.Prepared, task_id: str | None = None, **details: Any) -> Task:
    """Add one draft inside a write that is already open."""
    if task_id == "new":  # Its page would be the form at /tasks/new.
        raise Invalid("invalid_fields", [Problem("id_reserved", field="task_id")])
    twins.refuse(tx.project_id, {"": prepared.draft})
    [task] = store.insert(tx, [prepared], ids=[task_id] if task_id else [], **details)
    return task


def revise(tx: Write, revisions: Mapping[Task, Draft], **details: Any) -> Sequence[Task]:
    """Give drafts new values inside a write that is already open."""
    moved = {t.task_id: new for t, new in revisions.items() if new.match_key != t.match_key}
    twins.refuse(tx.project_id, moved)
    edits = [store.Edit(task, draft._asdict()) for task, draft in revisions.items()]
    return store.update(tx, "task.edited", edits, **details)


def release(tx: Write, action: str, chosen: Sequence[Task], **columns: Any) -> list[Task]:
    """A transition that ends any hold. Only an admin may say that a held draft was not bought."""
    held = [Problem("held", task_id=task.task_id) for task in chosen if task.held]
    if held and not tx.actor.may(Role.ADMIN):
        raise Conflict("held_for_admin", held[:10])
    return store.move(tx, action, chosen, held=False, **columns)


def repeat_of(task: Task) -> Draft:
    """A second try is for the same shop order, and keeps its twin guard. A repeat is not."""
    return task.draft if task.status in ABANDONED else task.draft._replace(reference="")


def _move(
    actor: Actor, role: Role, action: str, key: str, selected: Selection, **columns: Any
) -> int:
    def change(tx: Write) -> None:
        release(tx, action, selection.require_drafts(tx.project_id, selected), **columns)

    write_once(actor, role, Replay(action, key, selected), change)
    return len(selected)
