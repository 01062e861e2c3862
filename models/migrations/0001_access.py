"""Projects, people, credentials, and the records that every write keeps."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE installation (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    key_id TEXT NOT NULL,
    moved_at BIGINT
);
INSERT INTO installation (id, key_id) VALUES (1, '');

CREATE TABLE project (
    id {row_id},
    slug TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL DEFAULT 1,
    paused BOOLEAN NOT NULL DEFAULT FALSE,
    daily_budget BIGINT CHECK (daily_budget > 0),
    last_task_number BIGINT NOT NULL DEFAULT 0
);
INSERT INTO project (slug) VALUES ('default');

CREATE TABLE account (
    id {row_id},
    name TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    disabled BOOLEAN NOT NULL DEFAULT FALSE,
    version INTEGER NOT NULL DEFAULT 1,
    created_at BIGINT NOT NULL
);

CREATE TABLE role_binding (
    id {row_id},
    user_id BIGINT NOT NULL REFERENCES account,
    project_id BIGINT NOT NULL REFERENCES project,
    role TEXT CHECK (role IN ('viewer', 'clerk', 'admin', 'owner')),
    version INTEGER NOT NULL DEFAULT 1,
    UNIQUE (user_id, project_id)
);

CREATE TABLE credential (
    id {row_id},
    kind TEXT NOT NULL CHECK (kind IN ('session', 'token', 'device')),
    secret_hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    user_id BIGINT REFERENCES account,
    project_id BIGINT REFERENCES project,
    version INTEGER NOT NULL DEFAULT 1,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    last_used_at BIGINT,
    revoked_at BIGINT,
    CHECK ((kind = 'device') = (user_id IS NULL) AND (kind = 'device') = (project_id IS NOT NULL))
);
CREATE INDEX credential_by_user ON credential (user_id, kind, expires_at);
CREATE UNIQUE INDEX device_by_name ON credential (project_id, name)
    WHERE project_id IS NOT NULL AND revoked_at IS NULL;

CREATE TABLE sign_in_attempt (
    id {row_id},
    source TEXT NOT NULL,
    username TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX sign_in_attempt_by_source ON sign_in_attempt (source);
CREATE INDEX sign_in_attempt_by_time ON sign_in_attempt (at);

CREATE TABLE audit_event (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    via TEXT NOT NULL CHECK (via IN ('session', 'token', 'device', 'cli', 'system')),
    action TEXT NOT NULL,
    outcome TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX audit_by_time ON audit_event (project_id, at, id);
CREATE INDEX audit_by_actor ON audit_event (project_id, actor, at, id);
CREATE INDEX audit_by_action ON audit_event (project_id, action, at, id);
CREATE INDEX audit_by_actor_and_action ON audit_event (project_id, actor, action, at, id);

CREATE TABLE replay (
    project_id BIGINT NOT NULL REFERENCES project,
    operation TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (project_id, operation, key)
) {keyed};

CREATE TABLE reserved_task_id (
    project_id BIGINT NOT NULL REFERENCES project,
    task_id TEXT NOT NULL CHECK (length(task_id) BETWEEN 1 AND 64),
    kind TEXT NOT NULL CHECK (kind IN ('purchase', 'command')),
    PRIMARY KEY (project_id, task_id)
) {keyed};
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    db.forbid("audit_event", "UPDATE")
    db.forbid("audit_event", "DELETE")
