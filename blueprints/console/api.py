"""/api/v3: tasks and runs, for scripts that hold an API token."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from blueprints.console import machine, schemas
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import replay_header
from blueprints.web.strict_json import parse_request
from models.access.actors import Role
from models.console import catalog, definitions, logs, runs, saving
from models.console.definitions import COMMAND

PROOF_HEADER = "X-Local-Presence-Proof"

bp = Blueprint("api", __name__, url_prefix="/api/v3/projects/<project>")
bp.before_request(runs.mark_lost)


@bp.get("/tasks")
@allow(Role.VIEWER)
def list_tasks(project: str) -> ResponseReturnValue:
    kind, after = request.args.get("kind"), request.args.get("after", "")
    size = forms.cursor("limit")
    found = catalog.page(
        g.actor.project_id, kind, after, catalog.PAGE_SIZE if size is None else size
    )
    tasks = [_answer(task) for task in found.items]
    return schemas.TasksAnswer(tasks=tasks, nextAfter=found.next_after).model_dump()


@bp.get("/tasks/<task_id>")
@allow(Role.VIEWER)
def show_task(project: str, task_id: str) -> ResponseReturnValue:
    return _answer(catalog.get(g.actor.project_id, task_id)).model_dump()


@bp.put("/tasks/<task_id>")
@allow(Role.CLERK)
def put_task(project: str, task_id: str) -> ResponseReturnValue:
    document = parse_request(schemas.PutRequest).model_dump()
    definition = definitions.parse(g.actor.project_id, task_id, document)
    proof = request.headers.get(PROOF_HEADER)
    defined = saving.with_proof(g.actor, definition, machine.current().presence, proof)
    answer = schemas.PutAnswer(taskId=task_id, kind=defined.kind, revision=defined.revision)
    status = 201 if definition.expected_revision is None else 200
    return answer.model_dump(), status, replay_header(defined.replayed)


@bp.post("/tasks/<task_id>/runs")
@allow(Role.ADMIN)
def start_run(project: str, task_id: str) -> ResponseReturnValue:
    body = parse_request(schemas.RunRequest)
    run, replayed = machine.current().runner.start(
        g.actor, body.mutationId.lower(), task_id, body.expectedRevision
    )
    return schemas.RunAnswer.of(run).model_dump(), 201, replay_header(replayed)


@bp.get("/runs/<run_id>")
@allow(Role.VIEWER)
def show_run(project: str, run_id: str) -> ResponseReturnValue:
    return schemas.RunAnswer.of(runs.get(g.actor.project_id, run_id)).model_dump()


@bp.get("/runs/<run_id>/events")
@allow(Role.VIEWER)
def list_events(project: str, run_id: str) -> ResponseReturnValue:
    events = runs.events(runs.get(g.actor.project_id, run_id))
    return schemas.EventsAnswer(events=list(map(schemas.EventAnswer.of, events))).model_dump()


@bp.get("/runs/<run_id>/log")
@allow(Role.ADMIN)
def read_log(project: str, run_id: str) -> ResponseReturnValue:
    run = runs.get(g.actor.project_id, run_id)
    offset = None if request.args.get("offset") == "tail" else forms.cursor("offset") or 0
    return schemas.LogAnswer.of(run, logs.read(run.run_id, offset)).model_dump()


@bp.post("/runs/<run_id>/cancel")
@allow(Role.ADMIN)
def cancel_run(project: str, run_id: str) -> ResponseReturnValue:
    return schemas.RunAnswer.of(runs.cancel(g.actor, run_id)).model_dump()


def _answer(task: catalog.Summary) -> schemas.TaskAnswer:
    """A purchase's description is its customer's note."""
    is_shown = task.kind == COMMAND or g.actor.sees_customers
    return schemas.TaskAnswer.of(task if is_shown else task._replace(description=""))
