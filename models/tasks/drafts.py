"""Creating, editing and cancelling drafts. A task changes only while it is a draft."""

from collections.abc import Mapping, Sequence
from typing import Any

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.tasks import history, sales, selection, store, tasks, twins
from models.tasks.fields import Draft
from models.tasks.selection import Selection
from models.tasks.states import ABANDONED, CANCELED
from models.tasks.tasks import Task


def create(actor: Actor, key: str, draft: Draft, copy_of: str = "") -> Task:
    """A copy of an abandoned task is another try at its sale, unless its reference was changed."""
    replay, prepared = Replay("task.create", key, (draft, copy_of)), store.prepare(draft)

    def change(tx: Write) -> int:
        original = tasks.get(tx.project_id, copy_of) if copy_of else None
        if original and original.status in ABANDONED and original.reference == draft.reference:
            loaded = sales.load([original.sale_id])
            return _retry(tx, sales.meant_by(loaded[original.sale_id], loaded), prepared).id
        return add(tx, prepared).id

    return tasks.at_row(write_once(actor, Role.CLERK, replay, change).result)


def edit(actor: Actor, key: str, task_id: str, version: int, draft: Draft) -> None:
    def change(tx: Write) -> None:
        [task] = selection.require_drafts(tx.project_id, {task_id: version})
        if draft != task.draft:
            revise(tx, {task: draft})

    write_once(actor, Role.CLERK, Replay("task.edit", key, (task_id, version, draft)), change)


def cancel(actor: Actor, key: str, selected: Selection) -> int:
    def change(tx: Write) -> None:
        cancel_all(tx, selection.require_drafts(tx.project_id, selected))

    write_once(actor, Role.CLERK, Replay("task.canceled", key, selected), change)
    return len(selected)


def restore(actor: Actor, key: str, selected: Selection) -> int:
    """Undo a cancel. Each draft comes back as it was, held if it was, unless it has a twin."""

    def change(tx: Write) -> None:
        chosen = selection.require(tx.project_id, selected, CANCELED)
        # Bought with no address, its goods would go to the buyer's own.
        if erased := history.having(chosen, "task.erased"):
            raise Conflict("tasks_changed", [Problem("erased", task_id=t.task_id) for t in erased])
        loaded = sales.load({task.sale_id for task in chosen})
        first, found = dict[int, Task](), {}
        for task in chosen:
            others = [*loaded[task.sale_id].living, first.setdefault(task.sale_id, task)]
            if others[0] is not task:
                found[task.task_id] = others[0]
        if found:
            raise twins.refusal(found)
        sales.update(first, canceled=False, is_alias=False)
        edits = [store.Edit(task, _as_before(task, loaded[task.sale_id])) for task in chosen]
        store.update(tx, "task.uncanceled", edits)

    write_once(actor, Role.CLERK, Replay("task.uncanceled", key, selected), change)
    return len(selected)


def lift_hold(actor: Actor, key: str, selected: Selection) -> int:
    """An admin confirms that held drafts have not been bought, under any task."""

    def change(tx: Write) -> None:
        chosen = selection.require_drafts(tx.project_id, selected)
        sales.update([task.sale_id for task in chosen], doubt=None)
        store.move(tx, "task.hold_lifted", chosen, held=False, **tasks.NO_REASON)

    write_once(actor, Role.ADMIN, Replay("task.hold_lifted", key, selected), change)
    return len(selected)


def add(tx: Write, prepared: store.Prepared, task_id: str | None = None, **details: Any) -> Task:
    """Add one typed draft inside a write that is already open."""
    if task_id == "new":  # Its page would be the form at /tasks/new.
        raise Invalid("invalid_fields", [Problem("id_reserved", field="task_id")])
    details["ids"] = [task_id] if task_id else []
    earlier, is_certain = twins.alike(tx.project_id, prepared.draft) or (None, False)
    if earlier and is_certain:
        return _retry(tx, earlier, prepared, **details)
    if earlier and earlier.living:
        prepared = prepared.in_doubt(earlier.task, "doubt_same_goods")
    return store.insert(tx, [prepared], **details)[0]


def revise(tx: Write, revisions: Mapping[Task, Draft], **details: Any) -> Sequence[Task]:
    """Give drafts the values that a person typed, inside a write that is already open."""
    edits = [store.Edit(task, draft._asdict()) for task, draft in revisions.items()]
    revised = store.update(tx, "task.edited", edits, **details)
    sales.add_keys(tx, ((task.sale_id, sales.wording_of(task).own_keys()) for task in revised))
    found = {}
    for place, (old, new) in enumerate(zip(revisions, revised, strict=True)):
        if new.reference != old.reference:
            sales.update([new.sale_id], reference=new.reference)
        if not _may_have_become_another(old, new):
            continue
        other, is_certain = twins.alike(tx.project_id, new.draft, new.sale_id) or (None, False)
        if other and other.living and is_certain:
            found[new.task_id] = other.task
        elif other and other.living and not (new.held or other.doubt_id == new.sale_id):
            sales.update([new.sale_id], doubt=other.id)
            held = tasks.held_beside(other.task, "doubt_same_goods")
            [revised[place]] = store.move(tx, "task.held", [new], **held)
    if found:
        raise twins.refusal(found)
    return revised


def cancel_all(tx: Write, chosen: Sequence[Task]) -> list[Task]:
    """Only an admin may dismiss a held draft, since it may stand for an order."""
    held = [Problem("held", task_id=task.task_id) for task in chosen if task.held]
    if held and not tx.actor.may(Role.ADMIN):
        raise Conflict("held_for_admin", held[:10])
    return store.move(tx, "task.canceled", chosen)


def repeat_of(task: Task) -> Draft:
    """A second try is for the same customer's order. A repeat is not."""
    return task.draft if task.status in ABANDONED else task.draft._replace(reference="")


def _as_before(canceled: Task, sale: sales.Known) -> dict[str, Any]:
    if sale.is_alias:
        return {"held": True, "reason": "doubt_reworded"}
    return {} if canceled.held else tasks.NO_REASON


def _retry(tx: Write, sale: sales.Known, prepared: store.Prepared, **details: Any) -> Task:
    if sale.living:
        raise twins.refusal({"": sale.task})
    return store.insert(tx, [prepared.as_retry_of(sale.task)], **details)[0]


def _may_have_become_another(old: Task, new: Task) -> bool:
    """The lines of a list stay apart, whatever goods they are given. Typed drafts may not."""
    if new.reference != old.reference:
        return True
    named = ("title", "goods_id", "goods_url", "color", "size")
    return new.import_id is None and any(getattr(old, n) != getattr(new, n) for n in named)
