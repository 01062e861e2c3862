"""Each part of a set is bought once, and nothing for a gift."""

import pytest

from models import clock
from models.sales import deadlines
from tests.support.selling import GOODS, every, sale
from tests.support.shop import html, tick

TIE = "799999999999"
MOVED = "上海市别处路5号"
PRODUCTS = [
    ["sku", "title", "sold_variant", "part", "goods", "color", "size", "units", "unit_price_cap"],
    ["SET", "棉衬衫", "黑色;M", "上衣", GOODS, "黑", "M", 1, 20],
    ["SET", "棉衬衫", "黑色;M", "领带", TIE, "红", "无", 2, 5],
    ["GIFT", "贴纸", "", "", "", "", "", 0, ""],
]


CUFFS = ["SET", "棉衬衫", "黑色;M", "袖扣", "7888", "银", "无", 1, 3]


def a_set(**changes):
    return sale(line="1", sku="SET", **changes)


def a_gift(**changes):
    return sale(2, sku="GIFT", title="贴纸", variant="", listing="", amount="3.00", **changes)


@pytest.fixture(autouse=True)
def _products(trade):
    trade.take_products(*PRODUCTS)


def order_one(trade):
    trade.authorize()
    trade.device.ordered(trade.device.fenced(), total_price="1")


def test_each_part_is_bought_once_and_the_amount_counts_once(trade):
    trade.hear(a_set())
    assert [each[:4] for each in trade.buy()] == [(GOODS, "黑", "M", 1), (TIE, "红", "无", 2)]
    trade.hear(a_set())
    assert (trade.asked(), trade.buy(), trade.sold()) == ([], [], 5900)


def test_a_change_reaches_every_part(trade):
    trade.hear(a_set())
    trade.admin.start(every()[:1])
    trade.hear(a_set(quantity=3, street=MOVED))
    assert [(each.quantity, MOVED in each.ship_to) for each in trade.buy()] == [
        (3, True),
        (6, True),
    ]


def test_so_does_an_address_that_is_typed_into_one(trade):
    trade.hear(a_set())
    trade.admin.start(every()[:1])
    trade.edit(every()[1], ship_to=MOVED)
    assert [each.ship_to for each in trade.buy()] == [MOVED] * 2


@pytest.mark.parametrize("way", ["file", "clerk"])
def test_a_cancellation_reaches_every_part(trade, way):
    trade.hear(a_set())
    order_one(trade)
    if way == "file":
        trade.hear(a_set(status="已关闭"))
    else:
        trade.clerk.post("/tasks/stop", {"task": tick(every()[0])})
    assert (trade.asked(), trade.buy()) == (["canceled_after_order"], [])
    trade.answer("wanted")
    assert [each.goods_id for each in trade.buy()] == [TIE]


def test_only_the_part_that_failed_is_bought_again(trade):
    trade.hear(a_set())
    order_one(trade)
    trade.hear(a_set(street=MOVED))
    trade.buy()
    trade.answer("lapse")
    trade.answer("again")
    assert [(each.goods_id, MOVED in each.ship_to) for each in trade.buy()] == [(GOODS, True)]
    assert (trade.asked(), trade.sold()) == ([], 5900)


def test_a_part_that_is_added_is_bought_for_sales_that_nobody_has_begun_to_buy(trade):
    trade.hear(a_set(), sale(3, sku="SET"))
    trade.admin.start(every()[:2])
    trade.device.ordered(trade.device.fenced(), total_price="1")
    trade.take_products(PRODUCTS[0], CUFFS)
    trade.hear(a_set(), sale(3, sku="SET"))
    assert [task.reference for task in every() if task.part == "袖扣"] == [sale(3)["reference"]]


def test_that_includes_those_that_are_authorized(trade):
    trade.hear(a_set())
    trade.authorize()
    trade.take_products(PRODUCTS[0], CUFFS)
    assert [each.goods_id for each in trade.buy()] == [GOODS, TIE, "7888"]


