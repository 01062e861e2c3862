"""A product remembers the source that someone typed into one of its drafts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from models.access.actors import Actor
from models.access.writing import Replay, Write
from models.products import catalog, surcharges
from models.products.catalog import Entry
from models.products.terms import Terms
from models.sales import drafting, following, stored
from models.sources import sources
from models.sources.sources import Saved
from models.tasks import fields, tasks
from models.tasks.states import DRAFT
from models.tasks.tasks import Task


def worth_remembering(drafts: Sequence[Task]) -> list[Task]:
    """Those of the drafts that are complete, and say something that their source does not."""
    return [task for task, *_ in _lessons(drafts)]


def remember(actor: Actor, key: str, task_ids: Collection[str]) -> Saved:
    """Make what was typed into complete drafts the terms of the variants that they were sold as."""

    def change(tx: Write) -> Saved:
        taught: dict[Entry, dict[str, dict[int, Terms]]] = defaultdict(lambda: {"": {}})
        lessons = list(_lessons(tasks.by_ids(tx.project_id, task_ids)))
        for _task, entry, variant_id, its in lessons:
            taught[entry][""][variant_id] = its
        saved = sources.teach(tx, "source.remembered", taught)
        # What was typed is now the source's, and must follow its next change.
        loaded = stored.load({task.sale_id for task, *_ in lessons})
        needs = following.needs_of(loaded.values())
        for task, *_ in lessons:
            sale = loaded[task.sale_id]
            drafting.correct(sale, needs[sale.id][""], task.draft, task.draft)
        following.follow(tx, loaded.values())
        return saved

    return sources.once(actor, Replay("source.remember", key, sorted(task_ids)), change)


def _lessons(some: Sequence[Task]) -> Iterator[tuple[Task, Entry, int, Terms]]:
    drafts = [t for t in some if t.status == DRAFT and t.product_id and not fields.lacking(t.draft)]
    entries = catalog.entries({task.product_id or 0 for task in drafts})
    needs = following.needs_of(stored.load({task.sale_id for task in drafts}).values())
    for task in drafts:
        # A set's parts are given their sources on its page.
        need = needs[task.sale_id][""] if list(needs[task.sale_id]) == [""] else None
        if need and need.variant_id:
            terms = _terms_of(task, need.wish.quantity, need.terms)
            if terms != need.terms:
                yield task, entries[task.product_id or 0], need.variant_id, terms


def _terms_of(task: Task, sold: int | None, before: Terms) -> Terms:
    quantity, cap = task.quantity or 1, task.total_price_cap or 1
    charges = (before.shipping or 0) + surcharges.to(task.ship_to, before.extra_shipping)
    if (task.marketplace, task.goods_id) != before.goods or cap <= charges:
        before, charges = Terms(), 0
    return before._replace(
        marketplace=task.marketplace,
        goods_id=task.goods_id,
        color=task.color,
        size=task.size,
        units=quantity // sold if sold and quantity % sold == 0 else 1,
        unit_price_cap=-(-(cap - charges) // quantity),
    )
