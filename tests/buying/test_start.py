import json
import uuid

import peewee
import pytest

from models import database
from models.access import projects
from models.access.actors import command_line
from models.buying import authorizing
from models.buying.tables import Authorization
from models.database import db
from models.errors import Forbidden
from models.sales import drafts
from tests.support.shop import codes, html, key, race, tick, words

URL = "/tasks/start-purchases"


def revise(shop, task, **values):
    drafts.edit(command_line(), key(), task.task_id, task.version, task.draft._replace(**values))
    return shop.reread(task)


@pytest.mark.parametrize("size", [1, 100])
def test_a_batch_locks_each_task_as_it_stands(shop, admin, time_machine, size):
    time_machine.set("2020-08-04T01:00:00Z")
    admin = shop.person("admin")
    made = [
        shop.draft(
            goods=f"0{n}", color=f"色{n}", size=f"S{n}", quantity=f"{n}", total_price_cap=f"{n}.05"
        )
        for n in range(1, size + 1)
    ]
    start_key = key()

    answer = admin.start(made[::-1], start_key).json

    authorizations = answer.pop("authorizations")
    assert answer == {
        "start_key": start_key,
        "created_by": "admin",
        "created_at": "2020-08-04T01:00:00.000Z",
        "expires_at": "2020-08-04T09:00:00.000Z",
        "total_price_cap": {1: "1.05", 100: "5055.00"}[size],
    }
    assert len({each.pop("authorization_id") for each in authorizations}) == size
    assert authorizations == [
        {
            "task_id": task.task_id,
            "task_version": 2,
            "marketplace": "pinduoduo",
            "goods_id": f"0{n}",
            "color": f"色{n}",
            "size": f"S{n}",
            "quantity": n,
            "total_price_cap": f"{n}.05",
        }
        for n, task in enumerate(made, 1)
    ]
    assert {(t.status, t.version) for t in map(shop.reread, made)} == {("PENDING", 2)}
    assert [each.status for each in Authorization.select()] == ["ACTIVE"] * size
    assert shop.audit()[-1] == ("task.authorized", "admin", "session")


def test_refused_callers_get_no_cookie_and_change_nothing(shop, admin, clerk):
    chosen = shop.drafts(1)
    forged, script = admin.twin(), shop.visitor()
    forged.csrf_token = "wrong"
    script.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {shop.token('admin')}"
    for identity, status in ((shop.visitor(), 401), (script, 401), (forged, 403), (clerk, 403)):
        with shop.unchanged():
            answers = [identity.start(chosen), identity.post(URL, {"task": tick(chosen[0])})]
        assert [answer.status_code for answer in answers] == [status, status]
        assert not any("Set-Cookie" in answer.headers for answer in answers)


def test_the_operation_itself_takes_only_a_browser_session(shop, admin):
    with pytest.raises(Forbidden, match="session_only"):
        authorizing.start(command_line("default", "admin"), key(), {shop.draft().task_id: 1})


ONE = {"task_id": "T000001", "expected_task_version": 1}
KEY = "0b1f6c52-3d0e-4c55-9a51-7d1c2f6e8a90"
GOOD = json.dumps({"start_key": KEY, "tasks": [ONE]})
MALFORMED = {
    "no tasks": {"start_key": KEY, "tasks": []},
    "a repeated id": {"start_key": KEY, "tasks": [ONE, ONE | {"expected_task_version": 2}]},
    "101 tasks": {"start_key": KEY, "tasks": [ONE | {"task_id": f"T{n}"} for n in range(101)]},
    "a version 1 key": {"start_key": str(uuid.UUID(KEY, version=1)), "tasks": [ONE]},
    "a key and a newline": {"start_key": KEY + "\n", "tasks": [ONE]},
    "no key": {"tasks": [ONE]},
    "created_by": {"start_key": KEY, "tasks": [ONE], "created_by": "owner"},
    "an unknown task field": {"start_key": KEY, "tasks": [ONE | {"total_price_cap": "1.00"}]},
    **{
        f"version {value!r}": {"start_key": KEY, "tasks": [ONE | {"expected_task_version": value}]}
        for value in ("1", 1.0, True, None, 0, 2**63)
    },
    "a repeated JSON key": GOOD[:-1] + f', "start_key": "{KEY}"}}',
    "a list": "[]",
    "a lone surrogate": GOOD.replace("T000001", "\\ud800"),
    "deep nesting": "[" * 30_000,
    "UTF-16": GOOD.encode("utf-16"),
    "a BOM": GOOD.encode("utf-8-sig"),
    "a bad byte": GOOD.encode().replace(b"T0", b"T\xff"),
}


