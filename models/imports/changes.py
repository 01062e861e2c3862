"""What a known row changes in its task, and what it only says differently."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from models import money
from models.errors import Problem
from models.imports.offers import Offer
from models.tasks import fields, wordings
from models.tasks.fields import Draft
from models.tasks.sales import Known
from models.tasks.states import DRAFT
from models.tasks.wordings import Wording

_OF_THE_SUPPLIER = ("color", "size", "total_price_cap")


class Change(NamedTuple):
    draft: Draft  # The task's values, as they should now be.
    news: list[str]  # What the customer has changed: `ship_to`, `quantity`, `sold_variant`.


def of(
    sale: Known, earlier: Sequence[Wording], offer: Offer, completed: Callable[[], Draft]
) -> Change:
    """Only what no earlier row said is news, so an old file undoes nobody's correction.

    `completed` gives the row's draft on its product's terms, which few rows need.
    """
    task, row, offered, news = sale.task, offer.wording, offer.draft, []
    draft = _filled(task.draft, offered) if task.status == DRAFT else task.draft
    addresses = {each.address for each in earlier} | {wordings.address_digest(task.ship_to)}
    is_new = row.has_address and row.address not in addresses and draft.ship_to != offered.ship_to
    # An order that was made with no address at all is not contradicted by one.
    had_one = task.ship_to or any(each.has_address for each in earlier)
    if is_new and (had_one or not task.order_numbers):
        draft, news = draft._replace(ship_to=offered.ship_to), ["ship_to"]
    quantities = {each.quantity for each in earlier}
    if row.quantity and row.quantity not in quantities and task.quantity:
        resized = _resized(draft, completed(), sale, row.quantity)
        if resized.quantity != task.quantity:
            draft, news = resized, [*news, "quantity"]
    return Change(draft, news)


def is_another_variant(sale: Known, earlier: Sequence[Wording], row: Wording) -> bool:
    variants = {each.rough_variant for each in earlier}
    return bool(sale.sold_variant and row.rough_variant) and row.rough_variant not in variants


def in_variant(draft: Draft, offered: Draft) -> Draft:
    """The draft for the variant that is wanted now, left blank where nobody has worded it."""
    names = ["color", "size"]
    if offered.goods_id:
        names += ("marketplace", "goods_id", "goods_url")
        names += (name for name in ("quantity", "total_price_cap") if getattr(offered, name))
    return draft._replace(**{name: getattr(offered, name) for name in names})


def difference(offered: Draft, stored: Draft, facts: dict[str, Any]) -> Problem | None:
    """The values in which a row differs from its task. An address or a note is only named."""
    differing = [
        name
        for name, here, there in zip(Draft._fields, offered, stored, strict=True)
        if here and there and here != there and _really_differs(name, here, there)
    ]
    if shown := [name for name in differing if name in fields.LOCKED]:
        values = {"here": _shown(offered, shown), "there": _shown(stored, shown)}
        return Problem("duplicate_differs", facts | values)
    return Problem("duplicate_reworded", facts | {"fields": differing}) if differing else None


def _really_differs(name: str, here: Any, there: Any) -> bool:
    if name == "ship_to":
        digests = {wordings.address_digest(here), wordings.address_digest(there)}
        return len(digests) > 1 and not wordings.is_masked(here)
    return name != "marketplace" and wordings.option(str(here)) != wordings.option(str(there))


def _shown(draft: Draft, names: Sequence[str]) -> str:
    values = draft._asdict() | {"total_price_cap": f"¥{money.show(draft.total_price_cap or 0)}"}
    return " / ".join(str(values[name]) for name in names)


def _filled(draft: Draft, offered: Draft) -> Draft:
    names = ["title", "quantity", "note"]
    if not draft.goods_id and (offered.goods_id or (offered.goods_url and not draft.goods_url)):
        goods = {name: getattr(offered, name) for name in ("marketplace", "goods_id", "goods_url")}
        draft = draft._replace(**goods)
    if offered.goods_id in ("", draft.goods_id):  # Another supplier's words would not fit.
        names += _OF_THE_SUPPLIER
    blanks = {name: getattr(offered, name) for name in names if not getattr(draft, name)}
    if not draft.ship_to or (wordings.is_masked(draft.ship_to) and _is_real(offered.ship_to)):
        blanks["ship_to"] = offered.ship_to
    return draft._replace(**blanks)


def _is_real(ship_to: str) -> bool:
    return bool(ship_to) and not wordings.is_masked(ship_to)


def _resized(draft: Draft, offered: Draft, sale: Known, sold: int) -> Draft:
    """The row's own quantity and cap if they are for these goods, or else the task's, to scale."""
    was = draft.quantity or 1
    if offered.goods_id == draft.goods_id and offered.quantity:
        quantity, cap = offered.quantity, offered.total_price_cap
    else:
        quantity, cap = min(-(-was * sold // (sale.quantity or was)), fields.MOST_QUANTITY), None
    if draft.total_price_cap and not cap:
        cap = min(-(-draft.total_price_cap * quantity // was), money.MOST)
    return draft._replace(quantity=quantity, total_price_cap=cap)
