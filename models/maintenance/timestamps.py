"""Times that a clock set too far ahead has left in the future.

They matter: new tasks inherit the newest `created_at`, and deadlines that were counted from
the wrong time last too long.
"""

from models import clock, database, installation
from models.clock import Instant
from models.imports import uploads
from models.tasks import earnings

# Servers that share a database do not agree to the second.
LEEWAY = 5 * clock.MINUTE

_HAPPENED = {
    "task": ("created_at",),
    "sale": ("created_at",),
    "trouble": ("at",),
    "batch": ("created_at",),
    "attempt": ("created_at", "fenced_at"),
    "purchase_order": ("created_at", "paid_at"),
    "parcel": ("created_at",),
    "alert": ("created_at", "answered_at"),
    "shipments_file": ("created_at",),
    "unknown_order": ("created_at",),
    "account": ("created_at",),
    "credential": ("created_at", "last_used_at", "revoked_at"),
    "task_import": ("created_at",),
    "command_task": ("created_at",),
    "command_run": ("started_at", "ended_at"),
    "command_run_event": ("at",),
}


def in_future(now: Instant) -> dict[str, int]:
    """How many rows of each table claim that something happened after now."""
    found = {table: _count(table, columns, now + LEEWAY) for table, columns in _HAPPENED.items()}
    return {table: rows for table, rows in found.items() if rows}


def audit_events_in_future(now: Instant) -> int:
    """These stay as they are: the log is append-only."""
    return _count("audit_event", ("at",), now + LEEWAY)


def repair() -> None:
    """Inside a write. No deadline is lengthened, so a repair never allows a purchase."""
    now = clock.now()
    _shorten_deadlines(now)
    _redate_tasks(now)
    for table, columns in _HAPPENED.items():
        for column in columns:
            database.execute(f"UPDATE {table} SET {column} = ? WHERE {column} > ?", now, now)
    earnings.rebuild()


def _count(table: str, columns: tuple[str, ...], limit: Instant) -> int:
    late = " OR ".join(f"{column} > {limit:d}" for column in columns)
    return int(database.value(f"SELECT count(*) FROM {table} WHERE {late}"))


def _shorten_deadlines(now: Instant) -> None:
    limits = installation.current().settings
    window = max(limits.device_submit_seconds, limits.person_submit_seconds) * clock.SECOND
    late = now + LEEWAY
    # Nobody knows how long ago these were really authorized, so they expire.
    misdated = f"SELECT id FROM batch WHERE created_at > {late}"
    for statement in (
        f"UPDATE task_authorization SET expires_at = {now} WHERE batch_id IN ({misdated})",
        f"UPDATE batch SET expires_at = {now} WHERE created_at > {late}",
        # A buyer who was told to submit gets the usual time to report.
        f"""UPDATE attempt SET deadline = {now + window}
            WHERE deadline > {now + window} AND (created_at > {late} OR fenced_at > {late})""",
        f"""UPDATE credential SET expires_at = expires_at - created_at + {now}
            WHERE created_at > {late}""",
        f"UPDATE purchase_order SET due_at = {now} WHERE pay_by IS NULL AND created_at > {now}",
        f"DELETE FROM import_upload WHERE expires_at > {late + uploads.LIFETIME}",
    ):
        database.execute(statement)


def _redate_tasks(now: Instant) -> None:
    """A task that only inherited the wrong time has the right one in its history."""
    earliest = database.value("SELECT max(created_at) FROM task WHERE created_at <= ?", now) or 0
    newest_first = database.rows(
        """SELECT task.id, e.at FROM task
           JOIN task_change c ON c.task_row = task.id AND c.version = 1
           JOIN audit_event e ON e.id = c.event_id
           WHERE task.created_at > ? ORDER BY task.id DESC""",
        now,
    )
    redated, at = [], now
    for row, recorded_at in newest_first:
        at = max(earliest, min(at, recorded_at))
        redated.append((at, row))
    database.execute_many("UPDATE task SET created_at = ? WHERE id = ?", redated)
