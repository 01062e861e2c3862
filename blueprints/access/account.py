"""Everyone's own page: password, sessions and API tokens."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.access import browsers
from blueprints.access.sessions import new_password, sign_in
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access import credentials, signing_in
from models.access.actors import Role, Via
from models.errors import Throttled

bp = Blueprint("account", __name__, url_prefix="/account")
bp.add_app_template_filter(browsers.name_of, "browser")


@bp.get("")
@allow(None)
def index(secret: str = "") -> ResponseReturnValue:
    return render_template(
        "access/account.html",
        sessions=credentials.of_user(g.actor.user_id, Via.SESSION),
        tokens=credentials.of_user(g.actor.user_id, Via.TOKEN),
        token_days=credentials.TOKEN_DAYS,
        secret=secret,
    )


@bp.post("/password")
@allow(None)
@else_show(index, Throttled)
def change_password() -> ResponseReturnValue:
    password = new_password()
    signing_in.change_password(g.actor, request.form.get("current_password", ""), password)
    response = sign_in(g.actor.name, password, then=url_for(".index"))
    flash(_("Your password was changed. Your other sessions and your API tokens have ended."))
    return response


@bp.post("/tokens")
@allow(Role.VIEWER)
@else_show(index)
def create_token() -> ResponseReturnValue:
    return index(credentials.create_token(g.actor, forms.key(), request.form))


@bp.post("/revoke")
@allow(None)
def revoke() -> ResponseReturnValue:
    credentials.revoke_own(g.actor, forms.number("credential"))
    flash(_("It no longer works."))
    return redirect(url_for(".index"))
