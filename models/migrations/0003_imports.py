"""Imports, what each task was when it was imported, and files that wait for confirmation."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE task_import (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    name TEXT NOT NULL,
    created INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    left_out INTEGER NOT NULL,
    total_price_cap BIGINT NOT NULL,
    skips TEXT NOT NULL
);
CREATE INDEX import_by_project ON task_import (project_id, id);

CREATE TABLE import_origin (
    project_id BIGINT NOT NULL REFERENCES project,
    fingerprint TEXT NOT NULL,
    at BIGINT NOT NULL,
    task_row BIGINT NOT NULL REFERENCES task,
    PRIMARY KEY (project_id, fingerprint, at, task_row)
) {keyed};

CREATE TABLE import_layout (
    project_id BIGINT NOT NULL REFERENCES project,
    headings TEXT NOT NULL,
    meanings TEXT NOT NULL,
    PRIMARY KEY (project_id, headings)
) {keyed};

CREATE TABLE import_upload (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    user_id BIGINT NOT NULL REFERENCES account,
    token TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    name TEXT NOT NULL,
    choices TEXT NOT NULL,
    content BYTEA NOT NULL
);
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
