"""Drafts follow their product's source. Nothing that is authorized ever does."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from models import database
from models.access.writing import Write
from models.products.catalog import Entry
from models.products.terms import Terms
from models.tasks import fields, store, tasks
from models.tasks.fields import Draft
from models.tasks.states import DRAFT
from models.tasks.tasks import Task

AT_ONCE = 2000  # So that no write keeps a buyer waiting.

Replaces = Callable[[Task], bool]


def sold(some: list[Task]) -> dict[int, tuple[int, int | None]]:
    """By sale, its variant's id and the quantity sold."""
    sql = "SELECT id, variant_id, quantity FROM sale WHERE variant_id IS NOT NULL AND id IN ({})"
    rows = database.rows_among(sql, {task.sale_id for task in some})
    return {sale_id: (variant_id, quantity) for sale_id, variant_id, quantity in rows}


def drafts_of(entry: Entry) -> list[Task]:
    return tasks.select("task WHERE product_id = ? AND status = ? ORDER BY id", entry.id, DRAFT)


def outdated(entry: Entry) -> int:
    """How many of a product's drafts differ from what its source would make of them."""
    return sum(1 for _ in _revisions({entry.id: entry}, lambda _task: True))


def fill(tx: Write, entries: Mapping[int, Entry], replaces: Replaces = lambda _task: False) -> int:
    """Complete the drafts that wait, and give some others their source's terms outright."""
    revisions = islice(_revisions(entries, replaces), AT_ONCE)
    edits = [store.Edit(task, draft._asdict()) for task, draft in revisions]
    return len(store.update(tx, "task.edited", edits))


def _revisions(entries: Mapping[int, Entry], replaces: Replaces) -> Iterator[tuple[Task, Draft]]:
    sql = f"SELECT DISTINCT product_id FROM task WHERE status = '{DRAFT}' AND product_id IN ({{}})"
    for (product_id,) in list(database.rows_among(sql, entries)):
        drafts = drafts_of(entries[product_id])
        its_sale = sold(drafts)
        for task in drafts:
            variant_id, quantity = its_sale.get(task.sale_id, (0, None))
            terms, draft = entries[product_id].terms.get(variant_id, Terms()), task.draft
            if terms.goods_id and replaces(task):
                draft = terms.applied(draft, quantity or draft.quantity)
            elif fields.lacking(draft):
                draft = terms.completed(draft, quantity)
            if draft != task.draft:
                yield task, draft
