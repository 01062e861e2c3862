"""Taobao exports a row for each order in one file, and a row for each item in another.

An order's row has the address and the status of all its lines, and their quantities summed.
"""

from collections.abc import Sequence

from models.sales.pairing import Match
from models.sales.rows import BUY, CANCEL, REFUND, REFUND_ASKED, SKIP, Statement
from models.sales.stored import StoredSale
from models.tasks import wordings

# What an order's row says of every line.
SHARED = ("reference", "ship_to", "note", "of_shop", "is_shipped", "sold_at", "ship_by")


def is_about_lines(match: Match, lines: Sequence[StoredSale]) -> bool:
    """A file that no profile knows is taken for one of orders if it says less than their lines."""
    said = match.row.said
    if match.row.half:
        return match.row.half == "orders" and bool(lines)
    names_no_item = said.of_shop and not (said.line or said.sku or said.sold_variant)
    return names_no_item and any(sale.wish.sold_variant for sale in _named(match, lines))


def said_of(
    match: Match, lines: Sequence[StoredSale]
) -> tuple[dict[StoredSale, Statement], list[StoredSale]]:
    """The row as it concerns each line, and the lines that it may or may not cancel."""
    said = match.row.said
    shared = Statement("", **{name: getattr(said, name) for name in SHARED})
    shared = shared._replace(is_shipped=said.is_shipped or said.status == SKIP)
    if len(lines) == 1 and said.status not in (BUY, SKIP):
        return {lines[0]: shared._replace(status=said.status, refunded=said.refunded)}, []
    found = dict.fromkeys(lines, shared)
    if said.status not in (CANCEL, REFUND, REFUND_ASKED):
        return found, []
    # A list of refunds has such rows too, but each is about some of the order only.
    meant = list(lines) if _covers(said, lines) else _named(match, lines)
    is_whole = said.status == CANCEL or 0 < (said.amount or 0) <= (said.refunded or 0)
    if is_whole and (len(meant) == 1 or _covers(said, meant)):
        return found | dict.fromkeys(meant, shared._replace(status=CANCEL)), []
    is_explained = any(not s.is_wanted or s.wish.refunded or s.wish.status != BUY for s in meant)
    return found, [] if is_explained else meant


def _named(match: Match, lines: Sequence[StoredSale]) -> list[StoredSale]:
    titles = f",{match.wording.title},"
    return [sale for sale in lines if f",{wordings.plain(sale.wish.title)}," in titles]


def _covers(said: Statement, some: Sequence[StoredSale]) -> bool:
    return (said.quantity or 0) >= sum(sale.wish.quantity or 1 for sale in some)
