"""A form's replay key is kept for a limited time."""

import time

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
ALTER TABLE replay ADD COLUMN expires_at BIGINT;
UPDATE replay SET expires_at = %d
    WHERE operation NOT IN ('start', 'task.create', 'claim', 'result', 'task.put', 'run.start');
CREATE INDEX replay_expiry ON replay (expires_at) WHERE expires_at IS NOT NULL;
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA % ((int(time.time()) + 90 * 86_400) * 1000))
