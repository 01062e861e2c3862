"""Refunds to the customer, reshipments, exchanges and returns, each to the fen."""

import pytest

from models.tasks import tasks
from tests.orders.desk import answer, asked, number, paste, press
from tests.support.shop import html, key, words

DRESS = ("A", "裙", "61.90")


@pytest.fixture
def delivered(trader):
    trader.sell(DRESS)
    trader.buy("A", "35.90")
    assert trader.ship("A", "001") == [("A", "001")]
    trader.sell(DRESS, status="已发货")


def margin(trader):
    return trader.totals().split()[-1]


def test_a_small_refund_on_a_delivered_sale_only_lowers_its_margin(trader, delivered):
    trader.sell(DRESS, status="交易成功", 售后状态="退款成功", 退款金额="5")
    assert (trader.totals(), trader.to_do()) == ("61.90 −5.00 −35.90 21.00", {})


def test_a_small_refund_before_shipping_stops_no_purchase(trader):
    trader.sell(DRESS)
    trader.owner.start([trader.task("A")])
    trader.sell(DRESS, 售后状态="退款成功", 退款金额="3")
    assert trader.to_do() == {"to_buy": 1}


def test_a_whole_refund_cancels(trader):
    trader.sell(DRESS, ("B", "裙", "61.90"))
    trader.buy("B", "35.90")
    trader.sell(DRESS, ("B", "裙", "61.90"), 售后状态="退款成功", 退款金额="61.90")
    assert (trader.task("A").status, margin(trader)) == ("CANCELED", "-35.90")
    answer(trader.owner, "I asked the supplier for a refund")
    assert trader.to_do() == {"refunds": 1}
    trader.refund("B", 35_90, 35_90)
    assert (margin(trader), trader.to_do()) == ("0.00", {})


def test_a_refund_that_was_to_end_a_changed_order_is_asked_about_if_it_is_refused(trader):
    trader.sell(DRESS)
    trader.buy("A", "35.90")
    trader.sell(DRESS, quantity="2")
    answer(trader.owner, "I asked the supplier for a refund")
    paste(trader.owner, "orders", "订单号,订单状态", f"{trader.order('A').order_number},退款关闭")
    assert trader.to_do() == {"alert.refund_closed": 1}


def test_a_refund_of_unknown_size_waits(trader):
    trader.sell(DRESS)
    trader.sell(DRESS, 售后状态="退款成功")
    assert trader.owner.start([trader.task("A")]).status_code == 422
    answer(trader.owner, "This much was refunded", "3")
    trader.sell(DRESS, 售后状态="退款成功")
    trader.buy("A", "35.90")
    assert (trader.totals(), trader.to_do()) == ("61.90 −3.00 −35.90 23.00", {})


def test_a_refund_of_unknown_size_on_a_delivered_sale_is_asked_about(trader, delivered):
    trader.sell(DRESS, status="交易成功", 售后状态="退款成功")
    assert trader.to_do() == {"alert.refund_unknown": 1}
    answer(trader.owner, "This much was refunded", "5")
    assert (margin(trader), trader.to_do()) == ("21.00", {})


def test_sending_again_is_one_more_purchase_of_the_same_sale(trader, delivered):
    trader.press("A", "Send again")
    trader.sell(DRESS, status="交易成功")
    assert (trader.to_do(), margin(trader)) == ({"ready": 1}, "26.00")
    trader.buy("A", "20")
    assert trader.rows("day") == {"2026-08-04": "6.00 61.90 0.00 0.00 55.90 0.00 1 0 0"}
    assert trader.to_do() == {}


def test_sending_again_before_the_platform_says_shipped_is_not_stopped_when_it_does(trader):
    trader.sell(DRESS)
    trader.buy("A", "35.90")
    trader.press("A", "Send again")
    trader.sell(DRESS, status="已发货")
    assert trader.to_do() == {"ready": 1}


def test_a_variant_that_was_typed_is_bought_whichever_button_is_pressed(trader, delivered):
    trader.press("A", "Send again", sold_variant="黑色 L")
    assert trader.task("A").wish != tasks.get(1, "T000001").wish


def test_a_stale_page_sends_nothing_a_third_time(shop, trader, delivered):
    page = trader.owner.get(f"/tasks/{trader.task('A').task_id}")
    press(trader.owner, page, "Send again")
    trader.buy("A", "20")
    with shop.unchanged():
        assert press(trader.owner, page, "Send again", key=key()).status_code == 409


