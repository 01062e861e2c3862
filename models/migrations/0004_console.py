"""Command tasks, their revisions and their runs. Every profile has these tables."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE command_task (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    task_id TEXT NOT NULL,
    revision INTEGER NOT NULL CHECK (revision > 0),
    created_at BIGINT NOT NULL,
    UNIQUE (project_id, task_id)
);

CREATE TABLE command_revision (
    id {row_id},
    task_row BIGINT NOT NULL REFERENCES command_task,
    revision INTEGER NOT NULL CHECK (revision > 0),
    name TEXT NOT NULL CHECK (length(name) BETWEEN 1 AND 120),
    description TEXT NOT NULL,
    labels TEXT NOT NULL,
    enabled BOOLEAN NOT NULL,
    file TEXT NOT NULL,
    args TEXT NOT NULL,
    timeout_seconds INTEGER NOT NULL CHECK (timeout_seconds > 0),
    mutation_id TEXT NOT NULL,
    occurred_at BIGINT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (task_row, revision)
);

CREATE TABLE command_run (
    id {row_id},
    run_id TEXT NOT NULL UNIQUE,
    project_id BIGINT NOT NULL REFERENCES project,
    task_id TEXT NOT NULL,
    task_row BIGINT NOT NULL REFERENCES command_task,
    revision INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELED', 'TIMED_OUT', 'STOPPED', 'LOST')),
    cancel_requested BOOLEAN NOT NULL,
    started_by TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ended_at BIGINT,
    exit_code INTEGER,
    exit_signal INTEGER,
    CHECK ((status = 'RUNNING') = (ended_at IS NULL)),
    FOREIGN KEY (task_row, revision) REFERENCES command_revision (task_row, revision)
);
CREATE INDEX command_run_by_project ON command_run (project_id, id);
CREATE INDEX command_run_by_task ON command_run (task_row, id);
CREATE UNIQUE INDEX command_runs_once_at_a_time ON command_run (task_row) WHERE status = 'RUNNING';

CREATE TABLE command_run_event (
    id {row_id},
    run_row BIGINT NOT NULL REFERENCES command_run,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX command_run_event_by_run ON command_run_event (run_row, at, id);
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    db.forbid("command_revision", "UPDATE")
    db.forbid("command_revision", "DELETE")
