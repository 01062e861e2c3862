"""A customer to erase, and the search for what is left of them on disk."""

import subprocess

from blueprints.serving.chores import CHORES
from models import clock, database, installation
from models.access.actors import command_line
from models.access.writing import write
from models.database import db
from models.maintenance import compacting
from models.tasks import store
from tests.support.desktop import eventually
from tests.support.everything import ADDRESS, NOTE


def canceled(shop, project="default", **typed):
    task = shop.draft(project, **{"ship_to": ADDRESS, "note": NOTE} | typed)
    with write(command_line(project), None) as tx:
        return store.move(tx, "task.canceled", [task])[0]


def stored_bytes(shop):
    """All that the database has on disk, live or not."""
    if not db.shared:
        # In a process of its own: closing the file here would drop SQLite's locks on it.
        paths = shop.folder.glob("buygate.sqlite3*")
        return subprocess.check_output(["cat", *paths])
    database.execute("CHECKPOINT")
    sql = """SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
             WHERE relkind IN ('r', 'i', 't') AND oid >= 16384"""
    return b"".join(content for (content,) in database.rows(sql))


def traces(shop, *texts):
    """Those that are on disk once buygate calls them gone."""
    if db.shared:  # The server may have other tests' work, which puts the rewrite off.
        eventually(lambda: compacting.compact_if_due() or not compacting.is_pending(), "pending")
    on_disk = stored_bytes(shop)
    return [text for text in texts if text.encode() in on_disk]


def do_chores():
    for chore in CHORES:
        chore()


def tomorrow():
    return clock.day_of(clock.now() + clock.DAY, installation.current().settings.timezone)
