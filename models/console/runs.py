"""The record of runs. Any server on the data folder can read, cancel or write off any of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from peewee import ValueLiterals, fn

from models import clock, paging
from models.access.actors import Actor, Role, system
from models.access.writing import write
from models.console import logs
from models.console.tables import CommandTask, Run, RunEvent
from models.errors import NotFound, Unavailable
from models.paging import Page

PAGE_SIZE = 20
ID_PATTERN = "[0-9a-f]{16}"


class Status(StrEnum):
    RUNNING = "RUNNING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    CANCELED = "CANCELED"
    TIMED_OUT = "TIMED_OUT"
    STOPPED = "STOPPED"  # With its server.
    LOST = "LOST"  # Its server died, so nobody knows how it ended.


class Event(NamedTuple):
    at: clock.Instant
    kind: str
    detail: str = ""


def get(project_id: int, run_id: str) -> Run:
    if re.fullmatch(ID_PATTERN, run_id) and (
        run := Run.get_or_none(run_id=run_id, project_id=project_id)
    ):
        return run
    raise NotFound("no_such_run")


def page(project_id: int, task_id: str | None, before: int | None) -> Page[Run]:
    """The runs of a project, or of one of its command tasks, newest first."""
    scope = Run.project == project_id
    if task_id:
        scope = Run.task == CommandTask.get(project_id=project_id, task_id=task_id).id
    return paging.newest_page(Run.select().where(scope), PAGE_SIZE, before)


def latest(project_id: int, task_ids: Sequence[str]) -> dict[str, Run]:
    newest = Run.select(fn.max(Run.id)).where(Run.task == CommandTask.id)
    of_each = CommandTask.select(newest).where(
        CommandTask.project == project_id, CommandTask.task_id.in_(task_ids)
    )
    return {run.task_id: run for run in Run.select().where(Run.id.in_(of_each))}


def events(run: Run) -> list[RunEvent]:
    """A run has a handful at most."""
    return list(RunEvent.select().where(RunEvent.run == run.id).order_by(RunEvent.at, RunEvent.id))


def running() -> dict[str, int]:
    """The id of each run under way, with the row of its task."""
    # A literal lets the planner use the index that holds only these.
    under_way = Run.select().where(Run.status == ValueLiterals(Status.RUNNING.value))
    return {run.run_id: run.task_row for run in under_way}


def is_cancel_requested(run: Run) -> bool:
    return Run.get_by_id(run.id).cancel_requested


def cancel(actor: Actor, run_id: str) -> Run:
    """Ask for a run to end. It stays RUNNING until its processes are gone."""
    with write(actor, Role.ADMIN) as tx:
        run = get(actor.project_id, run_id)
        if run.status == Status.RUNNING and not run.cancel_requested:
            run.cancel_requested = True
            run.save()
            RunEvent.create(run_row=run.id, at=tx.now, kind="cancel_requested", detail=actor.name)
            tx.audit("run.cancel_requested", command=run.task_id, run=run.run_id)
        return run


def end(run: Run, status: Status, returncode: int | None, last_events: Sequence[Event]) -> None:
    """Record how a run ended, unless that is recorded already."""
    by_signal = returncode is not None and returncode < 0
    with write(system(run.project_id), None) as tx:
        ending = Run.update(
            status=status,
            ended_at=tx.now,
            exit_code=None if by_signal else returncode,
            exit_signal=-returncode if returncode and by_signal else None,
        )
        if ending.where(Run.id == run.id, Run.status == Status.RUNNING).execute():
            for event in (*last_events, Event(tx.now, status.lower())):
                RunEvent.create(run_row=run.id, **event._asdict())
            tx.audit(f"run.{status.lower()}", command=run.task_id, run=run.run_id)


def mark_lost() -> None:
    """Write off the runs whose server has died. A live one, in any process, holds their logs."""
    for run_id in running():
        if not logs.is_being_written(run_id):
            with suppress(Unavailable):  # Reading goes on while nothing can be written.
                end(Run.get(run_id=run_id), Status.LOST, None, ())
