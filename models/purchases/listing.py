"""Filtering and paging the task table, always through an index."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple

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

Clauses = tuple[
    str, list[Any]
]  # SQL from FROM to the column that it is ordered by, and parameters.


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


class Found(NamedTuple):
    page: Page[Task]
    matches: int
    more: bool  # There are matches beyond those counted.


def find(project_id: int, wanted: Filter) -> Found:
    """One page, newest first, and how many tasks match in all."""
    rows = _Rows.of(project_id, wanted)
    page = _page(rows, wanted)
    if page.newer is None and page.older is None:
        return Found(page, len(page.items), more=False)
    if wanted.keyword or wanted.created_from or wanted.created_to:
        counted = rows.count(MOST_COUNTED + 1)
        return Found(page, min(counted, MOST_COUNTED), more=counted > MOST_COUNTED)
    counts = tasks.status_counts(project_id)
    return Found(page, counts.get(wanted.status, sum(counts.values())), more=False)


def chunks(project_id: int, wanted: Filter) -> Iterator[list[Task]]:
    """Every match, newest first, a bounded number at a time."""
    rows = _Rows.of(project_id, wanted)
    while found := rows.fetch(1000):
        yield found
        rows = rows.between(rows.first, found[-1].id - 1)


def _page(rows: "_Rows", wanted: Filter) -> Page[Task]:
    size = wanted.per_page
    if wanted.after is not None:
        found = rows.between(wanted.after + 1, rows.last).fetch(size + 1, "ASC")
        if len(found) > size:  # Or else this is the first page.
            shown = found[:size][::-1]
            return Page(shown, newer=shown[0].id, older=shown[-1].id)
    elif wanted.before is not None:
        found = rows.between(rows.first, wanted.before - 1).fetch(size + 1)
        return paging.page_of(found, size, newer=wanted.before - 1)
    return paging.page_of(rows.fetch(size + 1), size)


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
        clauses, params = self._matching
        return tasks.select(f"{clauses} {direction} LIMIT {limit}", *params)

    def count(self, limit: int) -> int:
        index_alone = self.words and not self._narrowed and not self._longer_than_a_gram
        clauses, params = self._in_search_index() if index_alone else self._matching
        matches = f"SELECT 1 FROM {clauses} DESC LIMIT {limit}"
        return int(database.value(f"SELECT count(*) FROM ({matches}) AS matches", *params))

    @cached_property
    def _matching(self) -> Clauses:
        if not self.words or (self._narrowed and self._scope_is_sparser()):
            return self._in_scope(self.words)
        scope, params = self._scope(self._longer_than_a_gram)
        # CROSS JOIN fixes the order of the loops, and the index yields rows already sorted.
        join = f"CROSS JOIN task WHERE task.id = task_search.rowid AND {scope} AND"
        clauses, index_params = self._in_search_index(join)
        return clauses, params + index_params

    @cached_property
    def _narrowed(self) -> bool:
        """Whether the status or the project rules out any task."""
        others = "SELECT 1 FROM status_count WHERE project_id <> ? LIMIT 1"
        return bool(self.status or database.value(others, self.project_id))

    @property
    def _longer_than_a_gram(self) -> list[str]:
        return [word for word in self.words if len(word) > search.LONGEST_GRAM]

    def _scope(self, words: Sequence[str]) -> Clauses:
        conditions = ["task.project_id = ?"] + ["task.status = ?"] * bool(self.status)
        conditions += [f"{db.position}(task.search_text, ?) > 0"] * len(words)
        return " AND ".join(conditions), [self.project_id, *filter(None, [self.status]), *words]

    def _in_scope(self, words: Sequence[str] = ()) -> Clauses:
        scope, params = self._scope(words)
        clauses = f"task WHERE {scope} AND task.id BETWEEN ? AND ? ORDER BY task.id"
        return clauses, [*params, self.first, self.last]

    def _in_search_index(self, join: str = "WHERE") -> Clauses:
        clauses = f"""task_search {join} {db.grams_match}
            AND task_search.rowid BETWEEN ? AND ? ORDER BY task_search.rowid"""
        return clauses, [db.grams_query(search.required_grams(self.words)), self.first, self.last]

    def _scope_is_sparser(self) -> bool:
        """Of two indexes, the one whose newest entries reach further back has less to read."""
        by_scope = _reach("id", self._in_scope())
        return not by_scope or by_scope < _reach("rowid", self._in_search_index())


def _reach(row: str, entries: Clauses) -> int:
    """The row that lies a fixed number of entries down an index, or 0 if it has fewer."""
    clauses, params = entries
    sql = f"SELECT {row} FROM {clauses} DESC LIMIT 1 OFFSET {_PROBE_DEPTH}"
    return database.value(sql, *params) or 0


def _first_row_from(instant: clock.Instant) -> int:
    sql = "SELECT id FROM task WHERE created_at >= ? ORDER BY created_at, id LIMIT 1"
    return database.value(sql, instant) or paging.LAST_ROW
