"""Downloading the tasks that the table's filter matches."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from itertools import chain

from flask import Blueprint, Response, g, request

from blueprints.web.gate import allow
from models import clock, installation
from models.access.fence import Role
from models.errors import Malformed
from models.purchases import exporting, listing

bp = Blueprint("exports", __name__)

_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@bp.get("/exports")
@allow(Role.VIEWER)
def download() -> Response:
    if (format_ := request.args.get("format", "csv")) not in exporting.FORMATS:
        raise Malformed("bad_link")
    pieces = exporting.export(g.fence.project_id, listing.parse_filter(request.args), format_)
    if format_ == "csv":
        pieces = chain([BOM_UTF8], pieces)  # Without it, Excel garbles Chinese.
    today = clock.day_of(clock.now(), installation.current().settings.timezone)
    return attachment(pieces, f"tasks-{today}", format_)


def attachment(content: bytes | Iterable[bytes], name: str, format_: str = "xlsx") -> Response:
    response = Response(content, mimetype=_TYPES[format_])
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.{format_}")
    return response
