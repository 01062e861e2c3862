"""One task: creating it, looking at it, editing it."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.fields import changed, sent_fields
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.answers import questions
from models.buying import attempts
from models.orders import flags, orders, returns, review
from models.sales import after_sales, drafts, gate, stored
from models.sources import remembering
from models.tasks import alerts, authorizations, fields, history, tasks
from models.tasks.tables import Sale

bp = Blueprint("task", __name__)


@bp.get("/tasks/new")
@allow(Role.CLERK)
def new() -> ResponseReturnValue:
    copy = request.values.get("copy")
    original = tasks.get(g.actor.project_id, copy) if copy else None
    return render_template(
        "tasks/new.html",
        values=(drafts.repeat_of(original) if original else fields.Draft()).as_typed(),
        original=original,
    )


@bp.post("/tasks")
@allow(Role.CLERK)
@else_show(new)
def create() -> ResponseReturnValue:
    key, copy = request.form.get("create_key", ""), request.form.get("copy", "")
    draft = fields.parse_draft(request.form)
    untouched = [name for name in sent_fields() if not changed(name)]
    task = drafts.create(g.actor, key, draft, copy, untouched)
    flash(_("Draft %(task)s was saved.", task=task.task_id))
    return redirect(url_for(".new" if "another" in request.form else "table.index"))


@bp.get("/tasks/<task_id>")
@allow(Role.VIEWER)
def show(task_id: str) -> ResponseReturnValue:
    task = tasks.get(g.actor.project_id, task_id)
    its_orders, sale = orders.of_task(task.id), stored.one(task.sale_id)
    return render_template(
        "tasks/task.html",
        task=task,
        sale=sale,
        wish=questions.as_shown(sale),
        figures=Sale.get_by_id(task.sale_id),
        obstacles=gate.of_blocked([task]).get(task.id, ()),
        questions=questions.of_task(task),
        answered=alerts.answered(task.sale_id),
        may_have_been_bought=review.may_have_been_bought(task),
        may_send_again=after_sales.is_possible(sale),
        variants=after_sales.choices(task) if after_sales.is_possible(sale) else (),
        paid_order=returns.order_of(its_orders),
        changes=history.changes(task),
        authorizations=authorizations.of_task(task),
        attempts=attempts.of_task(task),
        orders=its_orders,
        flags=flags.of(its_orders),
    )


@bp.get("/tasks/<task_id>/edit")
@allow(Role.CLERK)
def edit(task_id: str) -> ResponseReturnValue:
    task = tasks.get(g.actor.project_id, task_id)
    seen = min(request.form.get("version", task.version, type=int), task.version)
    missed = history.changes(task, after_version=max(seen, 0))
    values = task.draft.as_typed()
    return render_template("tasks/edit.html", task=task, values=values, missed=missed)


@bp.post("/tasks/<task_id>/edit")
@allow(Role.CLERK)
@else_show(edit)
def update(task_id: str) -> ResponseReturnValue:
    draft = fields.parse_draft(request.form)
    drafts.edit(g.actor, forms.key(), task_id, forms.number("version"), draft)
    said = _("Draft %(task)s was saved.", task=task_id)
    if (
        "remember" in request.form
        and remembering.remember(g.actor, forms.key(), [task_id]).products
    ):
        said = _("Draft %(task)s was saved, and its product remembers this source.", task=task_id)
    flash(said)
    return redirect(url_for(".show", task_id=task_id))


@bp.post("/tasks/<task_id>/cancel")
@allow(Role.CLERK)
@else_show(show)
def cancel(task_id: str) -> ResponseReturnValue:
    drafts.cancel(g.actor, forms.key(), {task_id: forms.number("version")})
    flash(_("Draft %(task)s was canceled.", task=task_id))
    return redirect(url_for(".show", task_id=task_id))


@bp.post("/tasks/<task_id>/restore")
@allow(Role.CLERK)
@else_show(show)
def restore(task_id: str) -> ResponseReturnValue:
    drafts.restore(g.actor, forms.key(), {task_id: forms.number("version")})
    flash(_("%(task)s is a draft again.", task=task_id))
    return redirect(url_for(".show", task_id=task_id))
