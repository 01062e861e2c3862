"""The pages of each tab, and the search. Each is read along an index."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from peewee import SQL, Tuple

from models import clock, paging, text
from models.access.actors import Actor
from models.errors import Invalid, Malformed
from models.orders import orders, waiting
from models.orders.tables import NOT_MERGED, Order, Parcel
from models.paging import Page
from models.rules import Rule, parse_fields
from models.tasks import fields, listing
from models.tasks.tables import TaskRow

PAGE_SIZE = 50
MOST_SEARCHED = 500

# Each tab, and the parts of it that can be shown alone.
TABS = {
    "review": ("tasks", "unknown", "alerts"),
    "pay": ("over_cap",),
    "ship": ("late",),
    "refunds": (),
    "all": (),
}

_BETWEEN_WORDS = re.compile(r"[\s,;、]+")


@dataclass(frozen=True)
class Filter:
    tab: str = ""
    only: str = ""
    buyer: str = ""
    marketplace: str = ""
    keyword: str = ""
    after: int | None = None
    store: int | None = None


class Found(NamedTuple):
    orders: list[Order]
    missing: list[str]  # The words that found nothing.
    more: bool


def parse_filter(typed: Mapping[str, str]) -> Filter:
    name = partial(text.line, limit=100)
    rules: dict[str, Rule] = {"tab": name, "only": name, "after": paging.cursor}
    rules |= {"buyer": name, "marketplace": name, "store": paging.cursor}
    wanted = Filter(**parse_fields(rules | {"keyword": _keyword}, typed, Malformed))
    if wanted.tab not in ("", *TABS) or wanted.only not in ("", *TABS.get(wanted.tab, ())):
        raise Malformed("bad_link")
    return wanted


def to_pay(project_id: int, wanted: Filter) -> Page[Order]:
    """By buyer, the most urgent first. One with no known deadline counts as due when recorded."""
    conditions = [waiting.OVER_CAP if wanted.only else waiting.TO_PAY]
    by: list[Any] = [Order.buyer, Order.due_at, Order.id]
    if wanted.buyer:
        conditions.append(by.pop(0) == wanted.buyer)
    if wanted.marketplace:
        conditions.append(Order.marketplace == wanted.marketplace)
    return _page(project_id, wanted, conditions, *by)


def to_ship(project_id: int, wanted: Filter) -> Page[Order]:
    condition = waiting.late(clock.now()) if wanted.only else waiting.TO_SHIP
    return _page(project_id, wanted, [condition], Order.paid_at, Order.id)


def owed(project_id: int, wanted: Filter) -> Page[Order]:
    return _page(project_id, wanted, [waiting.OWED], Order.id)


def every(project_id: int, wanted: Filter) -> Page[Order]:
    """Newest first."""
    found = waiting.where(project_id, NOT_MERGED, store=wanted.store)
    return paging.newest_page(found, PAGE_SIZE, wanted.after)


def search(actor: Actor, keyword: str) -> Found:
    """By whole order numbers, references and tracking numbers, or else as tasks are searched."""
    project_id, words = actor.project_id, _words(keyword)
    by_word = _having(project_id, [*words, keyword])
    found = list(dict.fromkeys(order for word in (keyword, *words) for order in by_word[word]))
    if found or len(keyword) > 200:
        missing = [] if by_word[keyword] else [word for word in words if not by_word[word]]
        return Found(found[:MOST_SEARCHED], missing, len(found) > MOST_SEARCHED)
    wanted = listing.Filter(keyword, per_page=100, by_customer=actor.sees_customers)
    page = listing.find(project_id, wanted).page
    its_orders = orders.of_tasks([task.id for task in page.items])
    found = [order for task in page.items for order in its_orders.get(task.id, [])]
    return Found(found, [], page.older is not None)


def _page(project_id: int, wanted: Filter, conditions: list[Any], *by: Any) -> Page[Order]:
    if after := wanted.after:
        last = orders.get(project_id, after)
        conditions.append(Tuple(*by) > Tuple(*(getattr(last, each.name) or 0 for each in by)))
    found = waiting.where(project_id, *conditions, store=wanted.store).order_by(*by)
    return paging.page_of(list(found.limit(PAGE_SIZE + 1)), PAGE_SIZE, newer=after)


def _keyword(typed: str) -> str:
    keyword = text.line(typed, 40 * MOST_SEARCHED)
    if len(_words(keyword)) > MOST_SEARCHED:
        raise Invalid("too_many_numbers", limit=MOST_SEARCHED)
    return keyword


def _words(keyword: str) -> list[str]:
    """Without what comes along when numbers are copied, such as `订单编号：` and `复制`."""
    words = []
    for word in _BETWEEN_WORDS.split(text.narrow(keyword)):
        with suppress(Invalid):
            word = fields.order_number(word)
        words.append(word)
    return list(dict.fromkeys(word for word in words if re.search("[0-9A-Za-z]", word)))


def _having(project_id: int, words: list[str]) -> dict[str, list[Order]]:
    found = defaultdict(list, orders.numbered(project_id, words))
    most = MOST_SEARCHED + 1
    referred = (
        Order.select(Order, TaskRow.reference.alias("word"))
        .join(TaskRow)
        .where(TaskRow.project == project_id, TaskRow.reference.in_(words))
        .where(TaskRow.order_numbers != SQL("''"), NOT_MERGED)
    )
    upper = {word.upper(): word for word in words}
    tracked = (
        Order.select(Order, Parcel.tracking_number.alias("word"))
        .join(Parcel)
        .where(Parcel.project == project_id, Parcel.tracking_number.in_([*upper]))
    )
    for order in (*referred.limit(most).objects(), *tracked.limit(most).objects()):
        found[order.word if order.word in words else upper[order.word]].append(order)
    return found
