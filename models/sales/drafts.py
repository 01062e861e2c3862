"""Creating, editing and cancelling drafts. A task changes only while it is a draft."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from models import addresses
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.sales import drafting, following, hearing, revealing, stored, twins
from models.sales.stored import ERASED, StoredSale
from models.statements import Age
from models.tasks import alerts, fields, history, selection, store, tasks
from models.tasks.fields import Draft
from models.tasks.selection import Selection
from models.tasks.states import ABANDONED, CANCELED
from models.tasks.tasks import Task


def create(
    actor: Actor, key: str, draft: Draft, copy_of: str = "", untouched: Collection[str] = ()
) -> Task:
    """A copy of an abandoned task is another try at its sale, unless its reference was changed.

    Its `untouched` fields follow that sale, which may have changed since the form was shown.
    """

    def change(tx: Write) -> int:
        original = tasks.get(tx.project_id, copy_of) if copy_of else None
        if original and original.status in ABANDONED and original.reference == draft.reference:
            loaded = stored.load([original.sale_id])
            now = repeat_of(original).as_typed()
            wanted = fields.parse_draft(
                draft.as_typed() | {n: now[n] for n in now.keys() & untouched}
            )
            return _retry(tx, loaded, loaded[original.sale_id], wanted, original.part).id
        is_erased = bool(original and history.has(original, "task.erased"))
        return add(tx, draft, lacks_address=is_erased and not draft.ship_to).id

    replay = Replay("task.create", key, (draft, copy_of))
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
    """Undo a cancel. Each draft comes back as its sale now is, unless it has a twin."""

    def change(tx: Write) -> None:
        chosen = selection.require(tx.project_id, selected, CANCELED)
        # Bought with no address, its goods would go to the buyer's own.
        if erased := history.having(chosen, "task.erased"):
            raise Conflict("tasks_changed", [Problem("erased", task_id=t.task_id) for t in erased])
        loaded, found = stored.load({task.sale_id for task in chosen}), {}
        first: dict[tuple[int, str], Task] = {}
        for task in chosen:
            sale = loaded[task.sale_id]
            others = [t for t in sale.living if t.round >= task.round and t.part == task.part]
            if (twin := first.setdefault((sale.id, task.part), [*others, task][0])) is not task:
                found[task.task_id] = twin
        if found:
            raise twins.refusal(found)
        store.move(tx, "task.uncanceled", chosen, **tasks.NO_REASON, blocked=True)
        loaded = stored.load(loaded.keys())
        for sale in {loaded[task.sale_id] for task in chosen}:
            hearing.want(sale)
            if earlier := sale.same_as_id:
                sale.same_as_id, sale.alerts = None, []
                sale.may_be(loaded[earlier])
        following.follow(tx, loaded.values())

    write_once(actor, Role.CLERK, Replay("task.uncanceled", key, selected), change)
    return len(selected)


def add(
    tx: Write, draft: Draft, task_id: str | None = None, lacks_address: bool = False, **details: Any
) -> Task:
    """Add one typed draft inside a write that is already open. What was typed is its statement."""
    if task_id == "new":  # Its page would be the form at /tasks/new.
        raise Invalid("invalid_fields", [Problem("id_reserved", field="task_id")])
    details["ids"] = [task_id] if task_id else []
    loaded = stored.of_orders(tx.project_id, [draft.reference])
    earlier, is_certain = twins.alike(draft, loaded) or (None, False)
    if earlier and is_certain:
        return _retry(tx, loaded, earlier, draft, "", **details)
    sale = typed(stored.next_id(), draft, tx.now)
    if lacks_address:
        sale.record.said["ship_to"] = ERASED
    if earlier and earlier.living:
        sale.may_be(earlier, stops_it=False)
    return following.apply(tx, following.plan(tx.project_id, [sale]), **details)[0]


def typed(sale_id: int, draft: Draft, now: int) -> StoredSale:
    sale, said = StoredSale(sale_id, now), stored.statement_of(draft)
    hearing.begin(sale, said, Age(0, now))
    sale.new_keys = stored.wording(said).own_keys()
    return sale


def revise(tx: Write, revisions: Mapping[Task, Draft], **details: Any) -> None:
    """Keep what a person typed into drafts, inside a write that is already open."""
    renamed = {t: new for t, new in revisions.items() if _may_have_become_another(t, new)}
    revealed = {t: new for t, new in revisions.items() if _reveals(t, new)}
    references = [new.reference for new in (renamed | revealed).values()]
    loaded = stored.of_orders(tx.project_id, references, {task.sale_id for task in revisions})
    revealing.give({loaded[t.sale_id]: new.ship_to for t, new in revealed.items()}, loaded.values())
    needs = following.needs_of([loaded[task.sale_id] for task in revisions])
    for task, draft in revisions.items():
        sale = loaded[task.sale_id]
        if sale.wordings or sale.round or sale.record.said.get("ship_to", "").startswith(ERASED):
            drafting.correct(sale, needs[sale.id][task.part], task.draft, draft)
        else:  # No list has had it, so what is typed is all that anyone has said.
            sale.record, sale.typed = typed(sale.id, draft, tx.now).record, {}
            sale.corrected = {n: v for n, v in sale.corrected.items() if n not in Draft._fields}
        sale.new_keys += stored.wording_of(task._replace(**draft._asdict())).own_keys()
    # As they will be, so that two drafts cannot be made twins in one go.
    as_typed = {task.id: task._replace(**draft._asdict()) for task, draft in revisions.items()}
    found = {}
    for task, draft in renamed.items():
        sale = loaded[task.sale_id]
        other, is_certain = twins.alike(draft, loaded, sale, as_typed) or (None, False)
        if other and other.living and is_certain:
            found[task.task_id] = other.living[-1]
        elif other and other.living and not twins.are_in_doubt(sale, other):
            sale.may_be(other, stops_it=False)
    if found:
        raise twins.refusal(found)
    following.follow(tx, loaded.values(), **details)


def cancel_all(tx: Write, chosen: Sequence[Task]) -> list[Task]:
    """Only an admin may dismiss a draft that has an alert, since it may stand for an order."""
    waiting = {} if tx.actor.may(Role.ADMIN) else alerts.stopping(chosen)
    if held := [
        Problem("has_alert", task_id=task.task_id) for task in chosen if task.id in waiting
    ]:
        raise Conflict("held_for_admin", held[:10])
    following.follow_tasks(
        tx, canceled := store.move(tx, "task.canceled", chosen, **tasks.NO_REASON)
    )
    return canceled


def repeat_of(task: Task) -> Draft:
    """A second try is for the sale as it now is. A repeat is for no customer's order."""
    sale = stored.one(task.sale_id)
    need = following.needs_of([sale])[sale.id].get(task.part)
    draft = drafting.work_out(need, sale.typed.get(task.part, {})) if need else task.draft
    return draft if task.status in ABANDONED else draft._replace(reference="")


