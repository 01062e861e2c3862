"""A sales export: its listing, variant and prices are the shop's own.

Columns that the shop has added about the supplier count as they do in a purchase list.
"""

import re
from contextlib import suppress
from dataclasses import replace

from models.errors import Invalid
from models.imports import headings, looks, recognizing
from models.imports.headings import IGNORE, of
from models.imports.kind import Row
from models.imports.kinds import to_buy
from models.imports.layout import Column, Layout
from models.sales.rows import CANCEL, Statement
from models.tasks import goods

_LONGEST_TITLE = 120


def _read(row: Row) -> Statement:
    typed = dict(row.typed)
    if both := typed.pop("title_variant", ""):
        title, _, variant = both.rpartition(" - ")
        splits = title and "sold_variant" not in typed
        typed |= {"title": title, "sold_variant": variant} if splits else {"title": both}
    # The shop cannot mend a platform's title, and the two ends tell products apart.
    if len(title := typed.get("title", "")) > _LONGEST_TITLE:
        typed["title"] = f"{title[: _LONGEST_TITLE - 30]}…{title[-29:]}"
    if typed.get("quantity") == "0":  # WooCommerce takes refunded units off the line.
        row.status = CANCEL
    return to_buy.read(row, typed, of_shop=True)


def _examine(layout: Layout) -> None:
    # Beside the platform's variant, 颜色 and 尺码 were added by the shop. Alone, they are it.
    if not layout.meaning("sold_variant", "title_variant"):
        for column in layout.unanswered:
            if column.plain in headings.plainly("color", "size") | {"color", "size"}:
                column.meaning = "sold_variant"
    for column in layout.unanswered:
        if column.meaning == "whose_link" and not layout.filling("goods"):
            column.meaning = _whose(layout, column)
        if column.meaning in ("sale_amount", "sale_price") and not _is_in_yuan(layout, column):
            column.meaning = IGNORE
    recognizing.examine(layout)


def _whose(layout: Layout, link: Column) -> str:
    """商品链接 may lead to the shop's own listing, or may have been added to say where to buy."""
    own = {cell for column in layout.meaning("listing") for cell in column.samples}
    ids = set()
    for cell in link.samples:
        with suppress(Invalid):
            ids.add(goods.parse(cell).goods_id)
    if ids & own or not looks.by_cells("goods", link):
        return IGNORE if ids & own or looks.mostly("://", link.samples) else "whose_link"
    references = [cell for column in layout.meaning("reference") for cell in column.samples]
    sold_on_pinduoduo = not references or looks.mostly("[0-9]{6}-[0-9]{15}", references)
    is_elsewhere = looks.mostly("yangkeduo|pinduoduo", link.samples) and not sold_on_pinduoduo
    is_added = (own and any(ids)) or is_elsewhere or layout.filling("total_price_cap")
    return "goods" if is_added else "whose_link"


def _is_in_yuan(layout: Layout, amounts: Column) -> bool:
    """Margins are in yuan, and nothing here knows a rate of exchange."""
    named = [c.example for c in layout.columns if c.plain in ("currency", "币种") and c.samples]
    is_foreign = any(not re.fullmatch("(?i)CNY|RMB|人民币", currency) for currency in named)
    return not (is_foreign or looks.mostly("[$€£]", amounts.samples))


KIND = replace(
    to_buy.BASE,
    name="sales",
    headings=to_buy.with_headings(
        {
            "color": of("color"),
            "size": of("size"),
            "sold_variant": of("variant"),
            "sale_amount": of("total"),
            "sale_price": of("price"),
            "sale_status": of("status"),
            "listing": of("listing"),
            "title_variant": of("title_variant"),
            "whose_link": of("link"),
        }
    ),
    read=_read,
    examine=_examine,
)
