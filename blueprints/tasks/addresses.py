"""Hidden addresses, taken in turn."""

from flask import Blueprint, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.links import url_with
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.sales import revealing, stores

bp = Blueprint("addresses", __name__)


@bp.get("/addresses")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    waiting, skipped = revealing.waiting(g.actor.project_id), forms.cursor("skip") or 0
    # A refused form comes back for the order that it was for.
    sent = [each for each in waiting if str(each.sale_id) == request.form.get("sale")]
    return render_template(
        "tasks/addresses.html",
        waiting=waiting,
        shown=next(iter(sent or waiting[skipped:] or waiting), None),
        skipped=skipped if waiting[skipped:] else 0,
        stores=stores.every(g.actor.project_id),
        is_refused=bool(sent),
    )


@bp.post("/addresses")
@allow(Role.CLERK, max_bytes=2**20)
@else_show(index)
def save() -> ResponseReturnValue:
    pasted = request.form.get("pasted", "")
    queried = request.form.get("queried", "").split() == pasted.split()
    count = revealing.reveal(g.actor, forms.key(), forms.number("sale"), pasted, queried=queried)
    flash(_("Addresses saved: %(count)s.", count=count))
    return redirect(url_with(".index", ("skip",)))
