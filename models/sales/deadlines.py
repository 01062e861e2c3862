"""The sales that are late or soon due, and the step at which each of them stands.

Each query reads along an index of unfinished work, so finished sales cost nothing.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from models import addresses, clock, database, paging
from models.clock import Instant
from models.paging import MOST_COUNTED
from models.tasks import tasks
from models.tasks.states import CLAIMED, DRAFT, NEEDS_REVIEW, ORDERED, PENDING, SUBMITTING

SOON = clock.DAY
# By then the platform has closed the order, or the shop has shipped it by other means.
GIVEN_UP_AFTER = 30 * clock.DAY

# In the order of the day.
STEPS = (
    *("answer", "source", "address", "draft", "authorize"),
    *("buy", "review", "pay", "parcel", "file"),
)
_STEP_OF = {
    **{DRAFT: "authorize", PENDING: "buy", CLAIMED: "buy", SUBMITTING: "buy"},
    **{NEEDS_REVIEW: "review", ORDERED: "pay"},
}

_IS_DUE = "sale.ship_by BETWEEN ? AND ? AND ? IN (0, sale.store)"
# CROSS JOIN fixes the order of the loops.
_ASKED = """alert CROSS JOIN sale WHERE alert.project_id = ? AND state = 'OPEN'
    AND sale.id IN (alert.sale_id, alert.other_id)
    AND NOT EXISTS (SELECT 1 FROM task CROSS JOIN purchase_order o CROSS JOIN parcel p
        WHERE task.sale_id = sale.id AND o.task_row = task.id AND p.order_id = o.id
        AND task.status <> 'FAILED' AND p.file_id IS NOT NULL)"""
_AT_STATUS = f"""task CROSS JOIN sale WHERE task.project_id = ? AND task.status = ?
    AND task.blocked = ? AND {tasks.UNFINISHED} AND {tasks.DEADLINE} BETWEEN ? AND ?
    AND sale.id = task.sale_id"""
_UNSENT = """purchase_order o CROSS JOIN task CROSS JOIN sale
    WHERE o.project_id = ? AND o.to_ship AND o.paid_at > ?
    AND task.id = o.task_row AND sale.id = task.sale_id"""
_UNFILED = """parcel p CROSS JOIN sale WHERE p.project_id = ?
    AND p.store IN (SELECT 1 UNION SELECT number FROM store WHERE project_id = ?)
    AND p.to_file AND p.created_at > ? AND sale.id = coalesce(p.sale_id, (SELECT task.sale_id
        FROM purchase_order o JOIN task ON task.id = o.task_row WHERE o.id = p.order_id))"""
_WHY_BLOCKED = """CASE WHEN task.product_id IS NOT NULL AND (task.trouble <> ''
    OR '' IN (task.goods_id, task.color, task.size) OR task.total_price_cap IS NULL)
    THEN 'source' ELSE 'draft' END"""


class Due(NamedTuple):
    sales: int
    late: int
    first: Instant


def by_step(project_id: int, store: int | None, now: Instant) -> dict[str, Due]:
    """Each sale counts once, at the earliest step that any part of it is at."""
    found: dict[str, dict[int, Instant]] = {step: {} for step in STEPS}
    for step, sale_id, ship_by in _unshipped(project_id, store, now, now + SOON, MOST_COUNTED):
        found[step][sale_id] = ship_by
    due, seen = {}, set[int]()
    for step, sales in found.items():
        if times := [at for sale_id, at in sales.items() if sale_id not in seen]:
            late = sum(at < now for at in times)
            due[step] = Due(min(len(times), MOST_COUNTED), min(late, MOST_COUNTED), min(times))
        seen.update(sales)
    return due


def of_sales(ids: Iterable[int]) -> dict[int, Instant]:
    """For those whose platform still waits for a parcel."""
    sql = "SELECT id, ship_by FROM sale WHERE ship_by IS NOT NULL AND id IN ({})"
    return dict(database.rows_among(sql, ids))


def unshipped_sales(project_id: int, store: int) -> list[int]:
    """All those that have a deadline, however far off."""
    found = _unshipped(project_id, store, clock.now(), clock.NEVER - 1, paging.LAST_ROW)
    return sorted({sale_id for _, sale_id, _ in found})


def _unshipped(
    project_id: int, store: int | None, now: Instant, until: Instant, most: int
) -> Iterator[tuple[str, int, Instant]]:
    since = now - GIVEN_UP_AFTER
    due = (since, until, store or 0, most)
    places = [
        ("'answer'", _ASKED, ()),
        (_WHY_BLOCKED, _AT_STATUS, (str(DRAFT), True, since, until)),
        *((f"'{to}'", _AT_STATUS, (str(at), False, since, until)) for at, to in _STEP_OF.items()),
        ("'parcel'", _UNSENT, (since,)),
        ("'file'", _UNFILED, (project_id, since)),
    ]
    sql = " UNION ALL ".join(
        f"""SELECT * FROM (SELECT {step}, sale.id, sale.ship_by, sale.ship_to
            FROM {rows} AND {_IS_DUE} LIMIT ?) AS found"""
        for step, rows, _ in places
    )
    params = (each for *_, own in places for each in (project_id, *own, *due))
    for step, sale_id, ship_by, ship_to in database.rows(sql, *params):
        lacks_address = step == "draft" and ship_to is not None and not addresses.is_whole(ship_to)
        yield "address" if lacks_address else step, sale_id, ship_by
