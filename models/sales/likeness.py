"""When a row is an earlier sale, or may be. docs/spreadsheets.md has the rules as a table."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from models.tasks.wordings import Wording

_SHORTEST_LINE_ID = 6  # A shorter line number only counts the rows, and may be given anew.


class Rule(NamedTuple):
    """A row is like a sale's wording if they share one of these keys, and fit."""

    keys: Callable[[Wording], Iterable[Hashable]]
    fits: Callable[[Wording, Wording], bool] = lambda _row, _sale: True
    is_sure: bool = True
    in_any_store: bool = False  # Two stores may use one reference, and a file may go to either.


def line_of(w: Wording) -> tuple[str, ...]:
    """Equal for two rows of one file that nothing but the supplier tells apart."""
    return w.reference, w.line, w.sku, w.listing, w.title or w.goods, w.rough_variant


def closeness(row: Wording, sale: Wording) -> float:
    """Of several sales that a rule allows, a row takes the closest."""
    shared = set(row.rough_variant + row.title) & set(sale.rough_variant + sale.title)
    return sum(one == other for one, other in zip(row, sale, strict=True)) + len(shared) / 1000


def share_a_name(row: Wording, sale: Wording) -> bool:
    return not set(row.names).isdisjoint(sale.names)


def agree(one: object, other: object) -> bool:
    return one == other or not (one and other)


def named(w: Wording, *rest: Hashable) -> list[Hashable]:
    return [(name, *rest) for name in w.names]


def _in_order(w: Wording, *rest: Hashable) -> list[Hashable]:
    return [(w.reference, *rest)] if w.reference else []


def _same_item(row: Wording, sale: Wording) -> bool:
    """Goods name an item only where a title is lacking: two lines may have the same goods."""
    by_goods = not (row.title and sale.title) and row.goods and row.goods == sale.goods
    by_name = any(one and one == other for one, other in zip(row[2:5], sale[2:5], strict=True))
    return bool(by_name or by_goods) and all(map(agree, row[2:4], sale[2:4]))


def _same_line(row: Wording, sale: Wording) -> bool:
    """A colour or size may have been blank. With one SKU, M may have become M码."""
    is_worded_anew = row.sku and row.sku == sale.sku and row.rough_variant == sale.rough_variant
    variants_agree = is_worded_anew or all(map(agree, row.variant, sale.variant))
    return bool(variants_agree) and agree(row.line, sale.line) and _same_item(row, sale)


def _same_row(row: Wording, sale: Wording) -> bool:
    """The goods may have come later, perhaps in place of a short link."""
    return agree(row.goods, sale.goods) or row.goods.isdigit() != sale.goods.isdigit()


def _differ_by_a_column(row: Wording, sale: Wording) -> bool:
    pairs = (*zip(row.variant, sale.variant, strict=True), (row.quantity, sale.quantity))
    values_agree = all(agree(*pair) for pair in pairs) or (
        (row.rough_variant, row.quantity) == (sale.rough_variant, sale.quantity)
    )
    addresses_agree = row.address == sale.address or row.has_address != sale.has_address
    return not (row.reference and sale.reference) and values_agree and addresses_agree


# In this order. Before them all comes a row in just the words that a sale last had.
KNOWN = (
    Rule(
        lambda w: _in_order(w, w.line) if len(w.line) >= _SHORTEST_LINE_ID else [],
        in_any_store=True,
    ),
    Rule(_in_order, _same_line),
    # Before short line numbers are trusted, since a list may have been numbered anew.
    Rule(lambda w: _in_order(w, w.variant), _same_item, is_sure=False),
    Rule(lambda w: _in_order(w, w.line) if w.line else []),
    Rule(lambda w: [] if w.reference else named(w, w.variant, w.quantity, w.address), _same_row),
)
SAME_ORDER = (
    Rule(
        lambda w: [w.bare_reference] if w.reference else [],
        share_a_name,
        is_sure=False,
        in_any_store=True,
    ),
    # Another line number and another product make a second item.
    Rule(
        lambda w: [w.bare_reference] if w.reference else [],
        lambda row, sale: agree(row.line, sale.line),
        is_sure=False,
    ),
)
SAME_BUT_A_COLUMN = Rule(
    lambda w: named(w, w.address) + named(w, w.rough_variant, w.quantity),
    _differ_by_a_column,
    is_sure=False,
)
