"""Double clicks, Back, reloads and old browsers, where one page has more to do than every form."""

import re
import time

import pytest
from playwright.sync_api import expect

from models.access import users
from models.buying.tables import Authorization
from tests.support.pages import assert_accessible, box, click_twice, rows
from tests.support.shop import COMPLETE, PASSWORD

START = "**/tasks/start-purchases"
WITH_AND_WITHOUT = pytest.mark.parametrize("scripts", [True, False], ids=["JavaScript", "none"])

# What Safari 15 or Chromium 90 lacks.
OLD_BROWSER = """
delete AbortSignal.timeout; delete HTMLFormElement.prototype.requestSubmit;
delete SubmitEvent.prototype.submitter; delete HTMLElement.prototype.inert;
delete Element.prototype.ariaInvalid; delete Element.prototype.moveBefore;
delete Array.prototype.at; delete Array.prototype.findLast; delete Object.hasOwn;
delete Document.parseHTMLUnsafe; delete window.structuredClone; delete window.navigation;
"""


def authorized():
    return sorted(each.task_id for each in Authorization.select())


def tick(page, *chosen):
    for task in chosen:
        box(page, task).check()


def selected(page, count):
    expect(page.locator("#summary")).to_contain_text(f"{count} selected")


@WITH_AND_WITHOUT
def test_a_double_click_on_a_refused_start_authorizes_nothing(shop, admin, open_page, scripts):
    made = shop.drafts(3)
    page = open_page(admin, java_script_enabled=scripts)
    tick(page, *made)
    if scripts:
        selected(page, 3)
    admin.post(f"/tasks/{made[1].task_id}/edit", COMPLETE | {"size": "L", "version": 1})

    click_twice(page, page.locator("#start-button"), 250)

    page.wait_for_timeout(400)
    expect(page.locator("#refusal")).to_contain_text(made[1].task_id)
    assert authorized() == []

    click_twice(page, page.locator("#start-button"), 250)

    page.wait_for_timeout(400)
    expect(page.locator("#outcome")).to_contain_text("Authorized: 2")
    expect(page.locator("#hint")).to_be_empty()


@WITH_AND_WITHOUT
def test_a_double_click_sets_up_once_and_signs_in(shop, open_page, scripts):
    page = open_page(path=f"/setup?secret={users.setup_secret()}", java_script_enabled=scripts)
    for name, value in (("username", "lin"), ("password", PASSWORD), ("password_again", PASSWORD)):
        page.locator(f"#{name}").fill(value)
    serve = shop.app.wsgi_app
    shop.app.wsgi_app = lambda *call: (serve(*call), time.sleep(0.2))[0]
    click_twice(page, page.get_by_role("button", name="Create the account"), 100)
    expect(page.locator(".who")).to_have_text("lin")


def test_without_javascript_start_authorizes_only_the_total_shown(shop, admin, open_page):
    cheap, dear = shop.draft(total_price_cap="0.10"), shop.draft(total_price_cap="1299.50")
    page = open_page(admin, java_script_enabled=False)
    expect(page.get_by_text("at most ¥0.00")).to_be_hidden()
    tick(page, cheap)
    page.get_by_role("button", name="Update the total").click()
    tick(page, dear)

    page.locator("#start-button").click()

    expect(page.locator("#refusal")).to_contain_text("Nothing was authorized")
    expect(page.locator("#summary")).to_contain_text("2 selected, at most ¥1,299.60")
    assert authorized() == []
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 2")


@pytest.mark.parametrize("committed", [True, False], ids=["answer lost", "request lost"])
def test_an_unsettled_start_survives_a_reload(shop, admin, open_page, committed):
    chosen, other = shop.drafts(2)
    page, sent = open_page(admin), []
    page.on("request", lambda request: "start-" in request.url and sent.append(request.post_data))
    tick(page, chosen)
    selected(page, 1)
    page.route(START, lambda route: (committed and route.fetch(), route.abort()), times=1)
    page.locator("#start-button").click()
    expect(page.locator("#unsettled")).to_be_visible()

    page.reload()

    expect(page.get_by_text("The result is unknown.")).to_be_visible()
    expect(box(page, other)).to_be_disabled()
    selected(page, 1)
    assert page.evaluate("() => localStorage.length + sessionStorage.length") == 0
    page.locator("#resend").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")
    assert (sent, authorized()) == ([sent[0]] * 2, [chosen.task_id])
    page.reload()
    expect(box(page, other)).to_be_enabled()


def test_ticks_outlast_opening_a_task_unless_it_was_edited(shop, admin, open_page):
    kept, edited, _ = shop.drafts(3)
    page = open_page(admin)
    tick(page, kept, edited)
    page.locator(f"[data-task-id={edited.task_id}] th a").click()
    page.wait_for_url(f"**/{edited.task_id}")
    admin.post(f"/tasks/{edited.task_id}/edit", COMPLETE | {"size": "L", "version": 1})

    page.go_back()

    selected(page, 1)
    expect(box(page, kept)).to_be_checked()
    assert page.warnings == 0


