"""An order as a person reports it. What looks like a slip is queried once, and then recorded."""

from collections.abc import Mapping, Sequence

from models import addresses, clock, text
from models.access.writing import digest
from models.buying import checkout, time_to_pay
from models.buying.attempts import Claim
from models.errors import Invalid, Problem
from models.orders import concerns, details, numbers, orders
from models.orders.details import OrderDetails
from models.tasks import tasks

_LONGEST_NUMBER = 64


def parse(cart: Sequence[Claim], typed: Mapping[str, str]) -> OrderDetails:
    """`queried` gives back what the last refusal asked about. Blank, it stands for everything."""
    claimed = cart[0]
    marketplace = claimed.authorization.marketplace
    usual_deadline = time_to_pay.usual_deadline(claimed.attempt)
    number = _storable(claimed, numbers.pick(typed.get("order_number", "")))
    stated = details.parse({**typed, "order_number": number})

    doubts = []
    if not numbers.looks_right(marketplace, stated.order_number):
        doubts.append(Problem("odd_number", field="order_number"))
    elif _is_for_another_customer(claimed, stated.order_number):
        doubts.append(Problem("number_in_use", field="order_number"))
    doubts += checkout.over_cap(stated.total_price, [each.authorization for each in cart])
    if stated.pay_by and stated.pay_by != usual_deadline and stated.pay_by < clock.now():
        doubts.append(Problem("past_deadline", field="pay_by"))
    # Mending one slip may make another, such as the last order's number for the address.
    asked = {digest([each.code, getattr(stated, each.field or "")])[:8] for each in doubts}
    if (queried := typed.get("queried")) != "" and asked - set((queried or "").split()):
        raise Invalid("order_queried", doubts, queried=" ".join(sorted(asked)))
    return stated._replace(pay_by=stated.pay_by or usual_deadline)


def _is_for_another_customer(claimed: Claim, number: str) -> bool:
    """Then it is most likely the last order's, still on the clipboard."""
    same = orders.numbered(claimed.task.project_id, [number]).get(number, [])
    others = tasks.by_rows([order.task_row for order in same if order.stands])
    return not all(concerns.is_one_cart(claimed.task, other) for other in others)


def _storable(claimed: Claim, pasted: str) -> str:
    """Order numbers stay in the history and viewers read them, so an address is never one."""
    forms = claimed.task.ship_to, addresses.for_ordering(claimed.task.ship_to)
    if any(each and _squeezed(each) in _squeezed(pasted) for each in forms):
        return f"?{claimed.task.task_id}"[:_LONGEST_NUMBER]
    return " ".join(pasted.split())[:_LONGEST_NUMBER]


def _squeezed(words: str) -> str:
    return "".join(text.fold(words).split())
