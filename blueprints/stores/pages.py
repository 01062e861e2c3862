"""The page on which an admin names the stores, and sets their hours, fees and rates."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.stores import choice
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from blueprints.web.turns import heavy_work
from models import paging
from models.access.actors import Role
from models.sales import store_settings
from models.sales.stores import Store

bp = Blueprint("stores", __name__, url_prefix="/stores")
bp.add_app_template_global(choice.names, "store_names")


@bp.get("")
@allow(Role.ADMIN)
def index() -> ResponseReturnValue:
    every = choice.every()
    return render_template(
        "stores/index.html",
        stores=every.values(),
        new=Store(0),
        unrated=store_settings.unrated(g.actor.project_id, list(every)),
    )


@bp.post("")
@allow(Role.ADMIN)
@else_show(index)
def add() -> ResponseReturnValue:
    store_settings.save(g.actor, forms.key(), None, 0, request.form)
    flash(_("The store was added."))
    return redirect(url_for(".index"))


@bp.post("/<number>")
@allow(Role.ADMIN)
@else_show(lambda number: index())
@heavy_work()
def save(number: str) -> ResponseReturnValue:
    version = forms.number("version")
    store_settings.save(g.actor, forms.key(), paging.row_id(number), version, request.form)
    if request.form.get("since", "").strip():
        flash(_("The store was saved. Its sales since that day get this fee and rate."))
    else:
        flash(_("The store was saved. Sales that had a fee or a rate already keep theirs."))
    return redirect(url_for(".index"))
