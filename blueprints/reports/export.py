"""Downloading the tasks that the table's filter matches, or the figures on Today."""

from functools import partial

from flask import Blueprint, Response, g, request

from blueprints import wording
from blueprints.stores import choice
from blueprints.web import language
from blueprints.web.gate import allow
from blueprints.web.rendering import attachment
from models.access.actors import Role
from models.errors import Malformed
from models.reports import export, margin
from models.sheets import output
from models.tasks import listing

bp = Blueprint("exports", __name__)


@bp.get("/exports")
@allow(Role.VIEWER)
def download() -> Response:
    format_ = _one_of("format", export.FORMATS)
    label = partial(wording.label, translate=language.translate) if g.language == "zh" else None
    pieces = export.export(g.actor, listing.parse_filter(g.actor, request.args), format_, label)
    return attachment(output.for_people(pieces, format_), f"tasks-{margin.today()}", format_)


@bp.get("/exports/margin")
@allow(Role.VIEWER)
def download_margin() -> Response:
    format_, by = _one_of("format", export.FORMATS), _one_of("by", ("day", "product", "account"))
    days = margin.parse_days(request.args)
    label = partial(wording.label, translate=language.translate)
    pieces = export.margins(g.actor.project_id, days, by, format_, label, choice.chosen())
    return attachment(
        output.for_people(pieces, format_), f"margin-by-{by}-{days.first}-{days.last}", format_
    )


def _one_of(name: str, choices: tuple[str, ...]) -> str:
    if (chosen := request.args.get(name, choices[0])) not in choices:
        raise Malformed("bad_link")
    return chosen
