"""A row of sales or of a purchase list, once it has been read."""

from collections.abc import Collection
from typing import NamedTuple

from models.clock import Instant
from models.money import Fen

# What a status asks for. Of a row's several, the one that is later here counts.
BUY = "buy"
UNPAID = "unpaid"
SKIP = "skip"  # It has been shipped.
EXCHANGE = "exchange"
REFUND_ASKED = "refund_asked"  # With or without a return. It may yet be withdrawn.
REFUND = "refund"  # Money went back to the customer. Only its amount says whether all of it did.
CANCEL = "cancel"
STATUSES = (BUY, UNPAID, SKIP, EXCHANGE, REFUND_ASKED, REFUND, CANCEL)


class Statement(NamedTuple):
    """What a list says of one sale. A blank or None says nothing."""

    status: str = BUY
    is_shipped: bool = False  # Some status says so, even if a later one counts.
    reference: str = ""
    line: str = ""
    sku: str = ""
    listing: str = ""  # The product's id on the sales platform.
    title: str = ""
    sold_variant: str = ""
    quantity: int | None = None
    ship_to: str = ""  # As the list has it, even if masked or enciphered.
    note: str = ""
    amount: Fen | None = None  # This line's share of what the shop gets, before any refund.
    refunded: Fen | None = None  # To the customer. Nought if the list says that nothing was.
    fee: Fen | None = None
    currency: str = ""  # The code of the three amounts' currency, unless it is yuan.
    sold_at: Instant | None = None
    ship_by: Instant | None = None
    of_shop: bool = False  # It is from a sales export, not from a purchase list.
    # What the shop has added about the supplier.
    marketplace: str = ""
    goods_id: str = ""
    goods_url: str = ""
    color: str = ""
    size: str = ""
    total_price_cap: Fen | None = None
    unit_price_cap: Fen | None = None  # Only while there is no quantity to multiply it by.


class Exported(NamedTuple):
    """What a row of our own export says of its task."""

    task_id: str
    status: str = ""
    created_at: Instant | None = None
    version: int | None = None
    alerts: str = ""


class SaleRow(NamedTuple):
    number: int
    said: Statement
    store: str = ""
    event_at: Instant | None = None  # The latest time in it of anything that has happened.
    given: Collection[str] = ()  # The fields that were filled in for the whole file.
    exported: Exported | None = None
    # It is from a file of whole orders or of their items, whose other half is a file of its own.
    half: str = ""  # "orders" or "items".
    left_out_of: int = 0  # The key of the file from which it was left out, to be mended.
