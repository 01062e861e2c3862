"""Tabs that outlive their session, loads that fail, and what Back may and may not bring back."""

import re

import pytest
from playwright.sync_api import expect

from models import database
from tests.browser.test_hasty_hands import START, WITH_AND_WITHOUT, authorized, selected, tick
from tests.support.forms import press
from tests.support.pages import assert_accessible, box, rows
from tests.support.shop import PASSWORD

ADDRESS = "王小明 13800138000 文三路"


def sign_in_elsewhere(page, name):
    page.context.clear_cookies()
    tab = page.context.new_page()
    tab.goto("/login")
    tab.get_by_label("Username").fill(name)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    expect(tab.locator(".who")).to_have_text(name)
    tab.close()


def kept(page):
    page.wait_for_function("() => history.state?.typing")
    return page.evaluate("() => JSON.stringify(history.state)")


@pytest.mark.parametrize("ticked_first", [True, False], ids=["ticked before", "ticked after"])
def test_a_page_goes_on_after_signing_in_again_elsewhere(shop, admin, open_page, ticked_first):
    task, page = shop.draft(), open_page(admin)
    if not ticked_first:
        sign_in_elsewhere(page, "admin")
    tick(page, task)
    selected(page, 1)
    if ticked_first:
        sign_in_elsewhere(page, "admin")
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")


def test_the_total_of_orders_goes_on_too(admin, device, open_page):
    admin.authorized()
    device.ordered(device.fenced())
    page = open_page(admin, "/orders")
    sign_in_elsewhere(page, "admin")
    page.locator("tbody [type=checkbox]").check()
    expect(page.locator(".bar")).to_contain_text("Ticked: 1, ¥18.00")


def test_no_total_is_shown_beside_ticks_until_the_same_person_is_back(shop, admin, open_page):
    shop.person("owner")
    task, page = shop.draft(), open_page(admin)
    page.context.clear_cookies()
    tick(page, task)
    expect(page.locator("#trouble")).to_contain_text("Sign in")
    expect(page.get_by_text("0 selected")).to_be_hidden()
    assert_accessible(page)

    sign_in_elsewhere(page, "owner")
    with page.expect_response("**/csrf-token"):
        page.locator("#start-button").click()
    expect(page.locator("#trouble")).not_to_contain_text("Sign in")
    expect(page.get_by_text("This could not be loaded")).to_be_visible()
    assert authorized() == []

    sign_in_elsewhere(page, "admin")
    page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    selected(page, 1)
    expect(page.locator("#trouble")).to_be_empty()


def test_a_search_that_failed_never_looks_like_a_result(shop, admin, open_page):
    dress, _ = shop.draft(), shop.draft(title="cup")
    page = open_page(admin)
    tick(page, dress)
    selected(page, 1)
    page.route("**/tasks?*", lambda route: route.abort(), times=1)
    page.get_by_label("Search").fill("裙")
    expect(page.locator("#trouble")).to_contain_text("did not answer")

    with page.expect_response("**/selection"):  # Another part loads, and that settles nothing.
        page.evaluate("() => document.dispatchEvent(new Event('ticks'))")
    page.locator("#start-button").click()

    expect(page.locator("#hint")).to_contain_text("the table could not be loaded")
    expect(page.locator("#trouble")).to_contain_text("did not answer")
    expect(rows(page).first).to_be_hidden()
    assert authorized() == []
    page.get_by_role("button", name="Load it again").click()
    expect(rows(page)).to_have_count(1)
    expect(box(page, dress)).to_be_checked()
    expect(page.locator("#trouble")).to_be_empty()


@pytest.mark.parametrize("arrived", [True, False], ids=["answer lost", "request held up"])
def test_a_frozen_request_can_be_dropped_unless_it_has_arrived(shop, admin, open_page, arrived):
    task, page = shop.draft(), open_page(admin)
    tick(page, task)
    selected(page, 1)
    page.route(START, lambda route: (arrived and route.fetch(), route.abort()), times=1)
    with page.expect_request(START) as held_up:
        page.locator("#start-button").click()

    page.locator("#drop").click()

    expect(page.locator("#outcome")).to_contain_text("Authorized: 1" if arrived else "was dropped")
    expect(page.get_by_label("Search")).to_be_enabled()
    late = admin.post("/tasks/start-purchases", held_up.value.post_data_json | {"key": None})
    assert (late.status_code, len(authorized())) == ((302, 1) if arrived else (409, 0))
    if not arrived:
        page.locator("#start-button").click()
        expect(page.locator("#outcome")).to_contain_text("Authorized: 1")


