import sys

import pytest

from blueprints.console import editor
from models.console import catalog
from tests.console.scripts import FOREVER, command, proof_files
from tests.support.shop import html, listed, words

pytestmark = pytest.mark.sqlite_only

TYPED = {
    "occurredAt": "2026-08-04T01:30:00Z",
    "taskId": "export",
    "name": "每晚导出 <b>",
    "description": "one\r\ntwo",
    "spec.file": f" {sys.executable} ",
    "spec.args": '-c\r\n\r\nprint("<i>")\r\n  spaced \r\n',
    "enabled": "on",
}


def frozen(response):
    fields = html(response).select_one("main form").select("[type=hidden]")
    return {field["name"]: field["value"] for field in fields if field["name"] in editor.FROZEN}


def proof(shop):
    [file] = proof_files(shop)
    return file.read_text()


def test_the_editor_shows_a_ticket_and_the_proof_creates_the_task(shop, owner):
    ticket = owner.post("/console/tickets", TYPED)
    assert ticket.status_code == 428
    shown = words(html(ticket).select_one("#ticket"))
    assert f" console-presence/{proof_files(shop)[0].name} " in shown
    assert str(shop.folder) not in ticket.text
    assert proof(shop).strip() not in ticket.text
    assert listed(owner.get("/console")) == []

    form = frozen(ticket) | {"proof": proof(shop)}
    created = owner.post("/console/tasks", form, follow=True)
    assert words(html(created).select_one("tbody [aria-current]")) == "每晚导出 <b>"
    assert "use the API" in created.text
    assert sys.executable not in created.text
    assert catalog.definition_of(1, "export")["spec"] == {
        "file": sys.executable,
        "args": ["-c", 'print("<i>")', "  spaced "],
        "timeoutSeconds": 3600,
    }
    with shop.unchanged():
        for url in ("/console/tasks", "/console/tickets"):
            assert owner.post(url, form).location == "/console?task=export"


def test_a_wrong_or_empty_proof_keeps_the_ticket_and_is_not_echoed(shop, owner):
    form = frozen(owner.post("/console/tickets", TYPED))
    for typed, status in ((" ", 422), (proof(shop).strip() + "x", 401)):
        again = owner.post("/console/tasks", form | {"proof": typed})
        assert (again.status_code, frozen(again)) == (status, form)
        assert html(again).select_one("#proof[aria-invalid]")["value"] == ""
        assert proof(shop).strip() not in again.text
    assert owner.post("/console/tasks", form | {"proof": proof(shop)}).status_code == 302


def test_the_proof_is_bound_to_the_frozen_request_and_to_the_session(shop, owner):
    form = frozen(owner.post("/console/tickets", TYPED)) | {"proof": proof(shop)}
    assert owner.post("/console/tasks", form | {"spec.args": "evil"}).status_code == 401
    other = shop.person("owner")
    assert other.post("/console/tasks", form | {"csrf_token": other.csrf_token}).status_code == 401
    assert listed(owner.get("/console")) == []


def test_an_expired_ticket_offers_a_new_one_and_keeps_what_was_typed(shop, owner, time_machine):
    form = frozen(owner.post("/console/tickets", TYPED)) | {"proof": proof(shop)}
    time_machine.advance(120)
    expired = owner.post("/console/tasks", form)
    assert not html(expired).select("#ticket, #expired[hidden]")
    assert frozen(expired).items() >= TYPED.items()
    renewed = frozen(owner.post("/console/tickets", frozen(expired)))
    assert owner.post("/console/tasks", renewed | {"proof": proof(shop)}).status_code == 302


@pytest.mark.parametrize(
    ("field", "value", "status"),
    [("taskId", "T000001", 409), ("taskId", "", 422), ("spec.file", "python", 422)],
)
def test_a_mistake_is_shown_at_its_field_before_any_ticket(shop, owner, field, value, status):
    shop.draft()
    with shop.unchanged():
        refused = owner.post("/console/tickets", TYPED | {field: value})
    assert refused.status_code == status
    assert html(refused).select_one("[aria-invalid]")["name"] == field
    assert html(refused).select_one("#name")["value"] == TYPED["name"]
    assert proof_files(shop) == []


def test_admins_run_and_only_owners_create(shop, script, admin, clerk):
    script.define(command(FOREVER))
    with shop.unchanged():
        assert clerk.get("/console").status_code == 403
        assert clerk.post("/console/tasks/export/runs", {"revision": 1}).status_code == 403
        assert admin.post("/console/tickets", TYPED).status_code == 403
        assert admin.post("/console/tasks/export/runs", {"revision": 2}).status_code == 409
    run_page = admin.post("/console/tasks/export/runs", {"revision": 1}).location
    again = admin.post("/console/tasks/export/runs", {"revision": 1})
    assert "already running" in words(html(again).select_one("#refusal"))
    admin.post(f"{run_page}/cancel")
    assert script.ended(run_page.rpartition("/")[2])["status"] == "CANCELED"


def test_a_bad_link_is_refused(shop, owner):
    shop.draft()
    assert owner.get("/console", {"task": "T000001"}).status_code == 404
    assert owner.get("/console", {"task": "\0"}).status_code == 404
    assert owner.get("/console", {"before": "x"}).status_code == 400
    assert owner.post("/console/tasks/T000001/runs", {"revision": 1}).status_code == 404
