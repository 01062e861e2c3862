"""Everything that differs between SQLite and PostgreSQL."""

from models.engines.postgres import Postgres
from models.engines.sqlite import Sqlite

Engine = Sqlite | Postgres
