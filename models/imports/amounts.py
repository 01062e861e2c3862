"""What each line of a sale came to, such that an order's amount counts once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from models import money, text
from models.errors import Invalid
from models.imports.kind import Row
from models.money import Fen
from models.tasks import fields

_DECIMAL = re.compile(r"[¥￥]?([0-9]{1,8}(?:\.[0-9]{1,20})?)")


class _Line(NamedTuple):
    row: int
    title: str
    quantity: int
    amount: Fen | None  # Its own, or its order's.
    listed: Fen | None  # The price × the quantity.


@lru_cache(maxsize=1024)
def parse(typed: str) -> Fen | None:
    """A gift is sold for nothing, and a discount can leave a price with many decimals."""
    if found := _DECIMAL.fullmatch(text.narrow(typed)):
        return int((Decimal(found[1]) * 100).quantize(1, ROUND_HALF_UP))
    return money.parse(typed)


def shares(rows: Iterable[Row], *, each_its_own: bool = False) -> dict[int, Fen | None]:
    """By row number. Rows that are left out take their share too, as they may come later."""
    orders: dict[str | int, list[_Line]] = defaultdict(list)
    for row in rows:
        if "sale_amount" in row.typed or "sale_price" in row.typed or orders:
            orders[row.typed.get("reference") or row.number].append(_line(row))
    # A column holds either orders' amounts or lines' amounts, and any one order can show which.
    each_its_own |= any(len({line.amount for line in o} - {None}) > 1 for o in orders.values())
    alone = {order[0][1:4] for order in orders.values() if len(order) == 1}
    found: dict[int, Fen | None] = {}
    for order in orders.values():
        total = next((line.amount for line in order if line.amount is not None), None)
        is_own = all(line.amount == line.listed or line[1:4] in alone for line in order)
        if total is None or each_its_own or is_own:
            found |= {
                line.row: line.listed if line.amount is None else line.amount for line in order
            }
        else:
            found |= zip((line.row for line in order), _spread(total, order), strict=True)
    return found


def _line(row: Row) -> _Line:
    typed, quantity, amount, price = row.typed, 1, None, None
    with suppress(Invalid):
        quantity = fields.quantity(typed.get("quantity", "")) or 1
    with suppress(Invalid):
        amount, price = parse(typed.get("sale_amount", "")), parse(typed.get("sale_price", ""))
    title = typed.get("title") or typed.get("title_variant", "")
    return _Line(row.number, title, quantity, amount, None if price is None else price * quantity)


def _spread(total: Fen, order: Sequence[_Line]) -> list[Fen]:
    """By price if every line has one, or else by quantity. The parts add up to the fen."""
    priced = all(line.listed is not None for line in order) and any(line.listed for line in order)
    weights = [(line.listed or 0) if priced else line.quantity for line in order]
    whole = sum(weights)
    parts = [total * weight // whole for weight in weights]
    parts[weights.index(max(weights))] += total - sum(parts)
    return parts
