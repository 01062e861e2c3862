"""A shop's day with people as buyers, and the answers to forms under axe."""

import pytest
from playwright.sync_api import expect

from tests.support import busy
from tests.support.pages import assert_accessible

PHONE = {"width": 360, "height": 740}


@pytest.mark.parametrize(
    "look",
    [{}, {"locale": "zh-CN", "color_scheme": "dark", "viewport": PHONE}],
    ids=["English, light, wide", "Chinese, dark, 360 px"],
)
def test_the_table_and_the_answers_to_forms_are_accessible(shop, open_page, look):
    busy.fill(shop)
    owner = shop.person("owner", "demo")
    page = open_page(owner, **look)
    assert_accessible(page)
    page.goto("/team?show=devices")
    page.get_by_label("Name of a new device" if not look else "新设备的名称").fill("phone-2")
    page.keyboard.press("Enter")
    expect(page.locator(".secret")).to_be_visible()
    assert_accessible(page)

    owner.post("/pause")
    for path in ("/tasks/new", "/team", "/account", "/buy"):  # Each sent empty, and refused.
        page.goto(path)
        page.locator("main .primary, form:has(#username) button").click()
        expect(page.locator("#refusal")).to_be_focused()
        assert_accessible(page)


@pytest.mark.parametrize("scripts", [True, False], ids=["with JavaScript", "without"])
def test_a_day_from_incomplete_drafts_to_paid_orders(shop, admin, clerk, open_page, scripts):
    made = shop.drafts(2, goods="https://p.pinduoduo.com/Ab3dE6gH", size="")
    phone = open_page(clerk, "/drafts", viewport=PHONE, java_script_enabled=scripts)
    desk = open_page(admin, java_script_enabled=scripts)

    def press(page, name):
        if scripts:
            assert_accessible(page)
        page.get_by_role("button", name=name).click()

    phone.get_by_label(f"Goods 夏季连衣裙 {made[0].task_id}").fill("724851306417")
    for checkbox in phone.locator("[name=task]").all():
        checkbox.check()
    phone.get_by_label("Size, where blank").fill("L")
    press(phone, "Save changes")
    expect(phone.get_by_text("Drafts changed: 2.")).to_be_visible()
    assert admin.start(map(shop.reread, made)).status_code == 200

    phone.get_by_role("link", name="Buy", exact=True).click()
    press(phone, "Take the next task")
    expect(phone.get_by_text("免密支付")).to_be_visible()
    phone.get_by_label("Checkout total").fill("20")
    press(phone, "ask to submit")
    expect(phone.locator("#refusal")).to_contain_text("above the cap of ¥19.90")
    phone.get_by_label("Checkout total").fill("18.5")
    press(phone, "ask to submit")
    expect(phone.get_by_text("You may submit this order once")).to_be_visible()
    phone.goto("/buy")
    expect(phone.get_by_text("Look at your unpaid orders before you order")).to_be_visible()
    phone.get_by_label("Order number").fill("260804-123456789012345")
    phone.get_by_text("Change", exact=True).click()
    phone.get_by_label("Pay by").fill("2030-08-04T18:30")
    press(phone, "Record the order")

    phone.get_by_label("Checkout total").fill("19")
    press(phone, "ask to submit")
    phone.get_by_text("I could not buy it").click()
    phone.get_by_label("Reason").fill("The app froze")
    press(phone, "I am not sure")
    expect(phone.get_by_text("was recorded")).to_be_visible()

    desk.get_by_role("link", name="Orders").click()
    desk.get_by_role("link", name="Settle").click()
    desk.get_by_label("Order number").fill("260804-2")
    desk.get_by_label("Order total").fill("19")
    press(desk, "Settle as ordered")
    expect(desk.get_by_role("heading", name="2 unpaid, ¥37.50 to pay")).to_be_visible()
    for checkbox in desk.locator("[name=order]").all():
        checkbox.check()
        checkbox.press("Enter")  # Marks nothing.
    if scripts:
        expect(desk.get_by_text("Ticked: 2, ¥37.50.")).to_be_visible()
    press(desk, "ticked as paid")
    expect(desk.get_by_text("Orders marked “Paid”: 2, ¥37.50.")).to_be_visible()
    expect(desk.get_by_text("There is nothing to pay.")).to_be_visible()
    assert [shop.reread(task).status for task in made] == ["PAID", "PAID"]
