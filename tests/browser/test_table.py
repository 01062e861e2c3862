import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import ScreenReader, assert_accessible, box, rows


def test_filtering_keeps_the_address_back_and_reload_right(shop, admin, open_page):
    shop.draft(title="夏季连衣裙"), shop.draft(title="保温杯"), admin.authorized(title="半身裙")
    page = open_page(admin)

    page.get_by_label("Search").fill("裙")
    expect(rows(page)).to_have_count(2)
    expect(page.get_by_label("Search")).to_be_focused()
    page.get_by_role("link", name="Draft", exact=True).click()
    expect(rows(page)).to_have_count(1)
    expect(page.locator("#status")).to_have_value("DRAFT")
    expect(page).to_have_url(re.compile("keyword=%E8%A3%99&status=DRAFT"))

    page.reload()
    expect(rows(page)).to_have_count(1)
    page.go_back()
    expect(rows(page)).to_have_count(2)
    expect(page.locator("#status")).to_have_value("")
    expect(page.get_by_label("Search")).to_have_value("裙")


def test_pinyin_is_searched_once_when_it_is_finished(shop, admin, open_page):
    dress = shop.draft()
    shop.draft(title="保温杯")
    page = open_page(admin)
    box(page, dress).check()
    expect(page.locator("#summary")).to_contain_text("1 selected")
    searches = []
    page.on("request", lambda request: "/tasks" in request.url and searches.append(request.url))

    page.get_by_label("Search").focus()
    input_method = page.context.new_cdp_session(page)
    for text in ("l", "lian", "lian'yi"):
        caret = {"selectionStart": len(text), "selectionEnd": len(text)}
        input_method.send("Input.imeSetComposition", {"text": text, **caret})
        page.wait_for_timeout(400)
    assert searches == []
    # While composing, Enter belongs to the input method.
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    input_method.send("Input.dispatchKeyEvent", enter)
    input_method.send("Input.insertText", {"text": "连衣"})

    expect(rows(page)).to_have_count(1)
    page.wait_for_timeout(400)
    assert [url.partition("?")[2] for url in searches] == ["keyword=%E8%BF%9E%E8%A1%A3&per_page=50"]
    assert shop.reread(dress).status == "DRAFT"


def test_a_bad_filter_is_tied_to_its_field_and_shows_no_rows(shop, admin, open_page):
    shop.draft()
    page = open_page(admin, "/tasks?created_from=2020-08-05")
    last_day = page.locator("#created_to")

    last_day.fill("2020-08-04")
    expect(last_day).to_have_attribute("aria-invalid", "true")
    expect(last_day).to_have_accessible_description(re.compile("before the first"))
    expect(last_day).to_be_focused()
    expect(rows(page)).to_have_count(0)
    assert_accessible(page)

    last_day.fill("")
    expect(rows(page)).to_have_count(1)
    expect(last_day).not_to_have_attribute("aria-invalid", "true")


def test_select_all_takes_the_eligible_drafts_and_shift_takes_a_range(shop, admin, open_page):
    admin.authorized()
    made = shop.drafts(5)
    shop.draft(size="")
    page = open_page(admin)
    summary = page.locator("#summary")

    page.get_by_label("Select all").check()
    expect(summary).to_contain_text("5 selected, at most ¥99.50")
    page.get_by_label("Select all").uncheck()
    box(page, made[4]).click()
    box(page, made[2]).click(modifiers=["Shift"])
    expect(summary).to_contain_text("3 selected")
    box(page, made[0]).press("Shift+Space")
    expect(summary).to_contain_text("5 selected")


def test_a_screen_reader_hears_the_row_the_total_and_the_result(shop, admin, open_page):
    made = [shop.draft(total_price_cap=cap) for cap in ("19.90", "0.10", "584.93")]
    page = open_page(admin)
    reader = ScreenReader(page)

    for task in made:
        box(page, task).press("Space")
    reader.wait_for("checkbox", "夏季连衣裙, 黑色, M, quantity 2, at most ¥584.93")
    reader.wait_for("polite", "3 selected, at most ¥604.93")
    page.get_by_label("Search").fill("连衣")
    reader.wait_for("polite", "Showing 3 of 3")
    page.locator("#start-button").focus()
    reader.wait_for("Start purchasing", "3 selected, at most ¥604.93", "The system never pays")
    page.keyboard.press("Enter")
    reader.wait_for("polite", "Authorized: 3, for at most ¥604.93")