def test_an_exchange_buys_the_other_variant_and_the_first_comes_back(trader, delivered):
    first = trader.task("A")
    trader.sell(DRESS, status="已发货", 售后状态="换货待买家收货")
    assert trader.to_do() == {"alert.exchange_asked": 1}
    assert trader.press("A", "Exchange").status_code == 422
    trader.press("A", "Exchange", sold_variant="黑色 L")
    second = trader.task("A")
    typed = second.draft.as_typed() | {"version": second.version, "color": "黑色", "size": "L"}
    assert second.size != "M"
    trader.owner.post(f"/tasks/{second.task_id}/edit", typed)
    trader.buy("A", "36")
    press(trader.owner, trader.owner.get(f"/tasks/{first.task_id}"), "Record the return")
    assert trader.to_do() == {"refunds": 1}
    press(trader.owner, trader.owner.get("/orders/1"), "All was received")
    assert (trader.totals(), trader.to_do()) == ("61.90 −71.90 +35.90 25.90", {})


def test_an_exchange_is_still_asked_for_once_the_first_goods_are_back(trader, delivered):
    trader.sell(DRESS, status="已发货", 售后状态="换货待商家发货")
    trader.press("A", "Record the return")
    assert (trader.to_do(), margin(trader)) == ({"alert.exchange_asked": 1, "refunds": 1}, "26.00")


@pytest.mark.parametrize(("button", "earned"), [("as received", "-5.90"), ("Write", "-35.90")])
def test_a_return_stays_on_today_until_it_has_come_or_is_written_off(
    trader, delivered, button, earned
):
    trader.press("A", "Record the return", refund_asked="30")
    trader.sell(DRESS, status="交易关闭", 售后状态="退款成功", 退款金额="61.90")
    assert (trader.to_do(), margin(trader)) == ({"refunds": 1}, "-35.90")
    assert "¥30.00" in words(trader.page().select_one("[data-waiting=refunds]"))
    page = trader.owner.get("/orders", {"tab": "refunds"})
    press(trader.owner, page, button, order=html(page).select_one("[name=order]")["value"])
    assert (trader.to_do(), margin(trader)) == ({}, earned)


def test_goods_that_came_back_are_not_bought_again_when_the_supplier_refunds(trader, delivered):
    assert trader.press("A", "Record the return", customer_refunded="62").status_code == 422
    trader.press("A", "Record the return", customer_refunded="55")
    trader.refund("A", 35_90, 35_90)
    assert (trader.totals(), trader.to_do()) == ("61.90 −55.00 −35.90 +35.90 6.90", {})


@pytest.mark.parametrize("status", ["换货待买家收货", "待买家退货", "补寄待商家发货", "换货成功"])
def test_the_platforms_words_for_after_the_sale_block_no_import(trader, delivered, status):
    trader.sell(DRESS, status="已发货", 售后状态=status)
    assert margin(trader) == "26.00"


@pytest.mark.parametrize("exported_after", ["the parcel", "the refund", "the second try"])
def test_shipped_stops_no_sale_whose_supplier_never_shipped(trader, exported_after):
    def export(step):
        if step == exported_after:
            trader.sell(DRESS, status="已发货")

    trader.sell(DRESS)
    trader.buy("A", "35.90")
    trader.ship("A", "001")
    export("the parcel")
    trader.refund("A", 35_90, 35_90)
    export("the refund")
    assert trader.to_do() == {"alert.unbought": 1}
    answer(trader.owner, "Try again")
    export("the second try")
    assert trader.to_do() == {"ready": 1}
    trader.buy("A", "37")
    assert (trader.ship("A", "002"), trader.to_do()) == ([], {"alert.second_parcel": 1})
    answer(trader.owner, "Send it to the platform")
    assert (trader.file(), margin(trader), trader.to_do()) == ([("A", "002")], "24.90", {})


def test_an_order_can_be_assigned_to_a_sale_that_was_shipped_before_it_was_imported(trader):
    owner = trader.owner
    trader.sell(DRESS, status="已发货")
    paste(owner, "orders", "订单号,订单状态,实付金额", f"{number(7)},交易成功,35.90")
    page = press(owner, owner.get("/orders/unknown/1", {"keyword": "A"}), "Choose")
    press(owner, page, "Settle as ordered")
    trader.sell(DRESS, status="交易成功")
    assert (trader.task("A").status, margin(trader), asked(owner)) == ("PAID", "26.00", [])


def test_an_order_can_be_assigned_to_a_draft_that_shipping_canceled(trader):
    owner = trader.owner
    trader.sell(DRESS)
    trader.sell(DRESS, status="已发货")
    paste(owner, "orders", "订单号,订单状态,实付金额", f"{number(7)},交易成功,35.90")
    found = html(owner.get("/orders/unknown/1", {"keyword": trader.task("A").task_id}))
    press(owner, owner.get(found.select_one("td.action a")["href"]), "Settle as ordered")
    assert (trader.task("A").status, margin(trader), asked(owner)) == ("PAID", "26.00", [])
