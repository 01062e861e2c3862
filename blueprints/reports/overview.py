"""The shop at a glance, with the pause and the budget."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import clock, money
from models.access import credentials
from models.access.actors import Role
from models.access.tables import Project
from models.buying import budget, pause
from models.reports import spend
from models.rules import parse_fields

bp = Blueprint("overview", __name__)


@bp.get("/overview")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    project_id = g.actor.project_id
    days = spend.recent_days(project_id)
    return render_template(
        "reports/overview.html",
        days=days,
        highest=max(amount for day in days for amount in day[1:]),
        daily_budget=Project.get_by_id(project_id).daily_budget,
        used=budget.used(project_id, clock.now()),
        devices=credentials.devices(g.actor),
    )


@bp.post("/pause")
@allow(Role.ADMIN)
@else_show(index)
def pause_buying() -> ResponseReturnValue:
    pause.set_paused(g.actor, forms.key(), True)
    return redirect(url_for(".index"))


@bp.post("/resume")
@allow(Role.ADMIN)
@else_show(index)
def resume() -> ResponseReturnValue:
    pause.set_paused(g.actor, forms.key(), False)
    flash(_("Buying has resumed."))
    return redirect(url_for(".index"))


@bp.post("/budget")
@allow(Role.OWNER)
@else_show(index)
def set_budget() -> ResponseReturnValue:
    amount = parse_fields({"daily_budget": money.parse}, request.form)["daily_budget"]
    budget.set_budget(g.actor, forms.key(), amount)
    flash(_("The budget was saved."))
    return redirect(url_for(".index"))
