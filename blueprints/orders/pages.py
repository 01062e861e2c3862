"""Closing the day: what needs review, and what is to be paid."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import clock, money, paging
from models.access.actors import Role
from models.buying import attempts
from models.errors import Malformed
from models.orders import details, flags, orders, payments, review, totals
from models.orders.tables import OrderStatus
from models.tasks import listing, tasks
from models.tasks.states import NEEDS_REVIEW

bp = Blueprint("orders", __name__)


@bp.get("/orders")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    project_id = g.actor.project_id
    page = payments.unpaid(project_id, forms.cursor("after"))
    doubtful = listing.find(project_id, listing.Filter(status=NEEDS_REVIEW)).page
    return render_template(
        "orders/orders.html",
        review=doubtful,
        attempts=attempts.buyers_to_ask(doubtful.items),
        page=page,
        tasks=tasks.keyed([order.task_row for order in page.items]),
        flags=flags.of(page.items),
        unpaid=totals.unpaid(project_id),
    )


@bp.post("/orders/selection")
@allow(Role.ADMIN)
def summary() -> ResponseReturnValue:
    ticked = forms.ticked("order") if "order" in request.form else {}
    total = payments.total_of(g.actor.project_id, ticked)
    fragment = "orders/_ticked_orders.html"
    return render_template(fragment, ticked_count=len(ticked), ticked_total=total)


@bp.post("/orders/mark")
@allow(Role.ADMIN)
@else_show(index)
def mark() -> ResponseReturnValue:
    ticked, payment = forms.ticked("order"), _payment()
    payments.mark(g.actor, forms.key(), ticked, payment)
    total = money.show(payments.total_of(g.actor.project_id, ticked))
    facts = {"payment": wording.label(payment, _), "count": len(ticked), "total": total}
    flash(_("Orders marked “%(payment)s”: %(count)s, ¥%(total)s.", **facts))
    return redirect(url_for(".index"))


@bp.get("/orders/<order_id>")
@allow(Role.ADMIN)
def edit(order_id: str) -> ResponseReturnValue:
    order = orders.get(g.actor.project_id, paging.row_id(order_id))
    task = tasks.at_row(order.task_row)
    return render_template("orders/order.html", order=order, task=task, payments=OrderStatus)


@bp.post("/orders/<order_id>")
@allow(Role.ADMIN)
@else_show(edit)
def correct(order_id: str) -> ResponseReturnValue:
    stated, version = details.parse(request.form), forms.number("version")
    payments.correct(g.actor, forms.key(), paging.row_id(order_id), version, stated, _payment())
    flash(_("The order was saved."))
    return redirect(url_for(".index"))


@bp.get("/tasks/<task_id>/review")
@allow(Role.ADMIN)
def show_review(task_id: str) -> ResponseReturnValue:
    task = tasks.get(g.actor.project_id, task_id)
    its_orders, attempt = orders.of_task(task.id), review.last_fenced(task.id)
    return render_template(
        "orders/review.html",
        task=task,
        attempt=attempt,
        wait_until=review.may_submit_until(attempt, clock.now()),
        order=review.last_reported(its_orders),
        orders=its_orders,
        flags=flags.of(its_orders),
    )


@bp.post("/tasks/<task_id>/review")
@allow(Role.ADMIN)
@else_show(show_review)
def settle(task_id: str) -> ResponseReturnValue:
    stated = None if "not_ordered" in request.form else details.parse(request.form)
    version, another = forms.number("version"), "another" in request.form
    review.settle(g.actor, forms.key(), task_id, version, stated, another)
    flash(_("%(task)s was settled.", task=task_id))
    return redirect(url_for(".index"))


def _payment() -> OrderStatus:
    if (typed := request.form.get("payment", "")) not in OrderStatus.__members__:
        raise Malformed("bad_link")
    return OrderStatus(typed)
