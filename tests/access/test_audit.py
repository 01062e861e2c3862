"""The audit log and the account page say what happened, in a person's words."""

import pytest

from models.access import users
from models.access.actors import Role, command_line
from models.tasks import history
from tests.support.shop import PASSWORD, html, listed, words


def newest(owner):
    return html(owner.get("/audit")).select_one("tbody tr")


def test_shutting_out_and_removing_are_named_as_such(shop, owner, clerk):
    said = []
    for role in (None, Role.VIEWER, Role.ADMIN):
        users.set_role(command_line(), "clerk", role)
        said.append(words(newest(owner).th))
    for budget in ("100", ""):
        owner.post("/budget", {"daily_budget": budget})
        said.append(words(newest(owner).th))
    assert said == [
        "Person disabled",
        "Access given",
        "Role changed",
        "Budget set",
        "Budget removed",
    ]


def test_a_revoke_names_its_batch_and_amount_and_leads_to_every_task(shop, admin, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 10)
    revoked = [task.task_id for task in admin.authorized(27)]
    admin.post("/batches/1/revoke")
    row = newest(admin)
    assert "537.30" in words(row)
    assert row.select_one("a[href='/batches/1']")
    shop.drafts(2)

    link, found = row.select_one("a[href^='/audit/']"), []
    assert words(link).endswith("more")
    while link:
        page = admin.get(link["href"])
        found += listed(page)
        link = html(page).select_one("[rel=next]")
    assert found == revoked


def test_another_project_cannot_open_an_event(shop, admin):
    shop.command("project", "add", "other")
    assert admin.get("/audit/1").status_code == 200
    assert shop.person("owner", "outsider", "other").get("/audit/1").status_code == 404


@pytest.mark.parametrize(
    ("user_agent", "name"),
    [
        (
            "Mozilla/5.0 (Linux; Android 13; V2227A Build/TP1A.220624.014; wv) AppleWebKit/537.36 "
            "(KHTML, like Gecko) Version/4.0 Chrome/116.0.0.0 Mobile Safari/537.36 XWEB/1160065 "
            "MMWEBSDK/20231202 MMWEBID/2247 MicroMessenger/8.0.47.2560(0x28002F30) WeChat/arm64",
            "WeChat on Android",
        ),
        (
            "Mozilla/5.0 (iPhone; CPU iPhone OS 15_6 like Mac OS X) AppleWebKit/605.1.15 "
            "(KHTML, like Gecko) Version/15.6 Mobile/15E148 Safari/604.1",
            "Safari on iPhone",
        ),
        (
            "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
            "Chrome/120.0.0.0 Safari/537.36 Edg/120.0.0.0",
            "Edge on Windows",
        ),
        ("curl/8.5.0", "curl/8.5.0"),
        ("", "Unknown browser"),
    ],
)
def test_a_session_is_named_by_browser_and_system(shop, owner, user_agent, name):
    browser = shop.visitor()
    browser.sign_in("owner", headers={"User-Agent": user_agent})
    assert words(html(browser.get("/account")).select_one("tbody th")) == name
    browser.post("/logout")
    assert words(newest(owner)).endswith(name)


def test_an_owners_reset_lifts_the_block_on_signing_in(shop, owner, clerk):
    browser = shop.visitor()
    for _ in range(5):
        browser.sign_in("clerk", "forgotten")
    assert browser.sign_in("clerk", PASSWORD).status_code == 429
    reset = {"password": "a new password", "version": users.member(1, "clerk").version}
    owner.post("/team/people/clerk/password", reset)
    assert browser.sign_in("clerk", "a new password").status_code == 302
