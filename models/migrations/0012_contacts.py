"""Finding a task by its phone number or recipient."""

from models import addresses
from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE task_contact (
    project_id BIGINT NOT NULL REFERENCES project,
    contact TEXT NOT NULL,
    task_row BIGINT NOT NULL REFERENCES task,
    PRIMARY KEY (project_id, contact, task_row)
) {keyed};
"""
ADDRESSES = """SELECT id, project_id, ship_to FROM task
    WHERE id > ? AND ship_to <> '' ORDER BY id LIMIT 100000"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    cursor, after = db.cursor(), 0
    while rows := cursor.execute(db.native(ADDRESSES), (after,)).fetchall():
        entries = [
            (project_id, contact, row)
            for row, project_id, ship_to in rows
            for contact in addresses.contacts(ship_to)
        ]
        cursor.executemany(db.native("INSERT INTO task_contact VALUES (?, ?, ?)"), sorted(entries))
        after = rows[-1][0]
