"""Products: those that hold up drafts, the list of all, and each one's sources."""

from collections import Counter
from functools import partial

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import attachment, else_show
from models import paging, text
from models.access.actors import Actor, Role
from models.buying.troubles import say_back
from models.products import catalog
from models.sources import export, listing, merging, outdated, questions, raising, sources, typed
from models.sources.sources import Saved
from models.tasks import goods, troubles

bp = Blueprint("products", __name__)

_A_PAGE_OF_SOURCES = 8 * 2**20  # A variant takes about 500 bytes.


@bp.get("/products")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    project_id, keyword = g.actor.project_id, text.line(request.args.get("keyword", ""), 200)
    before = forms.cursor("before")
    is_browsing = keyword or before
    waiting = {} if is_browsing else listing.waiting(project_id)
    # A refused form comes back with the products that it had, whatever has happened since.
    sent = [entry for id_ in _versions() if (entry := sources.get(project_id, id_)).id == id_]
    page = listing.page(project_id, keyword, before)
    in_use = {supply.shared.goods for entry in page.items for supply in entry.supplies.values()}
    asked = sent or list(waiting)[: listing.PAGE_SIZE]
    authorized = Counter(task.product_id or 0 for task in outdated.find(project_id))
    return render_template(
        "products/index.html",
        troubled=[] if is_browsing else listing.troubled(project_id),
        asked={entry: its for entry in asked if (its := questions.of(entry))},
        choices=listing.choices(project_id) if asked else [],
        outdated={entry: authorized[id_] for id_, entry in catalog.entries(authorized).items()},
        drafts={entry.id: count for entry, count in waiting.items()},
        page=page,
        keyword=keyword,
        troubles=troubles.of(project_id, in_use),
        may_raise=raising.may_raise,
        typed=typed,
        product_page=goods.product_page,
    )


@bp.post("/products")
@allow(Role.CLERK, max_bytes=_A_PAGE_OF_SOURCES)
@else_show(index)
def save_many() -> ResponseReturnValue:
    saved = questions.answer(g.actor, forms.key(), _versions(), request.form)
    _confirm(saved)
    if listing.waiting(g.actor.project_id) or not saved.drafts:
        return redirect(url_for(".index"))
    return redirect(url_for("table.index", status="DRAFT", per_page=100))


@bp.get("/products/export")
@allow(Role.VIEWER)
def download() -> ResponseReturnValue:
    label = partial(wording.label, translate=_) if g.language == "zh" else None
    return attachment(export.export(g.actor.project_id, "xlsx", label), "products")


@bp.post("/products/back")
@allow(Role.CLERK)
@else_show(index)
def back() -> ResponseReturnValue:
    marketplace, _colon, goods_id = text.line(request.form.get("goods", ""), 40).partition(":")
    trouble_id = forms.number("trouble") if "trouble" in request.form else None
    count = say_back(g.actor, forms.key(), (marketplace, goods_id), trouble_id)
    flash(_("These goods can be bought. Drafts that waited for them: %(count)s.", count=count))
    return redirect(url_for(".index"))


@bp.post("/products/raise-cap")
@allow(Role.CLERK)
@else_show(index)
def raise_cap() -> ResponseReturnValue:
    of_source = "of_source" in request.form
    task_id = raising.raise_cap(g.actor, forms.key(), forms.number("trouble"), of_source)
    flash(_("The cap of %(task)s now covers the price seen.", task=task_id))
    return redirect(url_for("table.index", status="READY", per_page=100))


@bp.get("/products/<int:product_id>")
@allow(Role.VIEWER)
def show(product_id: int) -> ResponseReturnValue:
    entry = sources.get(g.actor.project_id, paging.row_id(str(product_id)))
    if entry.id != product_id and not g.get("refusal"):
        return redirect(url_for(".show", product_id=entry.id))
    in_use = {each.goods for v in entry.variants for each in entry.parts(v.id).values()}
    return render_template(
        "products/product.html",
        entry=entry,
        outdated=outdated.find(g.actor.project_id, entry.id),
        is_sold=merging.is_sold(entry),
        choices=listing.choices(g.actor.project_id),
        troubles=troubles.of(g.actor.project_id, in_use),
        typed=typed,
        product_page=goods.product_page,
    )


@bp.post("/products/<int:product_id>/source")
@allow(Role.CLERK, max_bytes=_A_PAGE_OF_SOURCES)
@else_show(show)
def save(product_id: int) -> ResponseReturnValue:
    part = typed.part(request.form.get("part", ""))
    _confirm(sources.save(*_seen(product_id), request.form, part))
    return redirect(url_for(".show", product_id=product_id))


@bp.post("/products/<int:product_id>/spare")
@allow(Role.CLERK, max_bytes=_A_PAGE_OF_SOURCES)
@else_show(show)
def save_spare(product_id: int) -> ResponseReturnValue:
    _confirm(sources.save_spare(*_seen(product_id), request.form))
    return redirect(url_for(".show", product_id=product_id))


@bp.post("/products/<int:product_id>/parts")
@allow(Role.CLERK, max_bytes=_A_PAGE_OF_SOURCES)
@else_show(show)
def add_part(product_id: int) -> ResponseReturnValue:
    _confirm(sources.add_part(*_seen(product_id), request.form))
    return redirect(url_for(".show", product_id=product_id))


@bp.post("/products/<int:product_id>/switch")
@allow(Role.CLERK)
@else_show(show)
def switch(product_id: int) -> ResponseReturnValue:
    saved = sources.switch(*_seen(product_id))
    flash(_("The spare is now the source. Drafts updated: %(count)s.", count=saved.drafts))
    return redirect(url_for(".show", product_id=product_id))


@bp.post("/products/<int:product_id>/take-back")
@allow(Role.ADMIN)
@else_show(show)
def take_back(product_id: int) -> ResponseReturnValue:
    entry = sources.get(g.actor.project_id, paging.row_id(str(product_id)))
    count = len(outdated.take_back(g.actor, forms.key(), entry.id))
    flash(_("Tasks taken back to Draft, with the present source: %(count)s.", count=count))
    return redirect(url_for(".show", product_id=entry.id))


@bp.post("/products/<int:product_id>/merge")
@allow(Role.CLERK)
@else_show(show)
def merge(product_id: int) -> ResponseReturnValue:
    saved = merging.merge(*_seen(product_id), request.form.get("into", ""))
    flash(_("The two products are now one. Drafts updated: %(count)s.", count=saved.drafts))
    return redirect(url_for(".show", product_id=sources.get(g.actor.project_id, product_id).id))


@bp.post("/products/<int:product_id>/delete")
@allow(Role.CLERK)
@else_show(show)
def delete(product_id: int) -> ResponseReturnValue:
    merging.delete(*_seen(product_id))
    flash(_("The product was deleted."))
    return redirect(url_for(".index"))


def _seen(product_id: int) -> tuple[Actor, str, int, int]:
    """Who asks, with which key, about which version of which product."""
    return g.actor, forms.key(), paging.row_id(str(product_id)), forms.number("version")


def _versions() -> dict[int, int]:
    return {paging.row_id(id_): version for id_, version in forms.versioned("version")}


def _confirm(saved: Saved) -> None:
    if saved.products:
        flash(_("Sources saved: %(products)s. Drafts filled in: %(drafts)s.", **saved._asdict()))
    else:
        flash(_("No source was changed."))
