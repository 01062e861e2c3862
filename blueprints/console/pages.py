"""/console: command tasks and their runs."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blueprints.console import machine
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show, page_or_fragment
from models.access.actors import Role
from models.console import catalog, logs, runs
from models.console.definitions import COMMAND
from models.errors import NotFound, Throttled

bp = Blueprint("console", __name__, url_prefix="/console")
bp.before_request(runs.mark_lost)


@bp.get("")
@allow(Role.ADMIN)
def index(task_id: str | None = None) -> ResponseReturnValue:
    project_id, task_id = g.actor.project_id, task_id or request.args.get("task")
    selected = catalog.get(project_id, task_id) if task_id else None
    if selected and selected.kind != COMMAND:
        raise NotFound("no_such_task")
    tasks = catalog.page(project_id, COMMAND, request.args.get("after", ""))
    return render_template(
        "console/index.html",
        tasks=tasks,
        selected=selected,
        latest=runs.latest(project_id, [task.task_id for task in tasks.items]),
        runs=runs.page(project_id, task_id, forms.cursor("before")),
    )


@bp.post("/tasks/<task_id>/runs")
@allow(Role.ADMIN)
@else_show(index, Throttled)
def start_run(task_id: str) -> ResponseReturnValue:
    run, _ = machine.current().runner.start(g.actor, forms.key(), task_id, forms.number("revision"))
    return redirect(url_for(".show_run", run_id=run.run_id))


@bp.get("/runs/<run_id>")
@allow(Role.ADMIN)
def show_run(run_id: str) -> ResponseReturnValue:
    run = runs.get(g.actor.project_id, run_id)
    log, since = logs.read(run.run_id, forms.cursor("offset")), forms.cursor("since")
    # A page that follows the run asks for what is new. If that is too much, it gets the end.
    added = logs.read(run.run_id, since) if since is not None and since > log.offset else log
    return page_or_fragment(
        "console/run.html",
        "console/_followed.html",
        run=run,
        events=runs.events(run),
        log=logs.plain(log),
        added=logs.plain(added),
        since=since,
    )


@bp.post("/runs/<run_id>/cancel")
@allow(Role.ADMIN)
def cancel_run(run_id: str) -> ResponseReturnValue:
    runs.cancel(g.actor, run_id)
    return redirect(url_for(".show_run", run_id=run_id))
