"""The tasks that match a filter, as a file that can be imported again."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain

from models import clock, installation, money
from models.errors import TooLarge
from models.orders import orders
from models.orders.tables import Order, OrderStatus
from models.reports.headings import CHINESE
from models.sheets import limits, output
from models.sheets.output import Cell
from models.tasks import listing, tasks
from models.tasks.tasks import Task

FORMATS = ("csv", "xlsx")

Label = Callable[[str], str]


def export(
    project_id: int, wanted: listing.Filter, format_: str, in_chinese: Label | None = None
) -> Iterator[bytes]:
    """Newest first. Any refusal comes before the first byte.

    `in_chinese` words a status, for a workbook that is headed in Chinese. CSV is for programs.
    """
    if format_ == "csv":
        return output.as_csv([*CHINESE], _rows(project_id, wanted, str))
    most = limits.XLSX_ROWS - 1
    might_overflow = sum(tasks.status_counts(project_id).values()) > most
    if might_overflow and sum(map(len, listing.chunks(project_id, wanted))) > most:
        raise TooLarge("too_many_for_xlsx", limit=most)
    headings = CHINESE.values() if in_chinese else CHINESE.keys()
    return output.as_xlsx([*headings], _rows(project_id, wanted, in_chinese or str))


def as_file(
    project_id: int, wanted: listing.Filter, format_: str, in_chinese: Label | None = None
) -> Iterator[bytes]:
    mark = [BOM_UTF8] if format_ == "csv" else []  # Without it, Excel garbles Chinese.
    return chain(mark, export(project_id, wanted, format_, in_chinese))


def _rows(project_id: int, wanted: listing.Filter, label: Label) -> Iterator[Sequence[Cell]]:
    for chunk in listing.chunks(project_id, wanted):
        its_orders = orders.of_tasks([task.id for task in chunk if task.order_numbers])
        for task in chunk:
            yield _row(task, its_orders.get(task.id, []), label)


def _row(task: Task, its_orders: Sequence[Order], label: Label) -> Sequence[Cell]:
    zone = installation.current().settings.timezone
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
        datetime.fromtimestamp(task.created_at // clock.SECOND, zone).isoformat(),
        task.goods_url,
        task.ship_to,
        "; ".join(order.order_number for order in its_orders),
        "; ".join(money.show(order.total_price) for order in its_orders),
        "; ".join(label(order.status) for order in its_orders),
        _amount(
            sum(order.total_price for order in its_orders if order.status != OrderStatus.LAPSED)
        ),
    )


def _amount(fen: money.Fen | None) -> Decimal | None:
    return Decimal(money.show(fen)) if fen else None
