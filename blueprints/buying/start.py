"""The start request: a form from the page, or JSON from a script."""

from flask import Blueprint, Response, g, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blueprints.tasks import table
from blueprints.web import bodies, forms, gate
from blueprints.web.rendering import MENDABLE, replay_header, wants_fragment
from models.access.actors import Role
from models.buying import authorizing, batches
from models.errors import Conflict, Malformed, Problem, Unsupported
from models.tasks import authorizations, selection

bp = Blueprint("start", __name__)

_FORM_FIELDS = (*gate.FIELDS_OF_EVERY_FORM, "start_key", "view", "totalled", "task", "drop")


@bp.post("/tasks/start-purchases")
@gate.allow(Role.ADMIN)
def start_purchases() -> ResponseReturnValue:
    if request.mimetype == bodies.FORM:
        return _from_page()
    if request.mimetype == "application/json":
        return _from_script()
    raise Unsupported("form_or_json")


def _from_script() -> ResponseReturnValue:
    from blueprints.buying import schemas  # Pages do without pydantic.

    body = schemas.parse_request(schemas.StartRequest)
    selected = selection.of([(task.task_id, task.expected_task_version) for task in body.tasks])
    started = authorizing.start(g.actor, body.start_key, selected)
    batch = batches.get(g.actor.project_id, started.batch_id)
    answer = schemas.StartAnswer.of(batch, authorizations.of_batch(batch))
    return jsonify(answer.model_dump()), replay_header(started.replayed)


def _from_page() -> ResponseReturnValue:
    try:
        _require_known_fields()
        start_key, selected = request.form.get("start_key", ""), forms.ticked()
        _require_as_totalled()
        if "drop" in request.form:
            authorizing.drop(g.actor, start_key, selected)
        started = authorizing.start(g.actor, start_key, selected)
    except MENDABLE as refusal:
        g.refusal = refusal
        return _definite_answer(ticks=request.form.getlist("task"))
    if wants_fragment():
        return _definite_answer(batch_id=started.batch_id), replay_header(started.replayed)
    table_again = url_for("table.index", started=started.batch_id, **table.posted_view())  # type: ignore[arg-type]
    return redirect(table_again), replay_header(started.replayed)


def _definite_answer(batch_id: int | None = None, ticks: list[str] | None = None) -> Response:
    started = batches.get(g.actor.project_id, batch_id) if batch_id else None
    response = table.show(table.posted_view(), "buying/_answered.html", ticks or (), started)
    # Without this mark the page takes the result to be unknown: a proxy can answer 200 or 400 too.
    response.headers["X-Start-Settled"] = "true"
    return response


def _require_as_totalled() -> None:
    """Without JavaScript, the total on the page does not follow the ticks."""
    totalled = set(request.form.get("totalled", "").split())
    if totalled and totalled != set(request.form.getlist("task")):
        raise Conflict("total_outdated")


def _require_known_fields() -> None:
    problems = [
        Problem("repeated" if name in _FORM_FIELDS else "unknown_field", field=name[:200])
        for name, values in request.form.lists()
        if name not in _FORM_FIELDS or (name != "task" and len(values) > 1)
    ]
    if problems:
        raise Malformed("malformed", problems[:10])
