"""Taobao exports a row for each order in one file, and a row for each item in another.

An order's row has the address and the status of all its lines, and their quantities summed.
"""

from collections.abc import Sequence

from models.imports.offers import BUY, Offer
from models.products import variants
from models.tasks import wordings
from models.tasks.fields import Draft
from models.tasks.sales import Known, Sold


def names_no_item(offer: Offer) -> bool:
    sold = offer.sold
    return sold.of_shop and not (sold.line or sold.sku or sold.sold_variant)


def lines(offer: Offer, of_order: Sequence[Known]) -> list[tuple[Offer, Known, bool]]:
    """The row as it concerns each live line, and whether it surely does."""
    titles = f",{offer.wording.title},"
    named = [sale for sale in of_order if f",{wordings.plain(sale.task.title)}," in titles]
    if not (named and any(sale.sold_variant for sale in of_order)):
        return []
    # A list of refunds has such rows too, but each is about some of the order only.
    if offer.status == BUY or _covers(offer, of_order):
        return [(_of_line(offer, sale), sale, True) for sale in of_order if sale.living]
    is_sure = _covers(offer, named) or len(named) == 1
    return [(_of_line(offer, sale), sale, is_sure) for sale in named if sale.living]


def _covers(offer: Offer, some: Sequence[Known]) -> bool:
    sold = sum(sale.quantity or 1 for sale in some if not sale.doubt_id)
    return (offer.draft.quantity or 0) >= sold


def _of_line(offer: Offer, sale: Known) -> Offer:
    row = offer.draft
    draft = Draft(
        sale.task.title,
        quantity=sale.quantity,
        reference=row.reference,
        ship_to=row.ship_to,
        note=row.note,
    )
    variant = (sale.sold_variant, *variants.split(sale.sold_variant))
    return Offer(
        offer.row, draft, Sold(sale.line, sale.sku, "", *variant, None, True), offer.status
    )
