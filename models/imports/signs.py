"""What a column speaks of, by its heading or by its cells, when no profile knows it."""

import re
from collections.abc import Sequence

from models.imports.layout import Column

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁"
    "任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严張劉陳楊黃趙吳"
)

# A topic → what its headings have in them, and what its cells do. The first that fits counts.
_SIGNS = {
    "goods": (
        r"货源|(?:采购|供应商|进货|拿货|supplier|拼多多|淘宝|天猫|1688|阿里).*(?:链接|id|link|url)",
        r"(?:yangkeduo|pinduoduo|1688|taobao|tmall)\.com/|\btb\.cn/|#小程序://",
    ),
    "refund": (
        r"取消|退[款货单换回订]|售后|换货|补寄|维权|作废|关闭|撤[销单]|拦截|cancel|refund|return|aftersale|void"
        r"|chargeback|dispute|^rma",
        r"^(?![无未没不]).{0,8}(?:退[款货单貨]|取消|作[废廢]|售[后後]|[换換][货貨]|关闭)"
        r"(?!关闭|取消).{0,8}$|.{0,8}(?:不要了|[别勿][买发]|不用[买发])"
        r"|^(?!no).{0,12}\b(?:cancel|refund|return|void|chargeback)\w*.{0,12}$",
    ),
    "tracking": (
        r"(?:快递|物流|包裹|运|面)(?:单号|单编号|编号|号|单$)|^包裹$|tracking|waybill|awb",
        r"^(?:[一-龥]{2,6}[:： ]?|SF|YT|JT|JD[A-Z]{0,2}|1Z[0-9A-Z]{6})[0-9]{10,15}$",
    ),
    "phone": (
        r"电话|手机|联系方式|分机|虚拟号|phone|mobile|tel$|^tel|^cell",
        r"^'?(?:\+?86[ -]?)?(?:1[0-9*]{2}[ -]?[0-9*]{4}[ -]?[0-9*]{4}|0[0-9]{2,3}-[0-9]{7,8}"
        r"|09[0-9]{8}|\+[0-9][0-9 ()-]{7,16})(?:[-转,][0-9]{1,6})?$",
    ),
    "address": (
        r"(?<!图片)地址|地点|住址|门牌|楼号|楼栋|房号|小区|街道|邮编|邮政编码|(?:省份?|市|区|县|镇|乡)$"
        r"|(?<!email)addr|street|city|town|state$|province|district|county|zip|postc|postal|country"
        r"|apartment",
        r"^\w{2,7}(?:省|自治区|市|区|县|镇|街道)(?:\s|$)|[省市区县區].{1,20}[路街道巷村号號]"
        r"|[路街巷弄][0-9]+[号號]|^[0-9]+ .*\b(?:st|street|rd|road|ave|avenue|lane|drive)\b",
    ),
    "name": (
        r"姓名|名字|[收取][货件][人者方]|联[系络]人|^(?:客户|顾客|买家)(?:名称?)?$|recipient|receiver"
        r"|consignee|^(?:customer|contact|buyer|client)$"
        r"|(?:^|first|last|full|sur|ship|shipto|shipping|customer|contact|buyer|client)name",
        rf"^[{_SURNAMES}](?:[一-龥*]{{1,2}}|先生|女士|小姐)(?<![色码款号])$",
    ),
    "shipping": (
        # How goods travel, or at what cost, says nothing of whether they have left.
        r"^(?!.*(?:方式|方法|公司|仓|费|模[板版]|主体|类型|method|service|option|fee|cost|price|tax"
        r"|provider|carrier)).*(?:发货|出货|出库|寄出|物流|配送|签收|ship|fulfil|dispatch|deliver)"
        r"|^(?:是否)?已?[发寄]出?$|^sent$",
        r"^.{0,4}已(?:发货|發貨|出[货貨库]|寄出|签收|收货).{0,8}$|^(?:shipped|delivered|fulfilled)$",
    ),
    "carrier": (r"(?:快递|物流|承运)(?:公司|商|方|名称)|carrier|courier|shippingprovider", ""),
    "status": (
        r"状态|status|情况$|^(?:是否|已)已?(?:下单|采购|购买|买|付款|支付)",
        r"^(?:待发货|待付款|未付款|交易成功|已采购|已下单|unpaid)$",
    ),
    "paid": (
        r"实付|实收|已付|应付|应收|(?:支付|付款|收款|成交|结算|到账)(?:金?额|总额|价)|实际(?:支付|花费|付款)"
        r"|paid(?!at|on|time|date)|payment(?:amount|total)|^payment$|付了|amountreceived",
        "",
    ),
    "marketplace": (
        r"平台(?:名称)?$|渠道$|marketplace|platform$",
        r"^(?:拼多多|淘[宝寶]网?|天猫|1688|阿里(?:巴巴)?|京东|闲鱼|pdd|pinduoduo|taobao|tmall|alibaba|jd)$",
    ),
    "variant": (
        r"规格|属性|款式|样式|颜色|花色|色号|尺[码寸]|码数|型号|号型|口味|套餐|选项"
        r"|option|varia|colou?r|size|style|flavou?r|^spec",
        r"(?:颜色|顏色|尺[码碼寸]|规格|款式|colou?r|size)\w{0,2}\s*[:：]|^\w{1,3}色(?:$|[\s,，;；/])"
        r"|(?:^|[\s,，;；/])(?:[2-6]?X{0,4}[SL]|M|均)码?$",
    ),
    "quantity": (
        r"数量|[件个份双套包]数|几件|qty|quantity|^(?:count|pcs|pieces|units)$",
        r"^(?:[0-9]{1,4} ?(?:[件个双套只包条盒箱瓶袋份]|pcs)|[x×*][0-9]{1,3})$",
    ),
    "reference": (
        r"(?<!采购)单据?编?号|订单id|^订单$|order(?:no|num|id|ref|sn|#|$)",
        r"^(?:[0-9]{6}-[0-9]{15}|[0-9]{19,20}|#[0-9]{4,})$",
    ),
    "cap": (r"限价|上限|进货?价|采购单?价|成本|拿货价", ""),
    "title": (
        r"(?:商品|产品|货品|宝贝|物品)(?:名|标题|信息|描述)|(?:product|item)(?:name|title)",
        "",
    ),
}
_ONE_CELL_IS_ENOUGH = ("refund", "shipping")


