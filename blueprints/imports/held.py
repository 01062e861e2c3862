"""Held drafts: an admin says whether each is an earlier sale or another."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.access.tables import Project
from models.imports import held
from models.tasks import drafts
from models.tasks.selection import Selection

bp = Blueprint("held", __name__)


@bp.get("/held")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    return render_template(
        "imports/held.html",
        page=held.page(g.actor.project_id, forms.cursor("before")),
        imports_held=Project.get_by_id(g.actor.project_id).imports_held,
    )


@bp.post("/held/same")
@allow(Role.ADMIN)
@else_show(index)
def same() -> ResponseReturnValue:
    count = held.say_same(g.actor, forms.key(), _chosen())
    flash(_("Canceled as the same sale: %(count)s. Their rows are now known.", count=count))
    return redirect(url_for(".index"))


@bp.post("/held/another")
@allow(Role.ADMIN)
@else_show(index)
def another() -> ResponseReturnValue:
    count = drafts.lift_hold(g.actor, forms.key(), _chosen())
    flash(_("No longer held: %(count)s.", count=count))
    return redirect(url_for(".index"))


@bp.post("/held/accounted-for")
@allow(Role.ADMIN)
@else_show(index)
def accounted_for() -> ResponseReturnValue:
    held.say_accounted_for(g.actor, forms.key())
    flash(_("Imports no longer arrive held."))
    return redirect(url_for(".index"))


def _chosen() -> Selection:
    """A row's own button answers for that row alone."""
    return forms.ticked("one" if "one" in request.form else "task")
