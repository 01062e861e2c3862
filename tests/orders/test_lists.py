"""The marketplace's own list of orders."""

import operator
import random

import pytest

from models.access.writing import write
from models.orders import lists, orders, shipping
from models.orders.listed import Listed, Progress
from models.orders.tracking import Tracking
from tests.orders.desk import answer, asked, number, paste, press, said
from tests.support.shop import html, listed, words

HEADINGS = "订单号,订单状态,实付金额,快递公司,快递单号,退款金额"


def row(n, status, total="18.00", carrier="", tracking="", refunded=""):
    return ",".join((number(n), status, total, carrier, tracking, refunded))


def state(desk, order):
    now = desk.reread(order)
    parcels = [each.tracking_number for each in shipping.parcels_of([now.id]).get(now.id, [])]
    return desk.status(now), now.total_price, now.refunded, parcels


def test_a_list_is_previewed_then_applied_and_a_second_time_changes_nothing(desk, admin):
    made = [desk.order(n) for n in range(7)]
    lines = [
        HEADINGS,
        row(0, "待付款", "17.00"),
        row(1, "待发货", "16.50"),
        row(2, "待收货", "18.00", "中通快递", "0075123456"),
        row(2, "待收货", "18.00", "圆通速递", "YT123"),
        row(3, "已取消", "0.00"),
        row(4, "退款成功"),
        row(5, "交易成功", "18.00", "顺丰", "SF1", "3.00"),
        row(6, "交易关闭", "18.00", refunded="18.00"),
        row(9, "待发货", "88.00"),
    ]
    before = desk.orders_and_tasks()
    pasted = {"cells": "\n".join(lines).replace(",", "\t")}
    preview = admin.post("/imports?kind=orders", pasted, follow=True)
    assert f"No task has order {number(9)}" in preview.text
    assert desk.orders_and_tasks() == before
    press(admin, preview, "Import")
    assert [state(desk, order) for order in made] == [
        ("ORDERED", 1700, 0, []),
        ("PAID", 1650, 0, []),
        ("PAID", 1800, 0, ["0075123456", "YT123"]),
        ("FAILED", 1800, 0, []),
        ("FAILED", 1800, 1800, []),
        ("PAID", 1800, 300, ["SF1"]),
        ("FAILED", 1800, 1800, []),
    ]
    assert desk.counts() == [1, 1, 1, 0, 7]
    after = desk.orders_and_tasks()
    desk.bring(*lines)
    assert desk.orders_and_tasks() == after


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        (row(1, "待发货", "16.00"), row(1, "待付款")),
        (row(1, "已收货", tracking="001"), row(1, "待发货")),
        (row(1, "已取消"), row(1, "待付款")),
        (row(1, "退款成功"), row(1, "待收货")),
        (row(1, "退款成功"), row(1, "退款中")),
        (row(1, "退款成功"), row(1, "已取消")),
        (row(1, "交易成功", refunded="5"), row(1, "交易成功", refunded="2")),
    ],
)
def test_an_older_list_moves_nothing_back(desk, newer, older):
    order = desk.order(1)
    desk.bring(HEADINGS, newer)
    before = state(desk, order), desk.counts()
    desk.bring(HEADINGS, older)
    assert (state(desk, order), desk.counts()) == before


def test_what_contradicts_our_record_is_flagged_for_a_person(desk, shop, admin):
    paid, lapsed, dear = desk.paid(1), desk.order(2), desk.order(3)
    desk.mark("LAPSED", lapsed)
    [twin] = admin.authorized(reference="SO-2")
    lines = HEADINGS, row(1, "已取消"), row(2, "待发货"), row(3, "待发货", "450")
    assert "above its cap of ¥19.90" in desk.bring(*lines)
    assert [desk.status(o) for o in (paid, lapsed, dear)] == ["PAID", "NEEDS_REVIEW", "PAID"]
    assert [desk.alerts(o) for o in (paid, lapsed, dear)] == [
        ["listed_lapsed"],
        ["listed_paid"],
        ["over_cap"],
    ]
    assert ("twin_ordered", twin.task_id) in asked(admin)
    after = desk.orders_and_tasks()
    desk.bring(*lines)
    assert desk.orders_and_tasks() == after
    press(admin, admin.get(f"/tasks/{lapsed.task.task_id}/review"), "Settle as ordered")
    assert (desk.status(lapsed), desk.alerts(lapsed)) == ("PAID", [])


