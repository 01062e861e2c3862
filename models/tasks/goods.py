"""Which goods a pasted id, link or share text means. Nothing is ever fetched."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from models import text
from models.errors import Invalid

LONGEST_PASTE = 4000
LONGEST_LINK = 500
DOMAIN = r"(?:yangkeduo|pinduoduo)\.com"

_GOODS_ID = re.compile(r"[0-9]{1,20}")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+[Ee]\+?|[Ee]\+)[0-9]{1,3}")
_PARAMETER = re.compile(r"(?<![A-Za-z0-9_])goods_id=([A-Za-z0-9.+_-]*)")
# An id that a screen has shortened, or that a line break has split. Today's have 12 digits.
_CUT_SHORT = re.compile(r"goods_id=(?:[0-9]+(?:\.\.|…)|[0-9]{1,11} [0-9])")
_HOST = rf"(?:[a-z0-9-]{{1,63}}\.){{0,4}}{DOMAIN}"
# Share text runs on from a link without a space, so Chinese counts only as a parameter's value.
_LINK = re.compile(
    rf"(?:[a-z]{{1,20}}://|(?<![a-z0-9.-]){_HOST}/)"
    r"(?:(?<=[a-z]=)[\u4e00-\u9fff]+|[A-Za-z0-9._~:/?#@$&*+=%;-])++",
    re.I | re.A,
)
_MARKETPLACE = re.compile(rf"https?://{_HOST}/", re.I | re.A)
_SHARE_CODE = re.compile(r"[?&](ps=[^&#]+)")


class Goods(NamedTuple):
    goods_id: str = ""
    goods_url: str = ""  # Only a link that carries no goods_id is kept.


def parse(typed: str) -> Goods:
    pasted = text.narrow(text.line(typed, LONGEST_PASTE))
    if not pasted:
        return Goods()
    if _CUT_SHORT.search(pasted):
        raise Invalid("goods_id_cut_short")
    found = {goods_id(each) for each in _carried_ids(pasted)}
    if len(found) > 1:
        raise Invalid("several_goods")
    if found:
        return Goods(found.pop())
    links = {_without_tracking(link) for link in _LINK.findall(pasted)}
    if len(links) > 1:
        raise Invalid("several_goods")
    return Goods("", text.line(links.pop(), LONGEST_LINK)) if links else Goods(goods_id(pasted))


def goods_id(typed: str) -> str:
    digits = refuse_rounded(text.narrow(typed))
    if not _GOODS_ID.fullmatch(digits):
        raise Invalid("not_goods")
    return digits


def is_rounded(identifier: str) -> bool:
    """A spreadsheet shows a long number as 9.72485E+11, and its last digits are then lost."""
    return bool(_SCIENTIFIC.fullmatch(identifier))


def refuse_rounded(identifier: str) -> str:
    if is_rounded(identifier):
        raise Invalid("rounded_by_spreadsheet", value=identifier)
    return identifier


def product_page(goods_id: str, goods_url: str = "") -> str | None:
    """Where a person can look at the goods, if that is a place that we would link to."""
    if goods_id:
        return f"https://mobile.yangkeduo.com/goods.html?goods_id={goods_id}"
    return goods_url if _MARKETPLACE.match(goods_url) else None


def _carried_ids(pasted: str) -> list[str]:
    """A sign-in link holds the product link percent-encoded, at times more than once."""
    for _ in range(4):
        if found := _PARAMETER.findall(pasted):
            return [each.rstrip(".") for each in found]
        pasted = unquote(pasted)
    return []


def _without_tracking(link: str) -> str:
    """So that two shares of one short link are seen to be the same."""
    link = (link if "://" in link else f"https://{link}").rstrip(".;:?")
    if not _MARKETPLACE.match(link):
        return link
    page = link.partition("?")[0]
    if code := _SHARE_CODE.search(link):
        return f"{page}?{code[1]}"
    return page if "://p.pinduoduo.com/" in page else link
