"""A product remembers the source that someone typed into one of its drafts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from models.access.actors import Actor
from models.access.writing import Replay, Write
from models.products import catalog
from models.products.catalog import Entry
from models.products.terms import Terms
from models.sources import filling, sources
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
        taught: dict[Entry, dict[int, Terms]] = defaultdict(dict)
        for _task, entry, variant_id, its in _lessons(tasks.by_ids(tx.project_id, task_ids)):
            taught[entry][variant_id] = its
        return sources.teach(tx, "source.remembered", taught)

    return sources.once(actor, Replay("source.remember", key, sorted(task_ids)), change)


def _lessons(some: Sequence[Task]) -> Iterator[tuple[Task, Entry, int, Terms]]:
    drafts = [t for t in some if t.status == DRAFT and t.product_id and not fields.lacking(t.draft)]
    entries, sold = catalog.entries({t.product_id or 0 for t in drafts}), filling.sold(drafts)
    for task in drafts:
        entry, (variant_id, quantity) = entries[task.product_id or 0], sold[task.sale_id]
        if (known := entry.terms[variant_id]).applied(task.draft, quantity) != task.draft:
            yield task, entry, variant_id, _terms_of(task, quantity, known)


def _terms_of(task: Task, sold: int | None, before: Terms) -> Terms:
    quantity, cap = task.quantity or 1, task.total_price_cap or 1
    is_same = (task.marketplace, task.goods_id) == before[:2]
    shipping = before.shipping if is_same and cap > (before.shipping or 0) else None
    return Terms(
        marketplace=task.marketplace,
        goods_id=task.goods_id,
        color=task.color,
        size=task.size,
        units=quantity // sold if sold and quantity % sold == 0 else 1,
        unit_price_cap=-(-(cap - (shipping or 0)) // quantity),
        shipping=shipping,
    )
