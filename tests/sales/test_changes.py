"""A sale that is canceled or changed: its task follows, or an alert is raised on its order."""

import pytest

from models.maintenance import checking
from tests.imports.samples import Preview, text
from tests.support.selling import (
    change_source,
    every,
    export_of,
    form_of,
    give_sources,
    sale,
    stopped,
)
from tests.support.shop import html, tick, words

MOVED = "上海市别处路5号"


@pytest.fixture
def stages(importer, clerk, admin, device):
    """Four sales, whose tasks are ordered, claimed, authorized and a draft."""
    importer.accepts(export_of(*map(sale, range(4))))
    give_sources(clerk, units="2", shipping="5")
    admin.start(every()[:3])
    device.ordered(device.fenced())
    yield device.claim().json
    assert checking.faults() == []


def again(importer, *options, **changes):
    result = importer(export_of(*(sale(number, **changes) for number in range(4))), *options)
    assert (result.exit_code, len(every())) == (0, 4), result.output
    return result.stdout


def states():
    asked = stopped()
    return [(task.status, " ".join(asked.get(task.task_id, ()))) for task in every()]


def test_a_canceled_sale_is_stopped_or_flagged_and_the_preview_says_so(
    shop, importer, stages, device
):
    with shop.unchanged():
        said = again(importer, "--dry-run", status="已关闭")
    assert "the order of task T000001 is flagged" in said
    assert "revokes and cancels task T000002" in said
    assert "cancels draft T000004" in said
    again(importer, status="已关闭")
    assert states() == [("ORDERED", "canceled_after_order"), *[("CANCELED", "")] * 3]
    assert device.fence(stages).status_code == 409
    before = every()
    again(importer)  # An older file brings none of them back.
    assert every() == before


def test_a_shipped_sale_stops_only_what_is_unbought_and_an_unpaid_one_nothing(importer, stages):
    before = every()
    again(importer, status="待付款")
    assert every() == before
    again(importer, status="已发货")
    assert states() == [("ORDERED", ""), *[("CANCELED", "")] * 3]


def test_a_new_address_or_quantity_changes_what_it_still_can(importer, stages):
    again(importer, street=MOVED, quantity=3)
    assert states() == [("ORDERED", "changed_after_order"), *[("DRAFT", "")] * 3]
    values = [(MOVED in t.ship_to, t.quantity, t.total_price_cap) for t in every()]
    assert values == [(False, 2, 4500), *[(True, 6, 12500)] * 3]
    before = every()
    again(importer, street=MOVED, quantity=3)
    assert every() == before
    again(importer)  # With no times, this may be the older file or a change back.
    assert [task.draft for task in every()] == [task.draft for task in before]
    assert all("which_is_newer" in asked for _, asked in states())


def test_a_masked_address_waits_and_never_replaces_a_real_one(importer, stages, admin):
    masked = {"name": "测**", "phone": "1*******001", "street": "浙江省杭州市****"}
    before = every()
    assert "differs" not in again(importer, **masked)
    assert every() == before
    importer.accepts(export_of(sale(9, **masked)))
    assert admin.start(every()[4:]).json["errors"][0]["code"] == "address_masked"
    importer.accepts(export_of(sale(9)))
    assert admin.start(every()[4:]).status_code == 200


def test_a_refunded_line_leaves_the_rest_of_its_order_alone(importer):
    closed = [sale(line="1", status="已关闭"), sale(line="3", variant="黑色;L", status="已关闭")]
    rows = (closed[0], sale(line="2"), closed[1])
    assert len(importer.accepts(export_of(*rows))) == 1
    assert importer.accepts(export_of(*rows)) == []
    assert states() == [("DRAFT", "")]


def test_a_clerk_stops_tasks_whatever_has_become_of_them(stages, clerk, admin):
    seen = every()
    admin.start(seen[3:])
    answer = clerk.post("/tasks/stop", {"task": [*map(tick, seen)]}, follow=True)
    assert states() == [("ORDERED", "canceled_after_order"), *[("CANCELED", "")] * 3]
    assert "ordered: 3. Too late to stop, and flagged on Orders: T000001." in words(html(answer))


def test_a_clerk_calls_a_changed_task_back_or_flags_it(stages, clerk):
    assert clerk.post("/tasks/T000002/changed").location == "/tasks/T000002/edit"
    clerk.post("/tasks/T000001/changed")
    assert states()[:2] == [("ORDERED", "sale_changed"), ("DRAFT", "")]


def test_an_order_that_turns_up_for_a_canceled_sale_is_flagged(importer, stages, device):
    again(importer, status="已关闭")
    device.ordered(stages, "260804-123456789012346")
    assert states()[1] == ("NEEDS_REVIEW", "canceled_after_order")


def test_a_canceled_sale_can_be_bought_again_once(importer, stages):
    again(importer, status="已关闭")
    content = export_of(sale(3))
    assert [draft.quantity for draft in importer.accepts(content, "--again")] == [2]
    assert importer.accepts(content, "--again") == []
    assert every()[4].sale_id == every()[3].sale_id
    assert states()[4] == ("DRAFT", "")
    importer.accepts(export_of(sale(3, status="已关闭")))
    assert states()[4] == ("DRAFT", "which_is_newer")


