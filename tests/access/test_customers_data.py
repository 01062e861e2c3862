"""Viewers see nothing of customers, and what leaves or knocks is in the audit log."""

import io
import json
import zipfile

import pytest
from flask import render_template_string

from blueprints.web import gate
from models import database
from models.access import audit, projects
from models.access.actors import Role, command_line
from models.tasks import tasks
from tests.console.scripts import Script
from tests.support.crawling import crawl, endpoint_of
from tests.support.everything import ADDRESS, DISPUTED_STREET, NEW_NOTE, NOTE
from tests.support.shop import html, listed, words

# A name, a street, and the phone numbers of the addresses and notes, present and past.
PRIVATE = ("王小明", "文三路", "李雷", "周末送", *(f"13{n}0013{n}000" for n in range(10)))
PRIVATE += ("示例路", DISPUTED_STREET, NEW_NOTE)


def text_of(answer):
    if answer.is_json:
        return json.dumps(answer.json, ensure_ascii=False)
    if not answer.data.startswith(b"PK"):
        return answer.text
    with zipfile.ZipFile(io.BytesIO(answer.data)) as workbook:
        return "".join(workbook.read(name).decode() for name in workbook.namelist())


def all_seen_by(shop, role):
    """The answer to every GET that the role can make, by URL."""
    also = ["/exports?format=xlsx", *(f"/tasks/{t.task_id}" for t in tasks.select("task"))]
    answers = crawl(shop.person(role), also=also)
    if "api" in shop.settings.get("profile", ""):
        script, run = Script(shop, role), database.value("SELECT run_id FROM command_run")
        for path in ("/tasks", "/tasks/by-api", f"/runs/{run}", f"/runs/{run}/events"):
            answers[script.base + path] = script.get(path)
    return answers


def private_in(answers):
    # The manual has examples of addresses.
    texts = {url: text_of(each) for url, each in answers.items() if not url.startswith("/help/")}
    return {url for url, text in texts.items() if any(each in text for each in PRIVATE)}


def test_no_page_or_export_shows_a_viewer_a_customer(full_shop):
    app, seen = full_shop.app, all_seen_by(full_shop, "viewer")
    assert private_in(seen) == set()

    open_to_viewers = {
        rule.endpoint
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods
        and gate.access_to(app.view_functions[rule.endpoint]).role is Role.VIEWER
    }
    assert open_to_viewers - {endpoint_of(app, url) for url in seen} <= {"pages.home"}

    clerk = full_shop.person("clerk")
    shown = ["/tasks/T100003", "/exports?format=csv", "/exports?format=xlsx"]
    assert private_in({url: clerk.get(url) for url in shown}) == set(shown)
    assert all(each in clerk.get("/alerts").text for each in (DISPUTED_STREET, NEW_NOTE))


@pytest.mark.parametrize("keyword", ["13800138000", "138 0013 8000", "13700137000", "王小明"])
def test_a_viewer_finds_no_task_by_its_customer(shop, keyword):
    task, viewer = shop.draft(ship_to=ADDRESS, note=NOTE), shop.person("viewer")
    assert listed(viewer.get("/tasks", {"keyword": keyword})) == []
    assert task.task_id not in viewer.get("/exports", {"keyword": keyword}).text


def test_a_new_page_hides_them_unasked(shop):
    @shop.app.get("/new-page")
    @gate.allow(Role.VIEWER)
    def new_page():
        return render_template_string("{{ found }}", found={"all": [tasks.get(1, "T000001")]})

    shop.draft(ship_to=ADDRESS)
    assert "王小明" not in shop.person("viewer").get("/new-page").text
    assert "王小明" in shop.person("clerk").get("/new-page").text


def test_an_expiry_in_a_viewers_request_loses_no_address(shop, time_machine, admin):
    [task] = admin.authorized(ship_to=ADDRESS, note=NOTE)
    viewer = shop.person("viewer")
    for _ in range(3):
        time_machine.advance(3 * 3600)
        viewer.get("/tasks")
    assert shop.reread(task).status == "DRAFT"
    assert shop.reread(task).draft == task.draft
    assert shop.command("check").exit_code == 0


def events(action, project_id=1):
    return audit.page(project_id, audit.Filter(action=action)).items[::-1]


def test_each_export_is_audited_without_its_search(shop, clerk, tmp_path):
    size = len(clerk.get("/exports", {"keyword": "13800138000"}).data)
    shop.command("export")
    shop.command("export", tmp_path / "all.xlsx")
    by_page, *by_command = events("file.exported")
    assert (by_page.actor, by_page.details["bytes"]) == ("clerk", size)
    assert "138" not in str(by_page.details)
    assert [(e.via, e.details["exported"]) for e in by_command] == [
        ("cli", "tasks"),
        ("cli", "all.xlsx"),
    ]


def test_one_persons_exports_cannot_flood_the_log_or_hide_anothers(shop, time_machine):
    time_machine.set("2026-08-04T09:30:00+08:00")
    viewer, owner = shop.person("viewer"), shop.person("owner")
    assert {viewer.get("/exports").status_code for _ in range(25)} == {200}
    owner.get("/exports")
    time_machine.advance(1800)
    viewer.get("/exports")
    assert [e.actor for e in events("file.exported")] == ["viewer"] * 20 + ["owner", "viewer"]
    assert "not listed until 2026-08-04 10:00" in words(html(owner.get("/audit")))


def test_failed_and_blocked_sign_ins_are_audited_within_a_bound(shop, time_machine):
    shop.person("owner")
    stranger = shop.visitor()
    assert {stranger.sign_in("owner", "guess").status_code for _ in range(30)} == {401, 429}
    assert [(e.actor, e.outcome) for e in events("session.failed")] == [("owner", "refused")] * 5
    assert len(events("session.blocked")) == audit.MOST_IN_AN_HOUR


def test_a_failed_sign_in_tells_only_the_accounts_projects_and_keeps_no_unknown_name(shop):
    projects.add(command_line(), "other")
    shop.person("owner", "outsider", "other")
    shop.visitor().sign_in("outsider", "guess")
    shop.visitor().sign_in("my-password", "owner")
    assert [e.actor for e in events("session.failed", 2)] == ["outsider"]
    assert [(e.actor, e.details) for e in events("session.failed")] == [("", {})]