def test_an_edited_draft_is_said_to_have_changed(shop, admin, open_page):
    task = shop.draft()
    page = open_page(admin)
    tick(page, task)
    admin.post(f"/tasks/{task.task_id}/edit", COMPLETE | {"size": "L", "version": 1})
    page.get_by_label("Search").fill("裙")
    expect(page.locator("#summary")).to_contain_text(f"they have changed: {task.task_id}")
    expect(page.locator("#summary")).not_to_contain_text("no longer shown")


def test_ticks_outlast_a_date_that_is_typed_slowly(shop, admin, open_page):
    task = shop.draft()
    page = open_page(admin, "/tasks?created_to=2999-01-01")
    tick(page, task)
    page.locator("#created_to").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("1999", delay=300)
    expect(rows(page)).to_have_count(0)
    page.locator("#created_to").fill("2998-01-01")
    expect(box(page, task)).to_be_checked()
    selected(page, 1)


def test_switching_language_keeps_the_filter(shop, admin, open_page):
    shop.draft(), shop.draft(title="保温杯")
    page = open_page(admin)
    page.get_by_label("Search").fill("杯")
    expect(rows(page)).to_have_count(1)
    page.locator(".menu summary").click()
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_label("搜索")).to_have_value("杯")


def test_the_offline_message_is_on_screen(shop, admin, open_page):
    shop.drafts(40)
    page = open_page(admin, viewport={"width": 390, "height": 750})
    page.route("**/selection", lambda route: route.abort())
    rows(page).last.locator("[type=checkbox]").check()
    expect(page.get_by_text("The server did not answer")).to_be_in_viewport(ratio=1)


@WITH_AND_WITHOUT
def test_a_half_typed_deadline_is_not_sent_as_a_blank(admin, device, open_page, scripts):
    admin.authorized()
    device.ordered(device.fenced(), pay_by="2040-01-01T00:00:00Z")
    page = open_page(admin, "/orders/1", java_script_enabled=scripts)
    page.locator("#pay_by").press("Backspace")
    with admin.shop.unchanged():
        page.get_by_role("button", name="Save the order").click()
        expect(page.locator("#pay_by")).to_be_focused()


def test_a_form_that_was_sent_is_the_same_act_after_back_until_it_is_changed(clerk, open_page):
    page = open_page(clerk, "/tasks/new")
    page.get_by_label("Title").fill("cup")
    for title, count in ((None, 1), (None, 1), ("mug", 2)):
        expect(page.get_by_label("Title")).to_have_value("cup")
        if title:
            page.get_by_label("Title").fill(title)
        page.get_by_role("button", name="Save draft").click()
        expect(rows(page)).to_have_count(count)
        page.go_back()
    assert page.warnings == 0


def test_the_next_person_at_a_tab_does_not_get_what_was_typed(shop, clerk, admin, open_page):
    page = open_page(clerk, "/tasks/new")
    page.get_by_label("Title").fill("cup")
    cookie = admin.client.get_cookie("buygate_session")
    page.context.add_cookies(
        [{"name": cookie.key, "value": cookie.value, "url": page.url.removesuffix("tasks/new")}]
    )
    page.reload()
    expect(page.locator(".who")).to_have_text("admin")
    expect(page.get_by_label("Title")).to_have_value("")


def test_undo_is_beside_the_confirmation(shop, clerk, open_page):
    task = shop.draft()
    page = open_page(clerk, "/drafts")
    tick(page, task)
    page.get_by_role("button", name="Cancel the ticked drafts").click()
    expect(page.get_by_text("Drafts canceled: 1.")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(rows(page)).to_have_count(1)


def test_an_old_browser_filters_goes_back_and_starts(shop, admin, open_page):
    dress, _ = shop.draft(), shop.draft(title="保温杯")
    page = open_page(admin, "/healthz")
    page.add_init_script(OLD_BROWSER)
    page.goto("/tasks")
    page.get_by_label("Search").fill("裙")
    expect(rows(page)).to_have_count(1)
    tick(page, dress)
    page.evaluate("() => (window.samePage = true)")

    page.get_by_role("link", name="Back to the start button").click()
    page.go_back()

    page.wait_for_timeout(200)
    assert page.evaluate("() => window.samePage")
    selected(page, 1)
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")
    page.go_back()
    expect(rows(page)).to_have_count(2)


@pytest.mark.parametrize("script", ["htmx.min", "start"])
def test_where_a_script_cannot_run_the_plain_form_works(shop, admin, open_page, script):
    dress, _ = shop.draft(), shop.draft(title="保温杯")
    page = open_page(admin, "/healthz")
    page.route(re.compile(f"/{script}.js"), lambda route: route.abort())
    page.goto("/tasks")
    page.get_by_label("Search").fill("裙")
    page.keyboard.press("Enter")
    expect(rows(page)).to_have_count(1)
    tick(page, dress)
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")
