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
        if (pending := _pending(runner)) and runner.applied() and back_up:
            back_up(pending[0])
        with engine.schema_change():
            runner.up()


def run_script(db: Engine, script: str) -> None:
    """Run schema statements in which `{row_id}` and the like stand for each engine's words."""
    for statement in script.format(**db.schema_words).split(";"):
        if statement.strip():
            db.execute_sql(statement)


def show_progress(done: int, tasks: int) -> None:
    """An upgrade that takes more than a moment says how far it has got."""
    if tasks >= _MANY_TASKS:
        print(f"Upgrading the database: {done:,} of {tasks:,} tasks", file=sys.stderr, flush=True)


def _pending(runner: Runner) -> list[str]:
    """Only reads, so that a database that is refused stays untouched."""
    tables = runner.database.get_tables()
    if tables and HISTORY not in tables:
        raise CannotStart("database_not_ours")
    status = runner.status()
    if any(migration.path is None for migration in status):
        raise CannotStart("database_newer")
    return [migration.name for migration in status if not migration.applied]
