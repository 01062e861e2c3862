"""What a column looks like, by its heading or by its cells."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from models.imports import headings

if TYPE_CHECKING:
    from models.imports.layout import Column

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁"
    "任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严張劉陳楊黃趙吳"
)

# A topic → what its headings have in them, and what its cells do. Patterns are compiled when
# they are first used, as most files need few of them.
_SIGNS = {
    "goods": (
        r"货源|貨源|(?:采购|供应商|进货|拿货|supplier).*(?:链接|id|link|url)",
        r"(?:yangkeduo|pinduoduo|1688|taobao|tmall)\.com/|\btb\.cn/|#小程序://",
    ),
    "status": (
        r"状态|狀態|status|情况$|^(?:是否|已)已?(?:下单|采购|购买|买|发货|取消|退款|付款)",
        "",
    ),
    "phone": (
        r"电话|電話|手机|手機|联系方式|分机|虚拟号|phone|mobile|^tel|^cell",
        r"^'?(?:\+?86[ -]?)?(?:1[0-9*]{2}[ -]?[0-9*]{4}[ -]?[0-9*]{4}|0[0-9]{2,3}-[0-9]{7,8}"
        r"|09[0-9]{8}|\+[0-9][0-9 ()-]{7,16})(?:[-转,][0-9]{1,6})?$",
    ),
    "address": (
        r"地址|地点|住址|门牌|楼号|楼栋|房号|小区|街道|邮编|邮政编码|(?:省份?|市|区|區|县|縣|镇|乡)$"
        r"|addr|street|city|town|^state|province|district|county|zip|postc|postal|country|apartment",
        r"^\w{2,7}(?:省|自治区|市|区|县|镇|街道)(?:\s|$)|[省市区县區].{1,20}[路街道巷村号號]"
        r"|[路街巷弄][0-9]+[号號]|^[0-9]+ .*\b(?:st|street|rd|road|ave|avenue|lane|drive)\b",
    ),
    "name": (
        r"姓名|名字|(?:收|取)[货貨件][人者方]|联系人|聯絡人|^(?:客户|客戶|顾客|买家|買家)(?:名称?)?$"
        r"|recipient|receiver|consignee|^(?:customer|contact|buyer|client)(?:name)?$"
        r"|^(?:first|last|full|sur|shipto|shipping)?name$|(?:first|last)name",
        rf"^[{_SURNAMES}](?:[一-龥*]{{1,2}}|先生|女士|小姐)(?<![色码款号])$",
    ),
    "variant": (
        r"规格|規格|属性|屬性|款式|样式|颜色|顏色|花色|色号|尺[码碼寸]|码数|型号|号型|口味|套餐|选项|選項"
        r"|option|varia|colou?r|size|style|flavou?r|^spec",
        r"(?:颜色|顏色|尺[码碼寸]|规格|款式|colou?r|size)\w{0,2}\s*[:：]|^\w{1,3}色(?:$|[\s,，;；/])"
        r"|(?:^|[\s,，;；/])(?:[2-6]?X{0,4}[SL]|M|均)码?$",
    ),
    "quantity": (
        r"数量|數量|[件个份双套包]数|几件|qty|quantity|^(?:count|pcs|pieces|units)$",
        r"^(?:[0-9]{1,4} ?(?:[件个双套只包条盒箱瓶袋份]|pcs)|[x×*][0-9]{1,3})$",
    ),
    "reference": (
        r"(?<!快递)(?<!物流)(?<!运)(?<!采购)[单單]据?编?[号號]|订单id|^订单$|order(?:no|num|id|ref|sn|#|$)",
        r"^(?:[0-9]{6}-[0-9]{15}|[0-9]{19,20}|#[0-9]{4,})$",
    ),
    "cap": (r"限价|上限|进货?价|采购单?价|成本|拿货价", ""),
}
TOPICS = tuple(_SIGNS)

_VALUE = re.compile(
    r"^\s*(?:[¥￥$#]?[0-9][0-9.,:/ -]*[件个双套只包条元]?|[A-Za-z-]{0,4}[0-9][0-9A-Za-z-]{7,})\s*$|://"
)


def is_value(cell: str) -> bool:
    """A number, a date, a code or a link, which a heading never is."""
    return bool(_VALUE.search(cell[:500]))


def by_heading(topic: str, column: "Column") -> bool:
    return bool(re.search(_SIGNS[topic][0], column.plain))


def by_cells(topic: str, column: "Column") -> bool:
    pattern = _SIGNS[topic][1]
    cells = [column.link] if topic == "goods" and column.link else column.samples
    return bool(pattern) and mostly(pattern, cells)


def mostly(pattern: str, cells: Sequence[str]) -> bool:
    found = sum(bool(re.search(pattern, cell, re.IGNORECASE)) for cell in cells)
    return bool(found) and 2 * found >= len(cells)


def part_of_address(column: "Column") -> str:
    """Whether a column of the address is the recipient's "name", the "phone" or the "address"."""
    for part in ("name", "phone", "address"):
        if column.plain in headings.plainly(part):
            return part
    for test in (by_heading, by_cells):
        for part in ("phone", "address", "name"):
            if test(part, column):
                return part
    return "address"
