import pytest

from models import addresses, clock
from models.orders import flags, orders
from models.sales import stopping
from tests.support.shop import COMPLETE, html, key, race, words

SEEN = {"goods_id": COMPLETE["goods"], "color": "黑色", "size": "M", "quantity": "2"}
NUMBER = "260804-123456789012345"
ADDRESS = "王小明 13800138000\n浙江省杭州市西湖区文三路 90 号"


@pytest.fixture
def buyer(shop):
    return shop.person("buyer")


def permitted(person, attempt=None, **seen):
    attempt = attempt or person.post("/buy").location
    answer = person.post(f"{attempt}/fence", SEEN | {"total_price": "18"} | seen)
    assert answer.status_code == 302
    return attempt


def record(person, attempt, number=NUMBER, **typed):
    return person.post(f"{attempt}/ordered", {"order_number": number, "total_price": "18", **typed})


def sent_by(form):
    return {field["name"]: field.get("value", "") for field in form.select("input")}


def task_at(person, attempt):
    return words(html(person.get(attempt)).select_one(".in-hand .id")).split()[-1]


def test_a_reload_a_resend_or_a_new_sign_in_leads_to_the_attempt_in_hand(shop, admin, clerk):
    admin.authorized(2)
    attempt = clerk.post("/buy").location
    assert clerk.post("/buy").location == shop.person("clerk").get("/buy").location == attempt
    assert admin.get(attempt).status_code == 404
    assert admin.post("/buy").location != attempt


def test_the_permission_is_shown_once(shop, admin, clerk):
    admin.authorized()
    attempt = clerk.post("/buy").location
    first = clerk.post(f"{attempt}/fence", SEEN | {"total_price": "19元"}, follow=True)
    with shop.unchanged():
        other_tab = clerk.post(f"{attempt}/fence", SEEN | {"total_price": "19元"})
        assert clerk.post(f"{attempt}/put-back").status_code == other_tab.status_code == 409
    assert "You may submit" in first.text
    for again in (other_tab, clerk.get(attempt)):
        assert "You may submit" not in again.text
        assert "Look at your unpaid orders before you order" in again.text


def test_a_double_tap_shows_the_permission_but_another_phone_does_not(shop, admin, buyer):
    admin.authorized()
    url, form = buyer.post("/buy").location + "/fence", SEEN | {"total_price": "19", "_once": key()}
    form["key"] = None
    taps = race(
        *[lambda tab=tab: tab.post(url, form, follow=True) for tab in (buyer, buyer.twin())]
    )
    assert all("You may submit" in tap.text for tap in taps)
    assert [action for action, *_ in shop.audit()].count("task.fenced") == 1

    resent = shop.person("buyer").post(url, form, follow=True)
    assert (resent.status_code, "You may submit" in resent.text) == (409, False)


def test_a_task_that_is_put_back_goes_to_the_next_buyer(shop, admin, clerk, device):
    [task] = admin.authorized()
    attempt = clerk.post("/buy").location
    clerk.post(f"{attempt}/put-back")
    work = device.claim().json
    assert clerk.post(f"{attempt}/put-back").status_code == 302
    assert (work["task_id"], device.fence(work).status_code) == (task.task_id, 200)


def test_putting_back_never_sticks_on_one_task_and_new_tasks_come_first(admin, buyer):
    def take_and_put_back():
        attempt = buyer.post("/buy").location
        buyer.post(f"{attempt}/put-back")
        return int(task_at(buyer, attempt)[1:])

    admin.authorized(3)
    assert [take_and_put_back() for _ in range(7)] == [1, 2, 3, 1, 2, 3, 1]
    admin.authorized()
    assert [take_and_put_back() for _ in range(3)] == [4, 2, 3]


def test_a_revoked_task_is_not_said_to_be_put_back(shop, admin, buyer):
    admin.authorized()
    attempt = buyer.post("/buy").location
    admin.post("/batches/1/revoke")
    with shop.unchanged():
        answer = buyer.post(f"{attempt}/put-back", follow=True)
    assert "The authorization was revoked" in answer.text
    assert "was put back" not in answer.text


def test_an_order_opens_the_next_task_of_the_same_goods_while_devices_keep_their_order(
    admin, buyer, device
):
    other = {"goods": "111111111111"}
    for typed in ({}, other, {"goods": f"https://item.taobao.com/item.htm?id={SEEN['goods_id']}"}):
        admin.authorized(**typed)
    admin.authorized(2)
    first = permitted(buyer)
    second = record(buyer, first).location
    assert task_at(buyer, second) == "T000004"
    assert buyer.get(record(buyer, first).location).location == second  # A double tap.
    assert device.claim().json["task_id"] == "T000002"
    third = record(buyer, permitted(buyer, second), NUMBER[:-1] + "6").location
    last = record(buyer, permitted(buyer, third), NUMBER[:-1] + "7").location
    assert [task_at(buyer, each) for each in (third, last)] == ["T000005", "T000003"]


