"""A purchase list: its goods, variants and prices are the supplier's."""

from dataclasses import replace

from models.imports.headings import of
from models.imports.kinds import to_buy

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
)
