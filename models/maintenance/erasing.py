"""Erasing the addresses and notes of finished tasks. Everything else about them stays."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

from peewee import Expression, ValueLiterals

from models import clock, database, installation, text
from models.access import actors, projects
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write, write_once
from models.errors import Invalid, Problem
from models.imports import uploads
from models.maintenance import compacting
from models.rules import parse_fields
from models.tasks import customers, fields, listing, sales, store, tasks
from models.tasks.states import FINISHED, Status
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task

_AT_ONCE = 500

_HAS_DATA = (TaskRow.ship_to != "") | (TaskRow.note != "")
# In literals, so that the planner sees that it is the condition of the index `task_to_erase`.
_ERASABLE = ValueLiterals(TaskRow.status.in_([status.value for status in FINISHED]) & _HAS_DATA)


class Scope(NamedTuple):
    """The tasks of one customer's order, or else those that were created before a day."""

    reference: str = ""
    before: date | None = None

    def as_typed(self) -> dict[str, str]:
        return {name: str(value) for name, value in self._asdict().items() if value}


class Count(NamedTuple):
    """The tasks in a scope that have an address or a note."""

    finished: int
    unfinished: int  # These keep theirs: they may still have to be bought.


def parse_scope(typed: Mapping[str, str]) -> Scope:
    rules = {"reference": fields.RULES["reference"], "before": clock.parse_day}
    scope = Scope(**parse_fields(rules, typed))
    if len(scope.as_typed()) != 1:
        raise Invalid("invalid_fields", [Problem("reference_or_day", field="reference")])
    if scope.before and scope.before > _today() + timedelta(days=1):
        raise Invalid("invalid_fields", [Problem("day_not_come", field="before")])
    return scope


def count(project_id: int, scope: Scope) -> Count:
    if scope.before is None:
        finished = [task.status in FINISHED for task in _of_reference(project_id, scope.reference)]
        return Count(finished.count(True), finished.count(False))
    old = TaskRow.select().where(_is_older(project_id, scope.before))
    unfinished = TaskRow.status.in_([status for status in Status if status not in FINISHED])
    return Count(old.where(_ERASABLE).count(), old.where(unfinished, _HAS_DATA).count())


def erase(actor: Actor, key: str, scope: Scope) -> Count:
    """Sent again, it finishes what was cut short and gives the first answer."""
    actor.require(Role.OWNER)
    found = count(actor.project_id, scope)

    def begin(tx: Write) -> Count:
        # Nobody can tell which files name this customer, and none is kept for long anyway.
        uploads.remove_all(tx)
        compacting.note_erasure()
        tx.audit("customers.erased", **scope.as_typed(), finished_tasks=found.finished)
        return found

    done = write_once(actor, Role.OWNER, Replay("erase", key, scope.as_typed()), begin)
    _erase_all(actor, scope)
    compacting.compact_if_due()
    return Count(*done.result)


def erase_if_due() -> None:
    """The chore behind the setting `erase_after_days`."""
    if days := installation.current().settings.erase_after_days:
        for project in projects.every():
            _erase_all(actors.system(project.id), Scope(before=_today() - timedelta(days=days)))


def remove_expired_uploads() -> None:
    """A chore, so that an abandoned file goes on time even if nobody opens a page."""
    if uploads.remove_stale(actors.system()):
        database.empty_log()


def _erase_all(actor: Actor, scope: Scope) -> None:
    """In short writes, so that buyers never wait long."""
    while found := _next(actor.project_id, scope):
        with write(actor, Role.OWNER) as tx:
            still = [t for t in tasks.by_rows([task.id for task in found]) if _is_erasable(t)]
            sales.remember_addresses(still)
            store.move(tx, "task.erased", still, **dict.fromkeys(customers.FIELDS, ""))
            compacting.note_erasure()
        if len(found) == _AT_ONCE:
            database.let_others_write()


def _next(project_id: int, scope: Scope) -> list[Task]:
    if scope.before is None:
        return list(filter(_is_erasable, _of_reference(project_id, scope.reference)))[:_AT_ONCE]
    rows = TaskRow.select(TaskRow.id).where(_is_older(project_id, scope.before), _ERASABLE)
    return tasks.by_rows(list(rows.limit(_AT_ONCE).scalars()))


def _of_reference(project_id: int, reference: str) -> list[Task]:
    return [
        task
        for chunk in listing.chunks(project_id, listing.Filter(keyword=reference))
        for task in chunk
        if text.fold(task.reference) == text.fold(reference) and (task.ship_to or task.note)
    ]


def _is_erasable(task: Task) -> bool:
    return task.status in FINISHED and bool(task.ship_to or task.note)


def _today() -> date:
    return clock.day_of(clock.now(), installation.current().settings.timezone)


def _is_older(project_id: int, day: date) -> Expression:
    start = clock.start_of(day, installation.current().settings.timezone)
    return (TaskRow.project == project_id) & (TaskRow.created_at < start)
