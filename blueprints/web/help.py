"""The manual, served by the app itself, and which part of it helps with each page."""

import re
from pathlib import Path

from flask import Blueprint, current_app, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from markupsafe import Markup

from blueprints.web.gate import allow
from blueprints.wording.common import N_
from models.errors import NotFound

bp = Blueprint("help", __name__)

# The manual's pages, by reader. Each of the shop's has a twin in Chinese, NAME.zh.md.
FOR_THE_SHOP = ("daily-guide", "windows", "sales", "products", "orders", "settings", "words")
FOR_SERVERS = ("deployment", "operations", "security", "spreadsheets", "http", "console")
FOR_MAINTAINERS = ("architecture", "developing", "performance", "counted")

# By blueprint or endpoint. Each is translated, since the Chinese manual has its own pages.
TOPICS = {
    "overview": N_("daily-guide.md"),
    "imports": N_("sales.md"),
    "several": N_("sales.md"),
    "addresses": N_("sales.md#hidden-addresses"),
    "alerts": N_("sales.md#alerts"),
    "products": N_("products.md"),
    "table": N_("daily-guide.md#2-authorize"),
    "drafts": N_("daily-guide.md#drafts-and-search"),
    "buy.index": N_("orders.md#buying-on-a-phone"),
    "orders": N_("orders.md#paying"),
    "review": N_("orders.md#reviewing"),
    "shipments": N_("orders.md#shipping"),
    "order": N_("orders.md#refunds-and-returns"),
    "maintenance": N_("settings.md#erasing-customers-data"),
    "settings": N_("settings.md"),
    "team": N_("windows.md#add-a-buyers-phone"),
    "stores": N_("settings.md#stores"),
    "console": "console.md",
}


@bp.app_template_global()
def help_topic() -> tuple[str, str] | None:
    """The page of the manual, and the place in it."""
    if topic := TOPICS.get(request.endpoint or "") or TOPICS.get(request.blueprint or ""):
        name, _, anchor = gettext(topic).partition("#")
        return name, anchor
    return None


@bp.get("/help")
@allow(None)
def index() -> ResponseReturnValue:
    shop = {"en": _titles(FOR_THE_SHOP), "zh": _titles(FOR_THE_SHOP, ".zh.md")}
    return render_template(
        "help_index.html",
        shop=shop,
        servers=_titles(FOR_SERVERS),
        maintainers=_titles(FOR_MAINTAINERS),
    )


@bp.get("/help/<path:name>")
@allow(None)
def page(name: str) -> ResponseReturnValue:
    # Imported here, since few requests need it and it costs every server memory.
    import markdown
    from markdown.extensions.toc import TocExtension, slugify_unicode

    folder = _folder()
    if not name.endswith(".md"):
        return send_from_directory(folder, name, mimetype="text/plain")
    if name not in {path.name for path in folder.glob("*.md")}:
        raise NotFound("not_found")
    title, body = _read(folder / name)
    html = markdown.markdown(
        body,
        extensions=["fenced_code", "tables", TocExtension(slugify=slugify_unicode)],
        extension_configs={"tables": {"use_align_attribute": True}},
    )
    # What scrolls sideways must be within reach of the keyboard.
    html = re.sub("<(table|pre)>", r'<\1 tabindex="0">', html).replace("<th></th>", "<td></td>")
    language = "zh-Hans" if name.endswith(".zh.md") else "en"
    return render_template("help.html", title=title, html=Markup(html), lang=language)


def _folder() -> Path:
    return Path(current_app.root_path, "docs")


def _titles(pages: tuple[str, ...], ending: str = ".md") -> dict[str, str]:
    return {page + ending: _read(_folder() / (page + ending))[0] for page in pages}


def _read(path: Path) -> tuple[str, str]:
    title, _, body = path.read_text(encoding="utf-8").partition("\n")
    return title.lstrip("# ").replace("`", ""), body
