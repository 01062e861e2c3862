"""Numbered migrations, applied at start-up. They import no model, so they never go stale."""

from pathlib import Path

from playhouse.migrations import Runner

from models import clock
from models.engines import Engine, Sqlite
from models.errors import CannotStart

HISTORY = "buygate_migration"


def bring_up_to_date(engine: Engine) -> None:
    runner = Runner(engine, str(Path(__file__).parent), table_name=HISTORY)
    if not _pending(runner):
        return
    with engine.migration_lock():
        # Another process may have migrated while this one waited.
        if (pending := _pending(runner)) and runner.applied() and isinstance(engine, Sqlite):
            _back_up(engine, pending[0])
        runner.up()
    if isinstance(engine, Sqlite) and engine.execute_sql("PRAGMA foreign_key_check").fetchone():
        raise CannotStart("database_unusable", reason="a foreign key is broken")


def run_script(db: Engine, script: str) -> None:
    """Run schema statements in which `{row_id}` and the like stand for each engine's words."""
    for statement in script.format(**db.schema_words).split(";"):
        if statement.strip():
            db.execute_sql(statement)


def _pending(runner: Runner) -> list[str]:
    """Only reads, so that a database that is refused stays untouched."""
    tables = runner.database.get_tables()
    if tables and HISTORY not in tables:
        raise CannotStart("database_not_ours")
    status = runner.status()
    if any(migration.path is None for migration in status):
        raise CannotStart("database_newer")
    return [migration.name for migration in status if not migration.applied]


def _back_up(db: Sqlite, migration: str) -> None:
    copy = db.path.with_name(f"before-{migration}-{clock.now()}.sqlite3")
    copy.touch(mode=0o600)
    db.execute_sql("VACUUM INTO ?", [str(copy)])
