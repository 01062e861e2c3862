"""What a buyer sees on the marketplace's checkout page, compared with what was authorized."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models import money
from models.buying.tables import Authorization
from models.errors import Invalid, Problem
from models.rules import parse_fields, required
from models.tasks import fields, goods


class Checkout(NamedTuple):
    goods_id: str
    color: str
    size: str
    quantity: int
    total_price: money.Fen  # With shipping.


_RULES = {
    "goods_id": goods.goods_id,
    "color": required(fields.variant),
    "size": required(fields.variant),
    "quantity": required(fields.quantity),
    "total_price": required(money.parse),
}


def parse(typed: Mapping[str, str]) -> Checkout:
    return Checkout(**parse_fields(_RULES, typed))


def require_match(seen: Checkout, cart: Sequence[Authorization]) -> None:
    """The goods seen are those of the first, and the total is that of all."""
    problems = [
        Problem("differs", {"authorized": getattr(cart[0], name)}, name)
        for name in ("goods_id", "color", "size", "quantity")
        if getattr(seen, name) != getattr(cart[0], name)
    ]
    if problems := problems + over_cap(seen.total_price, cart):
        raise Invalid("checkout_mismatch", problems)


def over_cap(total: money.Fen, cart: Sequence[Authorization]) -> list[Problem]:
    cap = sum(each.total_price_cap for each in cart)
    return [Problem("over_cap", {"cap": money.show(cap)}, "total_price")] if total > cap else []


def shares(total: money.Fen, cart: Sequence[Authorization]) -> list[money.Fen]:
    """Each task's part of a cart's total, in proportion to its cap."""
    if total < len(cart):
        raise Invalid("invalid_fields", [Problem("too_little_to_share", field="total_price")])
    return money.share(total, [each.total_price_cap for each in cart])
