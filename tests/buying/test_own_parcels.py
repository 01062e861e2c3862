import pytest

from models.maintenance import checking
from models.orders import own_parcels
from models.orders.tables import Order, Parcel
from tests.support import phones
from tests.support.buyers import CART_NUMBER, ELSEWHERE, buy, for_one_customer, send
from tests.support.shop import html, words

PASTED = "中通快递 75312345678901 复制\n收货地址：王小明 13800138000\n订单编号 4012345678901234567"
SECOND = "5" * 19


def pay(admin, number):
    ticks = [f"{o.id}:{o.version}" for o in Order.select().where(Order.order_number == number)]
    assert admin.post("/orders/mark", {"order": ticks, "payment": "PAID"}).status_code == 302


def listed(page):
    return [words(each) for each in html(page).select(".parcel .id")]


def parcels():
    return [(p.order_id, p.carrier, p.tracking_number) for p in Parcel.select().order_by(Parcel.id)]


@pytest.fixture
def buyer(shop, admin):
    """Has two paid orders, of which the first is a cart."""
    buyer = shop.person("buyer")
    for_one_customer(admin, ["10", "20"]), for_one_customer(admin, ["20"], ELSEWHERE)
    for number in (CART_NUMBER, SECOND):
        buy(buyer, number), pay(admin, number)
    return buyer


def test_one_paste_gives_every_task_of_an_order_its_parcel(shop, buyer):
    page = buyer.get("/buy")
    assert listed(page) == [CART_NUMBER, SECOND]
    assert "Without a parcel: 2" in page.text
    following = send(buyer, page, "/parcels/", tracking_number=PASTED)
    assert ("中通快递 75312345678901 was added" in following.text, listed(following)) == (
        True,
        [SECOND],
    )
    assert parcels() == [(order, "中通快递", "75312345678901") for order in (1, 2)]
    with shop.unchanged():
        assert send(buyer, page, "/parcels/", tracking_number=PASTED).status_code == 200
        assert buyer.post("/buy/parcels/1", {"tracking_number": "75000000001"}).status_code == 409
    assert checking.faults() == []


def test_a_buyer_has_only_their_own_paid_orders(shop, admin, clerk, buyer):
    for_one_customer(admin, ["20"])
    buy(buyer, "6" * 19)
    assert (listed(buyer.get("/buy")), listed(clerk.get("/buy"))) == ([CART_NUMBER, SECOND], [])
    with shop.unchanged():
        assert clerk.post("/buy/parcels/1", {"tracking_number": PASTED}).status_code == 404
        assert buyer.post("/buy/parcels/4", {"tracking_number": PASTED}).status_code == 409


@pytest.mark.parametrize("pasted", ["", "已发货", CART_NUMBER, "75312345678901 75312345678902"])
def test_a_text_without_one_tracking_number_is_refused_at_its_own_field(shop, buyer, pasted):
    with shop.unchanged():
        page = html(send(buyer, buyer.get("/buy"), "/parcels/3", tracking_number=pasted))
    [invalid] = page.select("[aria-invalid]")
    assert invalid.find_parent("form")["action"] == "/buy/parcels/3"
    assert page.select(page.select_one("#refusal a")["href"]) == [invalid]


def test_the_last_customers_parcel_is_queried_once(shop, buyer):
    following = send(buyer, buyer.get("/buy"), "/parcels/", tracking_number=PASTED)
    with shop.unchanged():
        queried = send(buyer, following, "/parcels/", tracking_number=PASTED)
    assert "Is it still the last one that you copied?" in queried.text
    send(buyer, queried, "/parcels/", tracking_number=PASTED)
    assert len(parcels()) == 3


def test_the_list_goes_on_after_an_order_and_keeps_those_passed_over(buyer, monkeypatch):
    monkeypatch.setattr(own_parcels, "PAGE", 2)
    first = buyer.get("/buy/parcels")
    second = buyer.get(html(first).select_one("[rel=next]")["href"])
    assert (listed(first), listed(second)) == ([CART_NUMBER], [SECOND])
    done = send(buyer, second, "/parcels/", tracking_number="75312345678901")
    assert ("asked for its carrier" in done.text, listed(done)) == (True, [])
    assert listed(buyer.get("/buy/parcels")) == [CART_NUMBER]


def test_a_paired_phone_adds_a_parcel_with_a_task_in_hand(shop, owner):
    phones.let_phones_in(shop)
    phone = phones.paired(owner)
    for_one_customer(owner, ["20"]), for_one_customer(owner, ["20"], ELSEWHERE)
    buy(phone), pay(owner, CART_NUMBER)
    in_hand = html(phone.get("/buy", follow_redirects=True))
    page = phone.get(in_hand.select_one(".own a[href*=parcels]")["href"])
    send(phone, page, "/parcels/", tracking_number="SF1234567890123")
    assert parcels() == [(1, "顺丰速运", "SF1234567890123")]
