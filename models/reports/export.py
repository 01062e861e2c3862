"""Files for download: tasks, in a form that imports again, and margins."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from models import clock, database, installation, money
from models.access.actors import Actor
from models.errors import TooLarge
from models.orders import orders, shipping
from models.orders.tables import Order, OrderStatus, Parcel
from models.reports import margin
from models.reports.headings import CHINESE
from models.sales import stores
from models.sheets import limits, output
from models.sheets.output import Cell
from models.tasks import alerts, customers, listing, tasks
from models.tasks.earnings import Figures
from models.tasks.tasks import Task

FORMATS = ("csv", "xlsx")

_MARGIN_COLUMNS = (
    *("sales", "sale_amount", "spend", "refunded", "margin"),
    *("not_yet_paid", "without_amount", "spend_without_amount"),
    *("customer_refunded", "fee", "not_yet_ordered", "expected"),
)

Label = Callable[[str], str]


def export(
    actor: Actor, wanted: listing.Filter, format_: str, in_chinese: Label | None = None
) -> Iterator[bytes]:
    """Newest first. Any refusal comes before the first byte.

    `in_chinese` words a status or a marketplace, for a workbook in Chinese. CSV is for programs.
    """
    project_id = actor.project_id
    if format_ == "csv":
        return output.as_csv([*CHINESE], _rows(actor, wanted, str))
    most = limits.XLSX_ROWS - 1
    might_overflow = sum(tasks.status_counts(project_id).values()) > most
    if might_overflow and sum(map(len, listing.chunks(project_id, wanted))) > most:
        raise TooLarge("too_many_for_xlsx", limit=most)
    headings = CHINESE.values() if in_chinese else CHINESE.keys()
    return output.as_xlsx([*headings], _rows(actor, wanted, in_chinese or str))


def margins(
    project_id: int, days: margin.Days, by: str, format_: str, label: Label, store: int | None
) -> Iterator[bytes]:
    """`label` words a workbook's headings and marketplaces."""
    write, word = (output.as_csv, str) if format_ == "csv" else (output.as_xlsx, label)

    def heading(name: str) -> str:
        return name if format_ == "csv" else label(f"margin.{name}")

    if by == "account":
        spent = margin.by_account(project_id, days)
        lines = ((b, word(m), n, _amount(paid), _amount(back)) for b, m, n, paid, back in spent)
        yield from write([heading(name) for name in margin.Spend._fields], lines)
        return
    if by == "day":
        named = [(str(day), its) for day, its in margin.by_day(project_id, days, store).items()]
    else:
        named = [
            (each.name, each.figures) for each in margin.by_product(project_id, days, store=store)
        ]
    headings = [heading(name) for name in (by, *_MARGIN_COLUMNS)]
    yield from write(headings, ((name, *_margin_row(its)) for name, its in named))


def _margin_row(its: Figures) -> Sequence[Cell]:
    """For `_MARGIN_COLUMNS`."""
    return (
        *(its.sales, *map(_amount, (its.known_amount, its.cost, its.refunded, its.margin))),
        *(its.unpaid, its.unpriced, _amount(its.unpriced_cost)),
        *(_amount(its.customer_refunded), _amount(its.fee), its.unordered, _amount(its.expected)),
    )


def _rows(actor: Actor, wanted: listing.Filter, label: Label) -> Iterator[Sequence[Cell]]:
    names = stores.every(actor.project_id)
    for chunk in listing.chunks(actor.project_id, wanted):
        its_orders = orders.of_tasks([task.id for task in chunk if task.order_numbers])
        parcels = shipping.parcels_of([o.id for some in its_orders.values() for o in some])
        sale_margins, asked = margin.of_tasks(chunk), alerts.stopping(chunk)
        sql = "SELECT id, customer_refunded, fee FROM sale WHERE id IN ({})"
        of_sale = {id_: rest for id_, *rest in database.rows_among(sql, {t.sale_id for t in chunk})}
        for task in chunk if actor.sees_customers else map(customers.screened, chunk):
            own = its_orders.get(task.id, [])
            sent = [parcel for order in own for parcel in parcels.get(order.id, [])]
            codes = dict.fromkeys(alert.code for alert in asked.get(task.id, ()))
            yield (
                *_row(task, own, sent, sale_margins.get(task.id), label),
                names[task.store].name,
                _time(task.ship_by),
                *(_amount(each or None) for each in of_sale[task.sale_id]),
                "; ".join(label(f"alert.{code}").removeprefix("alert.") for code in codes),
            )


def _row(
    task: Task,
    its_orders: Sequence[Order],
    parcels: Sequence[Parcel],
    its_margin: money.Fen | None,
    label: Label,
) -> Sequence[Cell]:
    unlapsed = (order for order in its_orders if order.status != OrderStatus.LAPSED)
    return (
        task.task_id,
        label(task.status),
        task.version,
        task.title,
        task.goods_id,
        task.color,
        task.size,
        task.quantity,
        _amount(task.total_price_cap),
        task.reference,
        task.note,
        _time(task.created_at),
        task.goods_url,
        task.ship_to,
        "; ".join(order.order_number for order in its_orders),
        "; ".join(money.show(order.total_price) for order in its_orders),
        "; ".join(label(order.status) for order in its_orders),
        _amount(sum(order.total_price for order in unlapsed) or None),
        label(task.marketplace),
        task.line,
        task.sku,
        _amount(task.sale_amount),
        "; ".join(dict.fromkeys(order.buyer for order in its_orders)),
        "; ".join(parcel.carrier for parcel in parcels),
        "; ".join(parcel.tracking_number for parcel in parcels),
        _amount(sum(order.refunded for order in its_orders) or None),
        _amount(its_margin),
    )


def _time(at: clock.Instant | None) -> str:
    zone = installation.current().settings.timezone
    return datetime.fromtimestamp(at // clock.SECOND, zone).isoformat() if at else ""


def _amount(fen: money.Fen | None) -> Decimal | None:
    return None if fen is None else Decimal(money.show(fen))
