"""Sales, spend, refunds and margin for a range of days, by day and by product."""

from calendar import monthrange
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

from peewee import JOIN, Select, fn

from models import clock, database, installation, paging
from models.errors import Malformed, Problem
from models.money import Fen
from models.products.tables import Product, Variant
from models.tasks.earnings import BLOCK, Figures, day_number
from models.tasks.tables import EarningTotal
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


class Spend(NamedTuple):
    buyer: str
    marketplace: str
    orders: int
    spend: Fen
    refunded: Fen


def today() -> date:
    return clock.day_of(clock.now(), installation.current().settings.timezone)


def ending(last: date, count: int = USUAL_DAYS) -> Days:
    return Days(last - timedelta(count - 1), last)


def month_of(day: date) -> Days:
    return Days(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))


def parse_days(typed: Mapping[str, str]) -> Days:
    given = paging.parse_with_days({}, typed)
    first, last = given["created_from"], given["created_to"]
    last = last or max(today(), first or date.min)
    days = Days(first, last) if first else ending(last)
    if (days.last - days.first).days >= MOST_DAYS:
        problem = Problem("too_many_days", {"limit": MOST_DAYS}, "created_from")
        raise Malformed("invalid_fields", [problem])
    return days


def by_day(project_id: int, days: Days, store: int | None = None) -> dict[date, Figures]:
    """Every day of the range, oldest first."""
    first, last = map(day_number, days)
    rows = database.tuples(
        EarningTotal.select(EarningTotal.first_day, *_figures(EarningTotal)).where(
            _span(project_id, store, 1, first, last + 1, by_product=False)
        )
    )
    found: dict[int, Figures] = {}
    for day, *figures in rows:  # One for each store.
        found[day] = total([found[day], Figures(*figures)]) if day in found else Figures(*figures)
    return {
        days.first + timedelta(day - first): found.get(day, Figures())
        for day in range(first, last + 1)
    }


def by_product(
    project_id: int, days: Days, most: int = paging.LAST_ROW, store: int | None = None
) -> list[OfProduct]:
    """Those that sold for the most come first."""
    first, end = day_number(days.first), day_number(days.last) + 1
    # Whole blocks, and the single days before and after them.
    blocks_from = min(-(-first // BLOCK) * BLOCK, end)
    blocks_end = max(end // BLOCK * BLOCK, blocks_from)
    before, blocks, after = (
        EarningTotal.select().where(_span(project_id, store, *span, by_product=True))
        for span in [
            (1, first, blocks_from),
            (BLOCK, blocks_from, blocks_end),
            (1, blocks_end, end),
        ]
    )
    spans = before.union_all(blocks).union_all(after).alias("spans")
    sums = {name: fn.SUM(getattr(spans.c, name)) for name in Figures._fields}
    best = (
        Select([spans], [spans.c.product_id, *(each.alias(name) for name, each in sums.items())])
        .group_by(spans.c.product_id)
        .having((sums["sales"] > 0) | (sums["cost"] > 0))
        .order_by(sums["amount"].desc(), sums["cost"].desc(), spans.c.product_id)
        .limit(most)
        .alias("best")
    )
    sku = Variant.select(fn.MIN(Variant.sku)).where(
        Variant.product == Product.id, Variant.sku != ""
    )
    name = fn.COALESCE(fn.NULLIF(Product.title, ""), sku, Product.listing, "")
    rows = database.tuples(
        Select([best], [best.c.product_id, name, *_figures(best.c)])
        .join(Product, JOIN.LEFT_OUTER, on=Product.id == best.c.product_id)
        .order_by(best.c.amount.desc(), best.c.cost.desc(), best.c.product_id)
    )
    return [OfProduct(id_, name, Figures(*map(int, figures))) for id_, name, *figures in rows]


def of_tasks(some: Iterable[Task]) -> dict[int, Fen | None]:
    """By task row. A sale's margin is on its last task alone, so that margins can be summed."""
    # Plain SQL, as an export asks about every task, and peewee is slow with so many parameters.
    sql = f"""SELECT (SELECT max(id) FROM task WHERE task.sale_id = earning.sale_id),
        {", ".join(Figures._fields)} FROM earning WHERE sale_id IN ({{}})"""
    rows = database.rows_among(sql, {task.sale_id for task in some})
    found = {task_row: Figures(*figures) for task_row, *figures in rows}
    return {
        row: None if its.unordered and not its.cost else its.margin for row, its in found.items()
    }


def by_account(project_id: int, days: Days) -> list[Spend]:
    """What was paid on these days from each buyer's account, to check against its statement."""
    zone = installation.current().settings.timezone
    sql = """SELECT buyer, marketplace, count(*), sum(total_price), sum(refunded)
        FROM purchase_order WHERE project_id = ? AND paid_at >= ? AND paid_at < ?
        GROUP BY buyer, marketplace ORDER BY buyer, marketplace"""
    rows = database.rows(
        sql, project_id, clock.start_of(days.first, zone), clock.end_of(days.last, zone)
    )
    return [Spend(buyer, marketplace, *map(int, sums)) for buyer, marketplace, *sums in rows]


def total(parts: Iterable[Figures]) -> Figures:
    return Figures(*map(sum, zip(*parts, strict=True)))


def rest(whole: Figures, parts: Iterable[Figures]) -> Figures:
    return Figures(*(all_ - some for all_, some in zip(whole, total(parts), strict=True)))


def _figures(table: Any) -> list[Any]:
    return [getattr(table, name) for name in Figures._fields]


def _span(
    project_id: int, store: int | None, days: int, first: int, end: int, *, by_product: bool
) -> Any:
    """The totals of `days` days each that begin on day `first` or later, but before `end`."""
    span = (
        (EarningTotal.project == project_id)
        & (EarningTotal.by_product == by_product)
        & (EarningTotal.days == days)
        & EarningTotal.first_day.between(first, end - 1)
    )
    return span & (EarningTotal.store == store) if store else span
