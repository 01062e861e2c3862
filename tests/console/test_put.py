import json

import peewee
import pytest

from models import database
from models.access import projects, users
from models.access.actors import Role, command_line
from models.console import catalog
from models.tasks import tasks
from tests.console.scripts import BASE, Script, audit_events, command, proof_files, purchase
from tests.support.shop import codes

pytestmark = pytest.mark.sqlite_only


def test_a_command_is_created_and_then_revised(script):
    created = script.define(command(description="每晚", labels={"team": "运营"}))
    assert created.status_code == 201
    assert created.json == {"taskId": "export", "kind": "command", "revision": 1}
    revised = script.define(command(expectedRevision=1, name="Weekly export"))
    assert (revised.status_code, revised.json["revision"]) == (200, 2)
    assert database.rows("SELECT revision, name, labels FROM command_revision ORDER BY id") == [
        (1, "Nightly export", '{"team":"运营"}'),
        (2, "Weekly export", "{}"),
    ]


@pytest.mark.parametrize(
    "change", ["UPDATE command_revision SET file = '/bin/sh'", "DELETE FROM command_revision"]
)
def test_the_database_keeps_revisions_as_written(script, change):
    script.define(command())
    with pytest.raises(peewee.IntegrityError):
        database.execute(change)


@pytest.mark.parametrize(
    ("task_id", "document", "code"),
    [
        ("export", command(), "revision_differs"),
        ("export", command(expectedRevision=0), "revision_differs"),
        ("export", command(expectedRevision=2), "revision_differs"),
        ("other", command(expectedRevision=1), "revision_differs"),
        ("export", purchase(expectedRevision=1), "kind_differs"),
        ("T000001", command(expectedRevision=1), "kind_differs"),
        ("T000001", purchase(expectedRevision=2), "revision_differs"),
    ],
)
def test_another_revision_or_kind_is_a_conflict(shop, script, task_id, document, code):
    script.define(command())
    shop.draft()
    proof = script.proof(document, task_id)
    with shop.unchanged():
        refused = script.put(document, proof, task_id)
    assert (refused.status_code, refused.json["code"]) == (409, code)


def test_a_clerk_creates_and_revises_a_draft_by_the_rules_of_the_form(shop, clerk):
    script = Script(shop, "clerk")
    spec = {"size": "３８", "total_price_cap": "¥1,299.5", "reference": "SO-1", "ship_to": "张三"}
    assert script.define(purchase(spec, description="急"), "dress").status_code == 201
    task = tasks.get(1, "dress")
    assert (task.status, task.title, task.note) == ("DRAFT", "夏季连衣裙", "急")
    assert (task.size, task.total_price_cap, task.ship_to) == ("38", 1299_50, "张三")

    revised = script.define(purchase(spec | {"quantity": 3}, expectedRevision=1), "dress")
    assert revised.json == {"taskId": "dress", "kind": "purchase", "revision": 2}
    assert tasks.get(1, "dress").quantity == 3
    allowed = [(e[0], json.loads(e[3])["assurance"]) for e in audit_events()[-3::2]]
    assert allowed == [("task.created", "local_console"), ("task.edited", "local_console")]
    assert script.define(purchase(spec), "again").json["code"] == "twin_exists"


def test_an_authorized_purchase_cannot_be_revised(shop, script, owner):
    [task] = owner.authorized()
    document = purchase({"quantity": 99}, expectedRevision=task.version)
    proof = script.proof(document, task.task_id)
    with shop.unchanged():
        refused = script.put(document, proof, task.task_id)
    assert (refused.status_code, codes(refused)) == (409, [(task.task_id, "not_a_draft")])


@pytest.mark.parametrize(("role", "document"), [("viewer", purchase()), ("admin", command())])
def test_too_low_a_role_gets_no_challenge(shop, role, document):
    shop.person(role)
    script = Script(shop, role)
    script.get("/tasks")
    with shop.unchanged():
        assert script.put(document).status_code == 403
    assert proof_files(shop) == []


def spec(**changes):
    return command(spec=command()["spec"] | changes)


