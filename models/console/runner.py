"""Starting runs, and seeing each to its end in a thread of its own."""

import json
import logging
import os
import secrets
import threading
import time
from contextlib import ExitStack, closing, suppress

from models import clock, database
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.console import catalog, locks, logs, process, runs
from models.console.definitions import COMMAND
from models.console.runs import Event, Status
from models.console.tables import CommandRevision, Run, RunEvent
from models.database import db
from models.errors import Conflict, Throttled, Unavailable
from models.installation import Installation

LOCKS_FOLDER, WORK_FOLDER = "console-locks", "console-work"
MOST_RUNS, EDGE_MOST_RUNS = 4, 2

_CHECK_SECONDS = 0.25
_STOP_SECONDS = 20

log = logging.getLogger("buygate")


class Runner:
    def __init__(self, home: Installation) -> None:
        self._locks, self._work = home.folder / LOCKS_FOLDER, home.folder / WORK_FOLDER
        self._most = EDGE_MOST_RUNS if home.settings.edge else MOST_RUNS
        self._stopping = threading.Event()
        self._threads: set[threading.Thread] = set()

    def start(
        self, actor: Actor, key: str, task_id: str, expected_revision: int | None
    ) -> tuple[Run, bool]:
        """Run a task's current revision. Also says whether this only repeats an earlier answer."""
        replay = Replay("run.start", key, (actor.user_id, task_id, expected_revision))
        threads: list[threading.Thread] = []

        def change(tx: Write) -> str:
            revision = self._runnable(tx, task_id, expected_revision)
            run_id = secrets.token_hex(8)
            # Before the commit, so that nobody ever sees the run without its locks.
            locks = self._take_locks(held, f"{tx.project_id}-{task_id}", run_id)
            arguments = (_record(tx, run_id, task_id, revision), revision, *locks)
            # A daemon, or else Python would wait for it before calling `stop` at exit.
            threads.append(threading.Thread(target=self._see_through, args=arguments, daemon=True))
            return run_id

        with ExitStack() as held:
            done = write_once(actor, Role.ADMIN, replay, change)
            run = runs.get(actor.project_id, done.result)
            for thread in threads:
                thread.start()
            held.pop_all()
        self._threads.update(threads)
        self._threads -= {each for each in self._threads.copy() if not each.is_alive()}
        return run, done.replayed

    def stop(self) -> None:
        """End this server's runs, and wait for them."""
        self._stopping.set()
        for thread in self._threads.copy():
            thread.join(_STOP_SECONDS)

    def _runnable(self, tx: Write, task_id: str, expected_revision: int | None) -> CommandRevision:
        task = catalog.get(tx.project_id, task_id)
        if task.kind != COMMAND:
            raise Conflict("not_a_command")
        if expected_revision not in (None, task.revision):
            raise Conflict("revision_differs", currentRevision=task.revision)
        if not task.enabled:
            raise Conflict("task_disabled")
        revision, running = catalog.current_revision(tx.project_id, task_id), runs.running()
        if revision.task_row in running.values():
            raise Conflict("already_running")
        if len(running) >= self._most:
            raise Throttled("too_many_runs", limit=self._most, retry_after=10)
        return revision

    def _take_locks(self, held: ExitStack, task_name: str, run_id: str) -> tuple[int, int]:
        try:
            self._locks.mkdir(mode=0o700, exist_ok=True)
            self._work.mkdir(mode=0o700, exist_ok=True)
            task_lock = locks.take(self._locks / f"{task_name}.lock")
            held.callback(os.close, task_lock)
            log_lock = logs.create(run_id)
            held.callback(os.close, log_lock)
        except BlockingIOError:
            raise Conflict("program_still_alive") from None
        except OSError as error:
            log.error("A run cannot be prepared: %s", error)
            raise Unavailable("run_storage_fault", retry_after=10) from None
        return task_lock, log_lock

    def _see_through(
        self, run: Run, revision: CommandRevision, task_lock: int, log_lock: int
    ) -> None:
        """The task is free before its run is shown as ended. The log's lock lasts until after."""
        events: list[Event] = []
        with open(log_lock, "wb"), closing(db):
            with open(task_lock, "wb"):
                logs.remove_oldest()
                status, returncode = self._execute(run, revision, task_lock, events)
            while True:
                with suppress(Unavailable, *database.faults()):
                    runs.end(run, status, returncode, events)
                    break
                if self._stopping.wait(1):
                    break

    def _execute(
        self, run: Run, revision: CommandRevision, task_lock: int, events: list[Event]
    ) -> tuple[Status, int | None]:
        if self._stopping.is_set():
            return Status.STOPPED, None
        argv = [revision.file, *json.loads(revision.args)]
        try:
            group = process.Group(argv, self._work, task_lock, logs.Writer(run.run_id))
        except OSError as error:  # Its full text would name the path.
            events.append(Event(clock.now(), "could_not_start", error.strerror or ""))
            return Status.FAILED, None
        try:
            status = self._watch(run, group, time.monotonic() + revision.timeout_seconds)
        finally:
            events += [Event(clock.now(), "signal_sent", sent.name) for sent in group.end()]
        return status, group.returncode

    def _watch(self, run: Run, group: process.Group, deadline: float) -> Status:
        while True:
            group.follow(_CHECK_SECONDS)
            if group.returncode is not None:
                return Status.FAILED if group.returncode else Status.SUCCEEDED
            if self._stopping.is_set():
                return Status.STOPPED
            if time.monotonic() >= deadline:
                return Status.TIMED_OUT
            # Through the database, since another server may have taken the request.
            with suppress(*database.faults()):
                if runs.is_cancel_requested(run):
                    return Status.CANCELED


def _record(tx: Write, run_id: str, task_id: str, revision: CommandRevision) -> Run:
    run = Run.create(
        run_id=run_id,
        project_id=tx.project_id,
        task_id=task_id,
        task_row=revision.task_row,
        revision=revision.revision,
        status=Status.RUNNING,
        started_by=tx.actor.name,
        started_at=tx.now,
    )
    RunEvent.create(run_row=run.id, at=tx.now, kind="started", detail=tx.actor.name)
    tx.audit("run.started", command=task_id, revision=revision.revision, run=run_id)
    return run
