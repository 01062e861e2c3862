"""An owner's pages: the project's people and devices."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.access.sessions import new_password
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access import credentials, phones, users
from models.access.actors import Role
from models.errors import Invalid, Problem

bp = Blueprint("team", __name__, url_prefix="/team")


@bp.get("")
@allow(Role.OWNER)
def index(secret: str = "") -> ResponseReturnValue:
    return render_template(
        "access/team.html",
        members=users.members(g.actor.project_id),
        devices=credentials.devices(g.actor),
        phones=phones.of_project(g.actor.project_id),
        roles=Role,
        secret=secret,
    )


@bp.post("/people")
@allow(Role.OWNER)
@else_show(index)
def add_person() -> ResponseReturnValue:
    name = users.add(
        g.actor, forms.key(), request.form.get("username", ""), new_password(), _role()
    )
    return _done(_("%(name)s can now sign in.", name=name))


@bp.get("/people/<name>")
@allow(Role.OWNER)
def person(name: str) -> ResponseReturnValue:
    member = users.member(g.actor.project_id, name)
    return render_template("access/person.html", member=member, roles=Role)


@bp.post("/people/<name>/role")
@allow(Role.OWNER)
@else_show(person)
def set_role(name: str) -> ResponseReturnValue:
    role = None if "disable" in request.form else _role()
    users.set_role(g.actor, name, role, forms.number("version"))
    if role is None:
        return _done(_("%(name)s is disabled.", name=name))
    flash(_("%(name)s has the role %(role)s.", name=name, role=wording.label(role, _)))
    if name == g.actor.name and role is not Role.OWNER:
        return redirect(url_for("overview.index" if role.includes(Role.VIEWER) else "buy.index"))
    return redirect(url_for(".index"))


@bp.post("/people/<name>/password")
@allow(Role.OWNER)
@else_show(person)
def reset_password(name: str) -> ResponseReturnValue:
    users.reset_password(g.actor, name, new_password(), forms.number("version"))
    return _done(_("%(name)s has a new password, and was signed out everywhere.", name=name))


@bp.post("/devices")
@allow(Role.OWNER)
@else_show(index)
def add_device() -> ResponseReturnValue:
    return index(credentials.add_device(g.actor, forms.key(), request.form.get("name", "")))


@bp.post("/devices/replace-token")
@allow(Role.OWNER)
@else_show(index)
def replace_device_token() -> ResponseReturnValue:
    return index(credentials.replace_device_token(g.actor, forms.key(), forms.number("credential")))


@bp.post("/devices/revoke")
@allow(Role.OWNER)
def revoke_device() -> ResponseReturnValue:
    credentials.revoke_device(g.actor, forms.number("credential"))
    flash(_("The device was revoked."))
    return redirect(url_for(".index", show="devices"))


def _role() -> Role:
    try:
        return Role(request.form.get("role", ""))
    except ValueError:
        raise Invalid("invalid_fields", [Problem("unknown_choice", field="role")]) from None


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".index"))
