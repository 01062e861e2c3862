"""The columns of the task export, by their names for programs and in Chinese."""

from collections.abc import Sequence

# Scripts rely on this order. Add columns at the end.
CHINESE = {
    "task_id": "任务编号",
    "status": "任务状态",
    "version": "版本",
    "title": "商品名称",
    "goods_id": "商品ID",
    "color": "颜色",
    "size": "尺码",
    "quantity": "数量",
    "total_price_cap": "最高总额",
    "reference": "订单号",
    "note": "备注",
    "created_at": "创建时间",
    "goods_url": "商品链接",
    "ship_to": "收货信息",
    "order_numbers": "采购单号",
    "order_amounts": "采购金额",
    "order_payments": "采购单状态",
    "actual_total": "实际总额",
    "marketplace": "采购平台",
    "line": "子订单号",
    "sku": "商家编码",
    "sale_amount": "销售金额",
    "buyer": "采购员",
    "carrier": "快递公司",
    "tracking_number": "快递单号",
    "refunded": "供应商退款",
    "margin": "毛利",
    "store": "店铺",
    "ship_by": "最晚发货时间",
    "customer_refunded": "退给客户",
    "fee": "平台费用",
    "alerts": "异常",
}

_IN_EARLIER_EXPORTS = {"付款状态": "order_payments", "已退款": "refunded"}
_NAMES = {chinese: name for name, chinese in CHINESE.items()} | _IN_EARLIER_EXPORTS
_SIGNS = {CHINESE[name] for name in ("task_id", "version", "reference")}


def as_names(headings: Sequence[str]) -> list[str]:
    """The headings of a Chinese export as those of any other. Other files keep theirs."""
    is_ours = _SIGNS.issubset(headings)
    return [_NAMES.get(heading, heading) if is_ours else heading for heading in headings]
