"""Importing spreadsheets."""

from flask import Blueprint, abort
from flask.typing import ResponseReturnValue

from blueprints.web.gate import allow
from models.access.fence import Role

bp = Blueprint("imports", __name__)


@bp.get("/imports")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    abort(404)