def test_malformed_json_is_400_and_changes_nothing(shop, admin):
    shop.draft()
    with shop.unchanged():
        statuses = {name: admin.send_start(body).status_code for name, body in MALFORMED.items()}
    assert statuses == dict.fromkeys(MALFORMED, 400)
    assert admin.send_start(GOOD).status_code == 200


@pytest.mark.parametrize(
    "body",
    ["", "&task=T000001", "&task=T000001:1&task=T000001:1", "&task=T000001:1&created_by=x",
     f"&task=T000001:1&start_key={KEY}", "&task=T000001:1&view=%FF"],
)  # fmt: skip
def test_a_malformed_form_is_400_and_changes_nothing(shop, admin, body):
    shop.draft()
    form = f"csrf_token={admin.csrf_token}&start_key={KEY}{body}"
    with shop.unchanged():
        sent = {"data": form, "content_type": "application/x-www-form-urlencoded"}
        assert admin.open(URL, method="POST", **sent).status_code == 400


def test_the_body_may_be_64_kib_and_no_more(shop, admin):
    shop.draft()
    with shop.unchanged():
        assert admin.send_start(GOOD.ljust(65_537)).status_code == 413
        assert admin.post(URL, {"view": "x" * 65_537}).status_code == 413
        assert admin.post(URL, content_type="multipart/form-data").status_code == 415
    assert admin.send_start(GOOD.ljust(65_536)).status_code == 200


def test_a_replay_gives_the_first_answer_whatever_has_happened_since(shop, admin, device):
    made = shop.drafts(3)
    first = admin.start(made, KEY)
    device.ordered(device.fenced())
    shop.restart(max_task_total="0.01", authorization_ttl_seconds=1)

    with shop.unchanged():
        again = admin.start(made[::-1], KEY.upper())

    assert (again.status_code, again.data) == (200, first.data)
    assert again.headers["Idempotent-Replayed"] == "true"
    assert "Idempotent-Replayed" not in first.headers


def test_a_key_serves_only_its_own_selection(shop, admin):
    a, b, c = shop.drafts(3)
    admin.start([a, b], KEY)
    with shop.unchanged():
        for other in ([a], [a, b, c], [a, b._replace(version=2)], [c]):
            assert admin.start(other, KEY).json["code"] == "key_reused"


def test_a_batch_that_is_not_stored_whole_is_not_replayed(shop, admin):
    made = shop.drafts(2)
    admin.start(made, KEY)
    Authorization.delete().where(Authorization.task_row == made[0].id).execute()
    answer = admin.start(made, KEY)
    assert (answer.status_code, answer.json["code"]) == (409, "batch_incomplete")


def test_every_offending_task_is_named_and_nothing_changes(shop, admin):
    [pending] = admin.authorized()
    good, edited, incomplete = shop.draft(), shop.draft(), shop.draft(size="")
    revise(shop, edited, quantity=3)
    with shop.unchanged():
        answer = admin.start([good, edited, incomplete, pending, good._replace(task_id="gone")])
    assert answer.status_code == 409
    assert codes(answer) == [
        ("gone", "no_such_task"),
        (pending.task_id, "not_a_draft"),
        (edited.task_id, "stale_version"),
        (incomplete.task_id, "incomplete"),
    ]


def test_a_task_of_another_project_does_not_exist(shop, admin):
    projects.add(command_line(), "other")
    foreign = shop.draft("other")
    with shop.unchanged():
        assert codes(admin.start([foreign])) == [(foreign.task_id, "no_such_task")]


