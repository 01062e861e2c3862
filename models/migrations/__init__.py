"""Numbered migrations, applied at start-up. They use no model, so they never go stale."""

import glob
import sys
from collections.abc import Callable
from pathlib import Path

from playhouse.migrations import Runner

from models.engines import Engine
from models.errors import CannotStart

HISTORY = "buygate_migration"
FOLDER = Path(__file__).parent
_MANY_TASKS = 20_000


def bring_up_to_date(engine: Engine, back_up: Callable[[str], Path] | None = None) -> None:
    """Apply all that are pending or none. `back_up` is told the first, if there is data to lose."""
    runner = Runner(engine, glob.escape(str(FOLDER)), table_name=HISTORY)
    if not _pending(runner):
        return
    with engine.migration_lock():
        # Another process may have migrated while this one waited.
        pending, tasks = _pending(runner), _about_how_many_tasks(engine)
        if pending and runner.applied() and back_up:
            _tell(tasks, "backing it up first, which takes a third of the time")
            back_up(pending[0])
        with engine.schema_change():
            for number, name in enumerate(pending, 1):
                _tell(tasks, f"step {number} of {len(pending)}")
                runner.up(name)
            _tell(tasks, "checking the result")


def run_script(db: Engine, script: str) -> None:
    """Run schema statements in which `{row_id}` and the like stand for each engine's words."""
    for statement in script.format(**db.schema_words).split(";"):
        if statement.strip():
            db.execute_sql(statement)


def show_progress(done: int, tasks: int) -> None:
    _tell(tasks, f"{done:,} of {tasks:,} tasks")


def _tell(tasks: int, progress: str) -> None:
    """An upgrade that takes more than a moment says how far it has got."""
    if tasks >= _MANY_TASKS:
        print(f"Upgrading the database: {progress}", file=sys.stderr, flush=True)


def _about_how_many_tasks(engine: Engine) -> int:
    if not engine.table_exists("task"):
        return 0
    return engine.execute_sql("SELECT max(id) FROM task").fetchone()[0] or 0


def _pending(runner: Runner) -> list[str]:
    """Only reads, so that a database that is refused stays untouched."""
    tables = runner.database.get_tables()
    if tables and HISTORY not in tables:
        raise CannotStart("database_not_ours")
    status = runner.status()
    if any(migration.path is None for migration in status):
        raise CannotStart("database_newer")
    return [migration.name for migration in status if not migration.applied]
