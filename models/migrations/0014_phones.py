"""A session may be that of a buyer's phone, paired for one project at one address."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
ALTER TABLE credential ADD COLUMN phone_project_id BIGINT REFERENCES project;
ALTER TABLE credential ADD COLUMN phone_url TEXT;
CREATE INDEX credential_by_phone ON credential (phone_project_id)
    WHERE phone_project_id IS NOT NULL;
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
