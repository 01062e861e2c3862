"""A real installation in a temporary folder, and clients that use it as people and devices do."""

import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import compress
from pathlib import Path
from threading import Barrier

from bs4 import BeautifulSoup
from click.testing import CliRunner
from jinja2 import BytecodeCache

import app
from models import clock, database
from models.access import authentication, credentials, users
from models.access.actors import Role, Via, command_line
from models.access.tables import User
from models.access.writing import write
from models.database import db
from models.orders import totals
from models.sales import drafts, following, stored
from models.tasks import fields, tasks

ROOT = Path(__file__).parents[2]
PASSWORD = "correct horse battery"
COMPLETE = {
    "title": "夏季连衣裙",
    "goods": "724851306417",
    "color": "黑色",
    "size": "M",
    "quantity": "2",
    "total_price_cap": "19.90",
}
BUYGATE = [sys.executable, str(ROOT / "app.py")]


def key():
    return str(uuid.uuid4())


def html(response):
    return BeautifulSoup(response.text, "html.parser")


def words(element):
    return " ".join(element.get_text().split())


def listed(response):
    """The ids of the tasks on a page, in order."""
    return [row["data-task-id"] for row in html(response).select("tr[data-task-id]")]


def codes(response):
    """The problems in a JSON refusal, as (task or field, code)."""
    return [(e.get("task_id") or e.get("field"), e["code"]) for e in response.json["errors"]]


def tick(task):
    return f"{task.task_id}:{task.version}"


def insert(typed, **details):
    """Many drafts in one write, each with its own changes to a complete one."""
    with write(command_line(), None) as tx:
        sales = [
            drafts.typed(sale_id, fields.parse_draft(COMPLETE | each), tx.now)
            for sale_id, each in enumerate(typed, stored.next_id())
        ]
        return following.apply(tx, following.plan(tx.project_id, sales), **details)


def race(*calls):
    """Run the calls in real threads that start together, and return their results."""
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            db.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@dataclass
class Clock:
    now: int

    def advance(self, seconds):
        self.now += round(seconds * 1000)

    def set(self, rfc3339):
        self.now = clock.instant(datetime.fromisoformat(rfc3339))


class CompiledTemplates(BytecodeCache):
    """Shared by the apps of one process."""

    def __init__(self):
        self._code = {}

    def load_bytecode(self, bucket):
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._code[bucket.key, bucket.checksum] = bucket.code


class Shop:
    def __init__(self, folder, settings, compiled_templates):
        self.folder, self.settings, self._compiled = folder, {}, compiled_templates
        self.restart(**settings)

    @property
    def environment(self):
        named = {f"BUYGATE_{name.upper()}": str(value) for name, value in self.settings.items()}
        return named | {"BUYGATE_DATA": str(self.folder)}

    def restart(self, **settings):
        """Open the same data anew. Clients carry on against the new app."""
        self.settings |= settings
        self.app = app.create_app(self.folder, self.environment)
        self.app.jinja_env.bytecode_cache = self._compiled

    def visitor(self):
        return Browser(self)

    def person(self, role, name=None, project="default"):
        """A signed-in browser. The account is named after its role unless a name is given."""
        name = name or role
        if not User.get_or_none(name=name):
            users.add(command_line(project), key(), name, PASSWORD, Role(role))
        browser = Browser(self)
        assert browser.sign_in(name).status_code == 302
        return browser

    def device(self, name="phone", project="default"):
        return Device(self, credentials.add_device(command_line(project), key(), name))

    def token(self, username, project="default"):
        return credentials.create_token(command_line(project, username), key(), {"name": "script"})

    def draft(self, project="default", **typed):
        return drafts.create(command_line(project), key(), fields.parse_draft(COMPLETE | typed))

    def drafts(self, count, **typed):
        return [self.draft(**typed) for _ in range(count)]

    def reread(self, task):
        return tasks.at_row(task.id)

    def command(self, *arguments, input=None):
        """Run a `buygate` command in this process."""
        arguments = [str(argument) for argument in arguments]
        return CliRunner().invoke(app.main, arguments, input, self.environment, False)

    def run(self, *arguments, **options):
        """Run a `buygate` command in a process of its own."""
        return subprocess.run(
            [*BUYGATE, *map(str, arguments)],
            env=os.environ | self.environment,
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )

    def contents(self):
        """Every row of every table, but for when each credential was last used."""
        found = {}
        for table in db.get_tables():
            if table != "task_search" or db.shared:  # SQLite's keeps its rows in other tables.
                cursor = db.execute_sql(f"SELECT * FROM {table}")
                wanted = [column[0] != "last_used_at" for column in cursor.description]
                found[table] = sorted((tuple(compress(row, wanted)) for row in cursor), key=repr)
        return found

    @contextmanager
    def unchanged(self):
        before = self.contents()
        yield
        assert self.contents() == before

    def audit(self):
        return database.rows("SELECT action, actor, via FROM audit_event ORDER BY id")


