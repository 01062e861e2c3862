"""An order as a person reports it. What looks like a slip is queried once, and then recorded."""

from collections.abc import Mapping

from models import clock, text
from models.buying import time_to_pay
from models.buying.attempts import Claim
from models.errors import Invalid, Problem
from models.orders import details, numbers
from models.orders.details import OrderDetails

_LONGEST_NUMBER = 64


def parse(claimed: Claim, typed: Mapping[str, str], *, queried: bool) -> OrderDetails:
    marketplace = claimed.authorization.marketplace
    usual_deadline = time_to_pay.usual_deadline(claimed.attempt)
    number = _storable(claimed, numbers.pick(marketplace, typed.get("order_number", "")))
    stated = details.parse({**typed, "order_number": number})

    doubts = []
    if not numbers.looks_right(marketplace, stated.order_number):
        doubts.append(Problem("odd_number", field="order_number"))
    if stated.pay_by and stated.pay_by != usual_deadline and stated.pay_by < clock.now():
        doubts.append(Problem("past_deadline", field="pay_by"))
    if doubts and not queried:
        raise Invalid("order_queried", doubts)
    return stated._replace(pay_by=stated.pay_by or usual_deadline)


def _storable(claimed: Claim, pasted: str) -> str:
    """Order numbers stay in the history and viewers read them, so an address is never one."""
    if (address := _squeezed(claimed.task.ship_to)) and address in _squeezed(pasted):
        return f"?{claimed.task.task_id}"[:_LONGEST_NUMBER]
    return " ".join(pasted.split())[:_LONGEST_NUMBER]


def _squeezed(words: str) -> str:
    return "".join(text.fold(words).split())
