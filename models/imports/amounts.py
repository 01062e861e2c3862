"""What each line of a sale came to, such that whatever is said of a whole order counts once."""

import re
from collections.abc import Collection, Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from models import money, text
from models.errors import Invalid
from models.money import Fen

LINE, ORDER = "line_amount", "order_amount"

_SYMBOLS = {
    **dict.fromkeys(("¥", "￥", "元", "块", "RMB", "人民币"), "CNY"),
    **{"€": "EUR", "£": "GBP", "₱": "PHP", "฿": "THB", "₫": "VND", "RM": "MYR", "RP": "IDR"},
    **{"US$": "USD", "NT$": "TWD", "HK$": "HKD", "S$": "SGD", "AU$": "AUD", "A$": "AUD"},
    **{"C$": "CAD", "R$": "BRL", "美元": "USD", "欧元": "EUR", "港币": "HKD", "新台币": "TWD"},
}
_SYMBOL = "|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))
_AMOUNT = re.compile(
    rf"(?P<minus>-?)(?P<before>[A-Z]{{3}}|{_SYMBOL}|\$)?(?P<minus_after>-?)"
    r"(?P<number>(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:\.[0-9]{0,20})?|\.[0-9]{1,20}"
    r"|(?P<dotted>[1-9][0-9]{0,2}(?:\.[0-9]{3}){1,3}))"
    rf"(?P<after>[A-Z]{{3}}|{_SYMBOL})?"
)
# A comma before one or two last digits cannot stand between thousands.
_DECIMAL_COMMA = re.compile(
    r"(?<![0-9.,])([0-9]{1,12}|[0-9]{1,3}(?:\.[0-9]{3})+),([0-9]{1,2})(?![0-9.,])"
)
_WITHOUT_CENTS = ("IDR", "VND")  # In these, 50.000 is fifty thousand.


class Amount(NamedTuple):
    hundredths: int  # It may be negative.
    currency: str  # A code, "$" or blank, as the cell has it.


class Figures(NamedTuple):
    """Those of one row. Any of its amounts but the price may be its whole order's."""

    row: int
    what: tuple[str, ...]  # Its title, variant, SKU and line.
    quantity: int
    amount: Fen | None = None
    price: Fen | None = None
    added: Fen | None = None
    deducted: Fen | None = None
    refunded: Fen | None = None
    fee: Fen | None = None
    is_refunded: bool = False  # A status of its own says so.

    @property
    def listed(self) -> Fen | None:
        return None if self.price is None else self.price * self.quantity


class Share(NamedTuple):
    amount: Fen | None
    refunded: Fen | None
    fee: Fen | None
    # The order's refund names no line, and is large enough to be all of one.
    may_be_refunded_whole: bool = False


def parse(typed: str) -> Amount:
    """A gift is sold for nothing, and a discount can leave a price with many decimals."""
    plain = _DECIMAL_COMMA.sub(_with_point, "".join(text.narrow(typed).upper().split()))
    if not (found := _AMOUNT.fullmatch(plain)):
        raise Invalid("not_an_amount")
    currency = currency_of(found["before"] or found["after"] or "")
    number = found["number"].replace(",", "")
    if currency in _WITHOUT_CENTS and re.fullmatch(r"[0-9]{1,3}(?:\.[0-9]{3})+", number):
        number = number.replace(".", "")
    elif found["dotted"]:
        raise Invalid("not_an_amount")
    hundredths = int((Decimal(number) * 100).quantize(1, ROUND_HALF_UP))
    if hundredths > money.MOST:
        raise Invalid("number_too_large", limit=money.show(money.MOST))
    return Amount(-hundredths if found["minus"] or found["minus_after"] else hundredths, currency)


def currency_of(name: str) -> str:
    name = name.strip().upper()
    code = _SYMBOLS.get(name, name)
    return code if re.fullmatch(r"(?:[A-Z]{3}|\$)?", code) else money.UNNAMED_CURRENCY


def whose(orders: Collection[Sequence[Figures]]) -> tuple[str, bool]:
    """Whether the amounts are of a LINE or an ORDER, or blank if unsure, and if that is proven."""
    several = [order for order in orders if len(order) > 1]
    if any(len(_amounts(order)) > 1 for order in several):
        return LINE, True
    repeating = [o for o in several if sum(line.amount is not None for line in o) > 1]
    if not (repeating := [order for order in repeating if _amounts(order) != {0}]):
        return ORDER, False
    alone = {(o[0].what[0], o[0].quantity, o[0].amount) for o in orders if len(o) == 1}
    lines = [line for order in repeating for line in order]
    if all(f.amount == f.listed or (f.what[0], f.quantity, f.amount) in alone for f in lines):
        return LINE, False
    for order in repeating:
        listed = [line.listed for line in order if line.listed is not None]
        if len(listed) == len(order) and (len({*listed}) > 1 or {sum(listed)} == _amounts(order)):
            return ORDER, False
    return "", False


def shares(order: Sequence[Figures], of_order: Collection[str]) -> dict[int, Share]:
    """By row number. `of_order` names the figures that the file gives for whole orders."""
    lines = sorted(order, key=lambda line: (line.what, line.quantity))
    amounts = [line.listed if line.amount is None else line.amount for line in lines]
    weights = _weights(lines, amounts)
    if "amount" in of_order and len(said := _amounts(lines)) == 1:
        weights = _weights(lines, [line.listed for line in lines])
        amounts = [*_spread(said.pop(), weights)]

    def of(name: str, weights: Sequence[int]) -> Sequence[Fen | None]:
        values = [getattr(line, name) for line in lines]
        is_whole = name in of_order and len({*values}) == 1 and values[0]
        return _spread(values[0], weights) if is_whole else values

    changes = zip(amounts, of("added", weights), of("deducted", weights), strict=True)
    amounts = [
        a if a is None else max(0, a + (plus or 0) - (less or 0)) for a, plus, less in changes
    ]
    named = [weight * line.is_refunded for weight, line in zip(weights, lines, strict=True)]
    refunds = of("refunded", named if any(named) else weights)
    refund, prices = lines[0].refunded or 0, [amount for amount in amounts if amount]
    is_shared = refunds[0] != lines[0].refunded and sum(map(bool, named)) != 1
    is_doubtful = is_shared and min(prices, default=0) <= refund < sum(prices)
    parts = zip(lines, amounts, refunds, of("fee", weights), strict=True)
    return {line.row: Share(amount, back, fee, is_doubtful) for line, amount, back, fee in parts}


def _with_point(number: re.Match[str]) -> str:
    return f"{number[1].replace('.', '')}.{number[2]}"


def _amounts(order: Iterable[Figures]) -> set[Fen]:
    return {line.amount for line in order if line.amount is not None}


def _weights(lines: Sequence[Figures], worth: Sequence[Fen | None]) -> list[int]:
    """By worth if every line has one, or else by quantity."""
    if None not in worth and any(worth):
        return [each or 0 for each in worth]
    return [line.quantity for line in lines] if any(f.quantity for f in lines) else [1] * len(lines)


def _spread(total: Fen, weights: Sequence[int]) -> list[Fen]:
    """The parts add up to the fen."""
    whole = sum(weights)
    parts = [total * weight // whole for weight in weights]
    parts[weights.index(max(weights))] += total - sum(parts)
    return parts
