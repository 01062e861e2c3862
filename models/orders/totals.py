"""Counts of orders for each buyer and marketplace, which every write of an order keeps in step."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from peewee import EXCLUDED, fn

from models.money import Fen
from models.orders.tables import Order, OrderStatus, OrderTotal

Share = tuple[int, int, Fen, int]

NO_SHARE: Share = (0, 0, 0, 0)
_COLUMNS = (OrderTotal.orders, OrderTotal.unpaid, OrderTotal.unpaid_price, OrderTotal.to_ship)


def of_accounts(project_id: int, store: int | None = None) -> list[OrderTotal]:
    account = OrderTotal.buyer, OrderTotal.marketplace
    sums = (fn.SUM(column).cast("BIGINT").alias(column.name) for column in _COLUMNS)
    found = OrderTotal.select(*account, *sums).where(OrderTotal.project == project_id)
    found = found.where(OrderTotal.store == store) if store else found
    return list(found.group_by(*account).order_by(*account))


def share(order: Order) -> Share:
    """What an order adds to each count."""
    is_unpaid = int(order.status == OrderStatus.UNPAID)
    counted = int(order.merged_into_id is None)
    return counted, is_unpaid, is_unpaid * order.total_price, int(order.to_ship)


def follow(project_id: int, changed: Iterable[tuple[Order, Share]]) -> None:
    """Given each order as it is now, with its former share."""
    steps: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
    for order, former in changed:
        for column, old, new in zip(_COLUMNS, former, share(order), strict=True):
            steps[order.buyer, order.marketplace, order.store][column.name] += new - old
    for (buyer, marketplace, store), step in steps.items():
        OrderTotal.insert(
            project=project_id, buyer=buyer, marketplace=marketplace, store=store, **step
        ).on_conflict(
            conflict_target=(
                OrderTotal.project,
                OrderTotal.buyer,
                OrderTotal.marketplace,
                OrderTotal.store,
            ),
            update={column: column + getattr(EXCLUDED, column.name) for column in _COLUMNS},
        ).execute()
