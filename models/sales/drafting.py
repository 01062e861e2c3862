"""What must be bought for a sale, from its statement, people's corrections and its source.

Nothing here reads or writes. Every draft equals what `work_out` gives.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from models import addresses, money
from models.products import variants
from models.products.catalog import Entry, Named
from models.products.terms import Terms
from models.sales.rows import Statement
from models.sales.stored import StoredSale
from models.tasks import fields, goods, wordings
from models.tasks.fields import Draft

# A field → the value that was typed, and what the draft rested on at the time.
Typed = Mapping[str, Sequence[Any]]

WISHED = ("sold_variant", "color", "size", "quantity")  # What `wish_of` is made of.
_OF_THE_SALE = ("title", "reference", "ship_to", "note")
_OF_THE_SUPPLIER = ("color", "size", "quantity", "total_price_cap")
_NO_PRODUCT = {"": Terms()}


class Need(NamedTuple):
    """One purchase that a sale needs. It has at most one live task."""

    part: str
    wish: Statement
    variant_id: int | None
    terms: Terms


def named(wish: Statement) -> Named | None:
    """A purchase list names its own goods, unless all it has is the shop's SKU."""
    lacks_goods = not (wish.goods_id or wish.goods_url)
    if not (wish.of_shop or (wish.sku and lacks_goods)) or not (wish.title or wish.sku):
        return None
    variant = (wish.sold_variant, *variants.split(wish.sold_variant))
    return Named(wish.title, wish.sku, wish.listing, *variant)


def variant_of(sale: StoredSale) -> int | None:
    """An exchange has its own."""
    return sale.again.get("variant_id") or sale.variant_id


def needs(sale: StoredSale, wish: Statement, product: Entry | None) -> dict[str, Need]:
    """By part, for the sale's latest round."""
    variant_id = variant_of(sale)
    parts = product.parts(variant_id) if product and variant_id else _NO_PRODUCT
    wish = wish._replace(**sale.again["wish"]) if sale.round else wish
    return {part: Need(part, wish, variant_id, terms) for part, terms in parts.items()}


def any_need(sale: StoredSale, wish: Statement, needs: Mapping[str, Need]) -> Need:
    """All parts have the same wish. A gift has one too, though it needs nothing."""
    return next(iter(needs.values()), None) or Need("", wish, sale.variant_id, Terms())


def wish_of(need: Need) -> str:
    """What the customer wants of it, as one text that a task can be compared with."""
    wish = need.wish
    color, size = wordings.option(wish.color), wordings.option(wish.size)
    return f"{need.variant_id or ''}\t{color}\t{size}\t{wish.quantity or ''}"


def changes(then: str, now: str) -> list[str]:
    """Where two wishes differ."""
    pairs = zip(WISHED, then.split("\t"), now.split("\t"), strict=True)
    return [name for name, old, new in pairs if old and old != new]


def work_out(need: Need, typed: Typed) -> Draft:
    """A person's word counts first, then what the list says of the supplier, then the source."""
    wish, terms = need.wish, need.terms
    listed = Statement() if need.part else wish  # A row has room for one supplier.
    word = _standing(typed, "goods", need) or _goods(listed) or _goods(terms)
    marketplace, goods_id, goods_url = word or (wish.marketplace or goods.PINDUODUO, "", "")
    if word != _goods(terms):  # Another supplier's words and prices would not fit.
        terms = Terms()
    quantity = _standing(typed, "quantity", need) or (wish.quantity or 0) * terms.units
    cap = (
        _standing(typed, "total_price_cap", need, goods_id, quantity)
        or listed.total_price_cap
        or (listed.unit_price_cap or 0) * quantity
        or terms.cap(quantity, wish.ship_to)
    )
    return Draft(
        wish.title,
        goods_id,
        goods_url,
        _standing(typed, "color", need) or listed.color or terms.color,
        _standing(typed, "size", need) or listed.size or terms.size,
        quantity if 0 < quantity <= fields.MOST_QUANTITY else None,
        cap if cap and cap <= money.MOST else None,
        wish.reference,
        wish.ship_to,
        wish.note,
        marketplace,
    )


def correct(sale: StoredSale, need: Need, shown: Draft, wanted: Draft) -> None:
    """Keep as few corrections as make `work_out` give what a person typed."""
    said = Statement(**sale.record.said)
    for name in _OF_THE_SALE:
        if (value := getattr(wanted, name)) != getattr(shown, name):
            sale.corrected[name] = value
            if value == getattr(said, name):
                del sale.corrected[name]
    need = need._replace(wish=need.wish._replace(ship_to=wanted.ship_to))
    typed: dict[str, list[Any]] = {}
    before = sale.typed.get(need.part, {})
    if _goods(wanted) not in (None, _goods(work_out(need, typed))):
        typed["goods"] = [_goods(wanted), _basis("goods", need)]
    # A value that was left alone goes on following: two more units raise the source's cap.
    for name in _OF_THE_SUPPLIER:
        draft = work_out(need, typed)
        is_own = getattr(wanted, name) != getattr(shown, name) or name in before or "goods" in typed
        if is_own and (value := getattr(wanted, name)) and value != getattr(draft, name):
            typed[name] = [value, _basis(name, need, draft.goods_id, draft.quantity)]
    sale.typed = {part: each for part, each in (sale.typed | {need.part: typed}).items() if each}


def drop_outdated(sale: StoredSale, need: Need) -> None:
    """Or a size that was typed for an earlier wish would come back with a change back."""
    typed = sale.typed.get(need.part, {})
    for name in typed.keys() - {"total_price_cap"}:
        if not _standing(typed, name, need):
            del typed[name]


def is_same_place(then: str, now: str) -> bool:
    return then == now or addresses.key(then) == addresses.key(now)


def _standing(typed: Typed, name: str, need: Need, *bought: Any) -> Any:
    """What was typed for a field, unless something that it rested on has changed since."""
    if name not in typed:
        return None
    value, then = typed[name]
    pairs = zip(then, _basis(name, need, *bought), strict=True)
    return None if any(old and old != new for old, new in pairs) else value


def _basis(name: str, need: Need, goods_id: str = "", quantity: int | None = None) -> list[Any]:
    wish = need.wish
    if name == "goods":
        return [need.variant_id, wish.goods_id or wish.goods_url]
    if name == "quantity":
        return [need.variant_id, wish.quantity]
    if name == "total_price_cap":
        return [goods_id, quantity, wish.total_price_cap]
    return [need.variant_id, wordings.option(getattr(wish, name))]


def _goods(of: Statement | Draft | Terms) -> list[str] | None:
    link = "" if of.goods_id or isinstance(of, Terms) else of.goods_url
    return [of.marketplace or goods.PINDUODUO, of.goods_id, link] if of.goods_id or link else None
