"""What every form gets, as the server sees it. tests/browser/test_every_form.py tries them all."""

import pytest

from blueprints.web import second_click
from models.access import credentials
from models.access.tables import Credential
from models.tasks import tasks
from tests.support.forms import filled
from tests.support.shop import COMPLETE, PASSWORD, html, race, words

OURS = {"Origin": "http://localhost"}


def token_in(response):
    return html(response).select_one(".secret").text


def test_two_clicks_at_once_show_the_one_token(shop, owner):
    form = filled(owner.get("/team"), "/team/devices", name="phone")
    clicks = [owner.twin(), owner.twin()]
    first, second = race(*(lambda b=b: b.post("/team/devices", form) for b in clicks))
    assert token_in(first) == token_in(second)
    assert len(credentials.devices(owner.actor())) == 1


def test_a_token_is_not_kept_beyond_a_moment(owner, monkeypatch):
    monkeypatch.setattr(second_click, "KEPT_SECONDS", 0)
    form = filled(owner.get("/team"), "/team/devices", name="phone")
    token = token_in(owner.post("/team/devices", form))
    again = owner.post("/team/devices", form)
    assert (again.status_code, token in again.text) == (409, False)


@pytest.mark.parametrize("arrived", [True, False], ids=["cookie arrived", "answer thrown away"])
def test_a_second_click_gets_the_session_that_the_first_began(clerk, arrived):
    new = {"password": "a new password", "password_again": "a new password"}
    form = filled(clerk.get("/account"), "/account/password", current_password=PASSWORD, **new)
    (clerk if arrived else clerk.twin()).post("/account/password", form)
    page = html(clerk.post("/account/password", form, follow=True))
    assert ["was changed" in words(each) for each in page.select(".banner")] == [True]


def test_another_browser_gets_nothing_for_the_same_form(shop, clerk):
    first, other = shop.visitor(), shop.visitor()
    form = filled(first.get("/login"), "/login", username="clerk", password=PASSWORD)
    other.get("/login")
    assert first.post("/login", form).status_code == 302
    assert other.post("/login", form).status_code == 403
    assert other.get("/tasks").location.startswith("/login")


def signed_out_with_a_draft(clerk):
    form = filled(clerk.get("/tasks/new"), "/tasks", **COMPLETE, note="one\r\ntwo")
    Credential.update(revoked_at=1).execute()
    return form


@pytest.mark.parametrize("cookie", ["kept", "gone"])
def test_a_form_that_is_given_back_is_sent_with_the_sign_in(shop, clerk, cookie):
    form = signed_out_with_a_draft(clerk)
    browser = clerk if cookie == "kept" else shop.visitor()
    back = browser.post("/tasks", form, headers=OURS)
    assert back.status_code == 401

    wrong = browser.post("/tasks", filled(back, "/tasks", _username="clerk", _password="a guess"))
    assert (wrong.status_code, "a guess" in wrong.text) == (401, False)
    assert sum(tasks.status_counts(1).values()) == 0

    right = filled(wrong, "/tasks", _password=PASSWORD)
    assert browser.post("/tasks", right).status_code == 302
    assert tasks.get(1, "T000001").note == "one\ntwo"


def test_a_sign_in_with_a_form_needs_the_token_and_the_role(shop, clerk):
    shop.person("viewer")
    form = signed_out_with_a_draft(clerk) | {"_password": PASSWORD}
    with shop.unchanged():
        assert shop.visitor().post("/tasks", form | {"_username": "clerk"}).status_code == 403
    refused = clerk.post("/tasks", form | {"_username": "viewer"})
    assert (refused.status_code, COMPLETE["title"] in refused.text) == (403, True)
    assert not html(refused).select("#resend button")


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null"])
def test_a_form_from_another_site_gets_no_button_and_no_cookie(shop, admin, origin):
    for browser in (admin, shop.visitor()):
        answer = browser.post("/pause", {"csrf_token": "theirs"}, headers={"Origin": origin})
        assert not html(answer).select("main form")
        assert "Set-Cookie" not in answer.headers


def test_a_field_that_two_people_changed_shows_both_values(shop, clerk):
    task = shop.draft()
    url = f"/tasks/{task.task_id}/edit"
    mine = filled(clerk.get(url), url, size="L", quantity="many")
    clerk.post(url, COMPLETE | {"size": "S", "color": "白色", "version": 1})

    refused = clerk.post(url, mine)
    assert words(html(refused).select_one("#size-saved")) == "Someone else has meanwhile saved: S"
    assert clerk.post(url, filled(refused, url, quantity="3")).status_code == 302
    saved = shop.reread(task)
    assert (saved.color, saved.size, saved.quantity) == ("白色", "L", 3)


def test_mending_a_typo_does_not_make_a_paid_order_unpaid(shop, admin, device):
    [task] = admin.authorized()
    device.ordered(device.fenced())
    mine = filled(admin.get("/orders/1"), "/orders/1", total_price="17.5o")
    admin.post("/orders/mark", {"order": f"1:{mine['version']}", "payment": "PAID"})

    refused = admin.post("/orders/1", mine)
    assert admin.post("/orders/1", filled(refused, "/orders/1", total_price="17.50")).location
    assert shop.reread(task).status == "PAID"


@pytest.mark.parametrize(
    ("page", "action", "field"),
    [("/settings", "/budget", "daily_budget"), ("/settings", "/buy/time-to-pay", "minutes_to_pay")],
)
def test_saving_an_outdated_setting_unchanged_undoes_nothing(shop, owner, page, action, field):
    outdated = filled(owner.get(page), action)
    owner.post(action, {field: "90"})
    with shop.unchanged():
        assert "You did not change" in owner.post(action, outdated, follow=True).text


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("/batches/1/revoke", "/batches/1"),
        ("/drafts/cancel?show=held", "/drafts?show=held"),
        ("/tasks/start-purchases", "/tasks"),
        ("/team/people/x/role", "/team/people/x"),
        ("/tasks/nothing", None),
    ],
)
def test_opening_the_address_of_a_form_leads_to_the_page_above(owner, address, page):
    assert owner.get(address, headers={"Accept": "text/html"}).location == page


def test_signing_out_after_the_session_has_ended_is_no_error(shop, clerk):
    Credential.update(revoked_at=1).execute()
    assert clerk.post("/logout").location == shop.visitor().post("/logout").location == "/login"


def test_a_second_sign_in_tab_leads_in(shop, clerk):
    browser = shop.visitor()
    form = filled(browser.get("/login"), "/login", username="Clerk", password=PASSWORD)
    browser.sign_in("clerk")
    assert browser.post("/login?next=/drafts", form).location == "/drafts"

    shop.person("admin")
    back = browser.post("/login", form | {"username": "admin"})
    assert browser.post("/login", filled(back, "/login", password=PASSWORD)).status_code == 302
    assert browser.actor().name == "admin"
