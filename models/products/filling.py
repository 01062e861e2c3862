"""Drafts follow their product's source. Nothing that is authorized ever does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

from models import database
from models.access.writing import Write
from models.chunks import chunked
from models.products.catalog import Entry
from models.products.terms import Terms
from models.tasks import fields, store, tasks
from models.tasks.fields import Draft
from models.tasks.states import DRAFT
from models.tasks.tables import Sale, TaskRow
from models.tasks.tasks import Task

AT_ONCE = 2000  # So that no write keeps a buyer waiting.

Replaces = Callable[[Task], bool]


def sold(some: list[Task]) -> dict[int, tuple[int, int | None]]:
    """By sale, its variant's id and the quantity sold."""
    query = Sale.select(Sale.id, Sale.variant, Sale.quantity).where(Sale.variant.is_null(False))
    return {
        sale_id: (variant_id, quantity)
        for ids in chunked({task.sale_id for task in some}, 1000)
        for sale_id, variant_id, quantity in database.tuples(query.where(Sale.id.in_(ids)))
    }


def count_drafts(entry: Entry) -> int:
    return TaskRow.select().where(TaskRow.product == entry.id, TaskRow.status == DRAFT).count()


def outdated(entry: Entry) -> int:
    """How many of a product's drafts differ from what its source would make of them."""
    return sum(1 for _ in _revisions({entry.id: entry}, lambda _task: True))


def fill(tx: Write, entries: Mapping[int, Entry], replaces: Replaces = lambda _task: False) -> int:
    """Complete the drafts that wait, and give some others their source's terms outright."""
    revisions = islice(_revisions(entries, replaces), AT_ONCE)
    edits = [store.Edit(task, draft._asdict()) for task, draft in revisions]
    return len(store.update(tx, "task.edited", edits))


def _drafts_of(product_ids: Iterable[int]) -> Iterator[list[Task]]:
    """Product by product, some hundreds at a time, so that a caller can stop early."""
    drafts = TaskRow.select(TaskRow.id).where(TaskRow.status == DRAFT)
    for products in chunked(product_ids, 1000):
        query = drafts.where(TaskRow.product.in_(products)).order_by(TaskRow.product, TaskRow.id)
        for rows in chunked(list(query.scalars()), 500):
            found = tasks.keyed(rows)
            yield [found[row] for row in rows if found[row].status == DRAFT]


def _revisions(entries: Mapping[int, Entry], replaces: Replaces) -> Iterator[tuple[Task, Draft]]:
    for drafts in _drafts_of(entries):
        its_sale = sold(drafts)
        for task in drafts:
            variant_id, quantity = its_sale.get(task.sale_id, (0, None))
            entry, draft = entries[task.product_id or 0], task.draft
            terms = entry.terms.get(variant_id, Terms())
            if terms.goods_id and replaces(task):
                draft = terms.applied(draft, quantity or draft.quantity)
            elif fields.lacking(draft):
                draft = terms.completed(draft, quantity)
            if draft != task.draft:
                yield task, draft
