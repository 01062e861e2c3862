"""Which goods a pasted id, link or share text means. Nothing is ever fetched."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from models import text
from models.errors import Invalid

LONGEST_PASTE = 4000
LONGEST_LINK = 500


class Marketplace(NamedTuple):
    names: tuple[str, ...]
    domain: str
    id_in_link: str  # A pattern whose one group is the id.
    page: str


PINDUODUO = "pinduoduo"
_VALUE = "([A-Za-z0-9.+_-]*)"
MARKETPLACES = {
    PINDUODUO: Marketplace(
        ("拼多多", "pdd"),
        r"(?:yangkeduo|pinduoduo)\.com",
        rf"(?<![A-Za-z0-9_])goods_id={_VALUE}",
        "https://mobile.yangkeduo.com/goods.html?goods_id={}",
    ),
    "1688": Marketplace(
        ("阿里巴巴",),
        r"1688\.com",
        rf"1688\.com/(?:offer/|[^ ?]{{0,100}}\?(?:[^ ]{{0,400}}?&)?offerId=){_VALUE}",
        "https://detail.1688.com/offer/{}.html",
    ),
    "taobao": Marketplace(
        ("淘宝", "淘寶", "天猫", "tmall"),
        r"(?:taobao\.com|tmall\.com|tmall\.hk|tb\.cn)",
        r"(?:taobao\.com|tmall\.com|tmall\.hk)/(?:(?:i|item/)(?=[0-9]+\.htm)"
        r"|[^ ?]{0,100}?(?:item|detail)[^ ?]{0,30}\?(?:[^ ]{0,400}?&)?id=)"
        rf"{_VALUE}",
        "https://item.taobao.com/item.htm?id={}",
    ),
}
DOMAIN = f"(?:{'|'.join(each.domain for each in MARKETPLACES.values())})"

_GOODS_ID = re.compile(r"[0-9]{1,20}")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+[Ee]\+?|[Ee]\+)[0-9]{1,3}")
_IDS = {name: re.compile(each.id_in_link) for name, each in MARKETPLACES.items()}
# An id that a screen has shortened, or that a line break has split. Today's have 12 digits.
_CUT_SHORT = re.compile(
    r"(?:goods_id=|offer/|offerId=|[?&]id=)[0-9]+(?:\.\.|…)|goods_id=[0-9]{1,11} [0-9]"
)
_SUBDOMAINS = r"(?:[a-z0-9-]{1,63}\.){0,4}"
# Share text runs on from a link without a space, so Chinese counts only as a parameter's value.
_LINK = re.compile(
    rf"(?:[a-z]{{1,20}}://|#小程序://拼多多/|(?<![a-z0-9.-]){_SUBDOMAINS}{DOMAIN}/)"
    r"(?:(?<=[a-z]=)[\u4e00-\u9fff]+|(?<=多/)[\u4e00-\u9fff]+|[A-Za-z0-9._~:/?#@$&*+=%;-])++",
    re.I | re.A,
)
_SITES = {
    name: re.compile(rf"https?://{_SUBDOMAINS}{each.domain}/", re.I | re.A)
    for name, each in MARKETPLACES.items()
}
_SHARE_CODE = re.compile(r"[?&](ps=[^&#]+)")
_SHORT_LINK = re.compile(r"://(?:p\.pinduoduo\.com|qr\.1688\.com|[em]\.tb\.cn)/")


class Goods(NamedTuple):
    goods_id: str = ""
    goods_url: str = ""  # Only a link that carries no goods_id is kept.
    marketplace: str = ""  # Only a link says which.


def parse(typed: str) -> Goods:
    pasted = text.narrow(text.line(typed, LONGEST_PASTE))
    if not pasted or _GOODS_ID.fullmatch(pasted):
        return Goods(pasted)
    if _CUT_SHORT.search(pasted):
        raise Invalid("goods_id_cut_short")
    found = _carried_ids(pasted) or {
        Goods("", text.line(link, LONGEST_LINK), _site(link))
        for link in map(_without_tracking, _LINK.findall(pasted))
    }
    if len(found) > 1:
        raise Invalid("several_goods")
    return found.pop() if found else Goods(goods_id(pasted))


def marketplace(typed: str) -> str:
    if not (name := text.fold(typed).strip()):
        return ""
    for code, each in MARKETPLACES.items():
        if name in (code, *each.names):
            return code
    raise Invalid("unknown_marketplace")


def as_typed(goods_id: str, marketplace: str) -> str:
    """A bare number means Pinduoduo, so the goods of the others are written as their link."""
    return goods_id if marketplace == PINDUODUO else product_page(goods_id, "", marketplace) or ""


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


def product_page(goods_id: str, goods_url: str = "", marketplace: str = PINDUODUO) -> str | None:
    """Where a person can look at the goods, if that is a place that we would link to."""
    if goods_id:
        return MARKETPLACES[marketplace].page.format(goods_id)
    return goods_url if _site(goods_url) else None


def _site(link: str) -> str:
    return next((name for name, site in _SITES.items() if site.match(link)), "")


def _carried_ids(pasted: str) -> set[Goods]:
    """A sign-in link holds the product link percent-encoded, at times more than once."""
    for _ in range(4):
        if found := {
            Goods(goods_id(each.rstrip(".").removesuffix(".html").removesuffix(".htm")), "", name)
            for name, pattern in _IDS.items()
            for each in pattern.findall(pasted)
        }:
            return found
        pasted = unquote(pasted)
    return set()


def _without_tracking(link: str) -> str:
    """So that two shares of one short link are seen to be the same."""
    link = (link if "://" in link else f"https://{link}").rstrip(".;:?")
    if not _site(link):
        return link
    page = link.partition("?")[0]
    if code := _SHARE_CODE.search(link):
        return f"{page}?{code[1]}"
    return page if _SHORT_LINK.search(page) else link
