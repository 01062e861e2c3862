"""Hidden addresses, pasted in a hurry."""

from playwright.sync_api import expect

from tests.support.pages import assert_accessible, click_twice
from tests.support.selling import every, export_of, sale

HIDDEN = {"name": "王**", "phone": "138****0000", "street": "浙江省杭州市****"}
FIRST = "王小明 13800000000 浙江省杭州市示例路1号"
PHONE = {"width": 360, "height": 740}


def test_one_orders_address_is_never_offered_for_the_next(shop, clerk, open_page):
    sales = export_of(sale(1, **HIDDEN), sale(2, **HIDDEN))
    assert shop.command("import", "-", "--as", "clerk", input=sales).exit_code == 0
    page, stale = (open_page(clerk, "/addresses", viewport=PHONE) for _ in range(2))
    page.get_by_role("button", name="Copy the reference").click()
    page.keyboard.insert_text(FIRST)
    assert_accessible(page)
    click_twice(page, page.get_by_role("button", name="Save"))
    expect(page.get_by_text("Addresses saved: 1.")).to_be_visible()

    page.go_back()
    expect(page.locator("#reference")).to_have_text(sale(2)["reference"])
    page.wait_for_load_state()
    expect(page.get_by_text("was not kept")).to_have_count(0)

    stale.get_by_label("The whole address").fill(f"{FIRST}2栋")
    stale.get_by_role("button", name="Save").click()
    expect(stale.locator("#refusal")).to_contain_text("waits for no address")
    expect(stale.get_by_label("The whole address")).to_have_count(0)
    stale.get_by_role("link", name="Show the next").click()
    expect(stale.get_by_label("The whole address")).to_be_empty()
    assert [task.ship_to for task in every()] == [FIRST, " ".join(HIDDEN.values())]
