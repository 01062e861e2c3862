"""Keep a small database of the current format, for every later version to open.

At each release that has a new migration, run `python -m tests.maintenance.formats.make`
and commit the file. It is named after the newest migration. Never remake a released one.
"""

import gzip
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from blueprints import demo
from models import archive, clock, database, migrations
from models.database import db
from models.engines.sqlite import Sqlite
from tests.console import scripts
from tests.support.shop import PASSWORD, Shop

FOLDER = Path(__file__).parent
MADE_AT = 1_785_808_800_000  # 2026-08-04 10:00 in Shanghai.
CELLS = "title,goods,color,size,quantity,total_price_cap\n毛毯,724851306417,灰色,无,1,39.00\n"


def fill(folder):
    """The demo's tasks in every state, an import and a command task."""
    shop = Shop(folder, {"profile": scripts.PROFILE}, None)
    demo.fill(PASSWORD)
    (folder / "sample.csv").write_text(CELLS)
    assert shop.command("import", folder / "sample.csv", "--as", demo.USERNAME).exit_code == 0
    script = scripts.Script(shop, demo.USERNAME)
    script.ended(script.started(scripts.command(spec={"file": "/bin/true", "args": []}), "sample"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, patch.object(clock, "now", lambda: MADE_AT):
        fill(Path(scratch))
        archive.copy_to(db, copy := Path(scratch, "copy"))
        newest = database.value(f"SELECT max(name) FROM {migrations.HISTORY}")
        with closing(Sqlite(copy)) as copied:
            copied.use_wal()
        (FOLDER / f"{newest}.sqlite3.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
