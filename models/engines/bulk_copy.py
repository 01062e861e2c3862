"""Copying whole tables from SQLite to PostgreSQL."""

from collections.abc import Sequence

from models.engines.postgres import Postgres
from models.engines.sqlite import Sqlite


def copy_tables(target: Postgres, source: Sqlite, tables: Sequence[str]) -> None:
    """Inside a transaction, make these tables hold just what the source's do."""
    # References are lifted meanwhile, so that the order of the tables does not matter.
    references = target.execute_sql(
        """SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
           FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::text[]::regclass[])""",
        [list(tables)],
    ).fetchall()
    for table, name, _definition in references:
        target.execute_sql(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    for table in tables:
        _load_table(target, source, table)
    for table, name, definition in references:
        target.execute_sql(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _load_table(target: Postgres, source: Sqlite, table: str) -> None:
    names = [column.name for column in source.get_columns(table)]
    columns = ", ".join(f'"{name}"' for name in names)
    target.execute_sql(f"TRUNCATE {table}")
    with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
        for row in source.execute_sql(f"SELECT {columns} FROM {table}"):
            copy.write_row(row)
    if "id" in names:
        target.execute_sql(
            f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
        )
