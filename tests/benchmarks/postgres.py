"""A shop moved to a database of its own on a PostgreSQL server, which is dropped afterwards."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

# The driver is installed apart: peewee loads it whenever it can, which costs memory on SQLite too.
DRIVER = str(Path(sys.prefix, "postgres"))


@contextmanager
def moved(server, url, times):
    sys.path.append(DRIVER)
    import psycopg

    name = f"buygate_bench_{os.getpid()}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            ours = urlsplit(url)._replace(path=name).geturl()
            server.environment["PYTHONPATH"] = DRIVER
            with times.of("buygate move-to-postgres"):
                server.command("move-to-postgres", ours)
            server.environment["BUYGATE_DATABASE_URL"] = ours
            yield admin.execute("SHOW server_version").fetchone()[0].split()[0]
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
