"""The kinds of file, and what the columns of each can mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from models.errors import Invalid
from models.imports import headings
from models.imports.headings import IGNORE
from models.orders.listed import Progress
from models.rules import Rule
from models.sales.rows import STATUSES
from models.sources import typed
from models.tasks import fields

NO_NEWS, REFUND_CLOSED, PASS_OVER = "nothing", "refund_closed", "skip"  # In a list of orders.
TIMES = ("sold_at", "paid_at", "shipped_at", "canceled_at", "changed_at", "ship_by")

GIVEN = ("color", "size", "quantity", "total_price_cap", "ship_to", "note")
# A meaning that fills other fields than the one of its own name.
_FIELDS = {
    "color_size": ("color", "size"),
    "size_color": ("color", "size"),
    "title_variant": ("title",),
    "line_amount": ("sale_amount",),
    "order_amount": ("sale_amount",),
    IGNORE: (),
}


@dataclass(frozen=True)
class Kind:
    name: str  # Worded by the label "kind.NAME".
    meanings: tuple[str, ...]  # Each is a heading too.
    needs: tuple[str, ...]  # A file must have a column for one of these.
    wants: tuple[str, ...] = ()  # A person is told if it has none for one of these.
    shown: tuple[str, ...] = ()  # The preview's columns. Those that are blank are left out.
    # The meanings that hold statuses. In the first, a blank is a value to ask about.
    statuses: tuple[str, ...] = ()
    # What a status can ask for. In a row with several, the one that is later here counts.
    actions: tuple[str, ...] = ()
    action_labels: str = "action."
    order: str = ""  # The meaning that holds together the rows of one order.
    # Fields for which a file may have several usual headings, of which the first listed is read.
    ranked: tuple[str, ...] = ()
    given: Mapping[str, Rule] = field(default_factory=dict)  # May be typed once, for every row.

    @property
    def makes_drafts(self) -> bool:
        return self.name in TO_BUY

    @cached_property
    def by_own_name(self) -> dict[str, str]:
        return {headings.simple(name): name for name in self.meanings if name != IGNORE}

    def fills(self, meaning: str) -> tuple[str, ...]:
        if meaning == "unit_price_cap" and self.makes_drafts:
            return ("total_price_cap",)
        return _FIELDS.get(meaning, (meaning,))


_PURCHASES = Kind(
    name="purchases",
    meanings=(
        *("title", "goods", "marketplace", "color", "size", "color_size", "size_color"),
        *("quantity", "total_price_cap", "unit_price_cap", "reference", "line", "sku"),
        *("sold_variant", "ship_to", "note", "sale_status", "after_sales_status"),
        *("shipping_status", "sale_amount", "line_amount", "order_amount", "sale_price"),
        *("amount_added", "amount_deducted", "customer_refunded", "fee", "currency", "store"),
        *TIMES,
        IGNORE,
    ),
    needs=("title", "goods", "sku"),
    wants=("title", "goods", "color", "size", "quantity", "total_price_cap", "ship_to"),
    shown=(
        *("title", "sold_variant", "sku", "goods", "color", "size", "quantity"),
        *("total_price_cap", "sale_amount", "customer_refunded", "reference", "ship_to", "note"),
    ),
    statuses=("sale_status", "after_sales_status", "shipping_status"),
    actions=STATUSES,
    order="reference",
    ranked=("sku", "listing", "sale_amount", "sale_price", "customer_refunded", "store", *TIMES),
    given={name: fields.RULES[name] for name in GIVEN},
)
_SALES = replace(
    _PURCHASES,
    name="sales",
    meanings=(*_PURCHASES.meanings[:-1], "listing", "title_variant", IGNORE),
    wants=(
        *("reference", "title", "sold_variant", "quantity", "ship_to", "sale_status"),
        "sale_amount",
    ),
)
_PRODUCTS = Kind(
    name="products",
    meanings=(
        "sku",
        "title",
        "sold_variant",
        "listing",
        "marketplace",
        "part",
        *typed.RULES,
        IGNORE,
    ),
    needs=("sku", "title"),
    wants=("goods", "unit_price_cap"),
    shown=("title", "sku", "sold_variant", "part", *typed.RULES),
)
_ORDERS = Kind(
    name="orders",
    meanings=(
        *("order_number", "order_status", "refund_status", "total_price", "carrier"),
        *("tracking_number", "refunded", "changed_at", IGNORE),
    ),
    needs=("order_number",),
    wants=("order_status", "total_price", "carrier", "tracking_number"),
    shown=("order_number", "total_price", "refunded", "carrier", "tracking_number"),
    statuses=("order_status", "refund_status"),
    actions=(NO_NEWS, REFUND_CLOSED, *map(str, Progress), PASS_OVER),
    action_labels="progress.",
    order="order_number",
    ranked=("order_number", "order_status", "total_price", "carrier", "refunded"),
)

_BY_NAME = {kind.name: kind for kind in (_SALES, _PURCHASES, _PRODUCTS, _ORDERS)}
NAMES = tuple(_BY_NAME)
TO_BUY = ("sales", "purchases")


def get(name: str) -> Kind:
    if name not in NAMES:
        raise Invalid("no_such_meaning", name=name, meanings=", ".join(NAMES))
    return _BY_NAME[name]
