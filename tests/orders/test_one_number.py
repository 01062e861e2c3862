"""One order number: for one cart, by mistake for two customers, and as people paste it."""

import pytest

from models import clock
from models.orders import orders
from tests.orders.desk import answer, asked, number, paste, press
from tests.orders.test_lists import HEADINGS, row, state
from tests.orders.test_paying import cards
from tests.support.shop import COMPLETE, html, listed, words

HOME, ELSEWHERE = (
    "测试甲 13800000001 浙江省杭州市示例路1号",
    "测试乙 13800000002 江苏省南京市示例路2号",
)


@pytest.fixture
def cart(desk):
    return desk.order(1, "18", ship_to=HOME), desk.order(1, "9", reference="SO-2", ship_to=HOME)


def report(buyer, order_number, total_price="18"):
    url = buyer.post("/buy").location
    buyer.post(f"{url}/fence", COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"})
    typed = {"order_number": order_number, "total_price": total_price}
    return buyer.post(f"{url}/ordered", typed)


def test_a_carts_total_is_shared_to_the_fen_and_its_parcel_reaches_each_task(desk, admin, cart):
    paste(admin, "orders", HEADINGS, line := row(1, "待收货", "25.00", "中通", "001"))
    shared = [("PAID", 1667, 0, ["001"]), ("PAID", 833, 0, ["001"])]
    assert ([state(desk, order) for order in cart], asked(admin)) == (shared, [])
    desk.bring(HEADINGS, line)
    assert [state(desk, order) for order in cart] == shared
    desk.bring(HEADINGS, row(1, "退款成功", "25.00", refunded="25"))
    assert [state(desk, order)[:3] for order in cart] == [
        ("FAILED", 1667, 1667),
        ("FAILED", 833, 833),
    ]


def test_a_part_refund_of_a_cart_is_asked_of_each_task(desk, admin, cart):
    desk.bring(HEADINGS, row(1, "交易成功", "27", refunded="4"))
    assert [desk.alerts(order) for order in cart] == [["listed_refund"]] * 2
    answer(admin, "Record this amount", "4")
    answer(admin, "It is right as recorded")
    desk.bring(HEADINGS, row(1, "交易成功", "27", refunded="4"))
    assert ([state(desk, order)[2] for order in cart], asked(admin)) == ([400, 0], [])
    desk.bring(HEADINGS, row(1, "交易成功", "27", refunded="7"))
    assert [desk.alerts(order) for order in cart] == [["listed_refund"]] * 2


def test_a_cart_that_cost_far_less_is_shared_once_an_admin_has_said_so(desk, admin, cart):
    desk.bring(HEADINGS, line := row(1, "待发货", "18"))
    answer(admin, "They are one order")
    desk.bring(HEADINGS, line)
    assert [state(desk, order)[:2] for order in cart] == [("PAID", 1200), ("PAID", 600)]


def test_another_customers_number_is_queried_and_then_an_alert(desk, admin, clerk):
    first = desk.order(1, ship_to=HOME)
    [task] = admin.authorized(reference="SO-2", ship_to=ELSEWHERE)
    queried = report(clerk, number(1))
    assert (queried.status_code, orders.of_task(task.id)) == (422, [])
    press(clerk, queried, "Record it as it is")
    assert asked(admin) == [("repeated_number", task.task_id)]

    press(admin, desk.tab("pay"), "Mark 1 as paid")
    desk.bring(HEADINGS, line := row(1, "待收货", "18", "中通", "001"))
    assert state(desk, orders.of_task(task.id)[0]) == ("ORDERED", 1800, 0, [])
    answer(admin, "It was never ordered")
    assert asked(admin) == [("unbought", task.task_id)]
    desk.bring(HEADINGS, line)
    assert state(desk, first) == ("PAID", 1800, 0, ["001"])


def test_correcting_a_repeated_number_ends_its_alert(desk, admin):
    desk.order(1, ship_to=HOME)
    second = desk.order(1, reference="SO-2", ship_to=ELSEWHERE)
    press(admin, desk.page(second), "Save the order", order_number=f"订单编号：{number(2)} 复制")
    assert (desk.reread(second).order_number, asked(admin)) == (number(2), [])


def test_a_total_above_the_cap_is_queried_and_then_not_paid_with_the_rest(desk, admin, clerk):
    [task] = admin.authorized()
    queried = report(clerk, number(1), "180")
    assert (queried.status_code, orders.of_task(task.id)) == (422, [])
    press(clerk, queried, "Record it as it is")
    assert "as paid, ¥" not in desk.tab("pay").text
    answer(admin, "It is right as recorded")
    assert "Mark 1 as paid, ¥180.00" in desk.tab("pay").text


def test_settle_picks_the_number_and_knows_the_total_and_the_deadline(desk, admin, clerk):
    task = desk.under_review(1, seen="17.30")
    page = admin.get(f"/tasks/{task.task_id}/review")
    press(admin, page, "Settle as ordered", order_number=f"订单编号：{number(1)} 复制")
    desk.bring(HEADINGS, row(1, "待付款", "17.30"))
    [order] = orders.of_task(task.id)
    assert (order.order_number, order.total_price) == (number(1), 1730)
    assert order.pay_by > clock.now()
    assert desk.counts() == [0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("choice", "spent"), [({}, [(7, 1750)]), ({"another": "yes"}, [(1, 1800), (7, 1750)])]
)
def test_a_stray_order_for_a_paid_task_is_first_taken_for_a_mistyped_number(
    desk, admin, choice, spent
):
    order = desk.paid(1)
    desk.bring(HEADINGS, row(7, "待收货", "17.50", "中通", "001"))
    page = admin.get(f"/tasks/{order.task.task_id}/review", {"unknown": 1})
    press(admin, page, "Settle as ordered", **choice)
    its = orders.of_task(order.task_row)
    assert [(o.order_number, o.total_price) for o in its] == [(number(n), t) for n, t in spent]
    assert state(desk, its[-1]) == ("PAID", 1750, 0, ["001"])
    assert desk.alerts(order) == ["another_order"] * bool(choice)


def test_a_canceled_stray_order_fits_no_task(desk, admin):
    task = desk.under_review(1)
    assert "It fits" not in desk.bring(HEADINGS, row(7, "已取消"))
    for page in (desk.tab("review"), admin.get(f"/tasks/{task.task_id}/review")):
        assert "fits" not in words(html(page).main)
    assert listed(admin.get("/orders/unknown/1")) == []


def test_each_buyer_has_a_subtotal_for_each_marketplace(desk, admin, clerk):
    for n, total in enumerate(("18", "17")):
        admin.authorized(goods=f"https://detail.1688.com/offer/{COMPLETE['goods']}.html")
        report(clerk, f"401234567890123456{n}", total)
    admin.authorized()
    report(clerk, number(1), "16")
    page = desk.tab("pay")
    assert [card.partition(" Orders")[0] for card in cards(page)] == [
        "clerk · 1688 ¥35.00",
        "clerk · Pinduoduo ¥16.00",
    ]
    assert listed(press(admin, page, "Mark 2 as paid, ¥35.00")) == ["T000003"]
