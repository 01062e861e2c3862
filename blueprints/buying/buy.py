"""People as buyers, through the same operations as devices."""

from contextlib import suppress

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.buying import attempts, checkout, time_to_pay
from models.errors import Conflict, Unavailable
from models.orders import orders, querying, results
from models.tasks import alerts, tasks
from models.tasks.states import PENDING

bp = Blueprint("buy", __name__, url_prefix="/buy")

_RECENT = 10


@bp.get("")
@allow(Role.BUYER)
def index() -> ResponseReturnValue:
    recent = attempts.recent(g.actor, _RECENT)
    if recent and recent[0].outcome is None and "refusal" not in g:
        return _to_attempt(recent[0].attempt_id)
    return render_template(
        "buying/buy.html",
        waiting=tasks.status_counts(g.actor.project_id)[PENDING],
        recent=recent,
        tasks=tasks.keyed([attempt.task_row for attempt in recent]),
    )


@bp.post("")
@allow(Role.BUYER)
@else_show(index)
def claim() -> ResponseReturnValue:
    if claimed := attempts.claim(g.actor, forms.key()):
        return _to_attempt(claimed.attempt.attempt_id)
    flash(_("Nothing is waiting to be bought."))
    return redirect(url_for(".index"))


@bp.get("/<attempt_id>")
@allow(Role.BUYER)
def show(attempt_id: str) -> ResponseReturnValue:
    claimed = attempts.find(g.actor, attempt_id)
    # The permission is shown once. Whoever comes back to this page may have used it already.
    just_permitted = session.pop("permitted", None) == attempt_id and "refusal" not in g
    return render_template(
        "buying/attempt.html",
        attempt=claimed.attempt,
        task=claimed.as_authorized,
        orders=orders.of_task(claimed.task.id),
        has_alert=bool(alerts.stopping([claimed.task])),
        just_permitted=just_permitted,
        usual_deadline=time_to_pay.usual_deadline(claimed.attempt),
    )


@bp.post("/<attempt_id>/fence")
@allow(Role.BUYER)
@else_show(show)
def ask_to_submit(attempt_id: str) -> ResponseReturnValue:
    attempts.pass_fence(g.actor, attempt_id, checkout.parse(request.form))
    session["permitted"] = attempt_id
    return _to_attempt(attempt_id)


@bp.post("/<attempt_id>/put-back")
@allow(Role.BUYER)
@else_show(show)
def put_back(attempt_id: str) -> ResponseReturnValue:
    attempts.put_back(g.actor, attempt_id)
    flash(_("The task was put back."))
    return redirect(url_for(".index"))


@bp.post("/<attempt_id>/ordered")
@allow(Role.BUYER)
@else_show(show)
def ordered(attempt_id: str) -> ResponseReturnValue:
    claimed = attempts.find(g.actor, attempt_id)
    stated = querying.parse(claimed, request.form, queried="queried" in request.form)
    answer = results.report(g.actor, attempt_id, stated)
    if set(answer["flags"]) - {"shared_number"}:
        words = _("%(task)s was recorded, for an admin to look at.", task=answer["task_id"])
        flash(words, "warning")
    else:
        flash(_("%(task)s was recorded. Do not pay it.", task=answer["task_id"]))
    return _to_next_task(attempt_id)


@bp.post("/<attempt_id>/not-ordered")
@allow(Role.BUYER)
@else_show(show)
def not_ordered(attempt_id: str) -> ResponseReturnValue:
    outcome = "unknown" if "unknown" in request.form else "failed"
    typed = request.form.to_dict()
    typed["reason"] = typed.get("reason") or _words_for(typed.get("trouble"))
    answer = results.report(g.actor, attempt_id, results.parse_no_order(outcome, typed))
    flash(_("Your report on %(task)s was recorded.", task=answer["task_id"]))
    return _to_next_task(attempt_id)


def _words_for(trouble: str | None) -> str:
    return wording.label(f"trouble.{trouble}", _) if trouble else ""


def _to_attempt(attempt_id: str) -> ResponseReturnValue:
    return redirect(url_for(".show", attempt_id=attempt_id))


def _to_next_task(reported_id: str) -> ResponseReturnValue:
    # The report stands whatever happens here, so a pause or a busy database must not refuse it.
    with suppress(Conflict, Unavailable):
        if following := attempts.claim_after(g.actor, reported_id):
            return _to_attempt(following.attempt.attempt_id)
    return redirect(url_for(".index"))