def test_an_order_is_recorded_while_buying_is_paused(shop, admin, buyer):
    first, second = admin.authorized(2)
    attempt = permitted(buyer)
    admin.post("/pause")
    assert record(buyer, attempt).location == "/buy"
    assert [shop.reread(task).status for task in (first, second)] == ["ORDERED", "PENDING"]


@pytest.mark.parametrize(
    ("goods", "pasted", "number"),
    [
        ("724851306417", f"订单编号：{NUMBER} 复制", NUMBER),
        ("724851306417", f"待付款 订单编号:{NUMBER}复制 下单时间：2026-08-04 10:00 " * 3, NUMBER),
        ("724851306417", "２６０８０４ — １２３４５６７８９０１２３４５ 复制", NUMBER),
        (
            "https://detail.1688.com/offer/724851306417.html",
            f"订单号 4012345678901234567｜复制 支付宝交易号 {'2' * 28} 13800138000",
            "4012345678901234567",
        ),
    ],
)
def test_the_number_is_picked_out_of_what_was_pasted(admin, buyer, goods, pasted, number):
    [task] = admin.authorized(goods=goods)
    assert record(buyer, permitted(buyer), pasted).status_code == 302
    assert [order.order_number for order in orders.of_task(task.id)] == [number]


@pytest.mark.parametrize(
    ("typed", "stored", "flag"),
    [
        ({"number": "4012345678901234567"}, "4012345678901234567", "odd_number"),
        ({"number": f"{NUMBER} {NUMBER[:-1]}6"}, f"{NUMBER} {NUMBER[:-1]}6", "odd_number"),
        ({"number": "买" * 500}, "买" * 64, "odd_number"),
        ({"number": ADDRESS.replace("\n", " ")}, "?T000001", "odd_number"),
        ({"pay_by": "2020-01-01T10:00"}, NUMBER, "past_deadline"),
    ],
)
def test_a_slip_is_queried_once_and_then_flagged(shop, admin, buyer, typed, stored, flag):
    [task] = admin.authorized(ship_to=ADDRESS)
    attempt = permitted(buyer)
    with shop.unchanged():
        form = html(record(buyer, attempt, **typed)).select_one("form:has([name=queried])")
    assert form.select_one("[aria-invalid]")["value"] == next(iter(typed.values()))
    assert "for an admin to look at" in buyer.post(form["action"], sent_by(form), follow=True).text
    [order] = orders.of_task(task.id)
    assert (order.order_number, flags.of([order])[order.id]) == (stored, [flag])


def test_the_deadline_comes_from_the_shop_unless_the_buyer_changes_it(
    shop, time_machine, admin, buyer
):
    time_machine.set("2030-08-04T10:00:30+08:00")
    admin, buyer = shop.person("admin"), shop.person("buyer")
    made = admin.authorized(3)
    record(buyer, permitted(buyer))
    with shop.unchanged():
        assert admin.post("/buy/time-to-pay", {"minutes_to_pay": "0"}).status_code == 422
    admin.post("/buy/time-to-pay", {"minutes_to_pay": "30"})
    attempt = permitted(buyer)
    assert html(buyer.get(attempt)).select_one("#pay_by")["value"] == "2030-08-04T10:30"
    record(buyer, attempt, NUMBER[:-1] + "6", pay_by="")
    record(buyer, permitted(buyer), NUMBER[:-1] + "7", pay_by="2030-08-04T12:00")
    assert [clock.rfc3339(orders.of_task(task.id)[0].pay_by)[:19] for task in made] == [
        "2030-08-05T02:00:00", "2030-08-04T02:30:00", "2030-08-04T04:00:00",
    ]  # fmt: skip


def test_a_buyer_has_buy_and_an_account_and_sees_only_the_customer_in_hand(admin, buyer):
    admin.authorized(ship_to=ADDRESS, note="放门卫")
    assert buyer.get("/").location == "/buy"
    attempt = buyer.post("/buy").location
    page = html(buyer.get(attempt))
    assert page.select_one("#ship-to").text == ADDRESS
    paths = {link["href"].partition("?")[0] for link in page.select("a[href^='/']")}
    assert paths == {"/buy", "/buy/tasks", "/account", "/help", "/language"}

    record(buyer, permitted(buyer, attempt))
    for url in (attempt, "/buy", "/account"):
        answer = buyer.get(url)
        assert answer.status_code == 200
        assert not any(private in answer.text for private in ("王小明", "放门卫"))


def test_an_order_can_be_owned_up_to_long_after_the_lease(shop, time_machine, admin, clerk):
    [task] = admin.authorized()
    attempt = clerk.post("/buy").location
    time_machine.advance(1799)
    assert clerk.get("/buy").location == attempt
    time_machine.advance(1)
    assert html(clerk.get("/buy")).select_one(f"a[href='{attempt}']")
    assert "I already ordered this" in clerk.get(attempt).text
    record(clerk, attempt)
    assert shop.reread(task).status == "NEEDS_REVIEW"


