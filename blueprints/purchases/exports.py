"""Exporting spreadsheets."""

from flask import Blueprint, abort
from flask.typing import ResponseReturnValue

from blueprints.web.gate import allow
from models.access.fence import Role

bp = Blueprint("exports", __name__)


@bp.get("/exports")
@allow(Role.VIEWER)
def download() -> ResponseReturnValue:
    abort(404)
