"""buygate as a target: the real server and the real command, signed in, in Chinese."""

import sqlite3
import subprocess
import sys
import uuid
from collections import Counter
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from blueprints.web.fragments import MOST_KEPT
from models.installation import DATABASE_FILE
from tests.benchmarks.client import FRAGMENT, require
from tests.benchmarks.targets import PAGE_SIZE, PASSWORD, Target, with_query

APP = Path(__file__).parents[2] / "app.py"
# The data set's prices are above a small shop's, and its authorizations must outlast the run.
SETTINGS = {"BUYGATE_MAX_BATCH_TOTAL": "500000.00", "BUYGATE_AUTHORIZATION_TTL_SECONDS": "604800"}


class Buygate(Target):
    name = "buygate"
    row_pattern = r'<tr data-task-id="T([\d_]+)"'

    def __init__(self, folder, size):
        super().__init__(folder.with_suffix(".log"))
        self.folder, self.size, self.database = folder, size, folder / DATABASE_FILE
        self.environment |= SETTINGS | {"BUYGATE_DATA": str(folder)}
        self.client.cookies["buygate_language"] = "zh"

    def serve(self):
        return [sys.executable, APP, "serve", "--port", str(self.port)]

    def command(self, *arguments, input=None):
        run = [sys.executable, APP, *arguments]
        done = subprocess.run(
            run, env=self.environment, input=input, capture_output=True, text=True
        )
        require(done.returncode == 0, f"{arguments}: {done.stdout[-1000:]}{done.stderr[-2000:]}")
        self.client.close()  # The server may have timed it out meanwhile.
        return done.stdout.strip()

    def upgrade(self):
        """The backup that this takes counts as today's, or a server would make one while timed."""
        self.command("user", "list")
        [backup] = self.folder.glob("before-*.zip")
        (daily := self.folder / "backups").mkdir()
        backup.rename(daily / f"daily-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}-upgrade.zip")

    def add_admin(self):
        self.command("user", "add", "admin", "--role", "owner", "--password-stdin", input=PASSWORD)

    def list_url(self, query):
        params = {"keyword": query.keyword, "status": query.status}
        if query.days:
            params["created_from"], params["created_to"] = query.days
        if query.page > 1:  # The cursor that so many "Older" links lead to.
            params["before"] = self.size - (query.page - 1) * PAGE_SIZE + 1
        return with_query("/tasks", params)

    def show(self, query):
        return self.client.send(self.list_url(query), headers=FRAGMENT if query.fragment else ())

    def forget(self):
        """Push out every kept fragment, by reading as many other pages as are kept, in English."""
        english = self.client.twin()
        english.connection, english.cookies["buygate_language"] = self.client.connection, "en"
        for cursor in range(2, MOST_KEPT + 2):
            english.send(f"/tasks?before={cursor}", headers=FRAGMENT)

    def authorize(self, ids, token):
        form = {"csrf_token": token, "start_key": uuid.uuid4(), "task": self.ticks}
        self.client.send("/tasks/start-purchases", form, 302)

    @contextmanager
    def drafts(self, ids):
        """As a peer's, but history is append-only, so versions go on rising."""
        chosen = f"({','.join(map(str, ids))})"
        are_active = f"task_row IN {chosen} AND status = 'ACTIVE'"
        are_open = f"state = 'OPEN' AND sale_id IN (SELECT sale_id FROM task WHERE id IN {chosen})"
        with closing(sqlite3.connect(self.database)) as db:

            def arrange(tasks, active, asking):
                """Returns the tasks as they were."""
                were = db.execute(
                    f"SELECT status, order_numbers, id FROM task WHERE id IN {chosen}"
                ).fetchall()
                moved = Counter(status for status, *_ in tasks)
                moved.subtract(status for status, *_ in were)
                with db:
                    db.execute(
                        f"UPDATE task_authorization SET status = 'REVOKED' WHERE {are_active}"
                    )
                    db.executemany(
                        "UPDATE task_authorization SET status = 'ACTIVE' WHERE id = ?", active
                    )
                    db.execute(f"UPDATE alert SET state = 'OVER' WHERE {are_open}")
                    db.executemany("UPDATE alert SET state = 'OPEN' WHERE id = ?", asking)
                    db.executemany(
                        "UPDATE task SET status = ?, order_numbers = ? WHERE id = ?", tasks
                    )
                    db.executemany(
                        "UPDATE status_count SET tasks = tasks + ?2 WHERE status = ?1",
                        moved.items(),
                    )
                return were

            active = db.execute(f"SELECT id FROM task_authorization WHERE {are_active}").fetchall()
            asking = db.execute(f"SELECT id FROM alert WHERE {are_open}").fetchall()
            before = arrange([("DRAFT", "", row) for row in ids], [], [])
            ticks = f"SELECT task_id || ':' || version FROM task WHERE id IN {chosen}"
            self.ticks = [tick for (tick,) in db.execute(ticks)]
            try:
                yield
                locked = f"""SELECT task_id || ':' || (task_version - 1) FROM task_authorization
                             WHERE {are_active}"""
                require(
                    {tick for (tick,) in db.execute(locked)} == set(self.ticks),
                    "buygate: wrong authorizations",
                )
            finally:
                after = arrange(before, active, asking)
            require({status for status, *_ in after} == {"PENDING"}, "buygate: tasks did not move")


class SideBySide(Buygate):
    """The same server without `OneAtATime`, to show whether that still earns its place."""

    def serve(self):
        without = (
            "import app, blueprints.serving as s; s.turns.OneAtATime = lambda app: app; app.main()"
        )
        return [sys.executable, "-c", without, *super().serve()[2:]]
