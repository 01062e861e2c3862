"""Filtering and paging the task table, always through an index."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from models import addresses, clock, database, installation, paging, text
from models.access.actors import Actor
from models.database import db
from models.engines.grams import GramSearch
from models.errors import Invalid
from models.paging import MOST_COUNTED, Page
from models.rules import Rule
from models.tasks import contacts, indexing, search, tasks
from models.tasks.states import DRAFT, FAILED, Status
from models.tasks.tasks import Task

PAGE_SIZES = (50, 100)

# A filter may name one of these in place of a status. Each is a status and a further condition.
READY, UNBOUGHT = "READY", "UNBOUGHT"
PARTS = {
    READY: (DRAFT, "NOT task.blocked"),
    UNBOUGHT: (
        FAILED,
        """task.id IN (SELECT task_row FROM alert WHERE state = 'OPEN' AND code = 'unbought')""",
    ),
}

_FIRST_UNBOUGHT = """SELECT min(task_row + 0) FROM alert
    WHERE project_id = ? AND state = 'OPEN' AND code = 'unbought'"""
_SAMPLE = 50
_GRAMS_SAMPLED = 6
_COST_OF_A_MATCH = 10  # Looking a match up, against reading one entry on along the scope.

# SQL from FROM to the column that it is ordered by, and its parameters.
Clauses = tuple[str, list[Any]]


@dataclass(frozen=True)
class Filter:
    keyword: str = ""
    status: str = ""
    created_from: date | None = None
    created_to: date | None = None
    per_page: int = PAGE_SIZES[0]
    before: int | None = None  # Cursors: rows older, or newer, than this one.
    after: int | None = None
    store: int | None = None
    by_customer: bool = False  # The keyword may be a phone number or a recipient.

    @property
    def is_by_urgency(self) -> bool:
        """The ready drafts are, unless a search narrows them."""
        return self.status == READY and not (self.keyword or self.created_from or self.created_to)


def _status(typed: str) -> str:
    if (status := typed.strip().upper()) and status not in (*Status, *PARTS):
        raise Invalid("unknown_choice")
    return status


def _per_page(typed: str) -> int:
    if typed not in ("", *map(str, PAGE_SIZES)):
        raise Invalid("unknown_choice")
    return int(typed or PAGE_SIZES[0])


RULES: dict[str, Rule] = {
    "keyword": partial(text.line, limit=200),
    "status": _status,
    "store": paging.cursor,
    "per_page": _per_page,
    "before": paging.cursor,
    "after": paging.cursor,
}


def parse_filter(actor: Actor, typed: Mapping[str, str]) -> Filter:
    return Filter(**paging.parse_with_days(RULES, typed), by_customer=actor.sees_customers)


class Found(NamedTuple):
    page: Page[Task]
    matches: int
    more: bool  # There are matches beyond those counted.
    by_status: Mapping[str, int]  # Of the whole project or store.


def find(project_id: int, wanted: Filter) -> Found:
    """One page, newest or most urgent first, and how many tasks match in all."""
    rows = _Rows.of(project_id, wanted)
    page = _urgent_page(project_id, wanted) if wanted.is_by_urgency else _page(rows, wanted)
    if page.newer is None and page.older is None:
        return Found(page, len(page.items), False, rows.by_status)
    if not (wanted.keyword or wanted.created_from or wanted.created_to or rows.condition):
        return Found(page, rows.in_scope, False, rows.by_status)
    if page.newer is None and not wanted.is_by_urgency:  # Carry on, and read no row twice.
        counted = len(page.items)
        rows = rows.between(rows.first, page.items[-1].id - 1)
    else:
        counted = 0
    counted += rows.count(MOST_COUNTED + 1 - counted)
    return Found(page, min(counted, MOST_COUNTED), counted > MOST_COUNTED, rows.by_status)


def count(project_id: int, wanted: Filter) -> int:
    """Up to `MOST_COUNTED`."""
    return _Rows.of(project_id, wanted).count(MOST_COUNTED)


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


def _urgent_page(project_id: int, wanted: Filter) -> Page[Task]:
    """`before` leads on to the less urgent, and `after` back."""
    size, deadline = wanted.per_page, tasks.DEADLINE

    def fetch(beyond: int | None, sign: str = ">", direction: str = "ASC") -> list[Task]:
        clauses = f"""task WHERE project_id = ? AND status = 'DRAFT' AND blocked = ?
            AND {tasks.UNFINISHED} AND ? IN (0, store)"""
        params = [project_id, False, wanted.store or 0]
        if beyond is not None:
            at = database.value(f"SELECT {deadline} FROM task WHERE id = ?", beyond) or 0
            clauses += f" AND {deadline} {sign}= ? AND ({deadline} {sign} ? OR id {sign} ?)"
            params += [at, at, beyond]
        order = f"ORDER BY {deadline} {direction}, task.id {direction} LIMIT {size + 1}"
        return tasks.select(f"{clauses} {order}", *params)

    if wanted.after is not None:
        if len(found := fetch(wanted.after, "<", "DESC")) > size:  # Or else it is the first page.
            shown = found[:size][::-1]
            return Page(shown, newer=shown[0].id, older=shown[-1].id)
    elif wanted.before is not None:
        found = fetch(wanted.before)
        return paging.page_of(found, size, newer=found[0].id if found else wanted.before)
    return paging.page_of(fetch(None), size)


@dataclass(frozen=True)
class _Rows:
    """A filter in the terms of the indexes. Its scope is the project, the store and the status."""

    project_id: int
    store: int | None
    status: str
    condition: str
    words: list[str]
    first: int
    last: int
    by_status: Mapping[str, int]
    in_table: int
    grams: GramSearch | None = None  # Without them, rows are read along the scope.
    contacts: Sequence[str] = ()  # The keyword as a phone number or recipient that some task has.
    first_unindexed: int = indexing.NONE

    @classmethod
    def of(cls, project_id: int, wanted: Filter) -> "_Rows":
        zone = installation.current().settings.timezone
        first, last = 0, paging.LAST_ROW
        if wanted.created_from:
            first = _first_row_from(clock.start_of(wanted.created_from, zone))
        if wanted.status == UNBOUGHT:
            first = max(first, database.value(_FIRST_UNBOUGHT, project_id) or last)
        if wanted.created_to:
            last = _first_row_from(clock.end_of(wanted.created_to, zone)) - 1
        counts = database.rows("SELECT project_id, status, store, tasks FROM status_count")
        status, condition = PARTS.get(wanted.status, (wanted.status, ""))
        by_status = Counter[str]()
        for at, its_status, store, n in counts:
            by_status[its_status] += n if at == project_id and wanted.store in (None, store) else 0
        in_table = sum(n for *_, n in counts)
        words = search.words(wanted.keyword)
        rows = cls(
            project_id, wanted.store, status, condition, words, first, last, by_status, in_table
        )
        if not words:
            return rows
        named = addresses.contacts(wanted.keyword) if wanted.by_customer else []
        if named and contacts.is_known(project_id, named[0]):
            rows = replace(rows, contacts=named)
        grams = search.required_grams(words)
        if rows._scope_is_quicker(grams):
            return rows
        return replace(rows._along(grams), first_unindexed=indexing.first_unindexed())

    @property
    def in_scope(self) -> int:
        return sum(n for status, n in self.by_status.items() if self.status in ("", status))

    def between(self, first: int, last: int) -> "_Rows":
        return replace(self, first=max(first, self.first), last=min(last, self.last))

    def fetch(self, limit: int, direction: str = "DESC") -> list[Task]:
        ways = [*(part._matching() for part in self._parts()), *self._by_contact()]
        found = [
            task
            for clauses, params in ways
            for task in tasks.select(f"{clauses} {direction} LIMIT {limit}", *params)
        ]
        return sorted(found, reverse=direction == "DESC")[:limit] if ways[1:] else found

    def count(self, limit: int) -> int:
        ways = [*(part._to_count() for part in self._parts()), *self._by_contact()]
        return min(limit, sum(_count(each, limit) for each in ways))

    def _parts(self) -> list["_Rows"]:
        """Rows that the index does not have yet are read along the scope."""
        if self.first_unindexed == indexing.NONE:
            return [self]
        newest = replace(self, grams=None).between(self.first_unindexed, self.last)
        return [newest, self.between(self.first, self.first_unindexed - 1)]

    def _to_count(self) -> Clauses:
        is_whole_table = self.in_scope == self.in_table and not self.condition
        grams_suffice = self.grams and is_whole_table and not self._unproven()
        return self._with_grams() if grams_suffice else self._matching()

    def _by_contact(self) -> Iterator[Clauses]:
        """The tasks that go to the keyword's phone or recipient, and that its words do not find."""
        if not self.contacts:
            return
        has_word = f"{db.position}(task.search_text, ?) > 0"
        has_contact = """EXISTS (SELECT 1 FROM task_contact
            WHERE project_id = task.project_id AND contact = ? AND task_row = task.id)"""
        first, *others = self.contacts
        clauses = f"""task_contact AS c CROSS JOIN task WHERE task.id = c.task_row
            AND c.project_id = ? AND c.contact = ? AND c.task_row BETWEEN ? AND ?
            AND ? IN ('', task.status) AND ? IN (0, task.store)
            AND NOT ({" AND ".join([has_word] * len(self.words))})
            {f" AND {has_contact}" * len(others)} AND {self.condition or "TRUE"}
            ORDER BY c.task_row"""
        scope = [self.project_id, first, self.first, self.last, self.status, self.store or 0]
        yield clauses, [*scope, *self.words, *others]

    def _unproven(self) -> list[str]:
        """The words that must be looked for in the text itself."""
        return [word for word in self.words if not self.grams or len(word) > search.LONGEST_GRAM]

    def _matching(self) -> Clauses:
        tests: list[tuple[str, Any]] = [("task.project_id = ?", self.project_id)]
        tests += [("task.store = ?", self.store)] if self.store else []
        tests += [("task.status = ?", self.status)] if self.status else []
        tests += [(f"({self.condition}) = ?", True)] if self.condition else []
        tests += [(f"{db.position}(task.search_text, ?) > 0", word) for word in self._unproven()]
        conditions, params = " AND ".join(sql for sql, _ in tests), [each for _, each in tests]
        if not self.grams:
            clauses = f"task WHERE {conditions} AND task.id BETWEEN ? AND ? ORDER BY task.id"
            return clauses, [*params, self.first, self.last]
        # CROSS JOIN fixes the order of the loops, and the index yields rows already sorted.
        join = f"CROSS JOIN task WHERE task.id = task_search.rowid AND {conditions} AND"
        clauses, gram_params = self._with_grams(join)
        return clauses, params + gram_params

    def _with_grams(self, join: str = "WHERE") -> Clauses:
        assert self.grams
        clauses = f"""task_search {join} {self.grams.condition}
            AND task_search.rowid BETWEEN ? AND ? ORDER BY {self.grams.order}"""
        return clauses, [self.grams.parameter, self.first, self.last]

    def _along(self, grams: Sequence[str]) -> "_Rows":
        return replace(self, grams=db.grams.find(grams, self.first, self.last))

    def _scope_is_quicker(self, grams: Sequence[str]) -> bool:
        if self.in_scope == self.in_table:
            return False
        if self.in_scope <= _SAMPLE * _COST_OF_A_MATCH:
            return True
        # Each row of a lone gram is looked up. Of several, only the few that have them all are.
        many = self.in_scope // (_COST_OF_A_MATCH if len(grams) == 1 else 1)
        # One at a time: asked for several, FTS5 reads past the end of a span until they meet.
        return all(self._seems_to_have(many, gram) for gram in grams[:_GRAMS_SAMPLED])

    def _seems_to_have(self, many: int, gram: str) -> bool:
        """Whether so many of the table's rows have a gram, judged by the newest and middle ones."""
        last = min(self.last, self.in_table)  # Rows are numbered from 1, without gaps.
        span = self.in_table * _SAMPLE // many
        samples = (self.between(end - span, end) for end in (last, (self.first + last) // 2))
        return any(_count(s._along([gram])._with_grams(), _SAMPLE) == _SAMPLE for s in samples)


def _count(matching: Clauses, limit: int) -> int:
    clauses, params = matching
    matches = f"SELECT 1 FROM {clauses} DESC LIMIT {limit}"
    return int(database.value(f"SELECT count(*) FROM ({matches}) AS matches", *params))


def _first_row_from(instant: clock.Instant) -> int:
    sql = "SELECT id FROM task WHERE created_at >= ? ORDER BY created_at, id LIMIT 1"
    return database.value(sql, instant) or paging.LAST_ROW
