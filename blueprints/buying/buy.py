"""People as buyers, through the same operations as devices."""

from contextlib import suppress
from functools import wraps
from typing import Any

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import View, else_show
from models import addresses
from models.access.actors import Role
from models.buying import attempts, checkout, time_to_pay
from models.errors import Conflict, Unavailable
from models.orders import orders, own_parcels, querying, results
from models.tasks import alerts, tasks
from models.tasks.states import PENDING

bp = Blueprint("buy", __name__, url_prefix="/buy")

_RECENT = 10


@bp.get("")
@allow(Role.BUYER)
def index() -> ResponseReturnValue:
    if "refusal" not in g and (held := attempts.in_hand(g.actor)):
        return _to_attempt(held.attempt_id)
    return own_tasks()


@bp.get("/tasks")
@allow(Role.BUYER)
def own_tasks() -> ResponseReturnValue:
    """Buy, for someone who may have a task in hand."""
    recent = attempts.recent(g.actor, _RECENT, forms.cursor("before"))
    unreported = attempts.unreported(g.actor)
    return render_template(
        "buying/buy.html",
        waiting=tasks.status_counts(g.actor.project_id)[PENDING],
        in_hand=attempts.in_hand(g.actor),
        recent=recent,
        unreported=unreported,
        tasks=tasks.keyed([attempt.task_row for attempt in (*recent.items, *unreported)]),
        **_parcels(None),
    )


@bp.get("/parcels")
@allow(Role.BUYER)
def parcels(order_id: int | None = None) -> ResponseReturnValue:
    listed = _parcels(forms.cursor("after"))
    return render_template("buying/parcels.html", refused_id=order_id, **listed)


@bp.post("/parcels/<int:order_id>")
@allow(Role.BUYER)
@else_show(parcels)
def add_parcel(order_id: int) -> ResponseReturnValue:
    pasted, queried = (request.form.get(name, "") for name in ("tracking_number", "queried"))
    carrier, number = own_parcels.add(g.actor, forms.key(), order_id, pasted, queried)
    if carrier:
        parcel = f"{carrier} {number}"
        flash(_("%(parcel)s was added.", parcel=parcel))
    else:
        words = _("%(parcel)s was added. A clerk will be asked for its carrier.", parcel=number)
        flash(words, "warning")
    # The orders that were passed over have no parcel yet, so the list goes on from this one.
    return redirect(url_for(".parcels", after=order_id))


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
    others, step = attempts.taken_with(claimed), claimed.attempt.step
    alike = [each for each in others if each.attempt.step == step]
    # A form that is refused comes back for the tasks that it was sent for.
    is_alone = "alone" in request.args or (request.method == "POST" and not _together())
    cart = [claimed] if is_alone else [claimed, *alike]
    # The permission is shown once. Whoever comes back to this page may have used it already.
    just_permitted = session.pop("permitted", None) == attempt_id and "refusal" not in g
    its_orders = orders.of_tasks([each.task.id for each in cart])
    return render_template(
        "buying/attempt.html",
        attempt=claimed.attempt,
        task=claimed.as_authorized,
        cart=cart,
        set_aside=alike if is_alone else [],
        left_out=[each for each in others if each.attempt.step != step],
        ship_to=addresses.for_ordering(claimed.task.ship_to),
        orders=[order for its in its_orders.values() for order in its],
        stopped=alerts.stopping([each.task for each in cart]),
        just_permitted=just_permitted,
        usual_deadline=time_to_pay.usual_deadline(claimed.attempt),
        unreported_count=len(attempts.unreported(g.actor)),
        parcel_count=own_parcels.count(g.actor),
    )


def _on_cart(view: View) -> View:
    """Like `else_show`, but what was typed for a cart that has changed since is not given back."""

    @wraps(view)
    def attempt(attempt_id: str) -> ResponseReturnValue:
        try:
            return view(attempt_id)
        except Conflict as refusal:
            if refusal.code != "cart_changed":
                raise
            flash(wording.explain(refusal, _), "warning")
            return redirect(url_for(".index"))

    return else_show(show)(attempt)


@bp.post("/<attempt_id>/fence")
@allow(Role.BUYER)
@_on_cart
def ask_to_submit(attempt_id: str) -> ResponseReturnValue:
    attempts.pass_fence(g.actor, attempt_id, checkout.parse(request.form), _together())
    session["permitted"] = attempt_id
    return _to_attempt(attempt_id)


@bp.post("/<attempt_id>/put-back")
@allow(Role.BUYER)
@_on_cart
def put_back(attempt_id: str) -> ResponseReturnValue:
    attempts.put_back(g.actor, attempt_id, _together())
    flash(_("The tasks were put back.") if _together() else _("The task was put back."))
    return redirect(url_for(".index"))


@bp.post("/<attempt_id>/ordered")
@allow(Role.BUYER)
@_on_cart
def ordered(attempt_id: str) -> ResponseReturnValue:
    cart = attempts.find_together(g.actor, attempt_id, _together())
    answer = results.report(g.actor, attempt_id, querying.parse(cart, request.form), _together())
    named = ", ".join(each.task.task_id for each in cart)
    if set(answer["flags"]) - {"shared_number"}:
        flash(_("%(task)s was recorded, for an admin to look at.", task=named), "warning")
    elif _together():
        flash(_("The order for %(tasks)s was recorded. Do not pay it.", tasks=named))
    else:
        flash(_("%(task)s was recorded. Do not pay it.", task=named))
    return _to_next_task(attempt_id)


@bp.post("/<attempt_id>/not-ordered")
@allow(Role.BUYER)
@_on_cart
def not_ordered(attempt_id: str) -> ResponseReturnValue:
    outcome = "unknown" if "unknown" in request.form else "failed"
    typed = request.form.to_dict()
    typed["reason"] = typed.get("reason") or _words_for(typed.get("trouble"))
    if _together():  # A trouble and a price are about one task's goods.
        typed = {"reason": typed["reason"]}
    result = results.parse_no_order(outcome, typed)
    answer = results.report(g.actor, attempt_id, result, _together())
    if _together():
        flash(_("Your report on these tasks was recorded."))
    else:
        flash(_("Your report on %(task)s was recorded.", task=answer["task_id"]))
    return _to_next_task(attempt_id)


def _together() -> list[str]:
    """The other attempts that the page showed in the cart."""
    return request.form.getlist("with")


def _parcels(after: int | None) -> dict[str, Any]:
    page = own_parcels.page(g.actor, after)
    return {
        "parcels": page,
        "parcel_count": own_parcels.count(g.actor),
        "bought": tasks.keyed([order.task_row for order in page.items]),
    }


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
