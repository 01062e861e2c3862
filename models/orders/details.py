"""An order as someone states it: its number, total and deadline."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from models import clock, installation, money, text
from models.errors import Invalid
from models.orders import numbers
from models.rules import Rule, parse_fields, required
from models.tasks import fields
from models.tasks.store import Changes

_NOTHING = re.compile(r"[¥￥]? ?0+(\.0*)? ?元?|-+")


class OrderDetails(NamedTuple):
    """An order, as a buyer or an admin states it."""

    order_number: str
    total_price: money.Fen
    pay_by: clock.Instant | None = None


def parse(typed: Mapping[str, str]) -> OrderDetails:
    rules: dict[str, Rule] = {
        "order_number": required(lambda pasted: fields.order_number(numbers.pick(pasted))),
        "total_price": required(money.parse),
        "pay_by": _deadline,
    }
    return OrderDetails(**parse_fields(rules, typed))


def parse_reported(typed: Mapping[str, str]) -> OrderDetails:
    """For a program, which cannot mend its report: an unreadable deadline loses no order."""
    try:
        return parse(typed)
    except Invalid:
        return parse({**typed, "pay_by": ""})


def amount(typed: str) -> money.Fen | None:
    """An amount for which nought, or a dash, is as good as a blank."""
    return None if _NOTHING.fullmatch(text.narrow(typed)) else money.parse(typed)


def _deadline(typed: str) -> clock.Instant | None:
    """To the minute, as it is shown, so that saving a form unchanged changes nothing."""
    at = clock.parse_moment(typed, installation.current().settings.timezone)
    return at and at - at % clock.MINUTE


def as_changes(stated: OrderDetails) -> Changes:
    return {name: (None, value) for name, value in stated._asdict().items() if value}
