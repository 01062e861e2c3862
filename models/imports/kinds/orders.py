"""The marketplace's own list of orders."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from models import money
from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Invalid, Problem
from models.imports.kind import Decision, Effect, Kind, Report, Row
from models.imports.planning import Plan
from models.imports.statuses import Statuses
from models.orders import details, fitting, listed, lists, shipping
from models.orders.listed import Listed, Progress, Step
from models.orders.lists import Match
from models.orders.tables import OrderStatus, UnknownState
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
_EFFECTS = {
    "order_unknown": "attention",
    "order_flagged": "attention",
    "order_refunded": "warning",
    "order_refund_asked": "warning",
    "order_lapsed": "warning",
    "order_left": "warning",
    "order_shipped": "success",
    "order_paid": "success",
    "order_amount": "success",
    "order_same": "",
}
_RULES = {
    "order_number": required(fields.order_number),
    "total_price": details.amount,
    "refunded": details.amount,
}


def _read(row: Row) -> Listed:
    if row.status == _SKIP:
        return Listed(row.typed.get("order_number", "")[:64], _SKIP)
    problems: list[Problem] = []
    try:
        parcels = shipping.parse(row.typed, needed=False)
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
    rows: dict[str, list[Row]] = {}
    skipped = []
    for row in plan.valid:
        if row.value.progress == _SKIP:
            skipped.append(Effect(row.number, "order_same", [Problem("status_skipped")]))
        else:
            rows.setdefault(row.value.order_number, []).append(row)
    entries = [listed.combine([row.value for row in same]) for same in rows.values()]

    def report(matches: Sequence[Match]) -> Report:
        effects = [*skipped, *_effects(actor.project_id, matches, rows)]
        return Report(sorted(effects, key=lambda effect: effect.row))

    def apply(tx: Write, _import_id: int) -> Report:
        # Most of a list is old news. Only the rest is compared again, now that nothing can change.
        news = lists.compare(actor, [match.listed for match in expected if match.changes_anything])
        done = report([*(match for match in expected if not match.changes_anything), *news])
        lists.apply(tx, news)
        return done

    expected = lists.compare(actor, entries)
    return Decision(report(expected), apply)


def _effects(
    project_id: int, matches: Sequence[Match], rows: Mapping[str, Sequence[Row]]
) -> Iterator[Effect]:
    """An order's first row says what becomes of it."""
    fits = fitting.tasks_for(project_id, [m.listed.total_price for m in matches if not m.steps])
    for entry, steps, stored in matches:
        first, *others = rows[entry.order_number]
        notes = [Problem("rows_disagree")] * entry.is_unsure
        if steps:
            name = min(map(_name, steps), key=list(_EFFECTS).index)
            yield Effect(first.number, name, notes + steps[0].notes, steps[0].task.task_id)
        elif stored and stored.state == UnknownState.DISMISSED:
            yield Effect(first.number, "order_same", [Problem("dismissed_earlier")])
        else:
            notes = [Problem("nobody_authorized", {"number": entry.order_number})]
            notes += [Problem("fits", {"task": task.task_id}) for task in fits[entry.total_price]]
            yield Effect(first.number, "order_unknown", notes)
        for row in others:
            yield Effect(row.number, "order_same", [Problem("with_row", {"row": first.number})])


def _name(step: Step) -> str:
    values = step.values
    candidates = {
        "order_flagged": values.get("doubt"),
        "order_refunded": "refunded" in values,
        "order_refund_asked": "refund_asked" in values,
        "order_lapsed": values.get("status") == OrderStatus.LAPSED,
        "order_shipped": step.parcels or "shipping" in values,
        "order_paid": "status" in values,
        "order_amount": values,
        "order_left": step.notes,
    }
    return next((name for name, holds in candidates.items() if holds), "order_same")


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
    effects=_EFFECTS,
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
