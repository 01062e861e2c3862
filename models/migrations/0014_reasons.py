"""Buyers' own words move out of the history, to where they can be erased."""

import json

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE task_remark (
    task_row BIGINT NOT NULL REFERENCES task,
    version INTEGER NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (task_row, version)
) {keyed};
"""
WITH_WORDS = """SELECT c.id, c.task_row, c.version, c.changes, e.action
    FROM task_change c JOIN audit_event e ON e.id = c.event_id
    WHERE c.id > ? AND c.changes LIKE ? ORDER BY c.id LIMIT 5000"""
REPORTS = ("task.not_bought", "task.outcome_unknown", "task.reported_late")
PRIVATE = (
    ("task", "ship_to", "TEXT"),
    ("task", "note", "TEXT"),
    ("task", "reason_text", "TEXT"),
    ("task_contact", "contact", "TEXT"),
    ("task_remark", "words", "TEXT"),
    ("import_upload", "content", "BYTEA"),
)


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    # Dropping the function drops its trigger too.
    unguard = (
        "FUNCTION task_change_no_update CASCADE" if db.shared else "TRIGGER task_change_no_update"
    )
    run_script(db, f"DROP {unguard}")
    _move_words(db)
    db.forbid("task_change", "UPDATE")
    if db.shared:
        _keep_no_samples(db)


def _move_words(db: Engine) -> None:
    cursor, after = db.cursor(), 0
    to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    while rows := cursor.execute(db.native(WITH_WORDS), (after, '%"reason_text":[%')).fetchall():
        remarks, histories = [], []
        for row, task_row, version, stored, action in rows:
            changes = json.loads(stored)
            _, words = changes.pop("reason_text", (None, ""))
            if words and action in REPORTS:
                remarks.append((task_row, version, words))
            elif words:  # Such as the id of a twin.
                changes["reason_text"] = (None, words)
            histories.append((to_json(changes), row))
        cursor.executemany(db.native("INSERT INTO task_remark VALUES (?, ?, ?)"), remarks)
        cursor.executemany(db.native("UPDATE task_change SET changes = ? WHERE id = ?"), histories)
        after = rows[-1][0]


def _keep_no_samples(db: Engine) -> None:
    """PostgreSQL's statistics quote values, and go on quoting them once their table is empty."""
    for table, column, kind in PRIVATE:
        # Stating a column's type again discards the statistics that it has.
        run_script(db, f"ALTER TABLE {table} ALTER {column} TYPE {kind}")
        run_script(db, f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")