@pytest.mark.parametrize(
    ("document", "status", "problem"),
    [
        (command(extra=1), 400, ("extra", "unknown_field")),
        (command(mutationId="1"), 400, ("mutationId", "wrong_value")),
        (command(expectedRevision=2**63), 400, ("expectedRevision", "wrong_value")),
        (command(enabled=1), 400, ("enabled", "wrong_value")),
        (command(kind="shell"), 400, (None, "wrong_value")),
        (command(occurredAt="2026-08-04 09:30"), 400, ("occurredAt", "wrong_value")),
        (command(occurredAt="2026-02-30T09:30:00Z"), 422, ("occurredAt", "not_a_time")),
        (command(name=" "), 422, ("name", "required")),
        (command(name="\ud800"), 400, (None, "not_json")),
        (command(labels={"": "x"}), 422, ("labels", "label_unnamed")),
        (command(labels={"k": "x" + " " * 300}), 422, ("labels", "too_long")),
        (command(labels={str(n): "" for n in range(33)}), 422, ("labels", "too_many_items")),
        (spec(file="python3"), 422, ("spec.file", "path_not_absolute")),
        (spec(file="/bin/\0"), 422, ("spec.file", "unreadable_character")),
        (spec(args="a b"), 400, ("spec.args", "wrong_value")),
        (spec(args=["\0"]), 422, ("spec.args", "unreadable_character")),
        (spec(timeoutSeconds=0), 422, ("spec.timeoutSeconds", "not_positive")),
        (spec(timeoutSeconds=10**30), 422, ("spec.timeoutSeconds", "number_too_large")),
        (purchase(enabled=False), 422, ("enabled", "purchase_always_enabled")),
        (purchase(labels={"k": "v"}), 422, ("labels", "purchase_has_no_labels")),
        (purchase({"quantity": 0}), 422, ("spec.quantity", "not_positive")),
        (purchase({"quantity": 10**4299}), 422, ("spec.quantity", "not_a_quantity")),
        (purchase({"total_price_cap": 19.9}), 400, ("spec.total_price_cap", "wrong_value")),
        (purchase({"goods_id": "9.72485E+11"}), 422, ("spec.goods_id", "rounded_by_spreadsheet")),
        (purchase({"status": "PENDING"}), 400, ("spec.status", "unknown_field")),
    ],
)
def test_a_bad_document_is_named_and_gets_no_challenge(shop, script, document, status, problem):
    with shop.unchanged():
        refused = script.put(document)
    assert (refused.status_code, codes(refused)) == (status, [problem])
    assert proof_files(shop) == []


def test_the_body_is_strict_json_of_at_most_64_kib(shop, script):
    def status(body, content_type="application/json"):
        return script.send("PUT", "/tasks/export", data=body, content_type=content_type).status_code

    body = json.dumps(command())
    with shop.unchanged():
        assert status(body, "text/plain") == 415
        assert status(body.encode("utf-16")) == 400
        assert status(body[:-1] + ', "enabled": false}') == 400
        assert status(body.ljust(64 * 1024 + 1)) == 413
        assert codes(script.put(command(), task_id="-x")) == [("taskId", "bad_id")]
    assert status(body.ljust(64 * 1024)) == 428


def test_only_an_api_token_opens_the_api(shop, script, owner, device):
    url, stranger = f"{BASE}/tasks/export", shop.app.test_client()
    as_device = {"Authorization": f"Bearer {device.token}"}
    with shop.unchanged():
        refusals = [
            stranger.put(url, json=command()),
            stranger.put(url, json=command(), headers=as_device),
            owner.open(
                url, method="PUT", json=command(), headers={"X-CSRFToken": owner.csrf_token}
            ),
        ]
        assert [each.status_code for each in refusals] == [401] * 3
        assert stranger.put(url.replace("api", "API"), json=command()).status_code == 404
    for response in (*refusals, script.put(command()), script.define(command())):
        assert "Set-Cookie" not in response.headers
        assert "Cookie" not in response.vary


def test_a_repeat_returns_the_first_result_with_no_proof_and_no_write(shop, script):
    document = command()
    proof = script.proof(document)
    first = script.put(document, proof)
    script.define(command(expectedRevision=1))
    other_token = Script(shop, "owner")
    with shop.unchanged():
        for again in (script.put(document), script.put(document, proof), other_token.put(document)):
            assert (again.status_code, again.json) == (201, first.json)
            assert again.headers["Idempotent-Replayed"] == "true"
    assert proof_files(shop) == []


def test_a_repeat_with_a_wrong_proof_is_answered_and_audited(script):
    first = script.define(document := command())
    before = audit_events()
    assert script.put(document, "a guess").json == first.json
    assert audit_events() == [
        *before,
        ("local_presence_rejected", "authentication_rejected", "", "{}"),
    ]


