"""The files for the sales platform, and the platform's template for them."""

import re

from flask import Blueprint, flash, g, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_babel import get_locale
from flask_babel import gettext as _

from blueprints.orders import pages
from blueprints.stores import choice
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.links import url_with
from blueprints.web.rendering import attachment, else_show
from blueprints.web.turns import heavy_work
from models import clock, installation, paging
from models.access.actors import Role
from models.errors import Invalid, Malformed, Problem, TooLarge, Unsupported
from models.imports import template_file, uploads
from models.orders import carriers, shipments, template
from models.sales.stored import FIRST_STORE

bp = Blueprint("shipments", __name__, url_prefix="/orders/shipments")

_LARGEST_TEMPLATE = 2 * 2**20


@bp.get("")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    project_id, store = g.actor.project_id, choice.chosen() or FIRST_STORE
    return render_template(
        "orders/shipments.html",
        store=store,
        page=shipments.page(project_id, store, forms.cursor("before")),
        template=template.of(project_id, store),
        meanings=template.MEANINGS,
        carriers=carriers.recent(project_id),
    )


@bp.post("")
@allow(Role.CLERK)
@else_show(pages.index)
def make() -> ResponseReturnValue:
    back = redirect(url_with("orders.index", ("store",), tab="ship"))
    if not (made := shipments.make(g.actor, forms.key(), choice.required())):
        flash(_("An earlier file has these parcels already, so no new one is needed."))
        return back
    session["download"] = made.id
    facts = {"number": made.id, "count": made.parcels}
    flash(_("Shipments file %(number)s is made. Parcels in it: %(count)s.", **facts))
    if names := " ".join(shipments.unnamed_carriers(g.actor.project_id, made)):
        words = _("The platform's template does not list these carriers: %(names)s.", names=names)
        flash(words, "warning")
    return back


@bp.get("/<file_id>")
@allow(Role.CLERK)
def download(file_id: str) -> ResponseReturnValue:
    file = shipments.get(g.actor.project_id, paging.row_id(file_id))
    (layout := template.of(g.actor.project_id, file.store)).require_usable()
    if (format_ := request.args.get("format", layout.format)) not in template.FORMATS:
        raise Malformed("bad_link")
    day = clock.day_of(file.created_at, installation.current().settings.timezone)
    layout = layout.in_chinese() if get_locale().language == "zh" else layout
    content = layout.fill(shipments.rows(file, layout), format_)
    store = "".join(f"{word}-" for word in re.findall(r"\w+", choice.names().get(file.store, "")))
    return attachment(content, f"shipments-{store}{day}-{file.id}", format_)


@bp.post("/template")
@allow(Role.CLERK, max_bytes=_LARGEST_TEMPLATE)
@else_show(index, TooLarge, Unsupported)
def give_template() -> ResponseReturnValue:
    if not (file := request.files.get("file")):
        raise Invalid("invalid_fields", [Problem("required", field="file")])
    with heavy_work():
        given = template_file.read(uploads.file_name(file.filename or ""), file.read())
    template.give(g.actor, forms.key(), choice.required(), given)
    flash(_("The template was saved. Check below what each of its columns gets."))
    return redirect(url_with(".index", ("store",)))


@bp.post("/template/adjust")
@allow(Role.CLERK)
@else_show(index)
def adjust_template() -> ResponseReturnValue:
    sent = request.form
    meanings = [meaning for name, meaning in sent.items() if name.startswith("column-")]
    names = {ours: sent.get(f"carrier-{at}", "") for at, ours in enumerate(sent.getlist("ours"))}
    template.adjust(
        g.actor, forms.key(), choice.required(), forms.number("version"), meanings, names
    )
    flash(_("The template was saved."))
    return redirect(url_with(".index", ("store",)))


@bp.post("/template/remove")
@allow(Role.CLERK)
@else_show(index)
def remove_template() -> ResponseReturnValue:
    template.give(g.actor, forms.key(), choice.required(), template.Template())
    flash(_("Shipments files have the plain headings again."))
    return redirect(url_with(".index", ("store",)))
