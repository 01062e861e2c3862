"""What a buyer sees on the marketplace's checkout page, compared with what was authorized."""

from collections.abc import Mapping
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


def require_match(seen: Checkout, authorization: Authorization) -> None:
    problems = [
        Problem("differs", {"authorized": getattr(authorization, name)}, name)
        for name in ("goods_id", "color", "size", "quantity")
        if getattr(seen, name) != getattr(authorization, name)
    ]
    if seen.total_price > authorization.total_price_cap:
        cap = {"cap": money.show(authorization.total_price_cap)}
        problems.append(Problem("over_cap", cap, "total_price"))
    if problems:
        raise Invalid("checkout_mismatch", problems)
