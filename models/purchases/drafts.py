"""Creating, editing and cancelling drafts. A task changes only while it is a draft."""

from collections.abc import Mapping, Sequence
from typing import Any

from models.access.fence import Fence, Role
from models.access.writing import Replay, Write, write
from models.errors import Conflict, Invalid, Problem
from models.purchases import selection, store, tasks, twins
from models.purchases.fields import Draft
from models.purchases.selection import Selection
from models.purchases.states import ABANDONED
from models.purchases.tasks import Task


def create(fence: Fence, key: str, draft: Draft) -> Task:
    replay, prepared = Replay(fence, "task.create", key, draft), store.prepare(draft)
    with write(fence, Role.CLERK) as tx:
        if earlier := replay.earlier():
            return tasks.at_row(earlier)
        task = add(tx, prepared)
        replay.remember(task.id)
        return task


def edit(fence: Fence, key: str, task_id: str, version: int, draft: Draft) -> None:
    replay = Replay(fence, "task.edit", key, (task_id, version, draft))
    with write(fence, Role.CLERK) as tx:
        if replay.earlier() is None:
            [task] = selection.require_drafts(fence.project_id, {task_id: version})
            replay.remember(len(revise(tx, {task: draft})) if draft != task.draft else 0)


def cancel(fence: Fence, key: str, selected: Selection) -> int:
    return _move(fence, Role.CLERK, "task.canceled", key, selected)


def lift_hold(fence: Fence, key: str, selected: Selection) -> int:
    """An admin confirms that held drafts have not been bought."""
    return _move(fence, Role.ADMIN, "task.hold_lifted", key, selected, **tasks.NO_REASON)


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
    if held and not tx.fence.may(Role.ADMIN):
        raise Conflict("held_for_admin", held[:10])
    return store.move(tx, action, chosen, held=False, **columns)


def repeat_of(task: Task) -> Draft:
    """A second try is for the same shop order, and keeps its twin guard. A repeat is not."""
    return task.draft if task.status in ABANDONED else task.draft._replace(reference="")


def _move(
    fence: Fence, role: Role, action: str, key: str, selected: Selection, **columns: Any
) -> int:
    replay = Replay(fence, action, key, selected)
    with write(fence, role) as tx:
        if replay.earlier() is None:
            chosen = selection.require_drafts(fence.project_id, selected)
            replay.remember(len(release(tx, action, chosen, **columns)))
    return len(selected)
