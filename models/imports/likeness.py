"""The ways in which a row can be like an earlier sale, each from the surest to the weakest."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from models import clock
from models.imports.offers import Offer
from models.tasks import sales
from models.tasks.tasks import Task
from models.tasks.wordings import Wording


class Likeness(NamedTuple):
    """A row is like a sale's wording if they share one of these keys, and fit."""

    keys: Callable[[Wording], Iterable[Hashable]]
    fits: Callable[[Wording, Wording], bool] = lambda _row, _sale: True
    doubt: str = ""  # Without one, the row is known.
    is_close: bool = True  # It accounts for the sale, which no other row can then be.


def line_of(w: Wording) -> Hashable:
    """Equal for two rows of one file that nothing but the supplier tells apart."""
    return w.reference, w.line, w.sku, w.listing, w.title or w.goods, w.rough_variant


def is_export_of(offer: Offer, task: Task) -> bool:
    """Another shop's export has task ids too, and so has one from before a restore."""
    created_at = offer.exported.created_at if offer.exported else None
    if created_at is not None:
        return abs(created_at - task.created_at) < 60 * clock.SECOND and _is_near(offer, task, 1)
    return _is_near(offer, task, 2)


def bare_names(*some: Wording) -> list[str]:
    """Whatever their kind: sales that were read as a purchase list have listings for goods."""
    return list(dict.fromkeys(name[1:] for wording in some for name in wording.names))


def had_fewer_columns(offer: Offer, sale: sales.Known) -> bool:
    """The row has all of the sale's address, and a reference or more of an address besides."""
    row, first = offer.wording, sale.wordings[0]
    has_more = row.reference or all(each.address != row.address for each in sale.wordings)
    # A sold variant cannot be compared with the supplier's words.
    is_other_wording = offer.sold.sold_variant and not sale.sold_variant
    return (
        bool(has_more and (is_other_wording or _agree(row.rough_variant, first.rough_variant)))
        and _agree(row.quantity, first.quantity)
        and all(part in offer.draft.ship_to for part in sale.task.ship_to.split())
    )


def _is_near(offer: Offer, task: Task, needed: int) -> bool:
    row, stored = offer.wording, sales.wording_of(task)
    if row.reference and row.reference == stored.reference:
        return True
    agrees = _agree(row.reference, stored.reference)
    return agrees + _share_a_name(row, stored) >= needed


def _agree(one: object, other: object) -> bool:
    return one == other or not (one and other)


def _share_a_name(row: Wording, sale: Wording) -> bool:
    return not set(row.names).isdisjoint(sale.names)


def _same_item(row: Wording, sale: Wording) -> bool:
    """Goods name an item only where a title is lacking: two lines may have the same goods."""
    by_goods = not (row.title and sale.title) and row.goods and row.goods == sale.goods
    by_name = (row.title and row.title == sale.title) or (
        row.listing and row.listing == sale.listing
    )
    named = (row.sku and row.sku == sale.sku) or by_name or by_goods
    return bool(named) and _agree(row.sku, sale.sku) and _agree(row.listing, sale.listing)


def _same_line(row: Wording, sale: Wording) -> bool:
    return _same_item(row, sale) and _agree(row.line, sale.line)


def _same_line_filled_in(row: Wording, sale: Wording) -> bool:
    return _same_line(row, sale) and all(map(_agree, row.variant, sale.variant))


def _same_goods(row: Wording, sale: Wording) -> bool:
    """Or the goods came later, perhaps in place of a short link."""
    return _agree(row.goods, sale.goods) or row.goods.isdigit() != sale.goods.isdigit()


def _may_be_one_line(row: Wording, sale: Wording) -> bool:
    """Another line number and another product make a second item."""
    return _agree(row.line, sale.line) or _share_a_name(row, sale)


def _lacks_a_reference(row: Wording, sale: Wording) -> bool:
    return not (row.reference and sale.reference)


def _lacks_an_address(row: Wording, sale: Wording) -> bool:
    return _lacks_a_reference(row, sale) and row.has_address != sale.has_address


def _lacks_a_value(row: Wording, sale: Wording) -> bool:
    values = map(_agree, (*row.variant, row.quantity), (*sale.variant, sale.quantity))
    return _lacks_a_reference(row, sale) and all(values)


def _named(w: Wording, *rest: Hashable) -> list[Hashable]:
    return [(name, *rest) for name in w.names]


def _in_order(w: Wording, *rest: Hashable) -> list[Hashable]:
    return [(w.reference, *rest)] if w.reference else []


def _unreferenced(w: Wording, names: Iterable[str]) -> list[Hashable]:
    return [] if w.reference else [(n, w.variant, w.quantity, w.address) for n in names if n]


KNOWN = (
    Likeness(lambda w: [w]),
    Likeness(lambda w: _in_order(w, w.line, w.goods, w.variant), _same_item),
    Likeness(lambda w: _in_order(w, w.variant), _same_line),
    # Before line numbers are trusted, since a list may have been numbered anew.
    Likeness(lambda w: _in_order(w, w.variant), _same_item, "doubt_order"),
    Likeness(lambda w: _in_order(w, w.line) if w.line else []),
    Likeness(_in_order, _same_line_filled_in),
    Likeness(lambda w: _in_order(w, w.sku, w.rough_variant) if w.sku else [], _same_line),
    Likeness(lambda w: _in_order(w, w.sku) if w.sku else [], _same_line),
    Likeness(lambda w: _unreferenced(w, [w.goods])),
    Likeness(lambda w: _unreferenced(w, [w.sku, w.listing, w.title]), _same_goods),
)

SAME_ORDER = (
    Likeness(
        lambda w: _named(w, w.bare_reference, w.rough_variant) if w.reference else [],
        doubt="doubt_order",
    ),
    Likeness(
        lambda w: _named(w, w.bare_reference) if w.reference else [],
        doubt="doubt_order",
        is_close=False,
    ),
    Likeness(
        lambda w: [w.bare_reference] if w.reference else [],
        _may_be_one_line,
        "doubt_order",
        is_close=False,
    ),
)

SAME_BUT_A_COLUMN = (
    Likeness(
        lambda w: _named(w, w.rough_variant, w.quantity, w.address),
        _lacks_a_reference,
        "doubt_reworded",
    ),
    Likeness(lambda w: _named(w, w.rough_variant, w.quantity), _lacks_an_address, "doubt_reworded"),
    Likeness(lambda w: _named(w, w.address), _lacks_a_value, "doubt_reworded"),
)

SAME_BUT_THE_ADDRESS = (
    Likeness(lambda w: _named(w, w.rough_variant, w.quantity), doubt="doubt_list"),
)


def same_row_edited(warehouses: set[str]) -> tuple[Likeness, ...]:
    """For the sales that have gone missing from a running list."""
    return (
        Likeness(lambda w: _named(w, w.address, w.rough_variant), doubt="doubt_list"),
        Likeness(lambda w: _named(w, w.address), doubt="doubt_list", is_close=False),
        Likeness(lambda w: [(w.address, w.rough_variant, w.quantity)], doubt="doubt_list"),
        Likeness(lambda w: {w.address} - warehouses, doubt="doubt_list", is_close=False),
    )


def customer_keys(w: Wording, warehouses: set[str]) -> list[Hashable]:
    """Shared by two rows in which one customer has much the same thing."""
    if w.address in warehouses:
        return []
    return [*_named(w, w.address), (w.address, w.rough_variant, w.quantity)]
