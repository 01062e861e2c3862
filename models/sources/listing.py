"""Lists of products: those that hold up drafts, and all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from models import database, paging
from models.paging import Page
from models.products import catalog
from models.products.catalog import Entry
from models.products.tables import Product
from models.sources import questions
from models.tasks import alerts, fields, search, tasks, troubles
from models.tasks.states import DRAFT
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task
from models.tasks.troubles import Trouble

PAGE_SIZE = 50
_DRAFTS_LOOKED_AT = 2000


class Troubled(NamedTuple):
    trouble: Trouble
    drafts: int
    found_on: Task
    entry: Entry | None  # The drafts of a purchase list have no product.


def waiting(project_id: int) -> dict[Entry, int]:
    """The products that drafts are waiting for, each with their number, the most first."""
    query = tasks.where(project_id, TaskRow.blocked, TaskRow.product.is_null(False))
    blocked = tasks.read(query.order_by(TaskRow.id.desc()).limit(_DRAFTS_LOOKED_AT))
    # A draft that may be an earlier sale is not worth a source until an admin has answered.
    lacking = [task for task in reversed(blocked) if fields.lacking(task.draft)]
    asked = alerts.stopping(lacking)
    doubted = {a.sale_id for its in asked.values() for a in its if a.code == "maybe_same"}
    drafts = Counter(task.product_id or 0 for task in lacking if task.sale_id not in doubted)
    entries = catalog.entries(drafts)
    return {
        entries[id_]: count for id_, count in drafts.most_common() if questions.of(entries[id_])
    }


def troubled(project_id: int) -> list[Troubled]:
    """The troubles that drafts are waiting on, the one with the most first."""
    blocked = TaskRow.status == DRAFT, TaskRow.blocked  # Their index is in the order of ids.
    query = tasks.where(project_id, *blocked, troubles.HELD_UP).order_by(TaskRow.id.desc())
    known, held = troubles.every(project_id), defaultdict(list)
    for task in tasks.read(query.limit(_DRAFTS_LOOKED_AT)):
        for trouble in troubles.stopping(known.get((task.marketplace, task.goods_id), ()), task):
            held[trouble].append(task)
    most = sorted(held, key=lambda each: -len(held[each]))[:PAGE_SIZE]
    found_on = tasks.keyed([each.task_row for each in most])
    entries = catalog.entries({held[each][0].product_id or 0 for each in most})
    return [
        Troubled(t, len(held[t]), found_on[t.task_row], entries.get(held[t][0].product_id or 0))
        for t in most
    ]


def page(project_id: int, keyword: str, before: int | None, size: int = PAGE_SIZE) -> Page[Entry]:
    """Newest first. The keyword is looked for in titles, listings and SKUs."""
    found = Product.select(Product.id).where(
        Product.project == project_id,
        Product.alias_of.is_null(),
        ~Product.deleted,
        *(Product.search_text.contains(word) for word in search.words(keyword)),
    )
    ids = list(paging.newest(found, size, before).scalars())
    entries = catalog.entries(ids)
    return paging.page_of([entries[id_] for id_ in ids], size, newer=before)


def choices(project_id: int, most: int = 500) -> list[tuple[int, str]]:
    """The ids and titles of the newest products, to offer where one is to be named."""
    its = Product.project == project_id, Product.alias_of.is_null(), ~Product.deleted
    query = Product.select(Product.id, Product.title).where(*its, Product.title != "")
    return list(database.tuples(query.order_by(Product.id.desc()).limit(most)))


def every(project_id: int) -> Iterator[Entry]:
    before = None
    while True:
        found = page(project_id, "", before, 1000)
        yield from found.items
        if not (before := found.older):
            return