@pytest.mark.parametrize(
    ("document", "respelled"),
    [
        (command(), {"occurredAt": "2026-08-04t01:30:00.000z"}),
        (command(), {"name": " Nightly export ", "description": "", "labels": {}}),
        (purchase(), {"spec": purchase({"total_price_cap": "19.9", "size": "Ｍ"})["spec"]}),
    ],
)
def test_a_proof_and_a_repeat_go_by_values_and_not_by_spelling(shop, script, document, respelled):
    other = document | respelled | {"mutationId": document["mutationId"].upper()}
    first = script.put(other, script.proof(document))
    assert first.status_code == 201
    with shop.unchanged():
        assert script.put(document).json == script.put(other).json == first.json


def test_a_command_that_the_first_release_saved_is_still_a_repeat(shop, script):
    document = command(
        mutationId="0B9F5C52-6D0E-4C3A-9A55-1F0D2B7C8E41", spec={"file": "/bin/true", "args": []}
    )
    first = script.define(document)
    stored_by_that_release = "e56d0c9ed8aa787659e37357db9cb029229ebcf68eb502a4b6d06dfc7646109d"
    database.execute(
        "UPDATE replay SET digest = ? WHERE operation = 'task.put'", stored_by_that_release
    )
    with shop.unchanged():
        assert script.put(document).json == first.json
        assert script.put(document | {"name": "Other"}).json["code"] == "key_reused"


def test_digests_stay_as_they_are_since_replays_store_them(script):
    same = {"mutationId": "0b9f5c52-6d0e-4c3a-9a55-1f0d2b7c8e41"}
    documents = (command(spec={"file": "/bin/true", "args": []}, **same), purchase(**same))
    digests = [script.put(each).json["requestDigest"][:16] for each in documents]
    assert digests == ["61ed2c2c9ff4b78b", "712498c26fce579f"]


def test_a_mutation_id_serves_one_command_of_one_user(shop, script):
    document = command()
    script.define(document)
    shop.person("owner", "partner")
    partner = Script(shop, "partner")
    with shop.unchanged():
        for refused in (
            script.put(document | {"name": "Other"}),
            script.put(document, task_id="other"),
            partner.put(document),
        ):
            assert (refused.status_code, refused.json["code"]) == (409, "key_reused")


def test_a_failure_in_the_transaction_leaves_no_allowed_event(shop, script):
    document = command()
    proof = script.proof(document)
    database.execute(
        "CREATE TRIGGER full BEFORE INSERT ON replay BEGIN SELECT RAISE(ABORT, 'full'); END"
    )
    with shop.unchanged():
        assert script.put(document, proof).status_code == 503
    assert audit_events()[-1][1] == "approval_required"


def test_reads_are_paged_across_both_kinds_and_leave_out_the_spec(shop, script):
    script.define(command("print('secret')", labels={"k": "v"}))
    shop.drafts(2, ship_to="secret")
    shop.person("viewer")
    viewer = Script(shop, "viewer")
    first = viewer.get("/tasks", limit=2)
    second = viewer.get("/tasks", limit=2, after=first.json["nextAfter"])
    assert [task["taskId"] for task in first.json["tasks"]] == ["T000001", "T000002"]
    assert first.json["tasks"][0]["status"] == "DRAFT"
    assert second.json == {"tasks": [viewer.get("/tasks/export").json], "nextAfter": None}
    assert second.json["tasks"][0]["labels"] == {"k": "v"}
    assert viewer.get("/tasks", kind="command").json == second.json
    assert "secret" not in first.text + second.text
    assert "spec" not in first.text + second.text


def test_a_bad_read_is_refused(script):
    for query in (
        {"limit": 0},
        {"limit": catalog.LARGEST_PAGE + 1},
        {"kind": "x"},
        {"after": "\0"},
    ):
        assert script.get("/tasks", **query).status_code == 400
    for path in ("/tasks/none", "/tasks/%00", "/runs/%00", "/runs/../log", f"/runs/{'0' * 16}/log"):
        assert script.get(path).status_code == 404


def test_projects_see_nothing_of_each_other(shop, script):
    run_id = script.started(command())
    script.ended(run_id)
    projects.add(command_line(), "second")
    elsewhere = "/api/v3/projects/second"
    script.base = elsewhere
    assert script.put(command()).status_code == 404

    users.set_role(command_line("second"), "owner", Role.OWNER)
    assert script.get("/tasks").json["tasks"] == []
    assert script.get(f"/runs/{run_id}/log").status_code == 404
    assert script.cancel(run_id).status_code == 404
    assert script.start().status_code == 404
