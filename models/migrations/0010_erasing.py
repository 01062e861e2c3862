"""Erasing customers' data, and a history that keeps no note's text."""

import json

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
ALTER TABLE installation ADD COLUMN erasures_to_compact INTEGER NOT NULL DEFAULT 0;
CREATE INDEX task_to_erase ON task (project_id, created_at)
    WHERE status IN ('PAID', 'FAILED', 'CANCELED') AND (ship_to <> '' OR note <> '');
"""
WITH_A_NOTE = """SELECT id, changes FROM task_change
    WHERE id > ? AND changes LIKE ? ORDER BY id LIMIT 5000"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    # Dropping the function drops its trigger too.
    unguard = (
        "FUNCTION task_change_no_update CASCADE" if db.shared else "TRIGGER task_change_no_update"
    )
    run_script(db, f"DROP {unguard}")
    if _forget_notes(db):
        run_script(db, "UPDATE installation SET erasures_to_compact = 1")
    db.forbid("task_change", "UPDATE")


def _forget_notes(db: Engine) -> bool:
    """History then says that a note changed, as it does of an address."""
    cursor, after = db.cursor(), 0
    to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    while rows := cursor.execute(db.native(WITH_A_NOTE), (after, '%"note":[%')).fetchall():
        cursor.executemany(
            db.native("UPDATE task_change SET changes = ? WHERE id = ?"),
            [(to_json(json.loads(changes) | {"note": []}), row) for row, changes in rows],
        )
        after = rows[-1][0]
    return after > 0
