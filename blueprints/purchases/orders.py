"""Closing the day: what needs review, and what is to be paid."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import clock, money, paging
from models.access.fence import Role
from models.errors import Malformed
from models.purchases import history, ledger, listing, reconciling, tasks
from models.purchases.states import NEEDS_REVIEW, Payment

bp = Blueprint("orders", __name__)


@bp.get("/orders")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    project_id = g.fence.project_id
    page = reconciling.unpaid(project_id, forms.cursor("after"))
    review = listing.find(project_id, listing.Filter(status=NEEDS_REVIEW)).page
    return render_template(
        "purchases/orders.html",
        review=review,
        attempts=history.buyers_to_ask(review.items),
        page=page,
        tasks=tasks.keyed([order.task_row for order in page.items]),
        flags=ledger.flags(page.items),
        unpaid=ledger.unpaid_total(project_id),
    )


@bp.post("/orders/selection")
@allow(Role.ADMIN)
def summary() -> ResponseReturnValue:
    ticked = forms.ticked("order") if "order" in request.form else {}
    total = reconciling.total_of(g.fence.project_id, ticked)
    fragment = "purchases/_ticked_orders.html"
    return render_template(fragment, ticked_count=len(ticked), ticked_total=total)


@bp.post("/orders/mark")
@allow(Role.ADMIN)
@else_show(index)
def mark() -> ResponseReturnValue:
    ticked, payment = forms.ticked("order"), _payment()
    reconciling.mark(g.fence, forms.key(), ticked, payment)
    total = money.show(reconciling.total_of(g.fence.project_id, ticked))
    facts = {"payment": wording.label(payment, _), "count": len(ticked), "total": total}
    flash(_("Orders marked “%(payment)s”: %(count)s, ¥%(total)s.", **facts))
    return redirect(url_for(".index"))


@bp.get("/orders/<order_id>")
@allow(Role.ADMIN)
def edit(order_id: str) -> ResponseReturnValue:
    order = reconciling.find_order(g.fence.project_id, paging.row_id(order_id))
    task = tasks.at_row(order.task_row)
    return render_template("purchases/order.html", order=order, task=task, payments=Payment)


@bp.post("/orders/<order_id>")
@allow(Role.ADMIN)
@else_show(edit)
def correct(order_id: str) -> ResponseReturnValue:
    placed, version = ledger.parse_placed(request.form), forms.number("version")
    reconciling.correct(g.fence, forms.key(), paging.row_id(order_id), version, placed, _payment())
    flash(_("The order was saved."))
    return redirect(url_for(".index"))


@bp.get("/tasks/<task_id>/review")
@allow(Role.ADMIN)
def review(task_id: str) -> ResponseReturnValue:
    task = tasks.get(g.fence.project_id, task_id)
    orders, attempt = ledger.of_task(task.id), reconciling.last_fenced(task.id)
    return render_template(
        "purchases/review.html",
        task=task,
        attempt=attempt,
        wait_until=reconciling.may_submit_until(attempt, clock.now()),
        order=reconciling.last_standing(orders),
        orders=orders,
        flags=ledger.flags(orders),
    )


@bp.post("/tasks/<task_id>/review")
@allow(Role.ADMIN)
@else_show(review)
def settle(task_id: str) -> ResponseReturnValue:
    placed = None if "not_ordered" in request.form else ledger.parse_placed(request.form)
    version, another = forms.number("version"), "another" in request.form
    reconciling.settle(g.fence, forms.key(), task_id, version, placed, another)
    flash(_("%(task)s was settled.", task=task_id))
    return redirect(url_for(".index"))


def _payment() -> Payment:
    if (typed := request.form.get("payment", "")) not in Payment.__members__:
        raise Malformed("bad_link")
    return Payment(typed)
