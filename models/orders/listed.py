"""A row of the marketplace's own list, and what all the rows of one order come to."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from models.clock import Instant
from models.money import Fen
from models.orders.tracking import Tracking


class Progress(StrEnum):
    """What a status in the list means, in the order in which they can follow one another."""

    UNPAID = "unpaid"
    LAPSED = "lapsed"
    PAID = "paid"
    SHIPPED = "shipped"
    REFUND_ASKED = "refund_asked"
    PART_REFUNDED = "part_refunded"  # Perhaps all of it: only an amount can tell.
    REFUNDED = "refunded"


class Listed(NamedTuple):
    order_number: str
    progress: str = ""  # Blank if the list has no status.
    total_price: Fen | None = None
    refunded: Fen | None = None
    parcels: Sequence[Tracking] = ()
    is_unsure: bool = False  # Its rows disagreed about an amount, which was then left out.
    refund_closed: bool = False  # A request for a refund was closed, refused or withdrawn.
    event_at: Instant | None = None  # The latest time in its row of anything that has happened.
    cart_refund: Fen | None = None  # Paid back on an order of several tasks, and not yet placed.

    @property
    def was_paid(self) -> bool:
        """Marketplaces also call an order closed when it was paid and then refunded."""
        unpaid = ("", Progress.UNPAID, Progress.LAPSED)
        return self.progress not in unpaid or bool(self.refunded)


def furthest(*progress: str) -> str:
    return max(progress, key=["", *Progress].index)


def combine(rows: Sequence[Listed], ours: Fen | None) -> Listed:
    """One order from its rows: lists have one for each line, or for each parcel.

    Each row may have its own amount or the order's. Our own total says which.
    """
    if len(rows) == 1:
        return rows[0]
    totals = [row.total_price for row in rows if row.total_price]
    refunds = [row.refunded for row in rows if row.refunded]
    readings = [sum(totals)] + [totals[0]] * (len(set(totals)) == 1)
    total = min(reversed(readings), key=lambda each: abs(each - ours) if ours else 0)
    by_line = total != (totals or [0])[0]
    is_unsure = bool(by_line and ours and 2 * abs(total - ours) > ours)
    is_unsure |= not by_line and len(set(refunds)) > 1
    stages = {row.progress for row in rows}
    progress = furthest(*stages)
    if progress == Progress.REFUNDED and len(stages) > 1:  # One line's refund is not the order's.
        progress = Progress.PART_REFUNDED
    refunded = sum(refunds) if by_line else max(refunds, default=0)
    return Listed(
        rows[0].order_number,
        Progress.PART_REFUNDED if is_unsure and refunds else progress,
        None if is_unsure and by_line else total or None,
        None if is_unsure else refunded or None,
        [parcel for row in rows for parcel in row.parcels],
        is_unsure,
        any(row.refund_closed for row in rows),
        max(row.event_at or 0 for row in rows) or None,
    )
