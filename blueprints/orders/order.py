"""One order: its parcels, its refund, and corrections."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.orders import tabs
from blueprints.orders.pages import typed_payment
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import paging
from models.access.actors import Role
from models.answers import questions
from models.orders import carriers, corrections, details, orders, refunds, shipping, tracking
from models.orders.tables import OrderStatus
from models.tasks import tasks

bp = Blueprint("order", __name__, url_prefix="/orders/<order_id>")


@bp.get("")
@allow(Role.VIEWER)
def show(order_id: str) -> ResponseReturnValue:
    order = orders.get(g.actor.project_id, paging.row_id(order_id))
    return render_template(
        "orders/order.html",
        order=order,
        questions=questions.of_task(tasks.at_row(order.task_row)),
        payments=OrderStatus,
        carriers=carriers.recent(g.actor.project_id),
        **tabs.rows([order]),
    )


@bp.post("")
@allow(Role.ADMIN)
@else_show(show)
def correct(order_id: str) -> ResponseReturnValue:
    stated, version = details.parse(request.form), forms.number("version")
    row = paging.row_id(order_id)
    corrections.correct(g.actor, forms.key(), row, version, stated, typed_payment())
    return _done(order_id, _("The order was saved."))


@bp.post("/confirm")
@allow(Role.ADMIN)
@else_show(show)
def confirm(order_id: str) -> ResponseReturnValue:
    corrections.confirm(g.actor, forms.key(), paging.row_id(order_id), forms.number("version"))
    flash(_("The order stays as it is recorded."))
    return redirect(url_for("orders.index"))


@bp.post("/refund")
@allow(Role.ADMIN)
@else_show(show)
def refund(order_id: str) -> ResponseReturnValue:
    # "All" is the order's total when it is asked for, and what was asked for when it is received.
    typed, whole = request.form.to_dict(), request.form.get("whole", "")
    if (name := typed.get("in_whole")) == "refunded":
        whole = typed.get("refund_asked", "").strip() or whole
    typed |= {name: whole} if name else {}
    row, version = paging.row_id(order_id), forms.number("version")
    refunds.record(g.actor, forms.key(), row, version, *refunds.parse(typed))
    return _done(order_id, _("The refund was saved."))


@bp.post("/parcels")
@allow(Role.CLERK)
@else_show(show)
def add_parcel(order_id: str) -> ResponseReturnValue:
    parcels = tracking.parse(request.form)
    shipping.add_parcel(g.actor, forms.key(), paging.row_id(order_id), *parcels)
    numbers = " ".join(parcel.tracking_number for parcel in parcels)
    return _done(order_id, _("Parcel %(number)s was saved.", number=numbers))


@bp.post("/parcels/remove")
@allow(Role.CLERK)
@else_show(show)
def remove_parcel(order_id: str) -> ResponseReturnValue:
    row, parcel = paging.row_id(order_id), forms.number("parcel")
    if shipping.remove_parcel(g.actor, forms.key(), row, parcel):
        flash(_("A shipments file had this parcel. Correct it on the platform too."), "warning")
    return _done(order_id, _("The parcel was removed."))


def _done(order_id: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".show", order_id=order_id))
