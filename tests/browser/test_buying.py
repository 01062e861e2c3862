"""A buyer's phone: 390 × 750, on plain HTTP, with names as long as real ones."""

import pytest
from playwright.sync_api import expect

from models import clock, database
from models.orders import orders, shipping
from tests.support.buyers import CART_NUMBER, ELSEWHERE, for_one_customer
from tests.support.pages import assert_accessible

PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}
NUMBER = "260804-123456789012345"
LONG = {
    "title": "2026新款夏季法式复古碎花连衣裙女收腰显瘦气质温柔风小个子长裙 海边度假沙滩裙",
    "color": "【升级加厚款】雾霾蓝色碎花+腰带（现货速发）",
    "size": "XL【建议120-135斤】",
    "ship_to": "欧阳晓晓 13800138000\n广东省深圳市南山区粤海街道高新南七道数字技术园A3栋1201室",
    "note": "不要放价格单，周末前送到",
    "total_price_cap": "1299.50",
}


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollHeight") == 750
    assert_accessible(page)


@pytest.mark.parametrize("locale", ["zh-CN", "en-GB"])
def test_an_order_is_four_taps_and_no_step_scrolls(shop, admin, open_page, locale):
    first, second, third = admin.authorized(3, **LONG)
    database.execute("UPDATE task SET ship_by = ?", clock.now() + 5 * clock.HOUR)
    page = open_page(shop.person("buyer"), "/buy", locale=locale, **PHONE)
    page.add_init_script("delete Navigator.prototype.clipboard")  # As on plain HTTP.
    primary = page.locator("main .primary")
    primary.tap()
    expect(page.locator(".in-hand")).to_contain_text(first.task_id)
    assert_fits(page)

    page.locator("[data-copy]").tap()
    product = page.locator(".in-hand a")
    expect(product).to_have_attribute("href", first.link)
    # No test goes to the marketplace.
    product.evaluate("link => link.addEventListener('click', event => event.preventDefault())")
    product.tap()
    page.keyboard.type("1280")
    primary.tap()
    expect(page.locator("#order_number")).to_be_focused()
    assert_fits(page)
    page.keyboard.insert_text(f"订单编号：{NUMBER} 复制")
    primary.tap()

    expect(page.locator(".in-hand")).to_contain_text(second.task_id)
    assert_fits(page)
    [order] = orders.of_task(first.id)
    assert (order.order_number, order.total_price) == (NUMBER, 1280_00)

    # The steps that something has gone wrong in must fit too.
    page.locator("#total_price").fill("1300")
    primary.tap()
    expect(page.locator("#refusal")).to_be_focused()
    assert_fits(page)
    page.locator("#total_price").fill("1280")
    primary.tap()
    expect(page.locator("#order_number")).to_be_focused()
    page.keyboard.press("Control+V")
    expect(page.locator("#order_number")).to_have_value(LONG["ship_to"].replace("\n", " "))
    primary.tap()
    expect(page.locator("#refusal")).to_be_focused()
    assert_fits(page)
    primary.tap()

    expect(page.locator(".in-hand")).to_contain_text(third.task_id)
    page.locator("#total_price").fill("1400")
    page.locator("[value=price_too_high]").tap()
    page.wait_for_url("**/buy")
    assert_fits(page)
    assert shop.reread(third).price_seen == 1400_00


def test_a_double_tap_on_ask_to_submit_shows_the_permission(shop, admin, open_page):
    admin.authorized()
    page = open_page(shop.person("buyer"), "/buy", **PHONE)
    page.get_by_role("button", name="Take the next task").tap()
    page.get_by_label("Checkout total").fill("18")
    network = page.context.new_cdp_session(page)
    slow = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.enable"), network.send("Network.emulateNetworkConditions", slow)
    page.get_by_role("button", name="ask to submit").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 150); }"
    )
    expect(page.get_by_text("You may submit this order once")).to_be_visible()
    assert [action for action, *_ in shop.audit()].count("task.fenced") == 1


@pytest.mark.parametrize("height", [568, 300], ids=["a small phone", "with its keyboard"])
def test_the_permission_is_in_view_wherever_the_page_is(shop, admin, open_page, height):
    admin.authorized(**LONG)
    small = PHONE | {"viewport": {"width": 320, "height": height}}
    page = open_page(shop.person("buyer"), "/buy", **small)
    page.get_by_role("button", name="Take the next task").tap()
    page.get_by_label("Checkout total").fill("18")
    page.get_by_role("button", name="ask to submit").tap()
    expect(page.locator("#order_number")).to_be_focused()
    expect(page.locator("#order_number")).to_be_in_viewport(ratio=1)
    for scroll in ("", "scrollTo(0, 0)", "scrollTo(0, 9999)"):
        page.evaluate(f"() => {{ {scroll} }}")
        expect(page.locator("#permission")).to_be_in_viewport(ratio=0.99)


def test_a_cart_is_one_tap_more_for_each_product_and_its_parcel_one_paste(shop, admin, open_page):
    cart = for_one_customer(admin)
    for_one_customer(admin, ["20"], ELSEWHERE)
    page = open_page(shop.person("buyer"), "/buy", **PHONE)
    primary = page.locator("main .primary")
    primary.tap()
    expect(page.locator(".goods")).to_have_count(3)
    assert_accessible(page)
    page.locator("[data-copy]").tap()
    for product in page.get_by_role("link", name="Open the product").all():
        product.evaluate("link => link.addEventListener('click', event => event.preventDefault())")
        product.tap()
    page.keyboard.type("54")
    primary.tap()
    expect(page.locator("#order_number")).to_be_focused()
    expect(page.locator("#permission")).to_be_in_viewport(ratio=0.99)
    page.keyboard.insert_text(CART_NUMBER)
    primary.tap()
    expect(page.locator(".goods")).to_have_count(1)
    assert [shop.reread(task).order_numbers for task in cart] == [CART_NUMBER] * 3

    admin.post("/orders/mark", {"order": ["1:1", "2:1", "3:1"], "payment": "PAID"})
    page.reload()
    page.get_by_role("link", name="Without a parcel").tap()
    expect(page.locator("textarea")).to_be_focused()
    assert_accessible(page)
    page.keyboard.insert_text("圆通速递 YT1234567890123 复制")
    page.get_by_role("button", name="Add the parcel").tap()
    expect(page.get_by_text("圆通速递 YT1234567890123 was added")).to_be_visible()
    assert len(shipping.parcels_of([1, 2, 3])) == 3
