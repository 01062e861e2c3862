import re

import pytest
from playwright.sync_api import expect

from models.access import users
from models.buying.tables import Authorization
from models.tasks import tasks
from tests.support.pages import assert_accessible, box, rows, tab_to
from tests.support.shop import PASSWORD

START = "**/tasks/start-purchases"


def authorized():
    return sorted(each.task_id for each in Authorization.select())


def tick_and_wait(page, *chosen):
    for task in chosen:
        box(page, task).check()
    expect(page.locator("#summary")).to_contain_text(f"{len(chosen)} selected")


def lose_the_answer(route):
    route.fetch()
    route.abort()


@pytest.mark.parametrize("scripts", [True, False], ids=["with JavaScript", "without"])
def test_the_whole_journey_by_keyboard(shop, open_page, scripts):
    page = open_page(path=f"/setup?secret={users.setup_secret()}", java_script_enabled=scripts)
    keys = page.keyboard
    if scripts:
        assert_accessible(page)

    def fill(first, *values):
        tab_to(page, page.get_by_label(first, exact=True))
        for value in values:
            keys.type(value)
            keys.press("Tab")

    def activate(role, name):
        tab_to(page, page.get_by_role(role, name=name, exact=True))
        keys.press("Enter")

    fill("Username", "lin", PASSWORD, PASSWORD)
    keys.press("Enter")
    page.wait_for_url("**/overview")
    activate("link", "Tasks")
    for title in ("dress", "cup"):
        activate("link", "New task")
        fill("Title", title, "724851306417", "black", "none", "２", "¥19.9")
        activate("button", "Save draft")
        expect(page.get_by_text("was saved")).to_be_focused()
    fill("Search", "dress")
    keys.press("Shift+Tab")
    keys.press("Enter")
    expect(rows(page)).to_have_count(1)

    tab_to(page, page.locator("[name=task]"))
    keys.press("Space")
    keys.press("Enter")  # On a checkbox it never authorizes: at most it updates the total.
    expect(page.locator("#summary")).to_contain_text("1 selected, at most ¥19.90")
    assert authorized() == []
    activate("link", "Back to the start button")
    expect(page.locator("#start-button")).to_be_focused()
    keys.press("Enter")

    expect(page.locator("#outcome")).to_be_focused()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1, for at most ¥19.90")
    expect(rows(page)).to_have_attribute("data-status", "PENDING")
    assert [tasks.get(1, task_id).title for task_id in authorized()] == ["dress"]


def test_without_javascript_one_click_authorizes_the_ticked_rows(shop, admin, open_page):
    made = shop.drafts(3)
    page = open_page(admin, java_script_enabled=False)
    box(page, made[0]).check()
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")
    assert authorized() == [made[0].task_id]


def test_select_all_after_filtering_authorizes_only_what_is_shown(shop, admin, open_page):
    shop.drafts(7, title="cup")
    wanted = shop.drafts(3)
    page = open_page(admin)
    first_key = page.locator("[name=start_key]").input_value()
    page.get_by_label("Search").fill("裙")
    expect(rows(page)).to_have_count(3)
    page.get_by_label("Select all").check()
    expect(page.locator("#summary")).to_contain_text("3 selected")

    page.locator("#start-button").dblclick()

    expect(page.locator("[data-status=PENDING]")).to_have_count(3)
    expect(page.locator("#summary")).to_contain_text("0 selected")
    expect(page.locator("#outcome")).to_contain_text("Authorized: 3")
    assert authorized() == [task.task_id for task in wanted]
    assert {shop.reread(task).version for task in wanted} == {2}
    assert page.locator("[name=start_key]").input_value() != first_key
    assert_accessible(page)


def test_a_row_that_is_filtered_away_leaves_the_selection(shop, admin, open_page):
    cup, dress, skirt = shop.draft(title="cup"), shop.draft(), shop.draft(title="半身裙")
    page = open_page(admin)
    tick_and_wait(page, cup, skirt)
    page.get_by_label("Search").fill("裙")
    expect(page.locator("#summary")).to_contain_text("no longer shown: 1")
    tick_and_wait(page, dress, skirt)
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 2")
    assert authorized() == [dress.task_id, skirt.task_id]


