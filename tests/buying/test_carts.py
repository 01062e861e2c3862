import pytest

from models import database, money
from models.maintenance import checking
from models.orders import orders
from models.sales import stopping
from models.tasks import alerts
from tests.support.buyers import (
    CART_NUMBER,
    ELSEWHERE,
    HOME,
    TAOBAO,
    buy,
    for_one_customer,
    send,
    shown,
)
from tests.support.shop import html, key, race, words


@pytest.fixture
def buyer(shop):
    yield shop.person("buyer")
    assert checking.faults() == []


@pytest.fixture
def cart(admin):
    return for_one_customer(admin)


def statuses(shop, some):
    return [shop.reread(task).status for task in some]


def totals(some):
    return [order.total_price for task in some for order in orders.of_task(task.id)]


def alone(buyer, page, at):
    return buyer.get(html(page).select("a[href*=alone]")[at]["href"])


def test_one_customers_tasks_take_one_permission_and_one_number(shop, admin, buyer, cart):
    [other] = for_one_customer(admin, ["10"], ELSEWHERE)
    page = buyer.post("/buy", follow=True)
    assert shown(page) == [task.task_id for task in cart]
    with shop.unchanged():
        assert "above the cap of ¥60.00" in send(buyer, page, "/fence", total_price="60.01").text
        assert send(buyer, page, "/fence", total_price="0.02").status_code == 422

    permitted = send(buyer, page, "/fence", total_price="59.99")
    assert "You may submit" in permitted.text
    assert statuses(shop, cart) == ["SUBMITTING"] * 3
    following = send(buyer, permitted, "/ordered", order_number=f"订单号 {CART_NUMBER} 复制")
    assert "The order for T000001, T000002, T000003 was recorded" in following.text
    assert shown(following) == [other.task_id]
    assert (statuses(shop, cart), totals(cart)) == (["ORDERED"] * 3, [9_99, 20_00, 30_00])
    assert alerts.stopping(cart) == {}
    with shop.unchanged():
        assert shown(send(buyer, permitted, "/ordered", order_number=CART_NUMBER)) == [
            other.task_id
        ]


@pytest.mark.parametrize("caps", [[1000] * 3, [1, 1, 1, 1, 100, 100], [7, 1990, 333, 333]])
def test_no_share_of_a_total_within_the_caps_is_above_its_own(caps):
    for total in range(len(caps), sum(caps) + 1):
        shares = money.share(total, caps)
        assert sum(shares) == total
        assert all(0 < share <= cap for share, cap in zip(shares, caps, strict=True))


def test_a_cart_has_one_marketplace_and_address_and_none_is_made_for_a_device(admin, buyer, device):
    admin.authorized(2, ship_to=HOME)
    admin.authorized(2, goods=TAOBAO.format(1))
    admin.authorized(goods="https://detail.1688.com/offer/724851306417.html", ship_to=HOME)
    for_one_customer(admin, ["10"] * 12)
    claimed = device.post("/device/claims", {"claim_key": key(), "marketplaces": ["taobao"]})
    assert claimed.json["task_id"] == "T000003"
    sizes = []
    for _ in range(6):
        sizes.append(len(shown(page := buyer.post("/buy", follow=True))))
        send(buyer, page, "/put-back")
    assert sizes == [1, 1, 1, 1, 10, 2]


def test_two_phones_get_one_permission_between_them(shop, buyer, cart):
    page = buyer.post("/buy", follow=True)
    phones = (buyer, shop.person("buyer"))
    answers = race(
        *[
            lambda p=p: send(p, page, "/fence", total_price="50", csrf_token=p.csrf_token)
            for p in phones
        ]
    )
    assert sorted("You may submit" in each.text for each in answers) == [False, True]
    assert [action for action, *_ in shop.audit()].count("task.fenced") == 1


def test_a_task_that_the_gate_refuses_leaves_all_without_permission(shop, buyer, cart):
    page = buyer.post("/buy", follow=True)
    database.execute("UPDATE task SET wish = 'another' WHERE id = ?", cart[1].id)
    again = send(buyer, page, "/fence", total_price="30")
    assert statuses(shop, cart) == ["CLAIMED", "DRAFT", "CLAIMED"]
    assert shown(again) == ["T000001", "T000003"]
    assert "no longer all together" in again.text
    assert html(again).select_one("#total_price")["value"] == ""
    assert "Withdrawn" in words(html(again).select_one(".left-out"))


