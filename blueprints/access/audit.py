"""The audit log."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from blueprints.web.gate import allow
from blueprints.web.rendering import page_or_fragment
from models.access import audit
from models.access.actors import Role
from models.errors import Malformed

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
