"""The files that stores and marketplaces export, and that the owner keeps of sources."""

import csv
import io
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from tests.simulation.world import ASKING, CANCELED, COLORS, SIZES

CHINA = timezone(timedelta(hours=8))


class Export(NamedTuple):
    store: object
    content: bytes
    made_at: int
    latest_event: int  # 0 if it shows no times.
    facts: dict  # By line, what it shows.


def yuan(fen):
    return f"{fen // 100}.{fen % 100:02}"


def time(at):
    return datetime.fromtimestamp(at // 1000, CHINA).strftime("%Y-%m-%d %H:%M:%S") if at else ""


def sku(product, variant):
    return f"P{product.number}-{COLORS.index(variant[0])}-{variant[1]}"


def listing(product):
    return f"36000000000000000{product.number:02}"


def wording(goods, variant):
    """Each supplier has words of its own."""
    return f"{variant[0]}{goods[-3:]}款", f"{variant[1]}码"


def sales(store, orders, now):
    """One file, or Taobao's two."""
    lines = [line for order in orders for line in order.lines]
    times = [at for line in lines for at in (line.order.placed_at, line.changed_at)]
    latest = max(times) // 1000 * 1000 if store.has_times else 0
    of_order = ("address", "note")
    of_line = ("state", "variant", "quantity") + ("refunded",) * store.has_refunds

    def export(rows, names):
        facts = {line: {name: line.facts[name] for name in names} for line in lines}
        return Export(store, _csv(rows), now, latest, facts)

    if store.in_halves:
        items = export([_item(line) | _UNREAD for line in lines], of_line)
        return [items, export(map(_whole_order, orders), of_order)]
    return [export([_item(line) | _recipient(line.order) for line in lines], of_line + of_order)]


def purchases(some, has_times, has_refunds):
    return _csv(_purchase(each, has_times, has_refunds) for each in some)


def sources(products):
    return _csv(
        {
            "商家编码": sku(product, variant),
            "商品名称": product.title,
            "店铺商品ID": listing(product),
            "销售规格": ";".join(variant),
            "部件": part,
            "货源商品": f"https://detail.1688.com/offer/{goods}.html"
            if product.is_on_1688
            else goods,
            **dict(zip(("颜色", "尺码"), wording(goods, variant) if goods else "  ", strict=True)),
            "每份件数": product.units if goods else 0,
            "单价上限": yuan(product.cost + 100) if goods else "",
        }
        for product in products
        for variant in ((color, size) for color in COLORS for pair in SIZES for size in pair)
        for part, goods in product.goods.items() or [("", "")]
    )


_OF_DOUYIN = ("选购商品", "商品规格", "商品数量", "订单应付金额", "售后状态")
_OF_TAOBAO = ("商品标题", "商品属性", "购买数量", "买家应付货款", "退款状态")
_UNREAD = {"套餐信息": "", "支付单号": "", "联系方式备注": ""}


def _item(line):
    store, order = line.order.store, line.order
    request = "退款成功" if line.refunded else "退款关闭" if line.was_refused else ""
    request = "退款中" if line.state == ASKING else "换货中" if line.is_exchanging else request
    status = "已关闭" if line.state == CANCELED else "已发货" if line.shipped_at else "待发货"
    names = _OF_TAOBAO if store.in_halves else _OF_DOUYIN
    values = line.product.title, ";".join(line.variant), line.quantity, yuan(line.amount), request
    row = {"主订单编号": order.reference, **dict(zip(names, values, strict=True))}
    row |= {"商品ID": listing(line.product), "订单状态": status}
    row |= {"子订单编号": line.number} if store.has_lines else {}
    row |= {"商家编码": sku(line.product, line.variant)} if store.has_skus else {}
    row |= {"退款金额": yuan(line.refunded)} if store.has_refunds else {}
    return row | _times(order, line.changed_at)


def _whole_order(order):
    lines, recipient = order.lines, _recipient(order)
    live = [line for line in lines if line.state != CANCELED]
    is_shipped = all(line.shipped_at for line in live)
    return {
        "订单编号": order.reference,
        "宝贝标题": ",".join(line.product.title for line in lines),
        "宝贝种类": len(lines),
        "宝贝总数量": sum(line.quantity for line in lines),
        "买家应付货款": yuan(sum(line.amount for line in lines)),
        "买家应付邮费": "0.00",
        "运送方式": "快递",
        "订单状态": ("卖家已发货" if is_shipped else "等待卖家发货") if live else "交易关闭",
        "收货人姓名": recipient["收件人"],
        "联系手机": recipient["收件人手机号"],
        "收货地址": recipient["详细地址"],
        "买家留言": order.note,
    } | _times(order, max(line.changed_at for line in lines))


def _recipient(order):
    name, phone, city, street = order.shown_address
    if order.store.is_masked:
        name, phone, street = name[0] + "**", f"{phone[:3]}****{phone[7:11]}", "*******"
    return {
        "收件人": name,
        "收件人手机号": phone,
        "详细地址": city + street,
        "买家留言": order.note,
    }


def _times(order, changed_at):
    times = {"订单创建时间": time(order.placed_at), "更新时间": time(changed_at)}
    return times if order.store.has_times else {}


def _purchase(purchase, has_times, has_refunds):
    status = {"unpaid": "待付款", "lapsed": "已取消", "paid": "待发货", "shipped": "待收货"}
    is_open = purchase.asked > purchase.refunded
    request = "退款中" if is_open else "退款关闭" if purchase.was_refused else ""
    row = {
        "订单号": purchase.number,
        "订单状态": status[purchase.state] if purchase.refunded < purchase.total else "退款成功",
        "售后状态": "退款成功" if purchase.refunded and not is_open else request,
        "实付金额": yuan(purchase.total),
        "快递公司": "圆通速递" if purchase.tracking else "",
        "快递单号": purchase.tracking,
    }
    row |= {"退款金额": yuan(purchase.asked)} if has_refunds else {}
    times = {"下单时间": time(purchase.made_at), "更新时间": time(purchase.changed_at)}
    return row | times if has_times else row


def _csv(rows):
    rows, lines = list(rows), io.StringIO()
    writer = csv.DictWriter(lines, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return lines.getvalue().encode()
