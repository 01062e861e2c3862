"""The search index on each engine: which tasks have which grams."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import peewee

from models.chunks import chunked


class GramSearch(NamedTuple):
    """How to read the entries of `task_search` that have some grams."""

    condition: str
    parameter: Any
    order: str


class Fts5Index:
    def __init__(self, db: peewee.Database) -> None:
        self.db = db

    def add(self, entries: Sequence[tuple[int, str]]) -> None:
        self.db.cursor().executemany(
            "INSERT INTO task_search (rowid, grams) VALUES (?, ?)", entries
        )

    def remove(self, entries: Sequence[tuple[int, str]]) -> None:
        # A contentless table forgets an entry only when it is told the entry's tokens.
        self.db.cursor().executemany(
            "INSERT INTO task_search (task_search, rowid, grams) VALUES ('delete', ?, ?)", entries
        )

    def find(self, grams: Sequence[str], first: int, last: int) -> GramSearch:
        query = " ".join(f'"{gram}"' for gram in grams)
        return GramSearch("task_search MATCH ?", query, "task_search.rowid")

    def clear(self) -> None:
        self.db.execute_sql("INSERT INTO task_search (task_search) VALUES ('delete-all')")

    def merge(self) -> None:
        """Until then, a removed entry is only covered by a note of its removal."""
        self.db.execute_sql("INSERT INTO task_search (task_search) VALUES ('optimize')")

    def sum_by_gram(self, of_row: str) -> Iterator[tuple[str, int]]:
        """Each indexed gram, with an expression in `doc` summed over the rows that have it."""
        self.db.execute_sql(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_gram"
            " USING fts5vocab(main, task_search, instance)"
        )
        yield from self.db.execute_sql(
            f"SELECT term, sum({of_row}) FROM indexed_gram GROUP BY term"
        )


class GinIndex:
    def __init__(self, db: peewee.Database) -> None:
        self.db = db

    def add(self, entries: Sequence[tuple[int, str]]) -> None:
        if len(entries) >= 1000:  # Sorting them into the index can wait until the lock is free.
            self.db.execute_sql("SET LOCAL gin_pending_list_limit = '128MB'")
        for some in chunked(entries, 1000):
            self.db.execute_sql(
                """INSERT INTO task_search SELECT rowid, string_to_array(grams, ' ')
                   FROM unnest(%s::bigint[], %s::text[]) AS entry (rowid, grams)""",
                [list(column) for column in zip(*some, strict=True)],
            )

    def remove(self, entries: Sequence[tuple[int, str]]) -> None:
        rows = [row for row, _grams in entries]
        self.db.execute_sql("DELETE FROM task_search WHERE rowid = ANY(%s)", [rows])

    def find(self, grams: Sequence[str], first: int, last: int) -> GramSearch:
        """Walk the rows in order if matches are common, and otherwise sort what the index finds.

        Left to itself, the planner walks the whole table for some words that are in no row.
        """

        def finds(matches: int, rows: int, direction: str = "DESC") -> bool:
            probe = f"""SELECT 1 FROM (SELECT grams FROM task_search WHERE rowid BETWEEN %s AND %s
                ORDER BY rowid {direction} LIMIT %s) AS s WHERE grams @> %s OFFSET %s LIMIT 1"""
            parameters = [first, last, rows, list(grams), matches]
            return bool(self.db.execute_sql(probe, parameters).fetchone())

        # Small samples of both ends are quick for a rare word. The large one shows that a walk
        # ends soon, even if the newest rows are all of one import that lacks the word.
        common = (finds(50, 1000) or finds(50, 1000, "ASC")) and finds(1000, 50_000)
        # Each wording closes the other way: CASE hides the index, and + 0 the order.
        if common:
            condition, order = "CASE WHEN grams @> ? THEN TRUE END", "task_search.rowid"
        else:
            condition, order = "grams @> ?", "task_search.rowid + 0"
        return GramSearch(condition, list(grams), order)

    def clear(self) -> None:
        self.db.execute_sql("DELETE FROM task_search")

    def sum_by_gram(self, of_row: str) -> Iterator[tuple[str, int]]:
        yield from self.db.cursor().stream(
            f"""SELECT gram, sum({of_row})::bigint FROM task_search AS entry (doc),
                LATERAL (SELECT DISTINCT unnest(grams)) AS its (gram) GROUP BY gram"""
        )
