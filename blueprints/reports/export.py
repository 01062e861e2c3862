"""Downloading the tasks that the table's filter matches."""

from functools import partial

from flask import Blueprint, Response, g, request

from blueprints import wording
from blueprints.web import language
from blueprints.web.gate import allow
from blueprints.web.rendering import attachment
from models import clock, installation
from models.access.actors import Role
from models.errors import Malformed
from models.reports import export
from models.tasks import listing

bp = Blueprint("exports", __name__)


@bp.get("/exports")
@allow(Role.VIEWER)
def download() -> Response:
    if (format_ := request.args.get("format", "csv")) not in export.FORMATS:
        raise Malformed("bad_link")
    label = partial(wording.label, translate=language.translate) if g.language == "zh" else None
    pieces = export.as_file(g.actor.project_id, listing.parse_filter(request.args), format_, label)
    today = clock.day_of(clock.now(), installation.current().settings.timezone)
    return attachment(pieces, f"tasks-{today}", format_)
