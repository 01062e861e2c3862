"""What needs someone. Each count is stored, or stops at `MOST_COUNTED`."""

from typing import NamedTuple

from models import clock
from models.orders import waiting
from models.sources import listing as products
from models.tasks import listing, tasks, troubles
from models.tasks.listing import UNBOUGHT, Filter
from models.tasks.states import DRAFT, FAILED, PENDING
from models.tasks.tables import TaskRow

MOST_COUNTED = waiting.MOST_COUNTED


class Counts(NamedTuple):
    tasks: int
    unknown_products: int
    sources_to_replace: int
    held: int
    blocked: int
    ready: int
    to_buy: int
    unbought: int
    orders: waiting.Counts


def counts(project_id: int) -> Counts:
    by_status = tasks.status_counts(project_id)
    drafts = tasks.where(project_id, TaskRow.status == DRAFT)
    blocked = waiting.count(drafts.where(TaskRow.blocked))
    known = blocked < MOST_COUNTED
    return Counts(
        tasks=sum(by_status.values()),
        unknown_products=len(products.waiting(project_id)),
        sources_to_replace=len(troubles.holding_up(project_id)),
        held=waiting.count(drafts.where(TaskRow.held)),
        blocked=blocked,
        ready=by_status[DRAFT] - blocked
        if known
        else waiting.count(drafts.where(~TaskRow.blocked)),
        to_buy=by_status[PENDING],
        unbought=listing.count(project_id, Filter(status=UNBOUGHT)) if by_status[FAILED] else 0,
        orders=waiting.counts(project_id, clock.now()),
    )
