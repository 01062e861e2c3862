"""Empty databases for tests. Each is a copy of one that was migrated once, which is quicker."""

import os
import shutil
from contextlib import closing
from urllib.parse import urlsplit

from models import installation


def migrate(folder, environment):
    installation.open_folder(folder, environment)
    installation.InstallationRow.update(key_id="").execute()  # Each copy gets a key of its own.
    installation.close()


class SqliteFiles:
    url = None

    def __init__(self, scratch):
        migrate(scratch, {})
        self._migrated = scratch / installation.DATABASE_FILE

    def renew(self, folder):
        """Give the data folder an empty database, and return the settings that name it."""
        folder.mkdir(mode=0o700)
        shutil.copy(self._migrated, folder)
        return {}

    def close(self):
        pass


class PostgresDatabases:
    def __init__(self, scratch, server):
        self._server, self._name = server, f"buygate_test_{os.getpid()}"
        self._migrated = f"{self._name}_migrated"
        self.url = self._url_of(self._name)
        self._run(f"CREATE DATABASE {self._name}", f"CREATE DATABASE {self._migrated}")
        migrate(scratch, {"BUYGATE_DATABASE_URL": self._url_of(self._migrated)})

    def renew(self, folder):
        self._run(
            f"DROP DATABASE {self._name} WITH (FORCE)",
            f"CREATE DATABASE {self._name} TEMPLATE {self._migrated}",
        )
        return {"database_url": self.url}

    def close(self):
        self._run(*(f"DROP DATABASE {name} WITH (FORCE)" for name in (self._name, self._migrated)))

    def _url_of(self, name):
        return urlsplit(self._server)._replace(path=name).geturl()

    def _run(self, *statements):
        import psycopg

        with closing(psycopg.connect(self._server, autocommit=True)) as admin:
            for statement in statements:
                admin.execute(statement)