def test_turning_the_page_announces_the_cleared_selection(shop, admin, open_page):
    made = shop.drafts(53)
    page = open_page(admin)
    reader = ScreenReader(page)
    for task in made[-4:]:
        box(page, task).check()

    page.get_by_role("link", name="Older").click()

    reader.wait_for("polite", "0 selected", "no longer shown: 4")
    expect(rows(page)).to_have_count(3)
    expect(page.locator("#rows")).to_be_focused()
    page.get_by_role("link", name="Newer").click()
    expect(rows(page)).to_have_count(50)
    expect(page.locator("[name=task]:checked")).to_have_count(0)


def test_filtering_after_the_session_ends_asks_to_sign_in(shop, admin, open_page):
    shop.draft()
    page = open_page(admin)
    admin.post("/logout")

    page.get_by_label("Search").fill("x")

    expect(page.locator("#trouble").get_by_role("link", name="Sign in")).to_be_visible()
    expect(page.locator("[name=password]")).to_have_count(0)
    expect(rows(page)).to_have_count(1)


@pytest.mark.parametrize("failure", ["abort", "proxy"])
def test_a_failed_load_looks_like_no_result(shop, admin, open_page, failure):
    shop.draft()
    page = open_page(admin)
    page.route(
        "**/tasks?*",
        lambda route: (
            route.abort() if failure == "abort" else route.fulfill(status=502, body="Bad")
        ),
    )
    page.get_by_label("Search").fill("x")
    expect(page.locator("#trouble")).to_contain_text("did not answer")
    expect(rows(page)).to_have_count(1)


@pytest.mark.parametrize("width", [900, 1280])
def test_the_headings_stay_in_view_and_long_wording_gets_room(shop, admin, open_page, width):
    shop.drafts(39)
    shop.draft(color="雾霾蓝碎花" * 12, reference="9" * 64, total_price_cap="1299.5")
    page = open_page(admin, viewport={"width": width, "height": 700})
    expect(rows(page).first).to_contain_text("1,299.50")
    rows(page).last.scroll_into_view_if_needed()
    page.get_by_role("link", name="Back to the start button").scroll_into_view_if_needed()
    heading = page.get_by_role("columnheader", name="Title")
    expect(heading).to_be_in_viewport(ratio=1)
    on_top = """cell => {
        const { x, y } = cell.getBoundingClientRect();
        return document.elementFromPoint(x + 5, y + 5) === cell;
    }"""
    assert heading.evaluate(on_top)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_row_that_a_refusal_names_is_marked(shop, admin, open_page):
    kept, canceled = shop.drafts(2)
    page = open_page(admin, java_script_enabled=False)
    box(page, kept).check(), box(page, canceled).check()
    page.get_by_role("button", name="Update the total").click()
    admin.post(f"/tasks/{canceled.task_id}/cancel", {"version": 1})
    page.locator("#start-button").click()
    expect(page.locator("tr.refused")).to_have_attribute("data-task-id", canceled.task_id)


def test_on_a_phone_the_first_row_is_in_view_whole_and_the_notice_stays(shop, admin, open_page):
    shop.drafts(40)
    page = open_page(admin, locale="zh-CN", viewport={"width": 360, "height": 640})

    for shown in ("草稿", "黑色", "19.90"):
        expect(rows(page).first.get_by_text(shown, exact=True)).to_be_in_viewport(ratio=1)
    title, status = (rows(page).first.locator(each).bounding_box() for each in ("th", ".status"))
    assert status["y"] < title["y"] + title["height"]  # Beside the title.
    assert page.locator("header").bounding_box()["height"] == 48
    page.get_by_text("筛选条件").click()
    expect(page.locator("#created_from")).to_be_visible()
    page.get_by_role("link", name="回到开始采购按钮").scroll_into_view_if_needed()

    expect(page.get_by_text("系统不会付款")).to_be_in_viewport(ratio=1)
    start = page.get_by_role("button", name="开始采购（只创建待付款订单）")
    expect(start).to_be_in_viewport(ratio=1)
    expect(page.locator("main button:visible")).to_have_count(1)
    page.get_by_role("link", name="回到开始采购按钮").click()
    expect(start).to_be_focused()
    assert_accessible(page)
