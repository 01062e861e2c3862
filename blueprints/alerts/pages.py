"""Alerts: each shows the values in question, and offers the answers that fit."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import paging
from models.access.actors import Role
from models.access.tables import Project
from models.answers import answering, questions
from models.errors import Malformed
from models.tasks import selection

bp = Blueprint("alerts", __name__)


@bp.get("/held")
@bp.get("/alerts")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    if (only := request.args.get("only", "")) not in ("", "sales", "orders", *questions.ANSWERS):
        raise Malformed("bad_link")
    return render_template(
        "alerts/index.html",
        page=questions.page(g.actor, forms.cursor("after"), only),
        only=only,
        imports_held=Project.get_by_id(g.actor.project_id).imports_held,
    )


@bp.post("/alerts")
@allow(Role.CLERK)
@else_show(index)
def answer() -> ResponseReturnValue:
    ids = list(map(paging.row_id, request.form.getlist("alert")[: selection.MOST]))
    if not ids:
        raise Malformed("nothing_selected")
    given, value = request.form.get("answer", ""), request.form.get(f"value:{ids[0]}", "")
    return _answered(answering.answer(g.actor, forms.key(), ids, given, value))


@bp.post("/held/same")
@bp.post("/held/another")
@bp.post("/drafts/lift-hold")
@allow(Role.ADMIN)
@else_show(index)
def answer_for_drafts() -> ResponseReturnValue:
    """For scripts, which know tasks and not alerts."""
    given = "same" if request.path == "/held/same" else "buy"
    selected = forms.ticked("one" if "one" in request.form else "task")
    return _answered(answering.answer_for_drafts(g.actor, forms.key(), selected, given))


@bp.post("/held/accounted-for")
@allow(Role.ADMIN)
@else_show(index)
def accounted_for() -> ResponseReturnValue:
    answering.say_accounted_for(g.actor, forms.key())
    flash(_("Imports no longer arrive held."))
    return redirect(url_for(".index"))


def _answered(count: int) -> ResponseReturnValue:
    flash(_("Alerts answered: %(count)s.", count=count))
    return redirect(forms.its_page(".index"))
