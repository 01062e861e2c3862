"""Keep a small shop in the current format, for every later version to open.

At each release that has a new migration, run `python -m tests.maintenance.formats.make URL`,
where URL is an empty PostgreSQL database, and commit the three files: the SQLite database, a
backup and a PostgreSQL dump. They are named after the newest migration. Never remake released ones.
"""

import gzip
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from models import clock, database, migrations
from tests.console import scripts
from tests.support.everything import Filler
from tests.support.shop import Clock, Shop

FOLDER = Path(__file__).parent
MADE_AT = 1_785_808_800_000  # 2026-08-04 10:00 in Shanghai.


def keep(scratch, postgres_url, stopped):
    shop = Shop(scratch / "data", {"profile": scripts.PROFILE}, None)
    (filler := Filler(shop, stopped)).fill()
    name = FOLDER / f"{database.value(f'SELECT max(name) FROM {migrations.HISTORY}')}-full"

    filler.run("backup", f"{name}.zip")
    with closing(sqlite3.connect(scratch / "copy")) as copy:
        database.db.connection().backup(copy)
    Path(f"{name}.sqlite3.gz").write_bytes(gzip.compress((scratch / "copy").read_bytes(), mtime=0))

    shop.restart(profile="standalone")
    filler.run("move-to-postgres", postgres_url)
    dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-acl", postgres_url])
    # Lines that start with a backslash are for psql alone.
    sql = b"".join(line for line in dump.splitlines(True) if not line.startswith(b"\\"))
    Path(f"{name}.sql.gz").write_bytes(gzip.compress(sql, mtime=0))


if __name__ == "__main__":
    stopped = Clock(MADE_AT)
    with tempfile.TemporaryDirectory() as scratch, patch.object(clock, "now", lambda: stopped.now):
        keep(Path(scratch), sys.argv[1], stopped)
