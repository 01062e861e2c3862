"""Drafts follow their product's source. Nothing that is authorized ever does."""

from collections.abc import Collection

from models import database
from models.access.writing import Write
from models.chunks import chunked
from models.products import catalog
from models.tasks import store, tasks
from models.tasks.states import DRAFT
from models.tasks.tables import Sale, TaskRow
from models.tasks.tasks import Task


def sold(some: list[Task]) -> dict[int, tuple[int, int | None]]:
    """By sale, its variant's id and the quantity sold."""
    query = Sale.select(Sale.id, Sale.variant, Sale.quantity).where(Sale.variant.is_null(False))
    return {
        sale_id: (variant_id, quantity)
        for ids in chunked({task.sale_id for task in some}, 1000)
        for sale_id, variant_id, quantity in database.tuples(query.where(Sale.id.in_(ids)))
    }


def follow(tx: Write, product_ids: Collection[int]) -> int:
    """Bring the products' drafts into line with their sources. Returns how many changed."""
    edits = []
    for ids in chunked(product_ids, 1000):
        entries = catalog.entries(ids)
        its = TaskRow.product.in_(ids), TaskRow.status == DRAFT
        drafts = tasks.read(tasks.where(tx.project_id, *its).order_by(TaskRow.id))
        its_sale = sold(drafts)
        for task in drafts:
            variant_id, quantity = its_sale.get(task.sale_id, (0, None))
            terms = entries[task.product_id or 0].terms.get(variant_id)
            if terms and terms.goods_id:
                draft = terms.applied(task.draft, quantity or task.quantity)
                if draft != task.draft:
                    edits.append(store.Edit(task, draft._asdict()))
    return len(store.update(tx, "task.edited", edits))
