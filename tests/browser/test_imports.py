"""From a shop's own list to drafts, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.imports.samples import DRAFTS, LINK, stored, text, xlsx
from tests.support import selling
from tests.support.pages import assert_accessible

SHOP_LIST = [
    ["8月4日采购单"],
    ["订单号", "商品标题", "采购链接", "规格", "数量", "限价"],
    ["A1", "夏季连衣裙", LINK, "黑色,M", 2, 9.95],
    ["A2", "帆布鞋", "9.72485E+11", "白色,38", 1, 30],
    ["合计", "", "", "", 3],
]


@pytest.mark.parametrize(("script", "width"), [(True, 1440), (True, 360), (False, 1440)])
def test_a_clerk_answers_the_questions_and_imports_what_is_valid(open_page, clerk, script, width):
    check = assert_accessible if script else lambda page: None  # axe needs JavaScript.
    viewport = {"width": width, "height": 800}
    page = open_page(clerk, "/imports", java_script_enabled=script, viewport=viewport)
    check(page)
    file = {"name": "采购单.xlsx", "mimeType": "application/zip", "buffer": xlsx(SHOP_LIST)}
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Preview the file").click()
    expect(page.locator("#questions")).to_be_focused()
    check(page)

    page.get_by_label("D (规格)").select_option(label="Split: colour, then size")
    page.get_by_label("F (限价)").select_option(label="Cap per unit")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.locator("#import-summary")).to_contain_text("New drafts: 1, with caps of ¥19.90")
    page.get_by_role("button", name="Import as drafts").click()
    expect(page.locator("#refusal")).to_contain_text("Rows with errors: 1. Nothing was imported.")
    check(page)

    page.get_by_label("Leave out the rows with errors").check()
    page.get_by_role("button", name="Import as drafts").click()
    expect(page.get_by_role("status")).to_contain_text("Drafts created: 1")
    check(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the rows with errors").click()
    assert download.value.suggested_filename == "rows-to-mend.xlsx"
    assert stored() == [DRAFTS[0]._replace(reference="A1", note="")]


def test_cells_are_pasted_imported_with_a_double_click_and_exported(open_page, clerk):
    page = open_page(clerk, "/imports")
    page.get_by_label("Or paste cells").fill(text(delimiter="\t").decode())
    page.get_by_role("button", name="Preview the cells").click()
    page.get_by_role("button", name="Import as drafts").dblclick()
    page.get_by_role("link", name="Go to the tasks").click()
    assert stored() == DRAFTS
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV, for programs").click()
    assert "帆布鞋" in download.value.path().read_text("utf-8")


@pytest.mark.parametrize("script", [True, False])
def test_answers_and_ticks_last_through_the_pager_and_lead_to_the_products(
    open_page, clerk, script
):
    rows = [selling.sale(number, status="待配货") for number in range(102)]
    page = open_page(clerk, "/imports", java_script_enabled=script)
    file = {"name": "订单.csv", "mimeType": "text/csv", "buffer": selling.export_of(*rows)}
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Preview the file").click()
    page.get_by_label("待配货").select_option(label="Buy it")
    page.get_by_label("Leave out row 2", exact=True).check()
    page.get_by_role("button", name="Next page").click()
    expect(page.locator("[data-row]")).to_have_count(2)
    expect(page.locator("#import-summary")).to_contain_text("New drafts: 101")
    if script:
        assert_accessible(page)
    page.get_by_role("button", name="Import as drafts").dblclick()
    expect(page.get_by_role("status").first).to_contain_text("Left out 1, New but not ready 101")
    assert (page.url.endswith("/products"), len(stored()), page.warnings) == (True, 101, 0)