@pytest.mark.parametrize("at", [0, 1])
@pytest.mark.parametrize(
    ("action", "typed", "status"),
    [("/put-back", {}, "PENDING"), ("/not-ordered", {"trouble": "sold_out"}, "DRAFT")],
)
def test_one_task_can_leave_the_cart(shop, buyer, cart, at, action, typed, status):
    stale = buyer.post("/buy", follow=True)
    rest = send(buyer, alone(buyer, stale, at), action, **typed)
    gone = cart.pop(at)
    assert shown(rest) == [task.task_id for task in cart]
    with shop.unchanged():
        assert "no longer all together" in send(buyer, stale, "/fence", total_price="30").text
    send(buyer, send(buyer, rest, "/fence", total_price="30"), "/ordered", order_number=CART_NUMBER)
    assert (statuses(shop, cart), sum(totals(cart)), totals([gone])) == (["ORDERED"] * 2, 30_00, [])
    assert shop.reread(gone).status == ("CLAIMED" if status == "PENDING" else status)


def test_a_task_with_its_own_permission_is_not_permitted_again_with_the_rest(shop, buyer, cart):
    stale = buyer.post("/buy", follow=True)
    permitted = send(buyer, alone(buyer, stale, 1), "/fence", total_price="20")
    assert shown(permitted) == shown(buyer.get("/buy", follow_redirects=True)) == ["T000002"]
    with shop.unchanged():
        assert "You may submit" not in send(buyer, stale, "/fence", total_price="50").text
    assert shown(send(buyer, permitted, "/ordered", order_number=CART_NUMBER)) == [
        "T000001",
        "T000003",
    ]


def test_a_cart_that_the_marketplace_split_gets_a_number_for_each_part(shop, buyer, cart):
    permitted = send(buyer, buyer.post("/buy", follow=True), "/fence", total_price="54")
    rest = send(buyer, alone(buyer, permitted, 2), "/ordered", order_number="5" * 19)
    with shop.unchanged():
        send(buyer, permitted, "/ordered", order_number=CART_NUMBER)
    send(buyer, rest, "/ordered", order_number=CART_NUMBER)
    assert totals(cart) == [9_00, 18_00, 27_00]
    assert [shop.reread(task).order_numbers for task in cart] == [*[CART_NUMBER] * 2, "5" * 19]


def test_a_sale_canceled_after_the_permission_is_marked_in_the_cart(admin, buyer, cart):
    send(buyer, buyer.post("/buy", follow=True), "/fence", total_price="54")
    stopping.stop(admin.actor(), key(), [cart[1].task_id])
    page = html(buyer.get("/buy", follow_redirects=True))
    assert [bool(each.select(".danger")) for each in page.select(".goods")] == [False, True, False]


def test_a_whole_cart_can_be_in_doubt_or_reported_late(shop, time_machine, admin, buyer, cart):
    second = for_one_customer(admin, ship_to=ELSEWHERE)
    permitted = send(buyer, buyer.post("/buy", follow=True), "/fence", total_price="54")
    following = send(buyer, permitted, "/not-ordered", reason="卡住了", unknown="")
    assert statuses(shop, cart) == ["NEEDS_REVIEW"] * 3
    permitted = send(buyer, following, "/fence", total_price="54")
    time_machine.advance(3600)
    send(buyer, permitted, "/ordered", order_number=CART_NUMBER)
    assert statuses(shop, second) == ["ORDERED"] * 3


def test_another_buyers_attempt_cannot_be_added(shop, admin, clerk, buyer):
    for_one_customer(admin, ["10"]), for_one_customer(admin, ["90"], ELSEWHERE)
    page, theirs = buyer.post("/buy", follow=True), clerk.post("/buy").location.rpartition("/")[2]
    with shop.unchanged():
        send(buyer, page, "/fence", total_price="50", **{"with": theirs})


def test_the_last_customers_number_is_queried_once_and_is_then_an_alert(shop, admin, buyer, cart):
    second = for_one_customer(admin, ship_to=ELSEWHERE)
    permitted = send(buyer, buy(buyer), "/fence", total_price="54")
    with shop.unchanged():
        odd = send(buyer, permitted, "/ordered", order_number="复制")
        queried = send(buyer, odd, "/ordered", order_number=CART_NUMBER)
    assert "Is it still the last one that you copied?" in queried.text
    assert "for an admin to look at" in send(buyer, queried, "/ordered").text
    found = alerts.stopping([*cart, *second])
    assert {row: [each.code for each in its] for row, its in found.items()} == {
        task.id: ["repeated_number"] for task in second
    }


@pytest.mark.parametrize("caps", [["60"], ["10", "20", "30"]])
def test_a_total_above_the_cap_is_queried_once_and_is_then_an_alert(shop, admin, buyer, caps):
    made = for_one_customer(admin, caps)
    permitted = send(buyer, buyer.post("/buy", follow=True), "/fence", total_price="54")
    with shop.unchanged():
        queried = send(buyer, permitted, "/ordered", order_number=CART_NUMBER, total_price="66")
    assert "above the cap of ¥60.00" in queried.text
    assert "for an admin to look at" in send(buyer, queried, "/ordered").text
    assert sum(totals(made)) == 66_00
    assert {each.code for its in alerts.stopping(made).values() for each in its} == {"over_cap"}
