"""People as buyers, through the same operations as devices."""

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access.fence import Role
from models.purchases import buying, ledger, results, tasks
from models.purchases.states import PENDING

bp = Blueprint("buy", __name__, url_prefix="/buy")

_RECENT = 10


@bp.get("")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    recent = buying.recent(g.fence, _RECENT)
    if recent and recent[0].outcome is None:
        return _to_attempt(recent[0].attempt_id)
    return render_template(
        "purchases/buy.html",
        waiting=tasks.status_counts(g.fence.project_id)[PENDING],
        recent=recent,
        tasks=tasks.keyed([attempt.task_row for attempt in recent]),
    )


@bp.post("")
@allow(Role.CLERK)
@else_show(index)
def claim() -> ResponseReturnValue:
    if work := buying.claim(g.fence, forms.key()):
        return _to_attempt(work.attempt.attempt_id)
    return _to_index(_("Nothing is waiting to be bought."))


@bp.get("/<attempt_id>")
@allow(Role.CLERK)
def show(attempt_id: str) -> ResponseReturnValue:
    work = buying.find(g.fence, attempt_id)
    # The permission is shown once. Whoever comes back to this page may have used it already.
    just_permitted = session.pop("permitted", None) == attempt_id and "refusal" not in g
    return render_template(
        "purchases/attempt.html",
        attempt=work.attempt,
        task=work.task,
        locked=work.as_authorized,
        orders=ledger.of_task(work.task.id),
        just_permitted=just_permitted,
    )


@bp.post("/<attempt_id>/fence")
@allow(Role.CLERK)
@else_show(show)
def fence(attempt_id: str) -> ResponseReturnValue:
    buying.pass_fence(g.fence, attempt_id, buying.parse_checkout(request.form))
    session["permitted"] = attempt_id
    return _to_attempt(attempt_id)


@bp.post("/<attempt_id>/put-back")
@allow(Role.CLERK)
@else_show(show)
def put_back(attempt_id: str) -> ResponseReturnValue:
    buying.put_back(g.fence, attempt_id)
    return _to_index(_("The task was put back."))


@bp.post("/<attempt_id>/ordered")
@allow(Role.CLERK)
@else_show(show)
def ordered(attempt_id: str) -> ResponseReturnValue:
    answer = results.report(g.fence, attempt_id, ledger.parse_placed(request.form))
    if answer["flags"]:
        flash(_("An admin will have to look at this order before it is paid."), "warning")
    return _to_index(
        _("The order for %(task)s was recorded. Do not pay it.", task=answer["task_id"])
    )


@bp.post("/<attempt_id>/not-ordered")
@allow(Role.CLERK)
@else_show(show)
def not_ordered(attempt_id: str) -> ResponseReturnValue:
    outcome = "unknown" if "unknown" in request.form else "failed"
    answer = results.report(g.fence, attempt_id, results.parse_not_placed(outcome, request.form))
    return _to_index(_("Your report on %(task)s was recorded.", task=answer["task_id"]))


def _to_attempt(attempt_id: str) -> ResponseReturnValue:
    return redirect(url_for(".show", attempt_id=attempt_id))


def _to_index(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".index"))
