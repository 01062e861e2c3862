"""After the sale: sending it again, exchanging it, and taking it back."""

from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.tasks import task
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.orders import returns
from models.sales import after_sales

bp = Blueprint("after_sales", __name__, url_prefix="/tasks/<task_id>")


@bp.post("/again")
@allow(Role.CLERK)
@else_show(task.show)
def again(task_id: str) -> ResponseReturnValue:
    # A variant that was typed is wanted, whichever button was pressed.
    is_exchange = "exchange" in request.form or bool(request.form.get("sold_variant", "").strip())
    wanted = after_sales.parse(request.form, is_exchange)
    made = after_sales.add(g.actor, forms.key(), task_id, forms.number("round"), wanted)
    flash(_("Draft %(task)s was added to the sale. Check its address.", task=made.task_id))
    return redirect(url_for("task.show", task_id=made.task_id))


@bp.post("/returned")
@allow(Role.ADMIN)
@else_show(task.show)
def returned(task_id: str) -> ResponseReturnValue:
    version = forms.number("version")
    returns.record(g.actor, forms.key(), task_id, version, returns.parse(request.form))
    flash(_("The return was recorded. What the supplier owes stays on Today until it comes."))
    return redirect(url_for("task.show", task_id=task_id))
