import pytest

from models.access import signing_in
from tests.support.shop import PASSWORD, html, race, words


def fail(browser, name, times, address="127.0.0.2"):
    source = {"environ_base": {"REMOTE_ADDR": address}}
    return [browser.sign_in(name, "wrong", **source).status_code for _ in range(times)]


def test_cookies_are_hidden_from_scripts_and_other_sites(shop, admin):
    cookies = shop.visitor().sign_in(" ＡＤＭＩＮ ").headers.getlist("Set-Cookie")
    assert len(cookies) == 2
    assert all("HttpOnly" in cookie and "SameSite=Lax" in cookie for cookie in cookies)


def test_a_wrong_name_and_a_wrong_password_look_the_same(shop, admin):
    answers = [shop.visitor().sign_in(name, "wrong") for name in ("admin", "nobody", "a\0", "")]
    shown = {(each.status_code, words(html(each).select_one("#refusal"))) for each in answers}
    assert shown == {(401, "The username or password is wrong.")}


def test_signing_in_needs_the_csrf_token_and_then_replaces_it(shop, admin):
    visitor = shop.visitor()
    early = html(visitor.get("/login")).select_one("[name=csrf_token]")["value"]
    assert visitor.post("/login", {"username": "admin", "password": PASSWORD}).status_code == 403
    visitor.sign_in("admin")
    assert visitor.post("/logout", {"csrf_token": early}).status_code == 403


def test_signing_out_ends_every_copy_of_the_cookie(admin):
    copy = admin.twin()
    admin.post("/logout")
    assert copy.get("/tasks?status=DRAFT").location == "/login?next=/tasks?status%3DDRAFT"
    assert copy.fragment("/tasks").status_code == 401


def test_a_session_ends_when_idle_and_at_its_limit_however_busy(new_shop, time_machine):
    shop = new_shop(session_idle_seconds=300, session_lifetime_seconds=1000)
    idle, busy = shop.person("admin"), shop.person("admin")
    seen = []
    for _ in range(4):
        time_machine.advance(299)
        seen.append(busy.get("/tasks").status_code)
        if len(seen) == 2:
            assert idle.get("/tasks").status_code == 302
    assert seen == [200, 200, 200, 302]


def test_guesses_are_throttled_where_they_come_from(shop, admin, time_machine):
    stranger = shop.visitor()
    assert fail(stranger, "admin", 6) == [401] * 5 + [429]
    there = {"environ_base": {"REMOTE_ADDR": "127.0.0.2"}}
    refused = stranger.sign_in("admin", **there)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "901")

    assert shop.visitor().sign_in("admin").status_code == 302
    assert admin.sign_in("admin", **there).status_code == 302  # A browser that we know.
    time_machine.advance(901)
    assert stranger.sign_in("admin", **there).status_code == 302


def test_guessing_across_names_or_in_parallel_gains_nothing(shop, admin):
    stranger = shop.visitor()
    spread = [fail(stranger, f"name{n}", 1)[0] for n in range(signing_in.TRIES_FOR_ALL_NAMES + 1)]
    assert spread[-2:] == [401, 429]
    at_once = race(*[lambda: fail(shop.visitor(), "admin", 1, "127.0.0.3")[0]] * 8)
    assert sorted(at_once) == [401] * 5 + [429] * 3


@pytest.mark.parametrize(
    "target", ["//example.com", "https://example.com", "/\\example.com", "/\t/example.com", "x"]
)
def test_next_leads_only_inside_the_app(shop, admin, target):
    assert shop.visitor().sign_in("admin", query_string={"next": target}).location == "/"
    assert admin.get("/language", {"to": "zh", "next": target}).location == "/"


def test_next_leads_back_to_the_page_that_was_asked_for(shop, admin):
    visitor = shop.visitor()
    form = html(visitor.get("/tasks?status=DRAFT", follow_redirects=True)).select_one("main form")
    assert visitor.sign_in("admin", url=form["action"]).location == "/tasks?status=DRAFT"


def test_a_host_that_is_not_ours_is_refused(shop):
    answer = shop.visitor().get("/login", headers={"Host": "example.com"})
    assert (answer.status_code, "Set-Cookie" in answer.headers) == (400, False)


@pytest.mark.parametrize(
    ("role", "asked", "shown"),
    [
        ("buyer", "/tasks?status=DRAFT", "/buy"),
        ("buyer", "/help", "/help"),
        ("clerk", "/team", "/overview"),
        ("clerk", "/tasks?project=elsewhere", "/overview"),
        ("clerk", "/tasks?status=DRAFT", "/tasks"),
    ],
)
def test_signing_in_leads_to_the_page_asked_for_only_if_it_would_open(shop, role, asked, shown):
    shop.person(role)
    visitor = shop.visitor()
    signed_in = visitor.sign_in(role, url=visitor.get(asked).location)
    landed = visitor.get(signed_in.location, follow_redirects=True)
    assert (landed.status_code, landed.request.path) == (200, shown)
