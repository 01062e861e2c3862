"""Sales, spend, refunds and margin for a range of days, by day and by product."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from models import clock, database, installation, paging
from models.errors import Malformed, Problem
from models.money import Fen
from models.tasks import earnings
from models.tasks.earnings import BLOCK, Figures, day_number
from models.tasks.tasks import Task

USUAL_DAYS = 14
MOST_DAYS = 366


class Days(NamedTuple):
    first: date
    last: date


class OfProduct(NamedTuple):
    id: int  # 0 for the sales that have no product.
    name: str
    figures: Figures


def today() -> date:
    return clock.day_of(clock.now(), installation.current().settings.timezone)


def ending(last: date, count: int = USUAL_DAYS) -> Days:
    return Days(last - timedelta(count - 1), last)


def parse_days(typed: Mapping[str, str]) -> Days:
    given = paging.parse_with_days({}, typed)
    first, last = given["created_from"], given["created_to"]
    last = last or max(today(), first or date.min)
    days = Days(first, last) if first else ending(last)
    if (days.last - days.first).days >= MOST_DAYS:
        problem = Problem("too_many_days", {"limit": MOST_DAYS}, "created_from")
        raise Malformed("invalid_fields", [problem])
    return days


def by_day(project_id: int, days: Days) -> dict[date, Figures]:
    """Every day of the range, oldest first."""
    first, last = map(day_number, days)
    rows = database.rows(
        f"""SELECT first_day, {", ".join(Figures._fields)} FROM earning_total WHERE project_id = ?
            AND by_product = FALSE AND days = 1 AND first_day BETWEEN ? AND ?""",
        *(project_id, first, last),
    )
    found = {day: Figures(*figures) for day, *figures in rows}
    return {
        days.first + timedelta(day - first): found.get(day, Figures())
        for day in range(first, last + 1)
    }


def by_product(project_id: int, days: Days, most: int = paging.LAST_ROW) -> list[OfProduct]:
    """Those that sold for the most come first."""
    first, end = day_number(days.first), day_number(days.last) + 1
    # Whole blocks, and the single days before and after them.
    blocks_from = min(-(-first // BLOCK) * BLOCK, end)
    blocks_end = max(end // BLOCK * BLOCK, blocks_from)
    spans = (1, first, blocks_from), (BLOCK, blocks_from, blocks_end), (1, blocks_end, end)
    span = """SELECT * FROM earning_total WHERE project_id = ? AND by_product = TRUE
        AND days = ? AND first_day >= ? AND first_day < ?"""
    rows = database.rows(
        f"""SELECT product_id, coalesce(nullif(title, ''), (SELECT min(sku) FROM variant
                WHERE variant.product_id = product.id AND sku <> ''), listing, ''),
                {", ".join(Figures._fields)}
            FROM (SELECT product_id, {earnings.sums()}
                FROM ({" UNION ALL ".join([span] * 3)}) AS spans
                GROUP BY product_id HAVING sum(sales) > 0 OR sum(paid) > 0
                ORDER BY amount DESC, paid DESC, product_id LIMIT {most:d}) AS best
            LEFT JOIN product ON product.id = product_id
            ORDER BY amount DESC, paid DESC, product_id""",
        *(value for each in spans for value in (project_id, *each)),
    )
    return [OfProduct(id_, name, Figures(*map(int, figures))) for id_, name, *figures in rows]


def of_tasks(some: Iterable[Task]) -> dict[int, Fen | None]:
    """By task row. A sale's margin is on its last task alone, so that margins can be summed."""
    sql = f"""SELECT (SELECT max(id) FROM task WHERE task.sale_id = earning.sale_id),
        {", ".join(Figures._fields)} FROM earning WHERE sale_id IN ({{}})"""
    rows = database.rows_among(sql, {task.sale_id for task in some})
    return {task_row: Figures(*figures).margin for task_row, *figures in rows}


def total(parts: Iterable[Figures]) -> Figures:
    return Figures(*map(sum, zip(*parts, strict=True)))


def rest(whole: Figures, parts: Iterable[Figures]) -> Figures:
    return Figures(*(all_ - some for all_, some in zip(whole, total(parts), strict=True)))
