"""What an owner sees of maintenance: how the backups stand, and erasing customers' data."""

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from blueprints.web.turns import heavy_work
from models.access.actors import Role
from models.maintenance import compacting, daily_backups, erasing

bp = Blueprint("maintenance", __name__)
bp.add_app_template_global(daily_backups.standing, "backup_standing")


def _page(**context: object) -> str:
    return render_template("maintenance/erase.html", pending=compacting.is_pending(), **context)


@bp.get("/erase")
@allow(Role.OWNER)
@else_show(_page)
def erase_form() -> ResponseReturnValue:
    """Once it is told which tasks, it says how many they are and offers to erase."""
    typed = request.args.to_dict() | {"customer": session.pop("customer_to_erase", "")}
    if not any(map(typed.get, erasing.Scope._fields)):
        return _page()
    scope = erasing.parse_scope(typed)
    with heavy_work():
        # Two customers can share a name, so the owner sees whose tasks these are.
        theirs = erasing.named_by(g.actor.project_id, scope) if scope.customer else []
        return _page(scope=scope, found=erasing.count(g.actor.project_id, scope), theirs=theirs)


@bp.post("/erase/count")
@allow(Role.OWNER)
@else_show(_page)
def count() -> ResponseReturnValue:
    """A browser's history keeps addresses, and forms that a page answers. A customer must be in
    neither, so the session carries them to the next page."""
    typed = erasing.parse_scope(request.form).as_typed()
    session["customer_to_erase"] = typed.pop("customer", "")
    return redirect(url_for(".erase_form", **typed))  # type: ignore[arg-type]


@bp.post("/erase")
@allow(Role.OWNER)
@else_show(_page)
@heavy_work()
def erase() -> ResponseReturnValue:
    erased = erasing.erase(g.actor, forms.key(), erasing.parse_scope(request.form))
    if erased.finished:
        said = _(
            "Tasks whose address and note were erased: %(count)s. Older backups still have them.",
            count=erased.finished,
        )
        flash(said)
    else:
        flash(_("No finished task matches, so none was erased."), "warning")
    return redirect(url_for(".erase_form"))
