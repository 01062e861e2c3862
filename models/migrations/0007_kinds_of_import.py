"""Imports of several kinds, what each row of one did, and the statuses that people explained."""

import json

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
ALTER TABLE task_import ADD COLUMN kind TEXT NOT NULL DEFAULT 'purchases';
ALTER TABLE task_import ADD COLUMN counts TEXT NOT NULL DEFAULT '';
ALTER TABLE task_import RENAME COLUMN skips TO effects;
ALTER TABLE import_layout ADD COLUMN kind TEXT NOT NULL DEFAULT '';

CREATE TABLE import_status (
    project_id BIGINT NOT NULL REFERENCES project,
    status TEXT NOT NULL,
    action TEXT NOT NULL,
    PRIMARY KEY (project_id, status)
) {keyed};

DELETE FROM import_upload
"""


def up(_migrator: object, db: Engine) -> None:
    # An upload is now kept as its cells, so one that waits as a file is chosen again.
    run_script(db, SCHEMA)
    found = db.execute_sql("SELECT id, created, skipped, left_out, effects FROM task_import")
    for number, created, skipped, left_out, skips in found.fetchall():
        counts = {"error": left_out, "new": created, "known": skipped}
        effects = [(row, "known", task_id, "", ()) for row, task_id, *_ in json.loads(skips)]
        db.execute_sql(
            db.native("UPDATE task_import SET counts = ?, effects = ? WHERE id = ?"),
            (json.dumps({k: n for k, n in counts.items() if n}), json.dumps(effects), number),
        )
