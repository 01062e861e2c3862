"""The audit log."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import page_or_fragment
from models import paging
from models.access import audit
from models.access.actors import Role
from models.errors import Malformed
from models.tasks import history, tasks

bp = Blueprint("audit", __name__)


@bp.get("/audit")
@allow(Role.ADMIN)
def index() -> ResponseReturnValue:
    project_id, page = g.actor.project_id, None
    try:
        page = audit.page(project_id, audit.parse_filter(request.args))
    except Malformed as refusal:
        g.refusal = refusal
    return page_or_fragment(
        "access/audit.html",
        "access/_audit_filtered.html",
        page=page,
        actors={name: name for name in audit.distinct(project_id, "actor")},
        actions=audit.distinct(project_id, "action"),
    )


@bp.get("/audit/<event_id>")
@allow(Role.ADMIN)
def show(event_id: str) -> ResponseReturnValue:
    """Every task of an event, of which the log names only the first few."""
    event = audit.get(g.actor.project_id, paging.row_id(event_id))
    page = history.of_event(g.actor.project_id, event, forms.cursor("after"))
    found = tasks.keyed([change.task_row for change in page.items])
    return render_template("access/audit_event.html", event=event, page=page, tasks=found)
