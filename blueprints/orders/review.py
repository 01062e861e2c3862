"""Settling a task under review, and finding the task of an order that nobody authorized."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.orders import pages, tabs
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import clock, paging
from models.access.actors import Role
from models.answers import answering
from models.buying import time_to_pay
from models.orders import details, fitting, orders, review, unknown
from models.tasks import listing, tasks

bp = Blueprint("review", __name__)


@bp.get("/tasks/<task_id>/review")
@allow(Role.ADMIN)
def show(task_id: str) -> ResponseReturnValue:
    project_id = g.actor.project_id
    task = tasks.get(project_id, task_id)
    its_orders, attempt = orders.of_task(task.id), review.last_fenced(task.id)
    chosen = forms.cursor("unknown")
    return render_template(
        "orders/review.html",
        task=task,
        attempt=attempt,
        usual_deadline=attempt and time_to_pay.usual_deadline(attempt),
        may_have_been_bought=review.may_have_been_bought(task),
        wait_until=review.may_submit_until(attempt, clock.now()),
        order=review.last_reported(its_orders),
        offered=unknown.get(project_id, chosen) if chosen else None,
        answers=fitting.orders_for(project_id, [task])[task.id],
        **tabs.rows(its_orders),
    )


@bp.post("/tasks/<task_id>/review")
@allow(Role.ADMIN)
@else_show(show)
def settle(task_id: str) -> ResponseReturnValue:
    stated = None if "not_ordered" in request.form else details.parse(request.form)
    version, another = forms.number("version"), request.form.get("another", "no") != "no"
    review.settle(g.actor, forms.key(), task_id, version, stated, another)
    flash(_("%(task)s was settled.", task=task_id))
    return redirect(url_for("orders.index"))


@bp.post("/orders/dealt-with")
@allow(Role.ADMIN)
@else_show(pages.index)
def dealt_with() -> ResponseReturnValue:
    answering.say_dealt_with(g.actor, forms.key(), selection := forms.ticked())
    flash(_("Sales dealt with: %(count)s.", count=len(selection)))
    return redirect(url_for("orders.index"))


@bp.get("/orders/unknown/<unknown_id>")
@allow(Role.ADMIN)
def assign(unknown_id: str) -> ResponseReturnValue:
    project_id = g.actor.project_id
    order = unknown.get(project_id, paging.row_id(unknown_id))
    wanted = listing.parse_filter(g.actor, {"keyword": request.args.get("keyword", "")})
    if wanted.keyword:
        found = listing.find(project_id, wanted).page.items
    elif fitting.can_fit(order.progress):
        found = fitting.tasks_for(project_id, [order.total_price])[order.total_price]
    else:
        found = []
    return render_template(
        "orders/unknown.html",
        order=order,
        found=found,
        shipped=review.without_task(project_id, wanted.keyword),
        keyword=wanted.keyword,
    )


@bp.post("/orders/unknown/<unknown_id>")
@allow(Role.ADMIN)
@else_show(assign)
def assign_to_sale(unknown_id: str) -> ResponseReturnValue:
    task = review.task_for(g.actor, forms.key(), forms.number("sale"))
    return redirect(url_for(".show", task_id=task.task_id, unknown=paging.row_id(unknown_id)))