def test_limits_hold_at_their_bounds(new_shop):
    shop = new_shop(max_task_quantity=5, max_task_total="10.00", max_batch_total="20.00")
    admin = shop.person("admin")
    full = shop.drafts(2, quantity="5", total_price_cap="10")
    many, dear = shop.draft(quantity="6", total_price_cap="1"), shop.draft(total_price_cap="10.01")
    fen = shop.draft(total_price_cap="0.01")
    with shop.unchanged():
        over, too_much = admin.start([many, dear]), admin.start([*full, fen])
    assert (over.status_code, too_much.status_code) == (422, 422)
    assert codes(over) == [(many.task_id, "quantity_over_limit"), (dear.task_id, "cap_over_limit")]
    assert codes(too_much) == [(None, "batch_over_limit")]
    assert admin.start(full).json["total_price_cap"] == "20.00"


def test_a_failure_at_any_statement_leaves_the_database_unchanged(shop, admin, monkeypatch):
    made, actor, engine = shop.drafts(3), admin.actor(), db.obj
    selected = {task.task_id: task.version for task in made}
    statements = []

    def failing_at(number, real):
        def call(*arguments, **options):
            statements.append(real)
            if len(statements) == number:
                raise peewee.OperationalError("injected")
            return real(*arguments, **options)

        return call

    for number in range(1, 100):
        before = shop.contents()
        statements.clear()
        with monkeypatch.context() as patch:
            # Every statement takes a cursor first, but for the commit.
            for name in ("cursor", "commit"):
                patch.setattr(engine, name, failing_at(number, getattr(engine, name)))
            try:
                authorizing.start(actor, KEY, selected)
                break
            except Exception as error:
                refusal = error
        assert refusal.status == 503
        assert shop.contents() == before
    assert number > 12
    assert {shop.reread(task).status for task in made} == {"PENDING"}


def test_an_update_that_misses_its_row_rolls_everything_back(shop, admin, monkeypatch):
    made, real = shop.drafts(3), authorizing.authorize

    def behind_our_back(*arguments):
        database.execute("UPDATE task SET version = 9 WHERE id = ?", made[1].id)
        return real(*arguments)

    monkeypatch.setattr(authorizing, "authorize", behind_our_back)
    with shop.unchanged():
        assert admin.start(made).status_code == 409


def test_threads_with_one_key_get_one_result(shop, admin):
    made = shop.drafts(20)
    answers = race(*[lambda b=admin.twin(): b.start(made, KEY) for _ in range(8)])  # noqa: B008
    assert len({(answer.status_code, answer.data) for answer in answers}) == 1
    assert sum("Idempotent-Replayed" in answer.headers for answer in answers) == 7
    assert Authorization.select().count() == 20


def test_threads_with_different_keys_have_one_winner(shop, admin):
    contested = shop.draft()
    browsers = {admin.twin(): shop.draft() for _ in range(8)}
    answers = race(*[lambda b=b: b.start([browsers[b], contested]) for b in browsers])
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert Authorization.select().count() == 2


def test_the_database_refuses_a_second_open_authorization_and_any_change_to_one(admin):
    admin.authorized()
    with pytest.raises(peewee.IntegrityError):
        Authorization.insert(Authorization.select().dicts().get() | {"id": 2}).execute()
    with pytest.raises(peewee.IntegrityError):
        Authorization.update(total_price_cap=1).execute()


def test_the_form_leads_back_to_the_filtered_table_and_its_batch(shop, admin):
    form = {"key": None, "start_key": KEY, "task": tick(shop.draft()), "view": "status=DRAFT"}
    page = html(admin.post(URL, form, follow=True))
    assert "Authorized: 1, for at most ¥19.90." in words(page.select_one("#outcome"))
    assert page.select_one("#outcome a")["href"] == "/batches/1"
    assert page.select_one("#status [selected]")["value"] == "DRAFT"
    assert page.select_one("[name=start_key]")["value"] != KEY
    assert admin.post(URL, form).headers["Idempotent-Replayed"] == "true"


def test_a_refused_form_keeps_the_other_ticks(shop, admin):
    kept, edited, _unticked = shop.drafts(3)
    revise(shop, edited, quantity=3)
    answer = admin.post(URL, {"key": None, "start_key": KEY, "task": [tick(kept), tick(edited)]})
    page = html(answer)
    assert answer.status_code == 409
    assert [box["value"] for box in page.select("[name=task][checked]")] == [tick(kept)]
    assert edited.task_id in words(page.select_one("#refusal"))
    assert words(page.select_one("#summary")) == "1 selected, at most ¥19.90"