class Browser:
    def __init__(self, shop):
        self.shop, self.client = shop, shop.app.test_client()
        self.csrf_token = None

    def open(self, url, **options):
        self.client.application = self.shop.app
        return self.client.open(url, **options)

    def get(self, url, query=None, **options):
        return self.open(url, query_string=query, **options)

    def fragment(self, url, query=None, **options):
        headers = {"HX-Request": "true", "HX-Request-Type": "partial"}
        return self.open(url, query_string=query, headers=headers, **options)

    def post(self, url, data=None, *, follow=False, **options):
        """Send a form, with the CSRF token and a new key unless `data` has its own."""
        data = {"csrf_token": self.csrf_token, "key": key(), **(data or {})}
        data = {name: value for name, value in data.items() if value is not None}
        return self.open(url, method="POST", data=data, follow_redirects=follow, **options)

    def sign_in(self, name, password=PASSWORD, url="/login", **options):
        self.csrf_token = html(self.get("/login")).select_one("[name=csrf_token]")["value"]
        response = self.post(url, {"username": name, "password": password}, **options)
        if response.status_code == 302:
            self.csrf_token = self.get("/csrf-token").json["csrf_token"]
        return response

    def send_start(self, body, url="/tasks/start-purchases"):
        payload = {"data" if isinstance(body, bytes | str) else "json": body}
        headers = {"X-CSRFToken": self.csrf_token or "", "Content-Type": "application/json"}
        return self.open(url, method="POST", headers=headers, **payload)

    def start(self, chosen, start_key=None, **options):
        """Authorize tasks, in JSON."""
        selection = [{"task_id": t.task_id, "expected_task_version": t.version} for t in chosen]
        return self.send_start({"start_key": start_key or key(), "tasks": selection}, **options)

    def authorized(self, count=1, **typed):
        """New tasks that are waiting for a buyer."""
        made = self.shop.drafts(count, **typed)
        assert self.start(made).status_code == 200
        return [self.shop.reread(task) for task in made]

    def twin(self):
        """Another client with the same session, for use in another thread."""
        other = Browser(self.shop)
        other.csrf_token = self.csrf_token
        other.client.set_cookie("buygate_session", self.client.get_cookie("buygate_session").value)
        return other

    def actor(self):
        """The actor that this browser's next request would get."""
        with self.client.session_transaction() as session:
            identity = authentication.authenticate(Via.SESSION, session["_user_id"])
        return identity.actor(identity.projects[0])


class Device:
    def __init__(self, shop, token):
        self.shop, self.token = shop, token

    def post(self, url, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.shop.app.test_client().post(url, json=body, headers=headers)

    def actor(self):
        identity = authentication.authenticate(Via.DEVICE, self.token)
        return identity.actor(identity.projects[0])

    def claim(self, claim_key=None):
        return self.post("/device/claims", {"claim_key": claim_key or key()})

    def heartbeat(self, work):
        return self.post(f"/device/attempts/{work['attempt_id']}/heartbeat")

    def fence(self, work, **seen):
        checkout = {name: work[name] for name in ("goods_id", "color", "size", "quantity")}
        checkout |= {"total_price": work["total_price_cap"], **seen}
        return self.post(f"/device/attempts/{work['attempt_id']}/fence", checkout)

    def report(self, work, outcome, **details):
        url = f"/device/attempts/{work['attempt_id']}/result"
        return self.post(url, {"outcome": outcome, **details})

    def ordered(self, work, order_number="260804-123456789012345", total_price="18.00", **details):
        return self.report(
            work, "ordered", order_number=order_number, total_price=total_price, **details
        )

    def fenced(self):
        """Claim the next task and pass the fence."""
        work = self.claim().json
        assert self.fence(work).status_code == 200
        return work


def unpaid_totals():
    """How many orders are unpaid and their sum, by the counts that the pages read."""
    accounts = totals.of_accounts(1)
    return sum(each.unpaid for each in accounts), sum(each.unpaid_price for each in accounts)