@pytest.mark.parametrize(("scripts", "by_link"), [(True, True), (False, True), (True, False)])
def test_a_copy_that_is_saved_again_after_back_is_one_draft(
    shop, clerk, open_page, scripts, by_link
):
    task = shop.draft(ship_to=ADDRESS)
    address = f"/tasks/{task.task_id}" if by_link else f"/tasks/new?copy={task.task_id}"
    page = open_page(clerk, address, java_script_enabled=scripts)
    if by_link:
        page.get_by_role("link", name="Copy to a new draft").click()
    for _ in range(2):
        page.get_by_role("button", name="Save draft").click()
        expect(page.get_by_text("T000002 was saved")).to_be_visible()
        page.go_back()
    assert database.value("SELECT count(*) FROM task") == 2


def test_without_javascript_the_total_is_by_start_and_back_returns_to_it(shop, admin, open_page):
    task, _ = shop.drafts(2)
    page = open_page(admin, "/tasks?status=DRAFT", java_script_enabled=False)
    tick(page, task)
    page.get_by_role("button", name="Update the total").click()
    expect(page.locator("#summary")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator("#start-button")).to_be_focused()

    page.locator(f"[data-task-id={task.task_id}] th a").click()
    page.go_back()

    selected(page, 1)
    expect(box(page, task)).to_be_checked()
    expect(page).to_have_url(re.compile("status=DRAFT"))


def test_an_address_is_not_kept_in_the_history_and_back_asks_for_it(shop, clerk, open_page):
    task = shop.draft(ship_to="旧地址", note="旧备注")
    page = open_page(clerk, f"/tasks/{task.task_id}/edit")
    for name, value in (("title", "cup"), ("ship_to", ADDRESS), ("note", "放门卫")):
        page.locator(f"#{name}").fill(value)
    page.goto("/healthz")
    page.go_back()

    assert page.warnings == 1
    expect(page.locator("#title")).to_have_value("cup")
    expect(page.locator("#ship_to")).to_have_accessible_description(re.compile("Type it again"))
    assert not re.search("王小明|旧地址|旧备注|门卫", kept(page))
    assert_accessible(page)


def test_a_customer_who_is_erased_is_not_kept_in_the_history(shop, owner, open_page):
    task = shop.draft(ship_to=ADDRESS)
    owner.post(f"/tasks/{task.task_id}/cancel", {"version": task.version})
    page = open_page(owner, "/erase")
    page.locator("#customer").fill("13800138000")
    press(page, page.get_by_role("button", name="Count the tasks"))
    press(page, page.get_by_role("button", name="Erase their addresses and notes"))
    assert shop.reread(task).ship_to == ""
    for _ in range(2):
        with page.expect_event("domcontentloaded"):
            page.go_back()
        held = page.evaluate("() => location.href + JSON.stringify(history.state)")
        assert "13800138000" not in held + page.locator("#customer").input_value()


@pytest.mark.parametrize("typed_again", [True, False])
def test_a_sent_form_that_has_lost_its_address_makes_no_second_draft(clerk, open_page, typed_again):
    page = open_page(clerk, "/tasks/new")
    page.locator("#title").fill("cup")
    page.locator("#ship_to").fill(ADDRESS)
    page.get_by_role("button", name="Save draft").click()
    expect(rows(page)).to_have_count(1)
    page.go_back()
    if typed_again:
        page.locator("#ship_to").press_sequentially(ADDRESS)
    page.get_by_role("button", name="Save draft").click()
    expect(page.get_by_text("was saved" if typed_again else "already sent")).to_be_visible()
    assert database.value("SELECT count(*) FROM task") == 1


@WITH_AND_WITHOUT
def test_clicks_that_follow_a_refused_start_authorize_nothing(shop, admin, open_page, scripts):
    taken, *rest = made = shop.drafts(3)
    page = open_page(admin, java_script_enabled=scripts)
    tick(page, *made)
    if scripts:
        selected(page, 3)
    admin.start([taken])
    page.locator("#start-button").click()
    page.locator("#refusal").wait_for()
    area = page.locator("#start-button").bounding_box()

    for _ in range(4):
        page.wait_for_timeout(550)
        page.mouse.click(area["x"] + 20, area["y"] + 10, delay=60)

    assert authorized() == [taken.task_id]
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text(f"Authorized: {len(rest)}")


def test_an_unsaved_cell_has_the_colour_of_a_warning(shop, clerk, open_page):
    shop.draft()
    page = open_page(clerk, "/drafts?show=all")
    cell = page.locator(".cell.size input")
    cell.fill("XL")
    expect(cell).to_have_css("background-color", "rgb(253, 242, 217)")
    expect(cell).to_have_css("border-style", "dashed")
