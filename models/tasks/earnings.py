"""What each sale has earned, and totals of that, so that no report has to read sales.

Whatever changes a sale, its tasks or their orders calls `follow` in the same write.
"""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from models import clock, database, installation, paging
from models.chunks import chunked
from models.money import Fen

BLOCK = 32  # Each product also has totals for so many days at once, which a long range is made of.

_EPOCH = date(1970, 1, 1)


class Figures(NamedTuple):
    """Of one sale or of many. All that follows from a sale counts on the day that it was sold."""

    sales: int = 0  # Without the canceled, which keep only what they cost.
    amount: Fen = 0
    customer_refunded: Fen = 0
    fee: Fen = 0
    cost: Fen = 0  # An order is a cost once it is made.
    refunded: Fen = 0  # By suppliers.
    # These two kinds of sale are kept out of the margin.
    unpriced: int = 0
    unpriced_cost: Fen = 0
    unordered: int = 0
    expected: Fen = 0  # What the unordered will earn if each is bought at its cap.
    unpaid: int = 0  # Sales with an amount that are unordered, or whose order is still to be paid.

    @property
    def known_amount(self) -> Fen | None:
        return None if self.unpriced + self.unordered == self.sales > 0 else self.amount

    @property
    def margin(self) -> Fen | None:
        margin = self.amount - self.customer_refunded - self.fee - self.cost + self.refunded
        return None if self.known_amount is None and not margin else margin


_OF_ITS_ORDERS = """(SELECT coalesce(sum({}), 0) FROM task
    JOIN purchase_order o ON o.task_row = task.id
    WHERE task.sale_id = sale.id AND task.order_numbers <> '' AND o.status <> 'LAPSED')"""
# The caps of what is still to be ordered for the first time. Null if nothing is.
_CAPS_TO_COME = """(SELECT sum(coalesce(total_price_cap, sale.amount, 0)) FROM task
    WHERE task.sale_id = sale.id AND sale.again = ''
    AND status NOT IN ('ORDERED', 'PAID', 'CANCELED')
    AND NOT (status = 'FAILED' AND EXISTS (SELECT 1 FROM alert WHERE alert.sale_id = sale.id
        AND state <> 'OVER' AND task_row = task.id AND answer = 'otherwise'))
    AND NOT EXISTS (SELECT 1 FROM task other WHERE other.sale_id = task.sale_id
        AND other.part = task.part AND (other.status IN ('ORDERED', 'PAID')
            OR (other.id > task.id AND other.status <> 'CANCELED'))))"""
# The LIMIT keeps the database from running each subquery once for every use of its result.
_FRESH = f"""SELECT id AS sale_id, project_id, (at + {{offset}}) / {clock.DAY} AS day, product_id,
        stands AS sales, earns * amount AS amount, earns * customer_refunded AS customer_refunded,
        earns * fee AS fee, (1 - unpriced) * cost AS cost, (1 - unpriced) * refunded AS refunded,
        unpriced, unpriced * (cost - refunded) AS unpriced_cost,
        stands - unpriced - earns AS unordered,
        (stands - unpriced - earns) * (amount - customer_refunded - fee - coalesce(caps, 0))
            AS expected, stands - unpriced - earns * (1 - is_unpaid) AS unpaid, store
    FROM (SELECT *, CASE WHEN caps IS NULL THEN stands - unpriced ELSE 0 END AS earns FROM (
        SELECT id, project_id, coalesce(sold_at, created_at) AS at, coalesce(amount, 0) AS amount,
            customer_refunded, fee, store,
            coalesce((SELECT product_id FROM variant WHERE id = sale.variant_id), 0) AS product_id,
            CASE WHEN counts THEN 1 ELSE 0 END AS stands,
            CASE WHEN counts AND amount IS NULL THEN 1 ELSE 0 END AS unpriced,
            {_OF_ITS_ORDERS.format("o.total_price")} AS cost,
            {_OF_ITS_ORDERS.format("o.refunded")} AS refunded, {_CAPS_TO_COME} AS caps,
            CASE WHEN EXISTS (SELECT 1 FROM task WHERE task.sale_id = sale.id
                AND status = 'ORDERED') THEN 1 ELSE 0 END AS is_unpaid
        FROM sale WHERE {{chosen}} LIMIT {paging.LAST_ROW}) AS each_sale) AS sold"""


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
            store, {_sums(sign)}
        FROM (SELECT project_id, day AS first_day, product_id AS product, {_sums()}, store
            FROM earning WHERE {chosen} GROUP BY project_id, day, product_id, store) AS each_day
        CROSS JOIN (SELECT FALSE AS by_product, 1 AS days
            UNION ALL SELECT TRUE, 1 UNION ALL SELECT TRUE, {BLOCK}) AS span
        GROUP BY project_id, by_product, days, {", ".join(key)}, store"""


def follow(sale_ids: Iterable[int]) -> None:
    """Take these sales out of the totals as they were, and put them in as they are."""
    replaced = ", ".join(
        f"{name} = excluded.{name}" for name in ("day", "product_id", "store", *Figures._fields)
    )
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
            (project_id, by_product, days, first_day, product_id, store) DO UPDATE SET {added}""",
        *sale_ids,
    )
