"""Two real server processes on one database."""

from collections import Counter
from contextlib import closing
from functools import partial

import pytest
import requests

from models import database
from models.access.actors import command_line
from models.access.writing import write
from models.buying import budget
from models.database import db
from models.sales import drafts, following, stored
from models.tasks import fields, listing
from tests.support.server import serving
from tests.support.shop import COMPLETE, key, race

postgres_only = pytest.mark.postgres_only
ROUNDS = 8


class Pair:
    """Sends requests to both servers at the same moment, with one session or device token."""

    def __init__(self, servers, token):
        self.urls, self.token = [server.url for server in servers], token
        self.session = servers[0].sign_in("admin")

    def post(self, server, path, **body):
        headers = {"Authorization": f"Bearer {self.token}", **self.session.headers}
        with requests.Session() as connection:
            connection.trust_env, connection.cookies = False, self.session.cookies.copy()
            url = self.urls[server] + path
            return connection.post(url, headers=headers, allow_redirects=False, **body)

    def race(self, path, *bodies, kind="json"):
        return race(*[partial(self.post, n % 2, path, **{kind: b}) for n, b in enumerate(bodies)])


def start(task):
    selection = [{"task_id": task.task_id, "expected_task_version": task.version}]
    return {"start_key": key(), "tasks": selection}


def statuses(responses):
    return sorted(response.status_code for response in responses)


def test_every_rule_holds_in_a_race_between_two_servers(shop, admin, device, subtests):
    with serving(shop.environment) as one, serving(shop.environment) as other:
        pair = Pair((one, other), device.token)
        for rule in (replay, one_winner, twins, one_buyer_and_one_permission, one_budget):
            with subtests.test(rule.__name__):
                for _ in range(ROUNDS):
                    rule(shop, pair)

        assert pair.post(0, "/logout").status_code == 302
        with shop.unchanged():
            assert pair.post(1, "/tasks/start-purchases", json={}).status_code == 401
    assert shop.command("check").exit_code == 0


def replay(shop, pair):
    body = start(task := shop.draft())
    answers = pair.race("/tasks/start-purchases", *[body] * 4)
    assert statuses(answers) == [200] * 4
    assert shop.reread(task).version == 2


def one_winner(shop, pair):
    task = shop.draft()
    answers = pair.race("/tasks/start-purchases", *[start(task) for _ in range(4)])
    assert statuses(answers) == [200, 409, 409, 409]


def twins(_shop, pair):
    line = {**COMPLETE, "reference": key()}
    answers = pair.race("/tasks", *[{**line, "create_key": key()} for _ in range(4)], kind="data")
    assert statuses(answers) == [302, 409, 409, 409]


def one_buyer_and_one_permission(_shop, pair):
    work, other = (each.json() for each in pair.race("/device/claims", *claims(2)))
    assert work["task_id"] != other["task_id"]
    seen = {name: work[name] for name in ("goods_id", "color", "size", "quantity")}
    actor = f"/device/attempts/{work['attempt_id']}/fence"
    answers = pair.race(actor, *[{**seen, "total_price": "19.90"}] * 4)
    assert Counter(each.json().get("code") for each in answers) == {None: 1, "already_fenced": 3}


def claims(count):
    return [{"claim_key": key()} for _ in range(count)]


def one_budget(shop, pair):
    used = database.value("SELECT sum(total_price_cap) FROM task_authorization")
    budget.set_budget(command_line(), key(), int(used) + 19_90)
    answers = pair.race("/tasks/start-purchases", *map(start, shop.drafts(4)))
    assert statuses(answers) == [200, 422, 422, 422]


def test_servers_that_start_together_on_a_new_database_migrate_it_once(shop, tmp_path):
    if db.shared:
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    shop.folder = tmp_path / "new"
    started = race(*[partial(shop.run, "project", "list")] * 3)
    assert [(each.stdout, each.stderr) for each in started] == [("default\n", "")] * 3


@postgres_only
def test_a_server_with_another_key_refuses_to_start(shop, tmp_path):
    first, before = shop.folder, shop.contents()
    shop.folder = tmp_path / "second"
    result = shop.command("serve", "--port", "0")
    assert result.exit_code == 1
    assert "must share a key" in result.stderr

    (shop.folder / "secret_key").write_bytes((first / "secret_key").read_bytes())
    shop.restart()
    assert shop.contents() == before


@postgres_only
@pytest.mark.parametrize("profile", ["standalone-application-api", "edge-application-api"])
def test_the_console_profiles_refuse_postgres(shop, profile):
    result = shop.command("serve", "--port", "0", "--profile", profile)
    assert result.exit_code == 1
    assert "one machine" in result.stderr


@postgres_only
def test_the_short_spelling_of_the_address_works(shop, postgres_url):
    draft = shop.draft()
    shop.restart(database_url=postgres_url.replace("postgresql://", "postgres://"))
    assert shop.reread(draft) == draft


@postgres_only
def test_an_unreadable_address_does_not_show_its_password(shop):
    shop.settings["database_url"] = "postgresql://shop:hunter%zz@127.0.0.1/shop"
    result = shop.command("check")
    assert result.exit_code == 1
    assert "hunter" not in result.output


@postgres_only
def test_a_database_that_cannot_hold_chinese_is_refused(shop, postgres_url):
    name = f"{postgres_url.rpartition('/')[2]}_ascii"
    with closing(db.obj) as admin:
        admin.execute_sql(
            f"CREATE DATABASE {name} TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C'"
        )
        try:
            shop.settings["database_url"] = f"{postgres_url}_ascii"
            assert "UTF8" in shop.run("check").stderr
        finally:
            admin.execute_sql(f"DROP DATABASE {name} WITH (FORCE)")


@postgres_only
def test_a_server_outlives_a_restart_of_postgres(shop, admin):
    with serving(shop.environment) as server:
        session = server.sign_in("admin")
        database.rows(
            """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
               WHERE datname = current_database() AND pid <> pg_backend_pid()"""
        )
        answers = [session.get(f"{server.url}/tasks").status_code for _ in range(12)]
    assert set(answers) == {200}  # The pool tries a connection before it lends it.


@postgres_only
def test_a_search_reads_no_more_as_the_table_grows(shop):
    def add(titles):
        with write(command_line(), None) as tx:
            numbered = enumerate(titles, stored.next_id())
            sales = [drafts.typed(n, fields.Draft(title), tx.now) for n, title in numbered]
            following.follow(tx, sales)
        database.execute("VACUUM ANALYZE")

    def cost(keyword, matches):
        with db.atomic():
            before = rows_read()
            assert listing.find(1, listing.Filter(keyword)).matches == matches
            return rows_read() - before

    searches = {"毛毯": 1, "连衣裙": 1000, "连衣裙 保温杯": 0}
    add(["珊瑚绒毛毯", *["连衣裙", "保温杯"] * 2000])
    smaller = {keyword: cost(keyword, matches) for keyword, matches in searches.items()}
    add(["连衣裙", "保温杯"] * 2000)
    for keyword, matches in searches.items():
        assert cost(keyword, matches) <= smaller[keyword] + 100, keyword


def rows_read():
    return database.value(
        """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
           WHERE relname IN ('task', 'task_search')"""
    )
