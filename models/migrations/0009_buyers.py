"""The role `buyer`, a shop's time to pay, and finding the next task of the same goods."""

from models.engines import Engine
from models.migrations import run_script

ROLE_CHECK = "CHECK (role IN ('buyer', 'viewer', 'clerk', 'admin', 'owner'))"

ROLES_ON_POSTGRES = f"""
ALTER TABLE role_binding DROP CONSTRAINT role_binding_role_check;
ALTER TABLE role_binding ADD CONSTRAINT role_binding_role_check {ROLE_CHECK};
"""

# SQLite changes a check only by making the table anew.
ROLES_ON_SQLITE = f"""
CREATE TABLE new_role_binding (
    id INTEGER PRIMARY KEY,
    user_id BIGINT NOT NULL REFERENCES account,
    project_id BIGINT NOT NULL REFERENCES project,
    role TEXT {ROLE_CHECK},
    version INTEGER NOT NULL DEFAULT 1,
    UNIQUE (user_id, project_id)
);
INSERT INTO new_role_binding SELECT id, user_id, project_id, role, version FROM role_binding;
DROP TABLE role_binding;
ALTER TABLE new_role_binding RENAME TO role_binding;
"""

SCHEMA = """
ALTER TABLE project ADD COLUMN minutes_to_pay INTEGER NOT NULL DEFAULT 1440
    CHECK (minutes_to_pay > 0);
CREATE INDEX authorization_by_goods ON task_authorization (project_id, goods_id, id)
    WHERE status = 'ACTIVE';
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, ROLES_ON_POSTGRES if db.shared else ROLES_ON_SQLITE)
    run_script(db, SCHEMA)