def test_a_clerks_list_brings_only_parcels(desk, clerk):
    unpaid, paid = desk.order(1), desk.paid(2)
    lines = row(1, "待收货", "9.00", tracking="001"), row(2, "退款成功")
    assert "when an admin imports" in desk.bring(HEADINGS, *lines, who="clerk")
    assert state(desk, unpaid) == ("ORDERED", 1800, 0, ["001"])
    assert state(desk, paid) == ("PAID", 1800, 0, [])


def test_a_list_of_tracking_numbers_needs_no_status(desk):
    order = desk.paid(1)
    desk.bring("订单编号,运单号", f"{number(1)},001")
    assert state(desk, order) == ("PAID", 1800, 0, ["001"])


def test_an_unknown_status_is_asked_once(desk, shop):
    first, second = desk.order(1), desk.order(2)
    asked = shop.command(
        "order", "import", "-", "--as", "admin", input=f"{HEADINGS}\n{row(1, '备货中')}"
    )
    assert (asked.exit_code, "备货中" in asked.output, desk.status(first)) == (1, True, "ORDERED")
    desk.bring(HEADINGS, row(1, "备货中"), options=("--status", "备货中=paid"))
    desk.bring(HEADINGS, row(2, "备货中"))
    assert [desk.status(first), desk.status(second)] == ["PAID", "PAID"]


def test_the_refund_of_one_line_is_not_taken_for_the_whole_order(desk):
    order = desk.paid(1)
    lines = HEADINGS, row(1, "退款成功"), row(1, "待发货")
    desk.bring(*lines)
    assert state(desk, order) == ("PAID", 1800, 0, [])
    assert desk.alerts(order) == ["listed_refund"]
    press(desk.admin, desk.page(order), "Save the refund", refunded="5")
    desk.bring(*lines)
    assert (state(desk, order), desk.counts()[0]) == (("PAID", 1800, 500, []), 0)


def test_a_refund_in_progress_is_owed_and_then_received_at_that_amount(desk):
    order = desk.paid(1)
    desk.bring(HEADINGS, row(1, "退款中", refunded="5"))
    assert "¥5.00 still owed" in desk.row(order, "refunds")
    desk.bring(HEADINGS, row(1, "退款成功", refunded="5"))
    assert (state(desk, order), desk.counts()) == (("PAID", 1800, 500, []), [0, 0, 1, 0, 1])


@pytest.mark.parametrize(
    ("first", "then", "owed"),
    [
        (row(1, "退款中"), row(1, "部分退款"), 0),
        (row(1, "退款中", refunded="8"), row(1, "退款成功"), 300),
        (row(1, "交易成功", refunded="2"), row(1, "退款成功"), 0),
    ],
)
def test_a_refund_of_unknown_size_is_asked_about_and_never_invented(desk, admin, first, then, owed):
    order = desk.paid(1)
    paste(admin, "orders", HEADINGS, first)
    before = state(desk, order)
    paste(admin, "orders", HEADINGS, then)
    assert (state(desk, order), desk.alerts(order)) == (before, ["listed_refund"])
    assert answer(admin, "Record this amount", "18.01").status_code == 422
    answer(admin, "Record this amount", "5")
    desk.bring(HEADINGS, then)
    assert (state(desk, order), asked(admin)) == (("PAID", 1800, 500, []), [])
    assert desk.reread(order).owed == owed


def test_a_closed_request_is_neither_received_nor_owed(desk, admin):
    order = desk.paid(1)
    paste(admin, "orders", HEADINGS, row(1, "退款中", refunded="5"))
    paste(admin, "orders", HEADINGS, row(1, "退款关闭", refunded="5"))
    assert (state(desk, order), desk.counts()) == (("PAID", 1800, 0, []), [0, 0, 1, 0, 1])


