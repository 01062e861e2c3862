"""The servers that are compared: what they share, and the peers."""

import os
import secrets
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from urllib.parse import urlencode

from tests.benchmarks.client import Client, field, require

PAGE_SIZE = 50
PASSWORD = secrets.token_urlsafe()
SHANGHAI = timezone(timedelta(hours=8))


@dataclass(frozen=True)
class Query:
    keyword: str = ""
    status: str = ""
    days: tuple[date, date] | None = None  # In Shanghai, both days included.
    page: int = 1
    fragment: bool = False  # The peers have none, and answer with the whole page.

    def utc_range(self):
        """The days as a half-open interval."""
        start, end = (datetime(d.year, d.month, d.day, tzinfo=SHANGHAI) for d in self.days)
        return start.astimezone(UTC), end.astimezone(UTC) + timedelta(days=1)


def with_query(path, params):
    return f"{path}?{urlencode({name: value for name, value in params.items() if value})}"


class Target:
    """A server on loopback. Each kind says how to start it, list tasks and authorize them."""

    login_url = "/login"
    csrf_field = "csrf_token"

    def __init__(self, log):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.client, self.log = Client(self.port), log
        self.environment = os.environ | {"PEER_PASSWORD": PASSWORD}

    @contextmanager
    def running(self):
        """Start the server and sign in."""
        with self.log.open("w") as log:
            process = subprocess.Popen(self.serve(), env=self.environment, stdout=log, stderr=log)
        try:
            self.pid = process.pid
            while not self._listens():
                require(process.poll() is None, f"{self.name} stopped: {self.log.read_text()}")
                time.sleep(0.1)
            form = {"username": "admin", "password": PASSWORD}
            form[self.csrf_field] = self.token(self.login_url)
            self.client.send(self.login_url, form, 302)
            self.client.close()  # It may sit idle while other targets load.
            yield self
        finally:
            self.client.close()
            process.terminate()
            process.wait()

    def token(self, url):
        return field(self.client.send(url), self.csrf_field)

    def show(self, query):
        return self.client.send(self.list_url(query))

    def _listens(self):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class Peer(Target):
    """It loads the CSV into its database, unless that is there from an earlier run."""

    options = ()

    def __init__(self, source, scripts):
        self.source, self.scripts = source, scripts
        self.database = source.with_suffix(f".{self.name}.sqlite3")
        super().__init__(self.database.with_suffix(".log"))

    def serve(self):
        script = self.scripts / self.script
        return [sys.executable, script, self.source, self.database, str(self.port), *self.options]

    @contextmanager
    def drafts(self, ids):
        """Make the tasks drafts, check that they get authorized, and restore them."""
        chosen = f"({','.join(map(str, ids))})"
        with closing(sqlite3.connect(self.database)) as db:
            before = db.execute(f"SELECT status, id FROM tasks WHERE id IN {chosen}").fetchall()
            with db:
                db.execute(f"UPDATE tasks SET status = 'DRAFT', version = 1 WHERE id IN {chosen}")
            try:
                yield
                [(moved,)] = db.execute(
                    f"""SELECT count(*) FROM tasks t JOIN authorizations a ON a.task_id = t.id
                        WHERE t.id IN {chosen} AND t.status = 'PENDING' AND t.version = 2
                        AND a.task_version = 2 AND a.total_price_cap = t.total_price_cap"""
                )
                require(moved == len(ids), f"{self.name}: authorized {moved} of {len(ids)}")
            finally:
                with db:
                    db.execute(f"DELETE FROM authorizations WHERE task_id IN {chosen}")
                    db.executemany("UPDATE tasks SET status = ?, version = 1 WHERE id = ?", before)


class Django(Peer):
    name = "django"
    script = "django_peer.py"
    login_url = "/admin/login/"
    csrf_field = "csrfmiddlewaretoken"
    row_pattern = r'name="_selected_action" value="(\d+)"'

    def list_url(self, query):
        params = {"q": query.keyword, "status__exact": query.status, "p": query.page}
        if query.days:
            params["created_at__gte"], params["created_at__lt"] = query.utc_range()
        return with_query("/admin/shop/task/", params)

    def authorize(self, ids, token):
        form = {"action": "authorize", "index": 0, "_selected_action": ids, self.csrf_field: token}
        self.client.send("/admin/shop/task/", form, 302)


class FlaskAdmin(Peer):
    name = "flask-admin"
    script = "flask_admin_peer.py"
    row_pattern = r'name="rowid"[^>]*value="(\d+)"'

    def list_url(self, query):
        params = {"search": query.keyword, "flt0_0": query.status, "page": query.page - 1}
        if query.days:
            start, end = (moment.replace(tzinfo=None) for moment in query.utc_range())
            params["flt1_1"] = f"{start} to {end - timedelta(seconds=1)}"
        return with_query("/admin/task/", params)

    def authorize(self, ids, token):
        form = {"action": "authorize", "rowid": ids, self.csrf_field: token}
        self.client.send("/admin/task/action/", form, 302)


class FlaskAdminNoCount(FlaskAdmin):
    """Flask-Admin's setting for large tables: it shows no total and no page numbers."""

    name = "flask-admin-nocount"
    options = ("--no-count",)


PEERS = (Django, FlaskAdmin, FlaskAdminNoCount)
