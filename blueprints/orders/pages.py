"""The tabs of Orders, and what is done to ticked orders."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.orders import tabs
from blueprints.web import forms, undo
from blueprints.web.gate import allow
from blueprints.web.links import url_with
from blueprints.web.rendering import else_show
from models import money
from models.access.actors import Role
from models.errors import Malformed
from models.orders import groups, listing, orders, payments, refunds, shipping, unknown
from models.orders.tables import OrderStatus, UnknownState

bp = Blueprint("orders", __name__, url_prefix="/orders")


@bp.get("")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    return tabs.render(listing.parse_filter(request.args))


@bp.post("/selection")
@allow(Role.ADMIN)
def summary() -> ResponseReturnValue:
    ticked = _ticked() if "order" in request.form else {}
    total = sum(order.total_price for order in orders.by_ids(g.actor.project_id, ticked))
    fragment = "orders/_ticked_orders.html"
    return render_template(fragment, ticked_count=len(ticked), ticked_total=total)


@bp.post("/mark")
@allow(Role.ADMIN)
@else_show(index)
def mark() -> ResponseReturnValue:
    ticked, payment = _ticked(), typed_payment()
    _confirm(payments.mark(g.actor, forms.key(), ticked, payment), payment)
    return _back()


@bp.post("/mark-group")
@allow(Role.ADMIN)
@else_show(index)
def mark_group() -> ResponseReturnValue:
    shown = groups.Payable(forms.number("count"), forms.number("total"))
    of = listing.parse_filter(
        {name: request.form.get(name, "") for name in ("buyer", "marketplace")}
    )
    newest = forms.number("newest")
    marked = payments.mark_group(g.actor, forms.key(), of.buyer, of.marketplace, shown, newest)
    _confirm(marked, OrderStatus.PAID)
    return redirect(url_for(".index", tab="pay"))


@bp.post("/no-parcel")
@allow(Role.CLERK)
@else_show(index)
def no_parcel() -> ResponseReturnValue:
    needed = "undo" in request.form
    versions = shipping.set_needed(g.actor, forms.key(), _ticked(), needed)
    if needed:
        flash(_("Orders that wait for a parcel again: %(count)s.", count=len(versions)))
    else:
        words = _("Orders that need no parcel: %(count)s.", count=len(versions))
        undo.confirm(words, _here(".no_parcel"), order=_as_ticks(versions), undo=["on"])
    return _back()


@bp.post("/refunds")
@allow(Role.ADMIN)
@else_show(index)
def receive_refunds() -> ResponseReturnValue:
    if "write_off" in request.form:
        total = refunds.write_off(g.actor, forms.key(), _ticked())
        flash(_("Written off: ¥%(total)s.", total=money.show(total)))
    else:
        total = refunds.receive(g.actor, forms.key(), _ticked())
        flash(_("Refunds received: ¥%(total)s.", total=money.show(total)))
    return _back()


@bp.post("/dismiss")
@allow(Role.ADMIN)
@else_show(index)
def dismiss() -> ResponseReturnValue:
    state = UnknownState.OPEN if "undo" in request.form else UnknownState.DISMISSED
    versions = unknown.set_state(g.actor, forms.key(), _ticked("unknown"), state)
    if state == UnknownState.OPEN:
        flash(_("Orders to review again: %(count)s.", count=len(versions)))
    else:
        words = _("Orders dismissed: %(count)s.", count=len(versions))
        undo.confirm(words, _here(".dismiss"), unknown=_as_ticks(versions), undo=["on"])
    return _back()


def typed_payment() -> OrderStatus:
    if (typed := request.form.get("payment", "")) not in OrderStatus.__members__:
        raise Malformed("bad_link")
    return OrderStatus(typed)


def _ticked(name: str = "order") -> dict[str, int]:
    if not (ticked := forms.versioned(name)):
        raise Malformed("nothing_selected")
    if len(ticked) > listing.MOST_SEARCHED:
        raise Malformed("too_many_selected", limit=listing.MOST_SEARCHED)
    return dict(ticked)


def _as_ticks(versions: Mapping[str, int]) -> Sequence[str]:
    return [f"{id_}:{version}" for id_, version in versions.items()]


def _confirm(marked: payments.Marked, payment: OrderStatus) -> None:
    facts: dict[str, Any] = {"count": len(marked.versions), "total": money.show(marked.total)}
    facts["payment"] = wording.label(payment, _)
    words = _("Orders marked “%(payment)s”: %(count)s, ¥%(total)s.", **facts)
    if payment == OrderStatus.UNPAID or len(marked.versions) > listing.MOST_SEARCHED:
        flash(words)
    else:
        undo.confirm(words, _here(".mark"), order=_as_ticks(marked.versions), payment=["UNPAID"])


def _here(endpoint: str) -> str:
    """Without the search: the Undo button is kept in a cookie, which a pasted list would burst."""
    return url_with(endpoint, ("tab", "only", "buyer", "marketplace", "store"))


def _back() -> ResponseReturnValue:
    return redirect(url_with(".index", tabs.KEPT))