def test_a_closed_request_for_a_canceled_sale_is_asked_again_or_written_off(desk, admin):
    desk.cancel_sales(order := desk.paid(1))
    answer(admin, "I asked the supplier for a refund")
    paste(admin, "orders", HEADINGS, row(1, "退款关闭", refunded="18"))
    assert (desk.alerts(order), desk.reread(order).owed) == (["refund_closed"], 0)
    answer(admin, "I asked again")
    desk.bring(HEADINGS, row(1, "退款关闭", refunded="18"))
    assert (desk.alerts(order), desk.reread(order).owed) == ([], 1800)
    for day, status in enumerate(("退款中", "退款关闭"), 1):
        desk.bring(f"{HEADINGS},更新时间", f"{row(1, status, refunded='18')},2020-01-0{day} 10:00")
    assert desk.alerts(order) == ["refund_closed"]
    answer(admin, "Write it off")
    assert desk.counts() == [0, 0, 1, 0, 1]


def test_the_same_list_again_undoes_nothing_that_a_person_said(desk, admin):
    corrected, shipped, doubted = desk.order(1), desk.order(2), desk.paid(3)
    lines = (
        HEADINGS,
        row(1, "待发货", "17"),
        row(2, "待收货", "18", "中通", "001"),
        row(3, "已取消"),
    )
    paste(admin, "orders", *lines)
    press(admin, desk.page(corrected), "Save the order", total_price="16.50")
    press(admin, desk.tab("ship"), "Make the shipments file")
    press(admin, desk.page(shipped), "Remove")
    press(admin, desk.page(doubted), "It is right as recorded")
    before = desk.orders_and_tasks()
    desk.bring(*lines)
    assert desk.orders_and_tasks() == before
    assert [state(desk, order)[1:] for order in (corrected, shipped)] == [
        (1650, 0, []),
        (1800, 0, []),
    ]
    assert asked(admin) == []


@pytest.mark.parametrize(("button", "total"), [("as it stands", 1600), ("file is right", 1700)])
def test_an_amount_that_changes_back_is_asked_about_once(desk, admin, button, total):
    order = desk.order(1)
    for amount in ("17", "16", "17"):
        desk.bring(HEADINGS, row(1, "待付款", amount))
    assert (state(desk, order)[1], desk.alerts(order)) == (1600, ["list_differs"])
    answer(admin, button)
    desk.bring(HEADINGS, row(1, "待付款", "17"))
    assert (state(desk, order)[1], asked(admin)) == (total, [])


def test_a_list_that_its_times_show_to_be_older_puts_back_no_amount(desk, admin, time_machine):
    order, headings = desk.order(1), f"{HEADINGS},更新时间"
    older, newer = (
        f"{row(1, '待付款', n)},2020-01-0{day} 10:00" for n, day in (("17", 1), ("16", 2))
    )
    for line in (older, newer, older):
        desk.bring(headings, line)
    assert (state(desk, order)[1], asked(admin)) == (1600, [])


@pytest.mark.parametrize("each", ["25", "50"])
def test_two_rows_of_one_order_come_to_its_total(desk, admin, each):
    order = desk.order(1, "50", total_price_cap="50")
    paste(admin, "orders", HEADINGS, row(1, "待发货", each), row(1, "待发货", each))
    assert state(desk, order) == ("PAID", 5000, 0, [])


def test_no_way_of_writing_a_parcel_blocks_the_list(desk, admin):
    without, with_phone = desk.paid(1), desk.paid(2)
    lines = (
        row(1, "待收货", tracking="不需要物流"),
        row(2, "待收货", tracking="SF1234567890124:1234"),
    )
    paste(admin, "orders", HEADINGS, *lines)
    assert [state(desk, order)[3] for order in (without, with_phone)] == [[], ["SF1234567890124"]]


def test_tasks_that_share_a_number_are_paid_only_if_their_amounts_add_up(desk):
    both = desk.order(1), desk.order(1, reference="SO-2")
    desk.bring(HEADINGS, row(1, "待发货", "18.00"))
    assert [desk.status(order) for order in both] == ["ORDERED", "ORDERED"]
    assert desk.alerts(both[1]) == ["cart_total"]
    desk.bring(HEADINGS, row(1, "待收货", "36.00", "中通", "001"))
    assert [state(desk, order) for order in both] == [("PAID", 1800, 0, ["001"])] * 2
    assert asked(desk.admin) == []


