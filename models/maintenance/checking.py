"""Verifying a database, and mending what can be worked out again from the rest of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from models import clock, database, installation
from models.access import actors, projects
from models.access.tables import DEFAULT_PROJECT
from models.access.writing import Write, write
from models.chunks import chunked
from models.database import db
from models.errors import Problem
from models.maintenance import invariants, search_index, timestamps
from models.sales import following, stored
from models.sales.steps import Steps
from models.sales.stored import StoredSale
from models.tasks import earnings, store, tasks
from models.tasks.fields import Draft
from models.tasks.states import IN_TIME
from models.tasks.tables import TaskRow

_NAMED = 5


def faults() -> list[Problem]:
    """Reads one moment of the database, and holds up no server that is writing it."""
    if damage := db.damage():  # Nothing read from a damaged file would mean much.
        return [Problem("file_damaged", {"reason": reason}) for reason in damage]
    with db.snapshot():
        return [*_broken_invariants(), *_outdated(), *_future_times(), *_stale_search()]


def can_repair(fault: Problem) -> bool:
    return fault.code in _REPAIRS


def repair(found: Sequence[Problem]) -> Path | None:
    """Mend the faults that `can_repair`. Returns the backup that was taken first, on SQLite."""
    backup = None if db.shared else installation.back_up_before(f"repair-{clock.now()}")
    with write(actors.command_line(), None) as tx:
        for mend in dict.fromkeys(_REPAIRS[fault.code] for fault in found):
            mend()
        tx.audit("database.repaired", faults=", ".join(fault.code for fault in found))
    return backup


def _broken_invariants() -> Iterator[Problem]:
    for code, query in invariants.queries().items():
        rows = database.rows(f"SELECT *, count(*) OVER () FROM ({query}) AS found LIMIT {_NAMED}")
        if rows:
            yield _fault(code, (row[:2] for row in rows), rows[0][2])


def _outdated() -> Iterator[Problem]:
    found = [
        (project_id, name)
        for project_id, sales in _being_bought()
        for name in _out_of_line(following.plan(project_id, sales).steps)
    ]
    if found:
        yield _fault("tasks_outdated", found, len(found))


def _being_bought() -> Iterator[tuple[int, list[StoredSale]]]:
    """By project, the sales whose tasks still follow them."""
    for project in projects.every():
        in_time = tasks.where(project.id, TaskRow.status.in_([each.value for each in IN_TIME]))
        for ids in chunked(sorted(set(in_time.select(TaskRow.sale).scalars())), 1000):
            yield project.id, list(stored.load(ids).values())


def _out_of_line(steps: Steps) -> list[str]:
    edited = (e.task for e in steps.edited.values() if e.columns.keys() & Draft._fields)
    ended = (task for task, _ in (*steps.recalled.values(), *steps.canceled.values()))
    return sorted({task.task_id for task in (*edited, *ended)})


def _future_times() -> Iterator[Problem]:
    now = clock.now()
    if late := timestamps.in_future(now):
        tables = ", ".join(f"{rows} in {table}" for table, rows in late.items())
        zone = installation.current().settings.timezone
        yield Problem("times_in_future", {"tables": tables, "now": clock.local(now, zone)})


def _stale_search() -> Iterator[Problem]:
    stale, expected = [], 0
    for chunk in search_index.every_task():
        expected += search_index.expected_checksum(chunk)
        stale += [
            (task.project_id, task.task_id)
            for task in chunk
            if task.search_text != store.search_text_of(task)
        ]
    if stale:
        yield _fault("search_text_stale", stale, len(stale))
    if search_index.checksum() != expected:
        yield Problem("search_index_wrong")


def _fault(code: str, offenders: Iterable[tuple[int, str]], count: int) -> Problem:
    slugs = {project.id: project.slug for project in projects.every()}
    names = [
        f"{slugs[project_id]}/{name}".removeprefix(f"{DEFAULT_PROJECT}/")
        for project_id, name in islice(offenders, _NAMED)
    ]
    more = f" and {count - len(names)} more" if count > len(names) else ""
    return Problem(code, {"names": ", ".join(names) + more})


def _recount() -> None:
    totals = {"status_count": invariants.STATUS_COUNTS, "order_total": invariants.ORDER_TOTALS}
    for table, query in totals.items():
        database.execute(f"DELETE FROM {table}")
        database.execute(f"INSERT INTO {table} {query}")


def _follow_sales() -> None:
    for project_id, sales in _being_bought():
        following.follow(Write(actors.system(project_id), clock.now()), sales)


_REPAIRS: dict[str, Callable[[], None]] = {
    "times_in_future": timestamps.repair,
    "tasks_outdated": _follow_sales,
    "status_counts_wrong": _recount,
    "order_totals_wrong": _recount,
    "earnings_wrong": earnings.rebuild,
    "earning_totals_wrong": earnings.rebuild,
    "search_text_stale": search_index.rebuild,
    "search_index_wrong": search_index.rebuild,
}
