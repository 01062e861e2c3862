"""A clerk says that a customer has canceled or changed an order."""

from flask import Blueprint, flash, g, redirect, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.tasks import task
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.sales import stopping
from models.tasks.states import ABANDONED, DRAFT

bp = Blueprint("stopping", __name__)


@bp.post("/tasks/stop")
@allow(Role.CLERK, max_bytes=1024 * 1024)
def stop() -> ResponseReturnValue:
    canceled, too_late = stopping.stop(g.actor, forms.key(), list(forms.ticked()))
    said = [_("Canceled before anything was ordered: %(count)s.", count=len(canceled))]
    if too_late:
        late = _("Too late to stop, and flagged on Orders: %(tasks)s.", tasks=", ".join(too_late))
        said = [*said, late] if canceled else [late]
    flash(" ".join(said), "warning" if too_late else "message")
    return redirect(forms.its_page("table.index"))


@bp.post("/tasks/<task_id>/changed")
@allow(Role.CLERK)
@else_show(task.show)
def changed(task_id: str) -> ResponseReturnValue:
    now = stopping.note_change(g.actor, forms.key(), task_id)
    if now.status == DRAFT:
        flash(_("It is a draft again, and no buyer can order it. Make the change."))
        return redirect(url_for("task.edit", task_id=task_id))
    if now.status not in ABANDONED:
        flash(_("Too late to change, so it is flagged on Orders."), "warning")
    return redirect(url_for("task.show", task_id=task_id))


@bp.post("/tasks/<task_id>/wanted")
@allow(Role.ADMIN)
@else_show(task.show)
def wanted(task_id: str) -> ResponseReturnValue:
    stopping.resume(g.actor, forms.key(), task_id, forms.number("version"))
    flash(_("The sale stands again."))
    return redirect(url_for("task.show", task_id=task_id))
