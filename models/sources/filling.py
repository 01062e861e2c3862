"""Drafts follow their product's source. Nothing that is authorized ever does."""

from collections.abc import Collection

from models.access.writing import Write
from models.chunks import chunked
from models.sales import following, stored
from models.tasks.states import IN_TIME
from models.tasks.tables import TaskRow


def follow(tx: Write, product_ids: Collection[int]) -> int:
    """Bring the products' drafts into line with their sources. Returns how many changed."""
    sale_ids: set[int] = set()
    for ids in chunked(product_ids, 1000):
        # An authorized set may have gained a part, which needs its own draft.
        unbought = TaskRow.select(TaskRow.sale).where(
            TaskRow.product.in_(ids), TaskRow.status.in_(IN_TIME)
        )
        sale_ids.update(unbought.scalars())
    steps = following.follow(tx, stored.load(sale_ids).values())
    return len(steps.edited) + len(steps.canceled) + sum(map(len, steps.new.values()))
