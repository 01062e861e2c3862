"""Every route, against every role, kind of credential and project."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from blueprints.web import gate
from models import database, installation
from models.access import projects, users
from models.access.actors import Role, command_line
from models.database import db
from tests.maintenance import writes
from tests.support.crawling import crawl, links
from tests.support.shop import COMPLETE, html, key, listed

PUBLIC = {"/login", "/setup", "/pair", "/language", "/healthz", "/static/x"}

# The least role for each route, by method and the start of its path. The first match counts.
LEAST_ROLE = (
    (r"\w+ /(team|erase)|POST /(budget|settings)", "owner"),
    (r"\w+ /console/(new|tickets|tasks$)", "owner"),
    (r"PUT /api/", "clerk"),
    (r"POST /api/|GET /api/.*/log", "admin"),
    (r"GET /api/", "viewer"),
    (r"GET /orders/x$", "viewer"),
    (r"\w+ /orders/(shipments|no-parcel|x/parcels)", "clerk"),
    (r"\w+ /(console|audit|selection|pause|resume|orders/)", "admin"),
    (r"\w+ .*/(start-purchases|review|lift-hold)|POST /batches", "admin"),
    (r"GET /settings|\w+ /stores|POST /buy/time-to-pay", "admin"),
    (r"POST /(held|tasks/x/(wanted|returned))", "admin"),
    (r"POST /alerts", "clerk"),
    (r"POST /products/./take-back", "admin"),
    (r"POST /products", "clerk"),
    (r"\w+ /buy", "buyer"),
    (r"GET /($|help|account|csrf-token)|POST /(account/(password|revoke)|logout)", "anyone"),
    (r"\w+ /(addresses|drafts|imports)|POST /tasks|GET /tasks/(new|x/edit)", "clerk"),
    (r"GET |POST /account", "viewer"),
)
HOLDERS = {
    "anyone": "buyer viewer clerk admin owner",
    "buyer": "buyer clerk admin owner",
    "viewer": "viewer clerk admin owner",
    "clerk": "clerk admin owner",
    "admin": "admin owner",
    "owner": "owner",
}


@pytest.fixture
def shop(new_shop, postgres_url):
    shop = new_shop() if postgres_url else new_shop(profile="standalone-application-api")
    projects.add(command_line(), "other")
    return shop


def routes(shop):
    found = []
    for rule in shop.app.url_map.iter_rules():
        path = re.sub("<int[^>]*>", "1", rule.rule.replace("<project>", "default"))
        found += [
            (method, re.sub("<[^>]*>", "x", path)) for method in rule.methods - {"HEAD", "OPTIONS"}
        ]
    return sorted(found, key=lambda route: route[1] == "/logout")


def refusal(browser, method, path, token=None):
    """The code with which the gate refuses, or None if the request reaches its view."""
    headers = {"Accept": "application/json", "X-CSRFToken": browser.csrf_token or ""}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    answer = browser.open(path, method=method, headers=headers)
    assert answer.status_code < 500, (method, path)
    return answer.json["code"] if answer.status_code in (401, 403) else None


def test_only_these_routes_are_public(shop):
    with shop.unchanged():
        closed = {
            path
            for method, path in routes(shop)
            if refusal(shop.visitor(), method, path) in ("not_signed_in", "token_needed")
        }
    assert {path for _, path in routes(shop)} - closed == PUBLIC


def test_a_view_that_says_nothing_is_closed(shop):
    shop.app.add_url_rule("/forgotten", view_func=lambda: "secret")
    assert refusal(shop.visitor(), "GET", "/forgotten") == "not_signed_in"
    assert refusal(shop.person("admin"), "GET", "/forgotten") == "role_too_low"


@pytest.mark.parametrize("role", [role.value for role in Role])
def test_each_route_takes_its_own_credential_role_and_project(shop, role):
    person, outsider = shop.person("viewer", role), shop.person("owner", "outsider", "other")
    token = shop.token(role)  # A buyer can make none, but may have one from an earlier role.
    users.set_role(command_line(), role, Role(role))
    credentials = {
        "session": (person, None),
        "token": (shop.visitor(), token),
        "device": (shop.visitor(), shop.device().token),
    }
    foreign = {
        "session": (outsider, None),
        "token": (shop.visitor(), shop.token("outsider", "other")),
        "device": (shop.visitor(), shop.device(project="other").token),
    }
    for method, path in routes(shop):
        if path in PUBLIC:
            continue
        kind = {"api": "token", "device": "device"}.get(path.split("/")[1], "session")
        browser, token = foreign[kind]
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        answer = browser.open(f"{path}?project=default", method=method, headers=headers)
        assert answer.status_code == 404, (method, path)

        for held, (browser, token) in credentials.items():
            if held != kind:
                expected = "not_signed_in" if kind == "session" else "token_needed"
            elif kind == "device":
                expected = None
            else:
                least = next(r for start, r in LEAST_ROLE if re.match(start, f"{method} {path}"))
                expected = None if role in HOLDERS[least].split() else "role_too_low"
                if method == "POST" and path.startswith("/settings"):
                    expected = expected or "not_every_project"
            assert refusal(browser, method, path, token) == expected, (held, method, path)


def test_every_write_from_a_browser_needs_the_csrf_token(shop, owner):
    owner.csrf_token = None
    with shop.unchanged():
        for method, path in routes(shop):
            if method != "GET" and gate.credential_for(path) == "session":
                assert refusal(owner, method, path) == "bad_csrf_token", path


def test_nothing_of_another_project_can_be_reached_by_its_number(shop, admin, device):
    admin.authorized()
    work = device.fenced()
    device.ordered(work)
    outsider = shop.person("owner", "outsider", "other")
    with shop.unchanged():
        for path in ("/tasks/T000001", "/batches/1", "/orders/1", "/tasks?started=1"):
            assert outsider.get(path).status_code == 404
        assert outsider.post("/batches/1/revoke").status_code == 404
        assert outsider.post("/orders/mark", {"order": "1:1", "payment": "PAID"}).status_code == 404
    assert shop.device(project="other").ordered(work).status_code == 404
    for path in ("/tasks", "/orders", "/batches", "/audit", "/team", "/overview"):
        assert not re.search("T000001|>admin<", outsider.get(path).text.partition("<main")[2])


@pytest.mark.slow
def test_no_form_or_page_of_a_full_shop_serves_the_owner_of_another(full_shop):
    def ours():
        """Each row that belongs to the default project, and the sources of its products."""
        owned = [t for t in db.get_tables() if "project_id" in [c.name for c in db.get_columns(t)]]
        queries = [f"SELECT * FROM {table} WHERE project_id = 1" for table in owned]
        queries += ["SELECT * FROM project WHERE id = 1", "SELECT * FROM source"]
        return [set(database.rows(query)) for query in queries]

    outsider = full_shop.person("owner", "outsider", "other")
    for url in crawl(full_shop.person("owner", "demo"), most_alike=2):
        shown = re.findall(
            "棉衬衫|SO-衫|260804-|YT001|王小明", outsider.get(url).data.decode(errors="ignore")
        )
        assert [text for text in shown if text not in unquote(url)] == [], url
    for url, fields in writes.forms(full_shop):
        if url not in ("/logout", "/account/password"):
            before = ours()
            assert outsider.post(url, fields).status_code < 500, url
            assert ours() == before, url
    assert outsider.get("/tasks").status_code == 200


def test_someone_in_one_project_never_meets_the_word(admin):
    assert "project" not in admin.get("/tasks").text.lower()


def test_someone_in_two_projects_keeps_each_tab_in_its_own(full_shop):
    users.set_role(command_line("other"), "demo", Role.OWNER)
    owner = full_shop.person("owner", "demo")
    pages = crawl(owner, "project=default", most_alike=3)
    attempt = owner.post("/buy").location
    pages[attempt] = owner.get(attempt)
    assert {"/tasks/new?project=default", "/buy?project=default"} <= pages.keys()
    for url, answer in pages.items():
        if answer.mimetype == "text/html" and urlsplit(url).path not in PUBLIC:
            page = html(answer)
            # A browser drops the query from the action of a GET form, and sends its fields.
            for form in page.select("form:not([method=post])"):
                assert f"project={form.select_one('[name=project]')['value']}" in url
                form.attrs.clear()
            assert len(links(page)) > 5, url
            assert [link for link in links(page) if "project=" not in link] == [], url
    assert listed(owner.get("/tasks", {"project": "other"})) == ["T000001"]


def test_a_form_from_a_project_that_was_left_does_not_land_in_another(shop, admin):
    users.set_role(command_line("other"), "admin", Role.ADMIN)
    users.set_role(command_line(), "admin", None)
    with shop.unchanged():
        assert admin.post("/tasks", COMPLETE | {"create_key": key()}).status_code == 404
    assert admin.get("/tasks").status_code == 200


def test_an_internal_error_shows_nothing_of_the_server(shop, admin, monkeypatch):
    monkeypatch.setattr("models.tasks.listing.find", lambda *_: open(shop.folder))  # noqa: PTH123, SIM115
    answer = admin.get("/tasks")
    assert answer.status_code == 500
    assert answer.headers["X-Request-Id"] in answer.text
    assert str(installation.current().folder) not in answer.text
    assert "Traceback" not in answer.text
