"""The columns that the user is asked about, and what is proposed for each.

A column that speaks of refunds, shipping, an address, a tracking number, an amount paid or a
marketplace is never left unread unasked. Nor is one that looks like something the file lacks.
"""

import re
from collections.abc import Collection
from contextlib import suppress

from models.errors import Invalid
from models.imports import mending, signs
from models.imports.headings import IGNORE
from models.imports.layout import Column, Layout
from models.imports.rows import JOINED
from models.tasks import goods

# Usual headings that can mean several things: a question → what it is about, and the proposal.
_UNCLEAR = {
    "which_price": (("total_price_cap",), None),
    "whose_price": (("total_price_cap",), "unit_price_cap"),
    "whose_total": (("total_price_cap",), "total_price_cap"),
    "which_variant": (("color", "size"), "color_size"),
    "whose_link": (("goods",), IGNORE),
    "looks_like_status": (("",), "sale_status"),
}
_IN_ORDERS = {
    **dict.fromkeys(("sale_status", "shipping_status"), "order_status"),
    **dict.fromkeys(("shipped_at", "canceled_at"), "changed_at"),
    "after_sales_status": "refund_status",
    "customer_refunded": "refunded",
    "sale_amount": "total_price",
    "reference": "order_number",
}
_SAYS_NOTHING = re.compile(r"[¥￥$]?0(?:\.0+)?|否|无|沒有|没有|no?|false|none", re.IGNORECASE)
_TIME = r"^[0-9]{4}[-/.年][0-9]{1,2}[-/.月]|^[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2}"
_NUMBER = r"^[-¥￥$]* ?[0-9][0-9,.]*元?$"


def propose(layout: Layout, hidden: Collection[int]) -> None:
    """Afterwards, every column has one of its kind's meanings."""
    _place_options(layout)
    for column in layout.unanswered:
        if column.is_read and not layout.profile.name:
            _check_against_cells(layout, column)
    unclear = {column: column.meaning for column in layout.meaning(*_UNCLEAR)}
    for column in unclear:
        column.meaning = IGNORE
    for column, question in unclear.items():
        _settle(layout, column, question)
    for column in layout.unanswered:
        if column.is_read or column.question:
            if (
                column.is_read
                and column.index in hidden
                and column.values
                and not layout.profile.name
            ):
                column.ask("hidden_column", None)
        elif not all(map(_SAYS_NOTHING.fullmatch, column.values)):
            _examine(layout, column, _topics(layout, column))


def _topics(layout: Layout, unread: Column) -> list[str]:
    """What is still to be asked of a column. Only a profile that names it has seen its cells."""
    # The download of rows to mend puts the heading of an ignored column in brackets.
    is_mended = any(each.heading == mending.HEADING for each in layout.columns)
    if is_mended and (unread.entry or unread.simple[:1] + unread.simple[-1:] == "()"):
        return []
    if not layout.profile.entries.keys().isdisjoint(unread.forms):
        return []
    if not unread.entry or layout.profile.exact:
        return signs.topics(unread)
    if unread.entry.meaning != IGNORE:  # Another column gives the same.
        return []
    telling = ("refund", "shipping", *["marketplace"] * (layout.kind.name == "purchases"))
    by_cells = [topic for topic in telling if signs.in_cells(topic, unread)]
    return ["refund"] if signs.in_heading("refund", unread) else by_cells


def _place_options(layout: Layout) -> None:
    """Beside the platform's variant, 颜色 and 尺码 were added by the shop. Alone, they are it."""
    has_variant = layout.meaning("sold_variant", "title_variant")
    for column in layout.meaning("color_as_sold", "size_as_sold"):
        column.meaning = column.meaning.removesuffix("_as_sold") if has_variant else "sold_variant"


def _check_against_cells(layout: Layout, column: Column) -> None:
    meaning, samples = column.meaning, column.samples
    if column.simple == "name" and layout.kind.order and signs.mostly("^#[0-9]+$", samples):
        column.meaning = IGNORE if layout.filling("reference") else "reference"
    elif meaning in ("title", "ship_to") and signs.mostly(r"^https?://\S+$", samples):
        if not layout.filling("goods"):
            column.ask("looks_like_goods", "goods")
    elif meaning == "goods" and signs.in_cells("address", column):
        if not signs.in_cells("goods", column):
            column.ask("looks_like_address", _possible(layout, "ship_to"))
    elif meaning == "sku" and signs.mostly("[:：]|色[,，;； /]", samples):
        if _lacks(layout, "variant"):
            column.ask("looks_like_variant", _variant(layout, column))
    elif column.simple == "state" and {"status", "refund", "shipping"} & {*signs.topics(column)}:
        column.ask("looks_like_status", "sale_status")
    elif column.simple in ("平台", "platform") and not all(_are_marketplaces(column)):
        column.ask("looks_like_marketplace", None if any(_are_marketplaces(column)) else IGNORE)


def _settle(layout: Layout, column: Column, question: str) -> None:
    fields, proposed = _UNCLEAR[question]
    if all(map(layout.filling, fields)):
        column.entry = None  # With a cap at hand, 单价 is one more extra column.
    elif question == "whose_link" and (meaning := _whose_link(layout, column)):
        column.meaning = meaning
    elif column.values:
        column.ask(question, proposed and _possible(layout, proposed))


