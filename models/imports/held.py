"""Held drafts, each beside the earlier task that it may be, and an admin's answers."""

from typing import NamedTuple

from models import paging
from models.access.actors import Actor, Role
from models.access.tables import Project
from models.access.writing import Replay, Write, write_once
from models.buying import stopping
from models.errors import Conflict, Problem
from models.imports import changes
from models.imports.offers import Offer
from models.paging import Page
from models.tasks import sales, selection, store, tasks
from models.tasks.sales import Known
from models.tasks.selection import Selection
from models.tasks.states import DRAFT
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task


class Held(NamedTuple):
    id: int
    task: Task
    earlier: Task | None
    sold: tuple[str, str]  # The variant that each was sold as.


def page(project_id: int, before: int | None) -> Page[Held]:
    query = tasks.where(project_id, TaskRow.status == DRAFT, TaskRow.held)
    found = tasks.read(paging.newest(query, selection.MOST, before))
    beside = {
        task: Held(task.id, task, earlier.task, (own.sold_variant, earlier.sold_variant))
        for task, (own, earlier) in _doubted(found).items()
    }
    held = [beside.get(task) or Held(task.id, task, None, ("", "")) for task in found]
    return paging.page_of(held, selection.MOST, newer=before)


def say_same(actor: Actor, key: str, selected: Selection) -> int:
    """Cancel each draft. From now on its row is known as the earlier sale, and may change it."""

    def change(tx: Write) -> None:
        chosen = selection.require_drafts(tx.project_id, selected)
        doubted = _doubted(chosen)
        if lone := [
            Problem("nothing_beside", task_id=t.task_id) for t in chosen if t not in doubted
        ]:
            raise Conflict("cannot_answer", lone)
        edits = [
            store.Edit(task, {"held": False, **tasks.because("same_sale", earlier.task.task_id)})
            for task, (_, earlier) in doubted.items()
        ]
        store.update(tx, "task.canceled", edits)
        sales.update([task.sale_id for task in chosen], is_alias=True)
        for task, (own, earlier) in doubted.items():
            if task.reason != "doubt_repeat":  # Neither of two rows of one file is the newer.
                _pass_on(tx, task, own, earlier.id)

    write_once(actor, Role.ADMIN, Replay("task.same", key, selected), change)
    return len(selected)


def say_accounted_for(actor: Actor, key: str) -> None:
    """After a restore: every purchase since the backup is here again, so imports need no hold."""

    def change(tx: Write) -> None:
        if Project.get_by_id(tx.project_id).imports_held:
            Project.update(imports_held=False).where(Project.id == tx.project_id).execute()
            tx.audit("project.accounted_for")

    write_once(actor, Role.ADMIN, Replay("project.accounted_for", key, None), change)


def _doubted(drafts: list[Task]) -> dict[Task, tuple[Known, Known]]:
    """For the drafts that may be an earlier sale, their own sale and that one."""
    own = sales.load({task.sale_id for task in drafts})
    others = sales.load({sale.doubt_id for sale in own.values() if sale.doubt_id})
    return {
        task: (own[task.sale_id], sales.meant_by(others[doubt_id], others))
        for task in drafts
        if (doubt_id := own[task.sale_id].doubt_id)
    }


def _pass_on(tx: Write, held: Task, own: Known, sale_id: int) -> None:
    loaded = sales.load([sale_id])  # Anew, since an earlier answer may have changed it.
    if not (sale := sales.meant_by(loaded[sale_id], loaded)).living:
        return
    offer = Offer(0, held.draft._replace(quantity=own.quantity))
    draft, news = changes.of(sale, sale.listed or sale.wordings, offer, lambda: held.draft)
    if news or draft != sale.task.draft:
        stopping.amend(tx, {sale.task: draft})
    if "quantity" in news:
        sales.update([sale.id], quantity=own.quantity, amount=own.amount or sale.amount)
