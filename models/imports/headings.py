"""What the headings that shops use mean."""

import re
from collections.abc import Collection, Iterable

from models import text
from models.tasks import fields

IGNORE = "ignore"
UNIT_CAP = "unit_price_cap"
COLOR_SIZE, SIZE_COLOR = "color_size", "size_color"

# What a column can be said to mean, and the fields that it then fills.
FILLS: dict[str, tuple[str, ...]] = {name: (name,) for name in fields.RULES} | {
    UNIT_CAP: ("total_price_cap",),
    COLOR_SIZE: ("color", "size"),
    SIZE_COLOR: ("color", "size"),
    IGNORE: (),
}

# Headings that only the user can settle, keyed by the code of the question.
UNSETTLED = {
    "which_price": ("total_price_cap",),
    "whose_total": ("total_price_cap",),
    "which_variant": ("color", "size"),
}

# In the order in which they are joined.
_ADDRESS = """收货人 收货人姓名 收件人 收件人姓名 收貨人 recipient
    电话 手机 手机号 手机号码 联系电话 联系手机 收货人电话 收货人手机 收件人电话 收件人手机
    電話 phone 省 省份 市 城市 区 区县
    收货地址 收件地址 收件人地址 详细地址 地址 收貨地址 address shippingaddress 收货信息 shipto"""

_HEADINGS = {
    "title": """商品 商品名称 商品标题 标题 商品简称 货品标题 商品名 品名 宝贝标题 产品名称
        商品名稱 標題 name product productname""",
    "goods": """商品链接 采购链接 货源链接 来源链接 宝贝链接 链接 商品ID 宝贝ID 商品連結 連結
        goods_id goods_url link url productlink producturl""",
    "color": "颜色 颜色分类 颜色款式 款式 顏色 colour",
    "size": "尺码 尺寸 鞋码 码数 尺碼",
    "quantity": "数量 采购数量 商品数量 购买数量 數量 qty",
    "total_price_cap": "最高总额 总价上限 总额上限 最高總額 pricecap",
    UNIT_CAP: "单价上限",
    "reference": "订单号 平台订单号 系统订单号 订单编号 店铺订单号 訂單編號 訂單號",
    "ship_to": _ADDRESS,
    "note": "备注 備註 notes",
    "which_price": "限价 最高采购价 单价 价格 采购价 最高价 單價 price unitprice maxprice cap",
    "whose_total": "商品总价 总价 总额 金额 total totalprice amount",
    "which_variant": "规格 商品规格 規格 商品規格 颜色尺码 variant",
}

_NOISE = re.compile(
    r"[(\[【](?:件|个|元|¥|rmb|cny|yuan|pcs|含运费|必填|选填|required|optional)[)\]】]"
    r"|[\s_\-*:./\u200b-\u200f\u2060\ufeff]"
)


def plain(heading: str) -> str:
    """Without the case, spacing, marks and units that make no difference."""
    return _NOISE.sub("", text.fold(heading[:100]))


_MEANINGS = {plain(name): name for name in FILLS if name != IGNORE} | {
    plain(heading): meaning for meaning, words in _HEADINGS.items() for heading in words.split()
}
_ADDRESS_ORDER = {heading: rank for rank, heading in enumerate(_ADDRESS.split())}


def meaning(heading: str) -> str:
    return _MEANINGS.get(plain(heading), IGNORE)


def score(cells: Iterable[str], mapped: Collection[str] = ()) -> int:
    """How many different headings in a row are known to us, or were named by the user."""
    found = set(map(plain, set(cells))) - {""}
    return len(found & _MEANINGS.keys() | found.intersection(map(plain, mapped)))


def address_rank(heading: str) -> int:
    return _ADDRESS_ORDER.get(plain(heading), len(_ADDRESS_ORDER))
