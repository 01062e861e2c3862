"""The search index may be behind the newest tasks for a moment."""

from models.engines import Engine
from models.migrations import run_script


def up(_migrator: object, db: Engine) -> None:
    run_script(db, "ALTER TABLE installation ADD COLUMN first_unindexed BIGINT")
