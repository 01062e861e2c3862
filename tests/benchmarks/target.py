"""buygate as a target of the peers' harness: the real server, signed in, in Chinese."""

import os
import sqlite3
import sys
import uuid
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import measure

from models import installation
from models.access import users
from models.access.actors import Role, command_line
from models.access.tables import User
from models.database import db
from tests.benchmarks import loading

ROOT = Path(__file__).parents[2]
# The data set's prices are above a small shop's, and its authorizations must outlast the run.
SETTINGS = {"BUYGATE_MAX_BATCH_TOTAL": "500000.00", "BUYGATE_AUTHORIZATION_TTL_SECONDS": "604800"}


def loaded(source):
    """The data folder for a CSV, which is made if it is not there yet."""
    folder = source.with_suffix(".buygate")
    if not folder.exists():
        unfinished = source.with_suffix(f".loading-{os.getpid()}")
        loading.load(source, unfinished, SETTINGS)
        unfinished.rename(folder)
    return folder


class Buygate(measure.Target):
    name = "buygate"
    login_url = "/login"
    csrf_field = "csrf_token"
    row_pattern = r'<tr data-task-id="T([\d_]+)"'

    def __init__(self, source, folder=None, profile="standalone"):
        super().__init__(source)
        self.folder, self.profile = folder or loaded(source), profile
        self.database = self.folder / installation.DATABASE_FILE
        self.client.cookies["buygate_language"] = "zh"
        with closing(sqlite3.connect(self.database)) as connection:
            [(self.last_row,)] = connection.execute("SELECT max(id) FROM task")

    def command(self):
        settings = [f"{name}={value}" for name, value in SETTINGS.items()]
        serve = [sys.executable, ROOT / "app.py", "serve", "--port", str(self.port)]
        return ["env", f"BUYGATE_DATA={self.folder}", *settings, *serve, "--profile", self.profile]

    def log_in(self, password):
        installation.open_folder(self.folder, SETTINGS)
        if User.get_or_none(name="admin"):
            users.reset_password(command_line(), "admin", password)
        else:
            users.add(command_line(), str(uuid.uuid4()), "admin", password, Role.OWNER)
        db.close()
        super().log_in(password)

    def list_url(self, query):
        params = {"keyword": query.keyword, "status": query.status}
        if query.days:
            params["created_from"], params["created_to"] = query.days
        if query.page > 1:  # The cursor that so many "Older" links lead to.
            params["before"] = self.last_row - (query.page - 1) * measure.PAGE_SIZE + 1
        return "/tasks?" + urlencode({name: value for name, value in params.items() if value})

    def authorize(self, ids, token):
        form = {"csrf_token": token, "start_key": uuid.uuid4(), "task": self.ticks}
        self.client.send("/tasks/start-purchases", form, 302)

    @contextmanager
    def drafts(self, ids):
        """As the harness's own, but history is append-only, so versions go on rising."""
        chosen = f"({','.join(map(str, ids))})"
        are_active = f"task_row IN {chosen} AND status = 'ACTIVE'"
        active = f"task_authorization WHERE {are_active}"
        revoke = f"UPDATE task_authorization SET status = 'REVOKED' WHERE {are_active}"
        with closing(sqlite3.connect(self.database)) as connection:

            def arrange(statuses, active_ids):
                now = dict(connection.execute(f"SELECT id, status FROM task WHERE id IN {chosen}"))
                moved = Counter(statuses.values())
                moved.subtract(now.values())
                with connection:
                    connection.execute(revoke)
                    for sql, values in (
                        (
                            "UPDATE task_authorization SET status = 'ACTIVE' WHERE id = ?",
                            active_ids,
                        ),
                        ("UPDATE task SET status = ?2 WHERE id = ?1", statuses.items()),
                        (
                            "UPDATE status_count SET tasks = tasks + ?2 WHERE status = ?1",
                            moved.items(),
                        ),
                    ):
                        connection.executemany(sql, values)
                return now

            were_active = connection.execute(f"SELECT id FROM {active}").fetchall()
            before = arrange(dict.fromkeys(ids, "DRAFT"), [])
            ticks = f"SELECT task_id || ':' || version FROM task WHERE id IN {chosen}"
            self.ticks = [tick for (tick,) in connection.execute(ticks)]
            try:
                yield
                locked = f"SELECT task_id || ':' || (task_version - 1) FROM {active}"
                found = {tick for (tick,) in connection.execute(locked)}
                measure.require(found == set(self.ticks), "buygate: wrong authorizations")
            finally:
                after = arrange(before, were_active)
            measure.require(set(after.values()) == {"PENDING"}, "buygate: tasks did not move")