def test_a_click_while_the_total_catches_up_is_refused_and_not_queued(shop, admin, open_page):
    first, second = shop.drafts(2)
    page = open_page(admin)
    tick_and_wait(page, first)
    held = []
    page.route("**/selection", lambda route: held.append(route))

    box(page, second).check()
    page.locator("#start-button").click()

    expect(page.get_by_role("status")).to_contain_text("Nothing was sent")
    while not held or held[-1].request.failure:  # The page may abort one and send another.
        page.wait_for_timeout(50)
    page.wait_for_timeout(200)
    held[-1].continue_()
    expect(page.locator("#summary")).to_contain_text("2 selected")
    page.wait_for_timeout(300)
    assert authorized() == []


def test_a_refusal_names_the_task_and_keeps_the_other_ticks(shop, admin, open_page):
    kept, taken = shop.drafts(2)
    page = open_page(admin)
    tick_and_wait(page, kept, taken)
    admin.start([taken])

    page.locator("#start-button").click()

    expect(page.locator("#refusal")).to_be_focused()
    expect(page.locator("#refusal")).to_contain_text(
        re.compile(f"{taken.task_id}.*no longer", re.S)
    )
    expect(box(page, kept)).to_be_checked()
    assert_accessible(page)
    page.locator("#start-button").click()
    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")


def test_a_lost_answer_freezes_the_page_until_the_same_request_is_resent(shop, admin, open_page):
    chosen, other = shop.drafts(2)
    page = open_page(admin)
    sent = []
    page.on("request", lambda request: "start-" in request.url and sent.append(request.post_data))
    tick_and_wait(page, chosen)
    page.route(START, lose_the_answer, times=1)

    page.locator("#start-button").click()

    unsettled = page.locator("#unsettled")
    expect(unsettled).to_be_focused()
    expect(page.get_by_text("The result is unknown.")).to_be_visible()
    for frozen in (box(page, other), page.get_by_label("Search"), page.locator("#start-button")):
        expect(frozen).to_be_disabled()
    assert_accessible(page)

    page.route(START, lambda route: route.fulfill(status=503), times=1)
    with page.expect_response(START):
        page.locator("#resend").click()
    expect(unsettled).to_be_focused()
    page.locator("#resend").click()

    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")
    expect(unsettled).to_be_hidden()
    expect(page.get_by_label("Search")).to_be_enabled()
    assert sent == [sent[0]] * 3
    assert (authorized(), shop.reread(chosen).version) == ([chosen.task_id], 2)


@pytest.mark.parametrize("committed", [True, False], ids=["after a lost answer", "before sending"])
def test_signing_in_again_in_another_tab_allows_the_resend(shop, admin, open_page, committed):
    task = shop.draft()
    page = open_page(admin)
    tick_and_wait(page, task)
    if committed:
        page.route(START, lose_the_answer, times=1)
        page.locator("#start-button").click()
        expect(page.locator("#unsettled")).to_be_visible()
    page.context.clear_cookies()

    page.locator("#resend" if committed else "#start-button").click()

    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    expect(page.get_by_text("The result is unknown.")).to_be_visible(visible=committed)
    assert len(authorized()) == committed
    tab = opened.value
    tab.get_by_label("Username").fill("admin")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    expect(tab.get_by_role("heading", level=1)).not_to_have_text("Sign in")
    page.locator("#resend").click()

    expect(page.locator("#outcome")).to_contain_text("Authorized: 1")
    assert authorized() == [task.task_id]
    page.locator("header summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_url(re.compile("/login$"))


def test_double_clicking_save_makes_one_task(clerk, open_page):
    page = open_page(clerk, "/tasks/new")
    page.get_by_label("Title").fill("cup")
    page.get_by_role("button", name="Save draft").dblclick()
    expect(rows(page)).to_have_count(1)
    assert sum(tasks.status_counts(1).values()) == 1
