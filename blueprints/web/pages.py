"""Routes that belong to no subject."""

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blueprints.web import language
from blueprints.web.forms import next_url, set_lasting_cookie
from blueprints.web.gate import allow, public
from models import database
from models.access.actors import Role
from models.installation import InstallationRow

bp = Blueprint("pages", __name__)


@bp.get("/")
@allow(None)
def home() -> ResponseReturnValue:
    return redirect(url_for("overview.index" if g.actor.may(Role.VIEWER) else "buy.index"))


@bp.get("/language")
@public
def switch_language() -> ResponseReturnValue:
    response = redirect(next_url())
    if (code := request.args.get("to", "")) in language.LANGUAGES:
        set_lasting_cookie(response, language.COOKIE, code)
    return response


@bp.get("/healthz")
@public
def health() -> ResponseReturnValue:
    InstallationRow.get()
    return {"status": "ok"} if database.can_write() else ({"status": "writes_fail"}, 503)
