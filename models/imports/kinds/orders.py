"""The marketplace's own list of orders."""

from collections.abc import Mapping
from typing import Any

from models import money
from models.access.actors import Actor
from models.errors import Invalid, Problem
from models.imports.applying import orders as applying
from models.imports.effects import Decision
from models.imports.kind import Kind, Row
from models.imports.planning import Plan
from models.imports.statuses import Statuses
from models.orders import details, tracking
from models.orders.listed import Listed, Progress
from models.rules import parse_fields, required
from models.tasks import fields

_NOTHING, _SKIP = "nothing", "skip"

# Of several headings for the amount, the first that the file has is read.
_HEADINGS = {
    "order_number": "订单号 订单编号 主订单编号 采购单号 采购订单号 交易单号 order_no order_id",
    "order_status": "订单状态 交易状态 状态 status",
    "refund_status": "售后状态 退款状态",
    "total_price": "实付金额 实付款 买家实付金额 买家实际支付金额 用户实付金额 实付 支付金额 "
    "付款金额 订单实付 应付金额 订单金额 订单总价 订单总额 总金额 金额 paid total amount",
    "carrier": "快递公司 物流公司 快递 承运商 承运公司 物流名称 快递名称 courier",
    "tracking_number": "快递单号 物流单号 运单号 快递号 物流编号 运单号码 物流公司运单号 "
    "tracking tracking_no",
    "refunded": "退款金额 已退款金额 已退金额 实退金额 退款成功金额 refund refund_amount",
}
_STATUSES = {
    Progress.UNPAID: "待付款 待支付 未付款 未支付 等待付款 等待买家付款",
    Progress.LAPSED: "已取消 交易取消 交易已取消 订单已取消 交易关闭 已关闭 已失效 超时关闭 "
    "canceled cancelled closed",
    Progress.PAID: "待发货 已付款 已支付 买家已付款 等待卖家发货 买家已付款等待卖家发货 待分享 "
    "待成团 拼单中 拼单成功 拼单成功待发货",
    Progress.SHIPPED: "待收货 已发货 部分发货 卖家已发货 等待买家确认收货 等待买家收货 "
    "卖家已发货等待买家确认 已发货待签收 运输中 派件中 待取件 已签收 已收货 待评价 已评价 交易成功 "
    "交易完成 已完成 delivered completed",
    Progress.REFUND_ASKED: "退款中 退款申请中 退款处理中 退货退款中 refunding",
    Progress.PART_REFUNDED: "部分退款 部分退款成功",
    Progress.REFUNDED: "退款成功 已退款 退款完成 未发货退款成功 已发货退款成功 已签收退款成功",
}
_REFUND_STATUSES = {
    _NOTHING: "无售后 无售后或售后取消 没有申请退款 未退款 退款关闭 售后关闭 退款取消 已撤销",
    Progress.REFUND_ASKED: f"{_STATUSES[Progress.REFUND_ASKED]} 售后处理中 售后中 等待卖家同意",
    Progress.PART_REFUNDED: f"{_STATUSES[Progress.REFUNDED]} 部分退款 部分退款成功",
}
_RULES = {
    "order_number": required(fields.order_number),
    "total_price": details.amount,
    "refunded": details.amount,
}


def _read(row: Row) -> Listed | None:
    if row.status == _SKIP:
        row.skipped = Problem("status_skipped")
        return None
    problems: list[Problem] = []
    try:
        parcels = tracking.parse(row.typed, needed=False)
    except Invalid as refusal:
        problems = refusal.problems
    try:
        values = parse_fields(_RULES, row.typed)
    except Invalid as refusal:
        problems = [*refusal.problems, *problems]
    if problems:
        raise Invalid("invalid_fields", problems)
    return Listed(progress="" if row.status == _NOTHING else row.status, parcels=parcels, **values)


def _decide(actor: Actor, plan: Plan) -> Decision:
    return applying.decide(actor, [(row.number, row.value) for row in plan.valid])


def _show(entry: Listed) -> dict[str, str]:
    return {
        "order_number": entry.order_number,
        "total_price": money.show(entry.total_price) if entry.total_price else "",
        "refunded": money.show(entry.refunded) if entry.refunded else "",
        "carrier": " ".join(dict.fromkeys(parcel.carrier for parcel in entry.parcels)),
        "tracking_number": " ".join(parcel.tracking_number for parcel in entry.parcels),
    }


def _split(words: Mapping[Any, str]) -> dict[str, list[str]]:
    return {str(name): some.split() for name, some in words.items()}


KIND = Kind(
    name="orders",
    headings=_split(_HEADINGS),
    needs=("order_number",),
    read=_read,
    decide=_decide,
    effects=applying.EFFECTS,
    shown=("order_number", "total_price", "refunded", "carrier", "tracking_number"),
    show=_show,
    statuses=Statuses(
        actions=(_NOTHING, *map(str, Progress), _SKIP),
        known={
            "order_status": {_NOTHING: [""], **_split(_STATUSES)},
            "refund_status": _split(_REFUND_STATUSES),
        },
        labels="progress.",
    ),
    order="order_number",
    ranked=("order_number", "order_status", "total_price", "carrier", "refunded"),
)
