"""Erasing what finished tasks say about customers. Everything else about them stays."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from peewee import Expression, ValueLiterals, fn

from models import addresses, clock, database, installation, text
from models.access import actors, projects
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_in_chunks, write_once
from models.errors import Invalid, Problem
from models.imports import uploads
from models.maintenance import compacting
from models.rules import parse_fields
from models.sales import forgetting
from models.tasks import contacts, customers, fields, listing, remarks, store, tasks
from models.tasks.states import FINISHED, Status
from models.tasks.tables import Remark, TaskRow
from models.tasks.tasks import Task

_AT_ONCE = 500

_HAS_DATA = (TaskRow.ship_to != "") | (TaskRow.note != "")
_IS_FINISHED = TaskRow.status.in_([status.value for status in FINISHED])
_IS_UNFINISHED = TaskRow.status.in_([status.value for status in Status if status not in FINISHED])
# A file can give a sale an address after all its tasks have finished, or were erased.
_TOLD_LATER = """SELECT task.id FROM sale JOIN task ON task.sale_id = sale.id
    WHERE sale.ship_to <> '' AND NOT EXISTS (SELECT 1 FROM task other WHERE other.sale_id = sale.id
        AND (other.id > task.id OR other.status NOT IN ('PAID', 'FAILED', 'CANCELED')))"""


class Scope(NamedTuple):
    """One of these: a customer, one customer's order, or the tasks created before a day."""

    customer: str = ""  # A phone number, a recipient or both.
    reference: str = ""
    before: date | None = None

    def as_typed(self) -> dict[str, str]:
        return {name: str(value) for name, value in self._asdict().items() if value}


class Count(NamedTuple):
    """The tasks in a scope that have an address, a note or a buyer's words."""

    finished: int
    unfinished: int  # These keep theirs: they may still have to be bought.


def parse_scope(typed: Mapping[str, str]) -> Scope:
    rules = {
        "customer": _parse_customer,
        "reference": fields.RULES["reference"],
        "before": clock.parse_day,
    }
    scope = Scope(**parse_fields(rules, typed))
    if len(scope.as_typed()) != 1:
        raise Invalid("invalid_fields", [Problem("one_scope", field="customer")])
    if scope.before and scope.before > _today() + timedelta(days=1):
        raise Invalid("invalid_fields", [Problem("day_not_come", field="before")])
    return scope


def count(project_id: int, scope: Scope) -> Count:
    if scope.before is None:
        finished = [task.status in FINISHED for task in named_by(project_id, scope)]
        return Count(finished.count(True), finished.count(False))
    unfinished = _with_data(project_id, _start_of(scope.before), _IS_UNFINISHED)
    return Count(len(_old_and_finished(project_id, scope.before)), len(unfinished))


def named_by(project_id: int, scope: Scope) -> list[Task]:
    """The tasks of a customer or of an order that have anything to erase, oldest first."""
    found = _naming(project_id, scope.customer) if scope.customer else []
    # The rest of each order, and its earlier tries, may have gone to another address.
    references = {scope.reference, *(task.reference for task in found)} - {""}
    found += [task for reference in references for task in _of_reference(project_id, reference)]
    found += tasks.having("sale_id", {task.sale_id for task in found})
    return _having_data(sorted({task.id: task for task in found}.values()))


def erase(actor: Actor, key: str, scope: Scope) -> Count:
    """Sent again, it finishes what was cut short and gives the first answer."""
    actor.require(Role.OWNER)
    found = count(actor.project_id, scope)
    asked, audited = scope.as_typed(), scope._replace(customer="").as_typed()
    if scope.customer:  # A plain digest of a phone number is soon guessed.
        asked["customer"] = installation.current().sign(f"erased:{scope.customer}")

    def begin(tx: Write) -> Count:
        # Nobody can tell which files name this customer, and none is kept for long anyway.
        uploads.remove_all(tx)
        compacting.note_erasure()
        tx.audit("customers.erased", **audited, finished_tasks=found.finished)
        return found

    done = write_once(actor, Role.OWNER, Replay("erase", key, asked), begin)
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


def _erase_tasks(tx: Write, finished: Sequence[Task]) -> None:
    """All erasing of tasks goes through here, whatever its scope."""
    store.update(tx, "task.erased", [store.Edit(t, customers.blanks(t)) for t in finished])
    forgetting.forget(tx, finished)
    remarks.remove([task.id for task in finished])
    compacting.note_erasure()


def _erase_all(actor: Actor, scope: Scope) -> None:
    """In short writes, so that buyers never wait long."""
    if scope.before:
        rows = sorted(_old_and_finished(actor.project_id, scope.before))
    else:
        rows = [task.id for task in named_by(actor.project_id, scope) if task.status in FINISHED]
    left = iter(rows)

    def erase_some(tx: Write) -> int:
        some = list(islice(left, _AT_ONCE))
        _erase_tasks(tx, _having_data([t for t in tasks.by_rows(some) if t.status in FINISHED]))
        return len(some)

    if rows:
        write_in_chunks(actor, Role.OWNER, _AT_ONCE, erase_some)


def _parse_customer(typed: str) -> str:
    if (customer := text.line(typed, limit=200)) and not addresses.contacts(customer):
        raise Invalid("not_a_contact")
    return customer


def _naming(project_id: int, customer: str) -> list[Task]:
    """The tasks that go to a customer, and those with the number in a note or a buyer's words."""
    named = addresses.contacts(customer)
    rows = set.intersection(*(contacts.rows_with(project_id, contact) for contact in named))
    if len(named) == 1 and (phone := named[0]).isdigit():
        noted = tasks.where(project_id, TaskRow.note.contains(phone)).select(TaskRow.id)
        said = Remark.select(Remark.task).where(Remark.words.contains(phone))
        rows.update(noted.scalars(), said.scalars())
    return tasks.having("id", rows, project_id)


def _of_reference(project_id: int, reference: str) -> list[Task]:
    return [
        task
        for chunk in listing.chunks(project_id, listing.Filter(keyword=reference))
        for task in chunk
        if text.fold(task.reference) == text.fold(reference)
    ]


def _having_data(some: Sequence[Task]) -> list[Task]:
    rows = remarks.rows_with_any([task.id for task in some])
    sql = f"{_TOLD_LATER} AND sale.id IN ({{}})"
    told = {row for (row,) in database.rows_among(sql, {task.sale_id for task in some})}
    return [
        task for task in some if task.ship_to or task.note or task.id in rows or task.id in told
    ]


def _old_and_finished(project_id: int, day: date) -> set[int]:
    start = _start_of(day)
    sql = f"{_TOLD_LATER} AND sale.project_id = ? AND sale.created_at < ? AND task.created_at < ?"
    told = {row for (row,) in database.rows(sql, project_id, start, start)}
    return told | _with_data(project_id, start, _IS_FINISHED)


def _with_data(project_id: int, before: clock.Instant, status: Expression) -> set[int]:
    scope = (TaskRow.project == project_id) & (TaskRow.created_at < before)
    # In literals, so that the planner can see the condition of the index `task_to_erase`.
    addressed = TaskRow.select(TaskRow.id).where(scope, ValueLiterals(status & _HAS_DATA))
    is_in_scope = TaskRow.select(TaskRow.id).where(TaskRow.id == Remark.task, scope, status)
    remarked = Remark.select(Remark.task).where(fn.EXISTS(is_in_scope))
    return {*addressed.scalars(), *remarked.scalars()}


def _today() -> date:
    return clock.day_of(clock.now(), installation.current().settings.timezone)


def _start_of(day: date) -> clock.Instant:
    return clock.start_of(day, installation.current().settings.timezone)
