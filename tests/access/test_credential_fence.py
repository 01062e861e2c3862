import peewee
import pytest

from models import database
from models.access import credentials, users
from models.access.actors import Role, command_line
from models.errors import Refusal
from models.sales import drafts
from models.tasks import fields
from tests.support.shop import COMPLETE, PASSWORD, html, key, words

DRIFTS = {
    "signed out": (401, lambda actor: credentials.revoke_own(actor, actor.credential_id)),
    "disabled": (401, lambda _: users.set_disabled(command_line(), "admin", True)),
    "new password": (401, lambda _: users.reset_password(command_line(), "admin", PASSWORD)),
    "new key": (401, lambda _: database.execute("UPDATE installation SET key_id = 'other'")),
    "new role": (403, lambda _: users.set_role(command_line(), "admin", Role.OWNER)),
    "new project version": (403, lambda _: database.execute("UPDATE project SET version = 2")),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_a_change_between_authentication_and_commit_refuses_the_write(shop, admin, drift):
    actor, (status, happen) = admin.actor(), DRIFTS[drift]
    happen(actor)
    with shop.unchanged(), pytest.raises(Refusal) as raised:
        drafts.create(actor, key(), fields.parse_draft(COMPLETE))
    assert raised.value.status == status


def test_the_audit_log_cannot_be_rewritten(shop):
    shop.draft()
    for table, column in (("task_change", "changes"), ("audit_event", "actor")):
        for statement in (f"UPDATE {table} SET {column} = ''", f"DELETE FROM {table}"):
            with pytest.raises(peewee.IntegrityError):
                database.execute(statement)


def test_no_secret_is_stored_and_no_address_is_logged(shop, admin):
    secrets = [PASSWORD, shop.token("admin"), shop.device().token]
    with admin.client.session_transaction() as session:
        secrets.append(session["_user_id"])
    shop.draft(ship_to="示例路 1 号")
    contents = shop.contents()
    assert not any(secret in repr(contents) for secret in secrets)
    assert [table for table, rows in contents.items() if "示例路" in repr(rows)] == ["sale", "task"]


def test_the_audit_log_is_filtered_by_person_action_and_day(shop, time_machine):
    time_machine.set("2020-08-03T15:59:59Z")
    admin, clerk = shop.person("admin"), shop.person("clerk")
    time_machine.advance(1)
    clerk.post("/tasks", COMPLETE | {"create_key": key()})
    admin.authorized(60)

    def events(url="/audit", **query):
        page = html(admin.get(url, query or None))
        shown = [(words(row.select("td")[1]), words(row.th)) for row in page.select("tbody tr")]
        older = page.select_one("[rel=next]")
        return shown + (events(older["href"]) if older else [])

    assert events(actor="clerk") == [("clerk", "Draft created"), ("clerk", "Signed in")]
    assert events(actor="clerk", created_to="2020-08-03") == [("clerk", "Signed in")]
    assert events(action="task.created") == [("command line", "Draft created")] * 60 + [
        ("clerk", "Draft created")
    ]
    assert len(events(created_from="2020-08-04")) == 62
    assert admin.fragment("/audit", {"created_to": "x"}).status_code == 400
