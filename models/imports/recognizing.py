"""Telling sales from a purchase list, and noticing columns that must not be ignored in silence."""

from collections.abc import Iterable

from models.imports import headings, looks, own_export, statuses
from models.imports.headings import IGNORE, QUESTIONS
from models.imports.layout import Column, Layout, is_our_export

CAPS = ("total_price_cap", "unit_price_cap", "cap")
_AFTER_SALES = "售后|退款|退货|退貨|取消|refund|return|cancel"


def kind_of(columns: list[Column], mapped: Iterable[str]) -> str:
    """In doubt it is sales: then the shop's own listing cannot be bought by mistake."""
    found = {column.plain for column in columns} | set(map(headings.plain, mapped))

    def has(*topics: str) -> bool:
        return bool(found & (headings.plainly(*topics) | set(map(headings.plain, topics))))

    signs = len(found & headings.plainly("signs"))
    # A shop's own list may have a column that an export has too, such as a status.
    has_link = has("goods", "link") and not has("listing")
    says_what_to_buy = has(*CAPS) and (has_link or (has("color", "size") and signs == 1))
    is_a_list = is_our_export(columns) or (says_what_to_buy and not has("variant", "sold_variant"))
    return "sales" if signs and not is_a_list else "purchases"


def shapes_a_purchase(column: Column) -> bool:
    topics = ("title", "goods", "link", "listing", "variant", "color", "size", "quantity")
    return column.plain in headings.plainly(*topics, *CAPS, "price", "total", "reference")


def examine(layout: Layout) -> None:
    if layout.is_our_export:
        for column in layout.unanswered:
            column.meaning = own_export.meaning(column.heading)
        return
    superseded = _superseded(layout)
    for column in layout.unanswered:
        if column.plain in superseded:
            column.meaning = IGNORE
    for column in layout.unanswered:
        column.meaning = _as_its_cells_say(layout, column, column.plain in superseded)
    for column in layout.unanswered:
        if (wanted := QUESTIONS.get(column.meaning)) and all(map(layout.filling, wanted)):
            column.meaning = IGNORE  # With a cap at hand, 单价 is one more extra column.
    unused = headings.plainly("unused") | superseded | layout.kind.by_heading.keys()
    if layout.filling("ship_to"):
        unused |= headings.plainly("billing")
    for column in layout.unanswered:
        # The download of rows to mend puts the heading of an ignored column in brackets.
        is_known = column.plain in unused or column.plain[:1] + column.plain[-1:] == "()"
        if column.meaning == IGNORE and column.samples and not is_known:
            column.meaning = _question(layout, column)


def _superseded(layout: Layout) -> set[str]:
    found = {column.plain for column in layout.columns}
    return {
        headings.plain(heading)
        for heading, better in headings.platforms()["superseded"].items()
        if found.intersection(map(headings.plain, headings.split(better)))
    }


def _as_its_cells_say(layout: Layout, column: Column, superseded: bool) -> str:
    """A heading is believed only if its cells bear it out."""
    meaning = column.meaning
    if column.plain == "name" and (superseded or looks.mostly("^#[0-9]+$", column.samples)):
        return IGNORE if layout.filling("reference") else "reference"  # As Shopify has it.
    if meaning in ("title", "ship_to") and looks.mostly(r"^https?://\S+$", column.samples):
        return "looks_like_goods" if not layout.filling("goods") else meaning
    if meaning == "goods" and looks.by_cells("address", column):
        return "looks_like_address" if not looks.by_cells("goods", column) else meaning
    if meaning == "sku" and looks.mostly("[:：]|色[,，;； /]", column.samples):
        return "looks_like_variant" if _lacks(layout, "variant") else meaning
    if column.plain == "state" and _has_statuses(layout, column):
        return "looks_like_status"
    return meaning


def _question(layout: Layout, column: Column) -> str:
    if _has_statuses(layout, column) or (
        looks.by_heading("status", column)
        and (not layout.filling("sale_status") or looks.mostly(_AFTER_SALES, [column.plain]))
    ):
        return "looks_like_status"
    has_digits = looks.mostly("[0-9*]{3}", column.samples)
    for test in (looks.by_heading, looks.by_cells):
        for topic in looks.TOPICS:
            if topic != "status" and test(topic, column):
                if _lacks(layout, topic) and (has_digits or topic not in ("phone", "reference")):
                    return "which_price" if topic == "cap" else f"looks_like_{topic}"
                if test is looks.by_cells:
                    return IGNORE
    return IGNORE


def _has_statuses(layout: Layout, column: Column) -> bool:
    """Beside a column of statuses, another matters only if it speaks against buying."""
    usual = layout.kind.statuses.usual if layout.kind.statuses else {}
    found = {usual.get(f"sale_status:{statuses.plain(cell)}") for cell in column.samples} - {None}
    return bool(found - {"buy"} if layout.filling("sale_status") else found)


def _lacks(layout: Layout, topic: str) -> bool:
    if topic == "address":  # There is no telling whether an address is whole.
        return True
    if topic in ("name", "phone"):
        parts = layout.filling("ship_to")
        whole = any(looks.mostly(r"\D.*1[0-9]{10}|1[0-9]{10}.*[省市路]", c.samples) for c in parts)
        return not whole and topic not in map(looks.part_of_address, parts)
    if topic == "variant":
        given = layout.filling("sold_variant") or (
            layout.filling("color") and layout.filling("size")
        )
        return not given
    return not layout.filling("total_price_cap" if topic == "cap" else topic)