def test_a_mistake_is_shown_in_the_form_that_was_sent(admin, clerk):
    admin.authorized()
    attempt = clerk.post("/buy").location
    for path, typed in (("not-ordered", {"reason": "贵"}), ("ordered", {"order_number": NUMBER})):
        page = html(clerk.post(f"{attempt}/{path}", typed | {"total_price": "x"}))
        [invalid] = page.select("[aria-invalid]")
        assert invalid.find_parent("form")["action"] == f"{attempt}/{path}"
        assert all(fold.has_attr("open") for fold in invalid.find_parents("details"))
        assert page.select(page.select_one("#refusal a")["href"]) == [invalid]


@pytest.mark.parametrize("trouble", ["sold_out", "delisted", "price_too_high"])
def test_a_trouble_is_one_tap_keeps_the_total_and_stops_the_same_goods(
    shop, admin, buyer, device, trouble
):
    mine, claimed, waiting = admin.authorized(3)
    [other] = admin.authorized(goods="111111111111")
    page = html(buyer.post("/buy", follow=True))
    device.claim()
    button = page.select_one(f"form:has(#total_price) [name=trouble][value={trouble}]")
    form = sent_by(button.find_parent("form")) | {"trouble": trouble, "total_price": "25"}
    assert task_at(buyer, buyer.post(button["formaction"], form).location) == other.task_id

    mine, claimed, waiting = map(shop.reread, (mine, claimed, waiting))
    assert (mine.reason_text, mine.price_seen) == (button.text, 25_00)
    assert [task.status for task in (mine, claimed, waiting)] == ["DRAFT", "CLAIMED", "DRAFT"]
    assert admin.start([mine]).status_code == admin.start([waiting]).status_code == 422


def test_a_buyer_with_permission_is_told_when_the_sale_is_canceled(admin, buyer):
    [task] = admin.authorized()
    attempt = permitted(buyer)
    stopping.stop(admin.actor(), key(), [task.task_id])
    page = buyer.get(attempt).text
    assert ("Do not order this" in page, "You may submit" in page) == (True, False)


def test_a_trouble_after_the_permission_still_goes_to_review(shop, admin, buyer):
    made = admin.authorized(2)
    buyer.post(f"{permitted(buyer)}/not-ordered", {"reason": "", "trouble": "sold_out"})
    assert [shop.reread(task).status for task in made] == ["NEEDS_REVIEW", "DRAFT"]


def test_an_unreported_task_stays_in_reach_with_its_recipient(shop, time_machine, admin, buyer):
    [task] = admin.authorized(ship_to=ADDRESS)
    silent = permitted(buyer)
    time_machine.advance(3600)
    admin.authorized(12)
    for at in range(11):
        in_hand = record(buyer, permitted(buyer), f"{NUMBER[:-2]}{at:02}").location
    link = html(buyer.get(in_hand)).select_one(".own a")
    assert words(link) == "Not reported: 1"
    listed = html(buyer.get(link["href"]))
    assert [each["href"] for each in listed.select(".warning a")] == [silent]
    assert html(buyer.get(listed.select_one("[rel=next]")["href"])).select(
        f"details [href='{silent}']"
    )
    assert html(buyer.get(silent)).select_one("#ship-to").text == ADDRESS
    assert buyer.get(record(buyer, silent).location).location == in_hand
    assert shop.reread(task).status == "ORDERED"
    assert "王小明" not in buyer.get(silent).text


@pytest.mark.parametrize(
    ("stored", "given"),
    [
        ("王小明 {}-6893 杭州市文三路 90 号", "王小明[6893] {} 杭州市文三路 90 号[6893]"),
        (
            "王小路，{}转6893，杭州市文三路90号（东门）",
            "王小路[6893]，{}，杭州市文三路90号（东门）[6893]",
        ),
        ("杭州市文三路90号 王小明 {}-6893", "杭州市文三路90号[6893] 王小明[6893] {}"),
        ("{}-6893 王小明 杭州市文三路90号", "{} 王小明[6893] 杭州市文三路90号[6893]"),
        ("王小明【6893】 {}-6893 文三路90号[6893]", "王小明[6893] {} 文三路90号[6893]"),
        (
            "收货人：王小明\n手机：{}-6893\n地址：文三路90号",
            "收货人：王小明[6893]\n手机：{}\n地址：文三路90号[6893]",
        ),
        (
            "王小明 {0} 文三路90号[配送请拨打{0}转6893]",
            "王小明 {0} 文三路90号[配送请拨打{0}转6893]",
        ),
        ("王小明 文三路90号 {}-1201室", "王小明 文三路90号 {}-1201室"),
    ],
)
def test_a_virtual_number_is_made_to_fit_a_phone_field(admin, buyer, device, stored, given):
    made = admin.authorized(2, ship_to=stored.format("13800000000"))
    page = html(buyer.post("/buy", follow=True))
    assert page.select_one("#ship-to").text == given.format("13800000000")
    assert device.claim().json["ship_to"] == made[1].ship_to


def test_the_address_as_it_is_copied_is_never_kept_as_an_order_number(admin, buyer):
    [task] = admin.authorized(ship_to="王小明 17800001234-6893 浙江省杭州市示例路1号")
    record(buyer, permitted(buyer), addresses.for_ordering(task.ship_to), queried="")
    assert [order.order_number for order in orders.of_task(task.id)] == ["?T000001"]