def test_an_order_that_nobody_authorized_stays_until_it_is_dismissed(desk, admin):
    assert number(7) in desk.bring(HEADINGS, row(7, "待付款"))
    page = desk.tab("review")
    done = press(admin, page, "Dismiss", unknown=html(page).select_one("[name=unknown]")["value"])
    assert desk.counts()[0] == 0
    page = press(admin, done, "Undo")
    press(admin, page, "Dismiss", unknown=html(page).select_one("[name=unknown]")["value"])
    desk.bring(HEADINGS, row(7, "待发货"))
    assert desk.counts()[0] == 0
    assert "which nobody authorized" in said(admin.get("/orders", {"keyword": number(7)}))


def test_an_unknown_order_leaves_when_its_buyer_reports_it(desk):
    desk.bring(HEADINGS, row(7, "待付款"))
    desk.order(7)
    assert desk.counts() == [0, 1, 0, 0, 1]


def test_an_order_that_fits_is_offered_and_a_person_decides(desk, shop, admin):
    task = desk.under_review(1, seen="17.30")
    lines = (
        row(7, "待收货", "17.30", "中通", "001"),
        row(8, "待发货", "15.00"),
        row(9, "待发货", "99"),
    )
    assert f"It fits {task.task_id}" in desk.bring(HEADINGS, *lines)
    assert shop.reread(task).status == "NEEDS_REVIEW"
    [offer] = html(admin.get(f"/tasks/{task.task_id}/review")).select("main a[href*=unknown]")
    assert number(7) in words(offer)
    press(admin, admin.get(offer["href"]), "Settle as ordered")
    assert [state(desk, o) for o in orders.of_task(task.id)] == [("PAID", 1730, 0, ["001"])]
    assert desk.counts()[0] == 2


def test_assigning_an_order_to_a_waiting_task_stops_its_purchase(desk, shop, admin):
    [task] = admin.authorized(reference="SO-1")
    desk.bring(HEADINGS, row(7, "待付款"))
    found = admin.get("/orders/unknown/1", {"keyword": "SO-1"})
    assert listed(found) == [task.task_id]
    press(admin, admin.get(html(found).select_one("td.action a")["href"]), "Settle as ordered")
    assert shop.reread(task).status == "ORDERED"
    assert desk.device("phone").claim().status_code == 204


def test_a_list_as_1688_exports_it(desk):
    two_lines, refunded, blank = desk.order(1), desk.order(2), desk.order(3)
    desk.bring(
        "订单号,货品总价(元),实付款(元),订单状态,退款状态,收货人姓名,货品标题,物流公司运单号",
        f"{number(1)},20.00,17.00,等待买家确认收货,没有申请退款,张三,袜子,中通快递(ZTO):7512345678",
        f"{number(1)},,,,,,鞋垫,",
        f"{number(2)},18.00,13.00,交易成功,退款成功,李四,袜子,",
        f"{number(3)},18.00,18.00,,,王五,袜子,001",
    )
    assert state(desk, two_lines) == ("PAID", 1700, 0, ["7512345678"])
    assert state(desk, refunded) == ("PAID", 1800, 0, [])
    assert state(desk, blank) == ("ORDERED", 1800, 0, ["001"])


def test_an_amount_that_the_list_has_lowered_by_its_refund_is_not_lowered_twice(desk):
    order = desk.paid(1)
    desk.bring(HEADINGS, row(1, "交易成功", "13.00", refunded="5.00"))
    assert state(desk, order) == ("PAID", 1800, 500, [])


def test_no_sequence_of_lists_moves_an_order_back_or_acts_twice(desk, admin):
    def bring(entries):
        with write(admin.actor(), None) as tx:
            lists.apply(tx, lists.compare(tx.actor, {e.order_number: [e] for e in entries}))

    def reached(order):
        now = desk.reread(order)
        return now.status != "UNPAID", now.status == "PAID", now.refunded, len(state(desk, now)[3])

    pick = random.Random(1).choice
    made = [desk.order(n) for n in range(25)]
    for _ in range(5):
        entries = [
            Listed(
                number(n),
                pick(["", *Progress]),
                pick([None, 1300, 1800, 2500]),
                pick([None, None, None, 500, 1800, 3000]),
                pick([[], [Tracking("", "1")], [Tracking("中通", "1"), Tracking("", "2")]]),
            )
            for n in range(28)
        ]
        before = [reached(order) for order in made]
        bring(entries)
        for order, was in zip(made, before, strict=True):
            assert all(map(operator.ge, reached(order), was))
        after = desk.orders_and_tasks()
        bring(entries)
        assert desk.orders_and_tasks() == after
