"""What needs someone. Each count is stored, or stops at `MOST_COUNTED`."""

from collections import Counter
from typing import NamedTuple

from models import clock
from models.money import Fen
from models.orders import waiting
from models.paging import MOST_COUNTED
from models.sales import revealing
from models.sources import listing as products
from models.tasks import tasks, troubles
from models.tasks.states import DRAFT, PENDING
from models.tasks.tables import AlertRow, TaskRow


class Counts(NamedTuple):
    tasks: int
    unknown_products: int
    sources_to_replace: int
    hidden_addresses: int
    alerts: dict[str, int]  # By code.
    blocked: int
    ready: int
    to_buy: int
    owed: Fen
    orders: waiting.Counts


def counts(project_id: int, store: int | None = None) -> Counts:
    """Stores share their products, so those count for each."""
    orders = waiting.counts(project_id, clock.now(), store)
    by_status = orders.tasks_by_status
    drafts = tasks.where(project_id, TaskRow.status == DRAFT)
    drafts = drafts.where(TaskRow.store + 0 == store) if store else drafts
    blocked = waiting.count(drafts.where(TaskRow.blocked))
    ready = by_status[DRAFT] - blocked
    if blocked == MOST_COUNTED:  # There may be more.
        ready = waiting.count(drafts.where(~TaskRow.blocked))
    asked = waiting.alerts(project_id, store=store).order_by(AlertRow.id.desc())
    return Counts(
        tasks=sum(by_status.values()),
        unknown_products=len(products.waiting(project_id)),
        sources_to_replace=troubles.count_held_up(project_id),
        hidden_addresses=len(revealing.waiting(project_id)),
        alerts=Counter(asked.select(AlertRow.code).limit(MOST_COUNTED).scalars()),
        blocked=blocked,
        ready=ready,
        to_buy=by_status[PENDING],
        owed=waiting.owed(project_id, store),
        orders=orders,
    )