def topics(column: Column) -> list[str]:
    """Those of its heading come first."""
    by_cells = (topic for topic in _SIGNS if in_cells(topic, column))
    return [*(topic for topic in _SIGNS if in_heading(topic, column)), *by_cells]


def in_heading(topic: str, column: Column) -> bool:
    return bool(re.search(_SIGNS[topic][0], column.simple))


def in_cells(topic: str, column: Column) -> bool:
    if not (pattern := _SIGNS[topic][1]):
        return False
    if topic in _ONE_CELL_IS_ENOUGH:
        return any(map(re.compile(pattern, re.IGNORECASE).match, column.values))
    if topic == "marketplace" and mostly(r"\D", column.samples):  # Among numbers, 1688 is one.
        return any(re.match(pattern, cell, re.IGNORECASE) for cell in column.samples)
    return mostly(pattern, [column.link] if topic == "goods" and column.link else column.samples)


def mostly(pattern: str, cells: Sequence[str]) -> bool:
    found = sum(bool(re.search(pattern, cell, re.IGNORECASE)) for cell in cells)
    return bool(found) and 2 * found >= len(cells)


def part_of_address(column: Column) -> str:
    """One of `profiles.PARTS_OF_ADDRESS`."""
    if column.entry and column.entry.part:
        return column.entry.part
    for test in (in_heading, in_cells):
        for part in ("phone", "address", "name"):
            if test(part, column):
                return "rest_of_address" if part == "address" else part
    return "rest_of_address"
