"""Products: those that hold up drafts, the list of all, and each one's sources."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import attachment, else_show
from models import paging, text
from models.access.actors import Role
from models.sources import export, listing, sources, typed
from models.sources.sources import Saved
from models.tasks import goods, troubles

bp = Blueprint("products", __name__)

_A_PAGE_OF_SOURCES = 1024 * 1024


@bp.get("/products")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    project_id, keyword = g.actor.project_id, text.line(request.args.get("keyword", ""), 200)
    before = forms.cursor("before")
    is_browsing = keyword or before
    waiting = {} if is_browsing else listing.waiting(project_id)
    # A refused form comes back with the products that it had, whatever has happened since.
    sent = [sources.get(project_id, id_) for id_ in _versions()]
    page = listing.page(project_id, keyword, before)
    in_use = {each[:2] for entry in page.items for each in entry.terms.values()}
    return render_template(
        "products/index.html",
        troubled=[] if is_browsing else listing.troubled(project_id),
        asked=sent or list(waiting)[: listing.PAGE_SIZE],
        drafts={entry.id: count for entry, count in waiting.items()},
        page=page,
        keyword=keyword,
        troubles=troubles.of(project_id, in_use),
        typed=typed,
        product_page=goods.product_page,
    )


@bp.post("/products")
@allow(Role.CLERK, max_bytes=_A_PAGE_OF_SOURCES)
@else_show(index)
def save_many() -> ResponseReturnValue:
    saved = sources.save(g.actor, forms.key(), _versions(), request.form)
    _confirm(saved)
    if listing.waiting(g.actor.project_id) or not saved.drafts:
        return redirect(url_for(".index"))
    return redirect(url_for("table.index", status="DRAFT", per_page=100))


@bp.get("/products/export")
@allow(Role.VIEWER)
def download() -> ResponseReturnValue:
    headings = [*export.CHINESE.values()] if g.language == "zh" else export.COLUMNS
    return attachment(export.export(g.actor.project_id, "xlsx", headings), "products")


@bp.post("/products/back")
@allow(Role.CLERK)
@else_show(index)
def back() -> ResponseReturnValue:
    marketplace, _colon, goods_id = text.line(request.form.get("goods", ""), 40).partition(":")
    count = troubles.say_back(g.actor, forms.key(), (marketplace, goods_id))
    flash(_("These goods can be bought. Drafts that waited for them: %(count)s.", count=count))
    return redirect(url_for(".index"))


@bp.get("/products/<int:product_id>")
@allow(Role.VIEWER)
def show(product_id: int) -> ResponseReturnValue:
    entry = sources.get(g.actor.project_id, paging.row_id(str(product_id)))
    return render_template(
        "products/product.html",
        entry=entry,
        troubles=troubles.of(g.actor.project_id, {each[:2] for each in entry.terms.values()}),
        typed=typed,
        product_page=goods.product_page,
    )


@bp.post("/products/<int:product_id>/source", defaults={"spare": False})
@bp.post("/products/<int:product_id>/spare", defaults={"spare": True})
@allow(Role.CLERK, max_bytes=_A_PAGE_OF_SOURCES)
@else_show(lambda product_id, spare: show(product_id))
def save(product_id: int, spare: bool) -> ResponseReturnValue:
    versions = {product_id: forms.number("version")}
    _confirm(sources.save(g.actor, forms.key(), versions, request.form, spare=spare))
    return redirect(url_for(".show", product_id=product_id))


@bp.post("/products/<int:product_id>/switch")
@allow(Role.CLERK)
@else_show(show)
def switch(product_id: int) -> ResponseReturnValue:
    saved = sources.switch(g.actor, forms.key(), product_id, forms.number("version"))
    flash(_("The spare is now the source. Drafts updated: %(count)s.", count=saved.drafts))
    return redirect(url_for(".show", product_id=product_id))


def _versions() -> dict[int, int]:
    return {paging.row_id(id_): version for id_, version in forms.versioned("version")}


def _confirm(saved: Saved) -> None:
    if saved.products:
        flash(_("Sources saved: %(products)s. Drafts filled in: %(drafts)s.", **saved._asdict()))
    else:
        flash(_("No source was changed."))