@pytest.mark.parametrize("was_imported", [False, True])
def test_a_cancellation_in_other_words_holds_the_task(importer, clerk, admin, was_imported):
    importer.accepts(export_of(sale()))
    give_sources(clerk)
    admin.start(every())
    if was_imported:
        importer.accepts(export_of(sale(variant="黑;M码")))
    importer.accepts(export_of(sale(variant="黑;M码", status="已关闭")))
    assert states()[0] == ("DRAFT", "maybe_same")
    assert admin.start(every()[:1]).status_code == 422


def test_a_draft_takes_the_variant_that_is_wanted_now_and_keeps_it(importer, clerk):
    importer.accepts(export_of(sale(line="1"), sale(2, line="2"), sale(3, variant="白色;L")))
    give_sources(clerk)
    changed = sale(line="1", variant="白色;L"), sale(2, line="2", variant="红色;M")
    importer.accepts(export_of(*changed))
    wanted = [("白色", "L", False), ("", "M", True)]
    assert [(t.color, t.size, t.blocked) for t in every()[:2]] == wanted
    change_source(clerk, {"unit_price_cap@1": "21"})
    assert (every()[0].color, every()[0].total_price_cap) == ("白色", 2100)


@pytest.mark.parametrize("was_imported", [False, True])
def test_exports_pasted_under_one_another_buy_nothing_that_was_canceled(importer, was_imported):
    earlier = [sale(1, line="1"), sale(2), sale(3, line="3")]
    if was_imported:
        importer.accepts(export_of(*earlier))
    later = [sale(1, line="1", status="已关闭"), sale(2, status="已关闭"), earlier[2]]
    importer.accepts(export_of(*earlier, *later))
    live = [(t.reference, stopped().get(t.task_id)) for t in every() if t.status == "DRAFT"]
    assert live == [(sale(2)["reference"], ["maybe_same"]), (sale(3)["reference"], None)]


ITEMS = text(
    [
        ["订单编号", "标题", "购买数量", "商品属性", "订单状态"],
        ["1", "棉衬衫", 1, "颜色分类：黑色;尺码：M", "待发货"],
        ["1", "棉衬衫", 1, "颜色分类：黑色;尺码：L", "待发货"],
        ["2", "棉衬衫", 1, "颜色分类：黑色;尺码：L", "待发货"],
        ["2", "帆布鞋", 1, "颜色分类：白色;尺码：38", "待发货"],
    ]
)
ORDERS = [["1", "棉衬衫", 2], ["2", "棉衬衫，帆布鞋", 2]]


def whole_orders(rows=ORDERS, status="待发货", street="示例路"):
    headings = ["订单编号", "宝贝标题", "宝贝总数量", "收货地址", "订单状态"]
    return text([headings, *([*row, f"{street}{row[0]}号", status] for row in rows)])


def test_the_row_of_a_whole_order_speaks_for_each_of_its_lines(importer, clerk):
    importer.accepts(ITEMS)
    give_sources(clerk)
    for street, expected in (("示例路", "示例路"), ("别处路", "别处路"), ("示例路", "别处路")):
        assert importer.accepts(whole_orders(street=street)) == []
        assert [(t.quantity, t.ship_to) for t in every()] == [
            (1, f"{expected}{n}号") for n in "1122"
        ]
    assert importer.accepts(ITEMS) == []
    importer.accepts(whole_orders(status="交易关闭", street="别处路"))
    assert states() == [("CANCELED", "")] * 4


def test_a_refund_that_names_no_variant_stops_each_line_that_it_may_be(importer):
    importer.accepts(ITEMS)
    importer.accepts(whole_orders([["1", "棉衬衫", 1], ["2", "帆布鞋", 1]], "退款成功"))
    assert states() == [*[("DRAFT", "maybe_canceled")] * 2, ("DRAFT", ""), ("CANCELED", "")]


def test_items_that_come_after_their_order_bring_the_variant_and_share_the_address(importer, clerk):
    importer.accepts(whole_orders(ORDERS[:1]))
    importer.accepts(ITEMS)
    give_sources(clerk)
    found = [(t.size, t.quantity, t.ship_to, bool(t.blocked)) for t in every()[:2]]
    assert found == [("M", 1, "示例路1号", False), ("L", 1, "示例路1号", False)]


def test_the_marketplaces_list_is_not_taken_for_sales(importer, stages, clerk):
    rows = [["订单号", "订单状态", "商品名称"], ["260804-123456789012345", "待发货", "衬衫"]]
    assert "It belongs on Orders" in importer.refuses(text(rows))
    assert "It belongs on Orders" in importer.refuses(text([row[:2] for row in rows]))
    assert Preview.of(clerk, text(rows)).fields()["kind"] == "orders"


def test_an_older_file_does_not_bring_a_sale_that_was_first_seen_canceled(importer):
    importer.accepts(export_of(sale(1, status="已关闭"), sale(2, line="1", status="已关闭")))
    importer.accepts(export_of(sale(1), sale(2, line="1"), sale(2, line="2"), sale(3)))
    assert [(t.reference[-2], t.line) for t in every()] == [("2", "2"), ("3", "")]


def test_an_admin_takes_back_a_cancellation_that_came_after_the_order(stages, clerk, admin):
    clerk.post("/tasks/stop", {"task": tick(every()[0])})
    form = form_of(admin.get("/tasks/T000001"), "/alerts")
    assert admin.post("/alerts", form | {"answer": "wanted"}).status_code == 302
    assert states()[0] == ("ORDERED", "")
    assert words(html(admin.get("/overview")).select_one("#totals dd")) == "59.00"
