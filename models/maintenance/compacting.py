"""Ridding the database's files of what was erased.

SQLite wipes a deleted value, but not the copies that it left behind when it once moved the row.
PostgreSQL wipes nothing. Only a rewrite reaches those, and since nobody can write meanwhile, a
large database waits for a quiet moment.
"""

import shutil
import tempfile
from contextlib import suppress

from models import clock, database, installation
from models.access.actors import Via
from models.access.tables import AuditEvent, Project
from models.buying.tables import Attempt
from models.database import db
from models.errors import Unavailable
from models.installation import InstallationRow
from models.maintenance.daily_backups import ROOM_FOR_THE_DATABASE

SMALL = 32 * 2**20  # Rewritten in a fraction of a second.
QUIET_FOR = 15 * clock.MINUTE


def note_erasure() -> None:
    """Inside the write that erases, so that no crash can come between the two."""
    InstallationRow.update(erasures_to_compact=InstallationRow.erasures_to_compact + 1).execute()


def is_pending() -> bool:
    return bool(InstallationRow.get().erasures_to_compact)


def compact_if_due() -> None:
    """Whatever stands in the way, it stays pending, and a server tries again each minute."""
    erasures = InstallationRow.get().erasures_to_compact
    if not erasures:
        return
    with suppress(Unavailable):
        # A reader that keeps the log from being emptied would make the rewrite useless.
        can_begin = database.empty_log() and (db.size() <= SMALL or _is_quiet()) and _has_room()
        if can_begin and database.compact() and database.empty_log():
            with database.locked():
                unchanged = InstallationRow.erasures_to_compact == erasures
                InstallationRow.update(erasures_to_compact=0).where(unchanged).execute()


def _is_quiet() -> bool:
    """No buyer has a task in hand, and nobody has changed anything for a while."""
    lately = AuditEvent.select().where(
        AuditEvent.project.in_(Project.select(Project.id)),
        AuditEvent.at.between(clock.now() - QUIET_FOR, clock.now()),
        AuditEvent.via.not_in([Via.CLI, Via.SYSTEM]),
        AuditEvent.outcome == "allowed",
    )
    in_hand = Attempt.select().where(Attempt.outcome.is_null(), Attempt.deadline > clock.now())
    return not (lately.exists() or in_hand.exists())


def _has_room() -> bool:
    """SQLite makes one copy in the temporary folder, and another in its log."""
    folders = () if db.shared else (installation.current().folder, tempfile.gettempdir())
    needed = 2 * db.size() + min(db.size(), ROOM_FOR_THE_DATABASE)
    return all(shutil.disk_usage(folder).free > needed for folder in folders)
