"""Moving a SQLite installation into an empty PostgreSQL database.

Two copies that both served could buy everything twice. So the copy is committed with `moved_at`
set, which keeps it from serving; then the source is marked; and only then is the copy released.
"""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from models import clock, database, installation, migrations
from models.database import db
from models.engines import bulk_copy
from models.engines.postgres import Postgres
from models.engines.sqlite import Sqlite
from models.errors import CannotStart, Conflict, Invalid, NotFound
from models.installation import InstallationRow
from models.maintenance import search_index


def to_postgres(folder: Path, environment: Mapping[str, str], url: str) -> None:
    home = installation.read_folder(folder, environment)
    source, target = Sqlite(home.folder / installation.DATABASE_FILE), Postgres(url)
    if not source.path.exists():
        raise NotFound("nothing_to_move", folder=home.folder)
    with installation.alone(home), closing(target):
        installation.open_database(home, source)
        if damage := source.damage():
            raise Invalid("database_damaged", reason=damage[0])
        faults: tuple[type[Exception], ...] = (*source.faults, *target.faults)
        try:
            if (moved_at := InstallationRow.get().moved_at) is None:
                moved_at = _copy(source, target)
                database.use(source)
                InstallationRow.update(moved_at=moved_at).execute()
            _release(target, moved_at)
        except faults as error:
            raise CannotStart("move_failed", reason=str(error).splitlines()[0]) from None


def _copy(source: Sqlite, target: Postgres) -> clock.Instant:
    database.use(target)
    with target.migration_lock(), db.atomic():
        if db.get_tables():
            raise Conflict("target_not_empty")
        migrations.bring_up_to_date(target)
        tables = sorted(set(db.get_tables()) - {migrations.HISTORY, "task_search"})
        bulk_copy.copy_tables(target, source, tables)
        search_index.rebuild()
        installation.record_key()
        db.analyze(*tables, "task_search")
        moved_at = clock.now()
        InstallationRow.update(moved_at=moved_at).execute()
    return moved_at


def _release(target: Postgres, moved_at: clock.Instant) -> None:
    """Only the copy that the source was marked for may serve."""
    database.use(target)
    release = InstallationRow.update(moved_at=None).where(InstallationRow.moved_at == moved_at)
    if "installation" not in db.get_tables() or not release.execute():
        raise Conflict("database_moved")
