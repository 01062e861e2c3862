"""What each sale has earned, and totals of that, so that no report has to read sales.

Whatever changes a sale, its tasks or their orders calls `follow` in the same write.
"""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from models import clock, database, installation
from models.chunks import chunked
from models.money import Fen

BLOCK = 32  # Each product also has totals for so many days at once, which a long range is made of.

_EPOCH = date(1970, 1, 1)


class Figures(NamedTuple):
    """Of one sale or of many. A sale's payments and refunds count on the day that it came in."""

    sales: int = 0  # Without the canceled, which keep only what they cost.
    amount: Fen = 0
    paid: Fen = 0
    refunded: Fen = 0
    unpriced: int = 0  # Sales with no amount, which are kept out of the margin,
    unpriced_cost: Fen = 0  # with what was paid for them, less refunds.
    unpaid: int = 0  # Sales with an amount whose goods are still to be paid for.

    @property
    def known_amount(self) -> Fen | None:
        return None if self.unpriced == self.sales > 0 else self.amount

    @property
    def margin(self) -> Fen | None:
        margin = self.amount - self.paid + self.refunded + self.unpriced_cost
        return None if self.known_amount is None and not margin else margin


# A sale is also canceled when all its tasks are, and one that may repeat another is no sale yet.
_FRESH = f"""SELECT id AS sale_id, project_id, (created_at + {{offset}}) / {clock.DAY} AS day,
        product_id, stands AS sales, stands * coalesce(amount, 0) AS amount, paid, refunded,
        stands * unpriced AS unpriced, stands * unpriced * (paid - refunded) AS unpriced_cost,
        CASE WHEN paid = refunded THEN stands * (1 - unpriced) ELSE 0 END AS unpaid
    FROM (SELECT sale.id, sale.project_id, sale.created_at, sale.amount,
            coalesce(max(task.product_id), 0) AS product_id,
            max(CASE WHEN sale.canceled OR sale.doubt_id IS NOT NULL OR task.status = 'CANCELED'
                THEN 0 ELSE 1 END) AS stands,
            CASE WHEN sale.amount IS NULL THEN 1 ELSE 0 END AS unpriced,
            coalesce(sum(o.total_price), 0) AS paid, coalesce(sum(o.refunded), 0) AS refunded
        FROM sale JOIN task ON task.sale_id = sale.id
        LEFT JOIN purchase_order o ON o.task_row = task.id AND o.status = 'PAID'
        WHERE {{chosen}} GROUP BY sale.id) AS sold"""


def _sums(sign: str = "") -> str:
    return ", ".join(f"{sign}sum({name}) AS {name}" for name in Figures._fields)


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def fresh(chosen: str = "TRUE") -> str:
    """SQL for the rows that `earning` should have."""
    zone = installation.current().settings.timezone
    ahead = datetime.fromtimestamp(clock.now() // clock.SECOND, zone).utcoffset() or timedelta()
    return _FRESH.format(offset=ahead // timedelta(milliseconds=1), chosen=chosen)


def totals(chosen: str = "TRUE", sign: str = "") -> str:
    """SQL for what rows of `earning` add to `earning_total`."""
    key = "first_day / days * days", "CASE WHEN by_product THEN product ELSE 0 END"
    return f"""SELECT project_id, by_product, days, {key[0]} AS first_day, {key[1]} AS product_id,
            {_sums(sign)}
        FROM (SELECT project_id, day AS first_day, product_id AS product, {_sums()} FROM earning
            WHERE {chosen} GROUP BY project_id, day, product_id) AS each_day
        CROSS JOIN (SELECT FALSE AS by_product, 1 AS days
            UNION ALL SELECT TRUE, 1 UNION ALL SELECT TRUE, {BLOCK}) AS span
        GROUP BY project_id, by_product, days, {", ".join(key)}"""


def follow(sale_ids: Iterable[int]) -> None:
    """Take these sales out of the totals as they were, and put them in as they are."""
    # A sale keeps its day, even if the time zone is changed.
    replaced = ", ".join(f"{name} = excluded.{name}" for name in ("product_id", *Figures._fields))
    for some in chunked(sorted(set(sale_ids)), 10_000):
        among = f"IN ({database.marks(some)})"
        if some[-1] - some[0] < len(some):  # An import's new sales have no gap between them.
            among, some = "BETWEEN ? AND ?", [some[0], some[-1]]
        _add(totals(f"sale_id {among}", "-"), some)
        database.execute(
            f"""INSERT INTO earning {fresh(f"sale.id {among}")} WHERE TRUE
                ON CONFLICT (sale_id) DO UPDATE SET {replaced}""",
            *some,
        )
        _add(totals(f"sale_id {among}"), some)


def rebuild() -> None:
    for table, rows in (("earning", fresh()), ("earning_total", totals())):
        database.execute(f"DELETE FROM {table}")
        database.execute(f"INSERT INTO {table} {rows}")


def _add(rows: str, sale_ids: list[int]) -> None:
    added = ", ".join(f"{n} = earning_total.{n} + excluded.{n}" for n in Figures._fields)
    database.execute(
        f"""INSERT INTO earning_total {rows} ON CONFLICT
            (project_id, by_product, days, first_day, product_id) DO UPDATE SET {added}""",
        *sale_ids,
    )