def _retry(
    tx: Write,
    loaded: dict[int, StoredSale],
    sale: StoredSale,
    draft: Draft,
    part: str,
    **details: Any,
) -> Task:
    sale = stored.meant_by(sale, loaded)
    if living := [t for t in sale.living if (t.round, t.part) == (sale.round, part)]:
        raise twins.refusal({"": living[-1]})
    if not (need := following.needs_of([sale])[sale.id].get(part)):
        raise Conflict("nothing_to_buy")
    hearing.want(sale)
    sale.is_whole_order = False
    drafting.correct(sale, need, drafting.work_out(need, sale.typed.get(part, {})), draft)
    sale.new_keys = stored.wording(stored.statement_of(draft)).own_keys()
    planned = following.plan(tx.project_id, list(loaded.values()), {sale.id: [part]})
    if not (made := following.apply(tx, planned, **details)):
        raise Conflict("nothing_to_buy")
    return made[0]


def _may_have_become_another(old: Task, new: Draft) -> bool:
    """The lines of a list stay apart, whatever goods they are given. Typed drafts may not."""
    named = ("title", "goods_id", "goods_url", "color", "size")
    is_renamed = any(getattr(old, name) != getattr(new, name) for name in named)
    return new.reference != old.reference or (is_renamed and not (old.import_id or old.product_id))


def _reveals(old: Task, new: Draft) -> bool:
    is_new = old.ship_to != new.ship_to and addresses.is_whole(new.ship_to)
    return is_new and not addresses.is_whole(old.ship_to)
