"""Authorized, ordered and paid amounts for each recent day."""

from datetime import date, timedelta
from typing import NamedTuple

from models import clock, database, installation
from models.money import Fen

DAYS = 14


class Day(NamedTuple):
    day: date
    authorized: Fen
    ordered: Fen
    paid: Fen


def recent_days(project_id: int) -> list[Day]:
    """Newest first."""
    today = clock.day_of(clock.now(), installation.current().settings.timezone)
    return [_day(project_id, today - timedelta(days=ago)) for ago in range(DAYS)]


def _day(project_id: int, day: date) -> Day:
    zone = installation.current().settings.timezone
    [sums] = database.rows(
        """SELECT (SELECT sum(total_price_cap) FROM batch
                   WHERE project_id = ? AND created_at >= ? AND created_at < ?),
                  (SELECT sum(total_price) FROM purchase_order
                   WHERE project_id = ? AND created_at >= ? AND created_at < ?
                   AND merged_into_id IS NULL),
                  (SELECT sum(total_price) FROM purchase_order
                   WHERE project_id = ? AND paid_at >= ? AND paid_at < ?)""",
        *(project_id, clock.start_of(day, zone), clock.end_of(day, zone)) * 3,
    )
    return Day(day, *(int(total or 0) for total in sums))
