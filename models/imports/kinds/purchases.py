"""A purchase list: its goods, variants and prices are the supplier's."""

from dataclasses import replace

from models.imports.headings import of
from models.imports.kind import Row
from models.imports.kinds import to_buy
from models.imports.rows import LINK_OF_TITLE
from models.sales.rows import Statement


def _read(row: Row) -> Statement:
    if link := row.typed.get(LINK_OF_TITLE):
        row.typed.setdefault("goods", link)
    return to_buy.read(row, row.typed)


KIND = replace(
    to_buy.BASE,
    name="purchases",
    headings=to_buy.with_headings(
        {
            "title": of("title_variant"),
            "goods": of("link", "listing"),
            "color": of("color"),
            "size": of("size"),
            "which_price": of("price"),
            "whose_total": of("total"),
            "which_variant": of("variant"),
            # Here, 已付款 may well mean that the supplier has been paid.
            "looks_like_status": of("status"),
        }
    ),
    read=_read,
)
