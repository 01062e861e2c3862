"""Settings, and pairing a phone, as an owner and a buyer do them."""

import pytest
from playwright.sync_api import expect

from models.maintenance.daily_backups import make_if_due
from tests.support.pages import assert_accessible, click_twice
from tests.support.phones import let_phones_in, new_link
from tests.support.shop import PASSWORD

PHONE = {"locale": "zh-CN", "color_scheme": "dark", "viewport": {"width": 360, "height": 740}}


def test_a_buyer_scans_and_is_on_buy_and_the_owner_sees_it(shop, site, owner, open_page):
    let_phones_in(shop, site)
    page = open_page(owner, "/team")
    page.get_by_label("Buyer's name").fill("小李")
    click_twice(page, page.get_by_role("button", name="Add a buyer's phone"))
    link = page.locator(".secret").inner_text()
    assert_accessible(page)

    phone = open_page(path="/healthz", **PHONE)
    phone.goto(link, wait_until="commit")
    expect(phone.get_by_role("button", name="领取下一个任务")).to_be_visible()
    expect(page.locator("#pairing")).to_contain_text("The phone of 小李 is paired")
    page.get_by_role("link", name="Back to Team").click()
    page.get_by_role("button", name="Remove the phone 小李").click()
    expect(page.get_by_role("status")).to_contain_text("removed")
    phone.reload()
    assert "/login" in phone.url


def test_without_javascript_pairing_takes_one_tap(shop, site, owner, open_page):
    let_phones_in(shop, site)
    phone = open_page(path=new_link(owner), java_script_enabled=False)
    click_twice(phone, phone.get_by_role("button", name="Buy on this phone as 小李"))
    expect(phone.get_by_role("button", name="Take the next task")).to_be_visible()


def test_someone_who_is_signed_in_is_asked_before_pairing(shop, site, owner, open_page):
    let_phones_in(shop, site)
    page = open_page(owner, new_link(owner), **PHONE)
    assert_accessible(page)
    assert "/pair" in page.url


@pytest.mark.parametrize("look", [{}, PHONE], ids=["English, light", "Chinese, dark, phone"])
def test_settings_keep_the_typing_through_a_wrong_password_and_save_once(
    shop, owner, open_page, look
):
    make_if_due()
    page = open_page(owner, "/settings", **look)
    page.locator("#max_task_total").fill("800")
    page.locator("#current_password").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_be_focused()
    assert_accessible(page)
    page.locator("#current_password").fill(PASSWORD)
    click_twice(page, page.locator("#installation button"))
    expect(page.locator(".banner.success")).to_be_visible()
    expect(page.locator("#max_task_total")).to_have_value("800.00")
    assert [event[0] for event in shop.audit()].count("setting.changed") == 1
