"""Filtering and paging the task table, always through an index."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from models import clock, database, installation, paging, text
from models.database import db
from models.errors import Invalid, Rule
from models.paging import Page
from models.purchases import search, tasks
from models.purchases.states import Status
from models.purchases.tasks import Task

PAGE_SIZES = (50, 100)
MOST_COUNTED = 1000
_PROBE_DEPTH = 200


@dataclass(frozen=True)
class Filter:
    keyword: str = ""
    status: str = ""
    created_from: date | None = None
    created_to: date | None = None
    per_page: int = PAGE_SIZES[0]
    before: int | None = None  # Cursors: rows older, or newer, than this one.
    after: int | None = None


def _status(typed: str) -> str:
    if (status := typed.strip().upper()) and status not in Status.__members__:
        raise Invalid("unknown_choice")
    return status


def _per_page(typed: str) -> int:
    if typed not in ("", *map(str, PAGE_SIZES)):
        raise Invalid("unknown_choice")
    return int(typed or PAGE_SIZES[0])


RULES: dict[str, Rule] = {
    "keyword": partial(text.line, limit=200),
    "status": _status,
    "per_page": _per_page,
    "before": paging.cursor,
    "after": paging.cursor,
}


def parse_filter(typed: Mapping[str, str]) -> Filter:
    return Filter(**paging.parse_with_days(RULES, typed))


def page(project_id: int, wanted: Filter) -> Page[Task]:
    """One page, newest first."""
    rows = _Rows.of(project_id, wanted)
    size = wanted.per_page
    if wanted.after is not None:
        found = rows.between(wanted.after + 1, rows.last).fetch(size + 1, "ASC")
        if len(found) > size:
            shown = found[:size][::-1]
            return Page(shown, newer=shown[0].id, older=shown[-1].id)
    elif wanted.before is not None:
        found = rows.between(rows.first, wanted.before - 1).fetch(size + 1)
        return paging.page_of(found, size, newer=wanted.before - 1)
    return paging.page_of(rows.fetch(size + 1), size)


def count(project_id: int, wanted: Filter, shown: Page[Task]) -> tuple[int, bool]:
    """How many tasks match, and whether there are more that were not counted."""
    if shown.newer is None and shown.older is None:
        return len(shown.items), False
    if not (wanted.keyword or wanted.created_from or wanted.created_to):
        counts = tasks.status_counts(project_id)
        return counts[wanted.status] if wanted.status else sum(counts.values()), False
    counted = _Rows.of(project_id, wanted).count(MOST_COUNTED + 1)
    return min(counted, MOST_COUNTED), counted > MOST_COUNTED


def chunks(project_id: int, wanted: Filter) -> Iterator[list[Task]]:
    """Every match, newest first, a bounded number at a time."""
    rows = _Rows.of(project_id, wanted)
    while found := rows.fetch(1000):
        yield found
        rows = rows.between(rows.first, found[-1].id - 1)


@dataclass(frozen=True)
class _Rows:
    """A filter in the terms of the indexes."""

    project_id: int
    status: str
    words: list[str]
    first: int
    last: int

    @classmethod
    def of(cls, project_id: int, wanted: Filter) -> "_Rows":
        zone = installation.current().settings.timezone
        first, last = 0, paging.LAST_ROW
        if wanted.created_from:
            first = _first_row_from(clock.start_of(wanted.created_from, zone))
        if wanted.created_to:
            last = _first_row_from(clock.end_of(wanted.created_to, zone)) - 1
        return cls(project_id, wanted.status, search.words(wanted.keyword), first, last)

    def between(self, first: int, last: int) -> "_Rows":
        return replace(self, first=max(first, self.first), last=min(last, self.last))

    def fetch(self, limit: int, direction: str = "DESC") -> list[Task]:
        clauses, order, params = self._query()
        return tasks.select(f"{clauses} ORDER BY {order} {direction} LIMIT {limit}", *params)

    def count(self, limit: int) -> int:
        clauses, order, params = self._query()
        matches = f"SELECT 1 FROM {clauses} ORDER BY {order} DESC LIMIT {limit}"
        return int(database.value(f"SELECT count(*) FROM ({matches}) AS matches", *params))

    def _query(self) -> tuple[str, str, list[Any]]:
        scope, params = self._scope()
        if self.words and self._grams_are_sparser():
            # CROSS JOIN fixes the order of the loops, and the index yields rows already sorted.
            order = "task_search.rowid"
            clauses = f"task_search CROSS JOIN task WHERE {scope} AND task.id = {order}"
            clauses += f" AND {db.grams_match}"
            params.append(self._grams())
            unproven = [word for word in self.words if len(word) > search.LONGEST_GRAM]
        else:
            clauses, order, unproven = f"task WHERE {scope}", "task.id", self.words
        clauses += f" AND {db.position}(task.search_text, ?) > 0" * len(unproven)
        clauses += f" AND {order} BETWEEN ? AND ?"
        return clauses, order, [*params, *unproven, self.first, self.last]

    def _scope(self) -> tuple[str, list[Any]]:
        if self.status:
            return "task.project_id = ? AND task.status = ?", [self.project_id, self.status]
        return "task.project_id = ?", [self.project_id]

    def _grams(self) -> Any:
        return db.grams_query(search.required_grams(self.words))

    def _grams_are_sparser(self) -> bool:
        """Of two indexes, the one whose newest entries reach further back has less to read."""
        scope, params = self._scope()
        by_scope = self._reach(f"task WHERE {scope}", "id", *params)
        if by_scope is None:
            return False
        by_grams = self._reach(f"task_search WHERE {db.grams_match}", "rowid", self._grams())
        return by_grams is None or by_grams <= by_scope

    def _reach(self, clauses: str, row: str, *params: Any) -> int | None:
        reach: int | None = database.value(
            f"""SELECT {row} FROM {clauses} AND {row} BETWEEN ? AND ?
                ORDER BY {row} DESC LIMIT 1 OFFSET {_PROBE_DEPTH}""",
            *params,
            self.first,
            self.last,
        )
        return reach


def _first_row_from(instant: clock.Instant) -> int:
    sql = "SELECT id FROM task WHERE created_at >= ? ORDER BY created_at, id LIMIT 1"
    return database.value(sql, instant) or paging.LAST_ROW