def test_a_gift_buys_nothing_and_its_amount_counts_until_it_is_canceled(trade):
    trade.hear(a_gift())
    trade.hear(a_gift())
    assert (every(), trade.asked(), trade.sold()) == ([], ["own_stock"], 300)
    trade.hear(a_gift(status="已发货"))
    assert trade.sold() == 300
    trade.hear(a_gift(status="已关闭"))
    assert trade.sold() == 0


def test_a_parcel_from_the_shops_own_stock_goes_into_the_shipments_file(trade):
    trade.hear(a_gift(), a_gift(reference="6900000000000000777"))
    trade.answer("parcel", "中通 75012345678901")
    [question] = trade.questions()
    alert = question.select_one("[name=alert]")["value"]
    for slip in ("中通 75012345678901", "75012345678902"):
        with trade.shop.unchanged():
            sent = {"alert": alert, "answer": "parcel", f"value:{alert}": slip}
            assert trade.clerk.post("/alerts", sent).status_code == 422
    trade.answer("no_parcel")
    trade.clerk.post("/orders/shipments")
    [_, row] = trade.clerk.get("/orders/shipments/1?format=csv").text.splitlines()
    assert a_gift()["reference"] in row
    assert "75012345678901" in row
    trade.hear(a_gift())
    assert (trade.asked(), trade.sold()) == ([], 600)


def test_a_number_serves_one_customer_whether_it_was_bought_or_is_from_stock(trade):
    def ship(order, number):
        parcel = {"carrier": "中通", "tracking_number": number}
        assert trade.clerk.post(f"/orders/{order}/parcels", parcel).status_code == 302

    trade.hear(a_set(), a_gift())
    trade.buy()
    ship(1, "75012345678901")
    alert = trade.questions()[0].select_one("[name=alert]")["value"]
    with trade.shop.unchanged():
        sent = {"alert": alert, "answer": "parcel", f"value:{alert}": "中通 75012345678901"}
        refused = trade.clerk.post("/alerts", sent)
    assert html(refused).select_one("[aria-invalid]")["name"] == f"value:{alert}"
    trade.answer("parcel", "中通 75012345678902")
    ship(2, "75012345678902")
    assert trade.asked() == ["shared_parcel"]


def test_a_sale_from_stock_is_due_until_its_parcel_is_in_a_file(trade):
    def steps():
        return [*deadlines.by_step(1, None, trade.clock.now + clock.DAY + clock.HOUR)]

    trade.hear(a_gift())
    assert steps() == ["answer"]
    trade.answer("parcel", "中通 75012345678901")
    assert steps() == ["file"]
    trade.clerk.post("/orders/shipments")
    assert steps() == []


def test_an_order_is_questioned_when_its_line_becomes_a_gift(trade):
    trade.hear(a_set())
    order_one(trade)
    trade.hear(a_gift(reference=a_set()["reference"], line="1"))
    assert (trade.asked(), trade.buy()) == (["changed_after_order"], [])
    trade.answer("passed_on")
    assert trade.asked() == []


def test_what_was_sent_from_stock_is_not_bought_when_the_stock_has_run_out(trade):
    trade.hear(a_gift())
    trade.hear(a_gift(status="已发货"))
    trade.take_products(PRODUCTS[0], ["GIFT", "贴纸", "", "", TIE, "无", "无", 1, 1])
    trade.hear(a_gift(status="已发货"))
    assert (every(), trade.sold()) == ([], 300)


def test_a_product_that_becomes_a_gift_loses_its_drafts_and_gets_them_back(trade):
    trade.hear(sale(sku="A", title="袜子", listing=""))
    trade.source(goods=GOODS)
    trade.take_products(["sku", "units"], ["A", 0])
    assert (trade.buy(), trade.sold()) == ([], 5900)
    trade.take_products(["sku", "units"], ["A", 1])
    trade.hear(sale(sku="A", title="袜子", listing=""))
    assert len(trade.buy()) == 1