def _whose_link(layout: Layout, link: Column) -> str:
    """商品链接 may lead to the shop's own listing, or may have been added to say where to buy."""
    own = {cell for column in layout.meaning("listing") for cell in column.samples}
    ids = set()
    for cell in link.samples:
        with suppress(Invalid):
            ids.add(goods.parse(cell).goods_id)
    if ids & own or not signs.in_cells("goods", link):
        return IGNORE if ids & own or signs.mostly("://", link.samples) else ""
    references = [cell for column in layout.meaning("reference") for cell in column.samples]
    sold_on_pinduoduo = not references or signs.mostly("[0-9]{6}-[0-9]{15}", references)
    is_elsewhere = signs.mostly("yangkeduo|pinduoduo", link.samples) and not sold_on_pinduoduo
    return (
        "goods" if (own and any(ids)) or is_elsewhere or layout.filling("total_price_cap") else ""
    )


def _examine(layout: Layout, column: Column, topics: list[str]) -> None:
    for topic in topics:
        if topic == "cap" and _lacks(layout, "total_price_cap"):
            return column.ask("which_price", None)
        if (proposed := _proposal(layout, column, topic)) != "":
            return column.ask(f"looks_like_{topic}", proposed and _possible(layout, proposed))
    return None


def _proposal(layout: Layout, column: Column, topic: str) -> str | None:
    """Blank if there is nothing to ask, and None if there is nothing to propose."""
    has_status = bool(layout.meaning(*layout.kind.statuses[:1]))
    has_digits = signs.mostly("[0-9*]{3}", column.samples)
    match topic:
        case "refund":
            return _of_refund(layout, column)
        case "shipping" if signs.mostly(_TIME, column.samples):
            is_due = re.search("承诺|最晚|最迟|应|要求|截止|期限|by|due|deadline", column.simple)
            return "ship_by" if is_due else "shipped_at"
        case "shipping" if signs.in_cells("tracking", column):
            return "tracking_number"
        case "shipping":
            return IGNORE if has_digits else "shipping_status"
        case "tracking":
            return "tracking_number"
        case "address":
            is_another = re.search("发票|发货|寄件|仓|门店|bill|sender", column.simple)
            return IGNORE if is_another or layout.profile.name else "ship_to"
        case "paid" if signs.mostly(_NUMBER, column.samples):
            is_read = layout.meaning("line_amount", "order_amount", "total_price")
            return "" if layout.profile.name and is_read else "sale_amount"
        case "marketplace":
            return _of_marketplace(layout, column)
        case "status" if layout.kind.statuses and not has_status:
            return "sale_status"
        case "name" | "phone" if _lacks(layout, topic) and (has_digits or topic == "name"):
            return "ship_to"
        case "variant" if _lacks(layout, topic):
            return _variant(layout, column)
        case "reference" if _lacks(layout, topic) and has_digits:
            return topic
        case "goods" | "quantity" | "title" | "carrier" if _lacks(layout, topic):
            return IGNORE if topic == "goods" and layout.kind.name == "sales" else topic
    return ""


def _of_refund(layout: Layout, column: Column) -> str | None:
    is_covered = layout.meaning("after_sales_status", "refund_status")
    if signs.mostly(_TIME, column.samples):
        ends_it = re.search("取消|关闭|作废|cancel|void", column.simple)
        return "canceled_at" if ends_it else "changed_at" if is_covered else None
    if signs.mostly(_NUMBER, column.samples):
        if re.search("不含|不包|扣除|excl|less|net", column.simple):
            return "sale_amount"
        is_money = re.search("额|价|amount|total|refunded$|退款$", column.simple)
        return "customer_refunded" if is_money else IGNORE if is_covered else None
    if re.search("备注|留言|remark|note|comment", column.simple):
        return "note"
    is_reason = re.search("原因|说明|reason", column.simple)
    return IGNORE if is_reason and is_covered else "after_sales_status"


def _variant(layout: Layout, column: Column) -> str:
    if layout.kind.name != "purchases":
        return "sold_variant"
    if re.search("尺|码|size", column.simple) or layout.filling("color"):
        return "size"
    return "color" if layout.filling("size") else "color_size"


def _possible(layout: Layout, meaning: str) -> str:
    """The meaning as this kind of file has it, unless it has none or another column gives it."""
    kind = layout.kind
    meaning = _IN_ORDERS.get(meaning, meaning) if kind.name == "orders" else meaning
    is_taken = meaning not in (*JOINED, *kind.statuses) and any(
        map(layout.filling, kind.fills(meaning))
    )
    return meaning if meaning in kind.meanings and not is_taken else IGNORE


def _lacks(layout: Layout, topic: str) -> bool:
    if topic in ("name", "phone"):
        parts = layout.filling("ship_to")
        whole = any(signs.mostly(r"\D.*1[0-9]{10}|1[0-9]{10}.*[省市路]", c.samples) for c in parts)
        has_it = whole or topic in map(signs.part_of_address, parts)
        return layout.kind.makes_drafts and not has_it
    if topic == "variant":
        has_both = layout.filling("color") and layout.filling("size")
        given = has_both or layout.meaning("sold_variant", "title_variant")
        return "sold_variant" in layout.kind.meanings and not given
    return _possible(layout, topic) != IGNORE


def _of_marketplace(layout: Layout, column: Column) -> str | None:
    """One that is not to be bought from is where the goods were sold, or else a mistake."""
    if layout.kind.name == "sales" or _possible(layout, "marketplace") == IGNORE:
        return IGNORE
    found = _are_marketplaces(column)
    return "marketplace" if all(found) else None if any(found) else IGNORE


def _are_marketplaces(column: Column) -> list[bool]:
    def is_one(cell: str) -> bool:
        with suppress(Invalid):
            return bool(goods.marketplace(cell))
        return False

    return list(map(is_one, column.samples))
