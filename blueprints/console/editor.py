"""Creating a command task in the browser: the editor, then the ticket that asks for the proof."""

import re
from contextlib import suppress

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.console import machine
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import clock
from models.access import task_ids
from models.access.actors import Role
from models.console import definitions, saving
from models.console.definitions import Definition
from models.errors import (
    Conflict,
    Invalid,
    NotSignedIn,
    Problem,
    ProofNeeded,
    Throttled,
    Unavailable,
)

# The ticket carries these as they were typed. The proof is bound to them, so none can change.
FROZEN = ("key", "occurredAt", "taskId", "name", "description", "spec.file", "spec.args", "enabled")

bp = Blueprint("console_editor", __name__, url_prefix="/console")


@bp.route("/new", methods=["GET", "POST"])
@allow(Role.OWNER)
def new() -> ResponseReturnValue:
    """The editor. A ticket posts here to go back to it with what was typed."""
    return render_template(
        "console/new.html",
        occurred_at=clock.rfc3339(clock.now()),
        timeout=definitions.TIMEOUT_SECONDS,
    )


@bp.post("/tickets")
@allow(Role.OWNER)
@else_show(new, Throttled, Unavailable)
def ask() -> ResponseReturnValue:
    definition = _typed_definition()
    # Better said now than after a walk to the machine.
    taken = task_ids.kind_of(g.actor.project_id, definition.task_id)
    if taken and not definition.saved_before(g.actor):
        raise Conflict("invalid_fields", [Problem("task_id_taken", field="taskId")])
    with suppress(ProofNeeded):
        return _create(definition, None)
    return _ticket(definition, ProofNeeded.status)


@bp.post("/tasks")
@allow(Role.OWNER)
@else_show(new, Unavailable)
def create() -> ResponseReturnValue:
    definition = _typed_definition()
    if not (proof := request.form.get("proof", "").strip()):
        return _ticket(definition, Invalid.status, "required")
    try:
        return _create(definition, proof)
    except NotSignedIn as refusal:
        if refusal.code != "local_presence_rejected":
            raise
        return _ticket(definition, refusal.status, "proof_mistyped")


def _create(definition: Definition, proof: str | None) -> ResponseReturnValue:
    saving.with_proof(g.actor, definition, machine.current().presence, proof)
    flash(_("Command task %(task)s was created.", task=definition.task_id))
    return redirect(url_for("console.index", task=definition.task_id))


def _ticket(definition: Definition, status: int, problem: str = "") -> ResponseReturnValue:
    """With no challenge pending for this request, the page offers a new ticket."""
    challenge = machine.current().presence.pending(g.actor, definition.digest)
    if challenge and problem:
        g.refusal = Invalid("invalid_fields", [Problem(problem, field="proof")])
    frozen = {name: request.form[name] for name in FROZEN if name in request.form}
    return render_template("console/ticket.html", challenge=challenge, frozen=frozen), status


def _typed_definition() -> Definition:
    typed = {name: request.form.get(name, "") for name in FROZEN}
    document = {
        "mutationId": forms.key(),
        "expectedRevision": None,
        "occurredAt": typed["occurredAt"],
        "name": typed["name"],
        "description": typed["description"],
        "kind": definitions.COMMAND,
        "labels": {},
        "enabled": bool(typed["enabled"]),
        "spec": {
            "file": typed["spec.file"].strip(),
            "args": re.findall(r"[^\r\n]+", typed["spec.args"]),
            "timeoutSeconds": definitions.TIMEOUT_SECONDS,
        },
    }
    return definitions.parse(g.actor.project_id, typed["taskId"].strip(), document)
