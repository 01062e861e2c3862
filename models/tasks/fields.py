"""The rules for what people type into a task. Forms, imports and the API all come here."""

import re
from collections.abc import Mapping
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from models import money, text
from models.errors import Invalid, Problem
from models.rules import Rule, parse_fields
from models.tasks import goods

NONE = "无"
MOST_QUANTITY = 1_000_000
LOCKED = ("marketplace", "goods_id", "color", "size", "quantity", "total_price_cap")

locked = attrgetter(*LOCKED)
_QUANTITY = re.compile(
    r"[x×*]? ?(-?)([1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:\.0{1,2})? ?"
    # Any measure word, but none that changes the number, as 打 and 万 do.
    r"(?:(?![打万萬千百十半多余倍几起亿])[\u4e00-\u9fff]|公斤"
    r"|(?:pc|piece|pair|set|pack|unit|item|bag|bottle|roll|case)s?\.?|box(?:es)?|ea|each)?",
    re.IGNORECASE,
)

# What comes along when a number is copied: its label, a spreadsheet's text mark, joiners.
_AROUND_A_NUMBER = re.compile(r"^(?:订单(?:编号|号) ?: ?)?['`]*(?=[0-9])|[\u200c\u200d]")
_DASH_IN_A_NUMBER = re.compile(r"(?<=[0-9A-Za-z]) ?[-\u2010-\u2015\u2212] ?(?=[0-9])")


class Draft(NamedTuple):
    """A task's own values. An empty text or None means not filled in yet."""

    title: str = ""
    goods_id: str = ""
    goods_url: str = ""
    color: str = ""
    size: str = ""
    quantity: int | None = None
    total_price_cap: money.Fen | None = None
    reference: str = ""
    ship_to: str = ""
    note: str = ""
    marketplace: str = goods.PINDUODUO

    def as_typed(self) -> dict[str, str]:
        """The text that `parse_draft` turns back into this draft.

        An id that is typed over its goods stays on their marketplace. A link says its own.
        """
        typed = {name: str(getattr(self, name, "") or "") for name in RULES}
        return typed | {
            "goods": goods.as_typed(self.goods_id, self.marketplace) or self.goods_url,
            "total_price_cap": money.show(self.total_price_cap) if self.total_price_cap else "",
        }


def is_no_variant(color: str, size: str) -> bool:
    return {color, size} <= {"", NONE}


def lacking(draft: Draft) -> list[str]:
    return [] if all(locked(draft)) else [name for name in LOCKED if not getattr(draft, name)]


def variant(typed: str) -> str:
    """A colour or a size."""
    value = text.label(typed, 64)
    return NONE if value.lower() in ("none", "無") else value


def quantity(typed: str) -> int | None:
    if not (typed := text.narrow(typed)):
        return None
    if not (match := _QUANTITY.fullmatch(" ".join(typed.split()))):
        raise Invalid("not_a_quantity")
    number = int(match[2].replace(",", ""))
    if match[1] or not number:
        raise Invalid("not_positive")
    if number > MOST_QUANTITY:
        raise Invalid("number_too_large", limit=MOST_QUANTITY)
    return number


def order_number(typed: str) -> str:
    """The shop's reference, or the marketplace's number for an order."""
    bare = _AROUND_A_NUMBER.sub("", " ".join(text.narrow(typed).split()))
    return goods.refuse_rounded(text.line(_DASH_IN_A_NUMBER.sub("-", bare), 64))


# A list repeats these values in row after row. Nothing about a customer is cached.
_repeating = lru_cache(maxsize=512)

RULES: dict[str, Rule] = {
    "title": _repeating(partial(text.line, limit=120)),
    "goods": _repeating(goods.parse),
    "color": _repeating(variant),
    "size": _repeating(variant),
    "quantity": _repeating(quantity),
    "total_price_cap": _repeating(money.parse),
    "reference": order_number,
    "ship_to": partial(text.lines, limit=300),
    "note": partial(text.lines, limit=1000),
    "marketplace": _repeating(goods.marketplace),
}


def parse_draft(typed: Mapping[str, str]) -> Draft:
    values = parse_fields(RULES, typed)
    goods_id, goods_url, linked = values.pop("goods")
    values["marketplace"] = linked or values["marketplace"] or goods.PINDUODUO
    if not (values["title"] or goods_id or goods_url):
        raise Invalid("invalid_fields", [Problem("nothing_named", field="title")])
    return Draft(goods_id=goods_id, goods_url=goods_url, **values)
