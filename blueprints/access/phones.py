"""Pairing a buyer's phone: the owner's page with the code, and the page that the code opens."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from markupsafe import Markup

from blueprints.access import team
from blueprints.web import browser_session, errors, forms, phone_network
from blueprints.web.gate import allow, public
from blueprints.web.rendering import else_show, page_or_fragment, wants_fragment
from models.access import phones
from models.access.actors import Role
from models.errors import Conflict, Forbidden, NotFound, Problem

bp = Blueprint("phones", __name__)


@bp.post("/team/phones")
@allow(Role.OWNER)
@else_show(team.index)
def add() -> ResponseReturnValue:
    if not (url := phone_network.url_for_phones()):
        raise Conflict("phones_off")
    number = phones.add(g.actor, forms.key(), request.form.get("buyer", ""), url)
    return redirect(url_for(".show", number=number))


@bp.get("/team/phones/<int:number>")
@allow(Role.OWNER)
def show(number: int) -> ResponseReturnValue:
    """The code, or what became of it. While it waits, the page asks again and again."""
    phone = next((p for p in phones.of_project(g.actor.project_id) if p.id == number), None)
    if phone and phone.link and wants_fragment():
        return "", 204
    return page_or_fragment(
        "access/phone.html", "access/_pairing.html", phone=phone, days=phones.DAYS
    )


@bp.post("/team/phones/remove")
@allow(Role.OWNER)
def remove() -> ResponseReturnValue:
    phones.remove(g.actor, forms.number("phone"))
    flash(_("The phone was removed, and can no longer buy."))
    return redirect(url_for("team.index"))


@bp.get("/pair")
@public
def offer() -> ResponseReturnValue:
    """Apps fetch a scanned link to preview it, so only the form on this page uses the code up."""
    return render_template("access/pair.html", buyer=phones.buyer_of(request.args.get("code", "")))


@bp.post("/pair")
@public
def pair() -> ResponseReturnValue:
    browser_session.begin_on_phone(request.form.get("code", ""))
    return redirect(url_for("buy.index"))


@bp.errorhandler(NotFound)
@bp.errorhandler(Forbidden)
def _unless_paired_already(error: Exception) -> ResponseReturnValue:
    """Back, or a bookmark, brings a paired phone to its old code."""
    if request.path == url_for(".pair", project=None):
        identity = browser_session.identity()
        if identity and identity.is_phone:
            flash(_("This phone is paired already, for %(name)s.", name=identity.name))
            return redirect(url_for("buy.index"))
    return errors.answer(error)


@bp.app_template_global()
def trouble_with_phones() -> Problem | None:
    """Why buyers cannot reach the server. A phone's cookie is of no use at a new address."""
    if not (url := phone_network.url_for_phones()):
        return phone_network.listening().trouble
    paired = [phone for phone in phones.of_project(g.actor.project_id) if not phone.link]
    if cut_off := {p.buyer for p in paired} - {p.buyer for p in paired if p.url == url}:
        return Problem("address_changed", {"names": ", ".join(sorted(cut_off))})
    return None


@bp.app_template_filter()
def qr_code(link: str) -> Markup:
    import segno  # Here, since few requests need it and it costs every server memory.

    code = segno.make_qr(link, error="m")
    return Markup(code.svg_inline(scale=6, dark="#000", light="#fff", omitsize=True))
