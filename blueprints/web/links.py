"""Links that depend on the page being read."""

from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from flask import current_app, request, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Rule

from blueprints.web import forms, gate
from models.access.authentication import Identity
from models.errors import Refusal


def url_with(endpoint: str, kept: tuple[str, ...], **changes: object) -> str:
    """A link that keeps these of the current query's arguments."""
    values = {name: request.args.get(name) for name in kept} | changes
    return url_for(endpoint, **{name: value for name, value in values.items() if value})  # type: ignore[arg-type]


def way_back() -> str | None:
    """This page, or if it answers a form, the page that the form was on."""
    if request.method == "GET":
        return request.full_path.removesuffix("?")
    _, ours, path = (request.referrer or "").partition(request.host_url)
    named = request.form.get("_page", "") if gate.is_form() else ""
    page = named or (f"/{path}" if ours else "")
    return page if forms.is_inside(page) and _opens(page.partition("?")[0]) else None


def page_behind_form() -> str | None:
    """Where to lead a browser that opens an address which only takes forms: the nearest page
    above it. Without JavaScript, such an address stays in the bar after a refusal."""
    if request.method != "GET" or request.accept_mimetypes.best != "text/html":
        return None
    if _opens(request.path) or not _rule(request.path, "POST"):
        return None
    parents = map(str, PurePosixPath(request.path).parents)
    above = next((path for path in parents if forms.is_inside(path) and _opens(path)), "/")
    return quote(above) + request.full_path.removeprefix(request.path).removesuffix("?")


def may_open(identity: Identity | None, address: str) -> bool:
    """Whether the gate would let this person through to a page."""
    parts = urlsplit(address)
    if not (identity and identity.projects and (rule := _rule(unquote(parts.path), "GET"))):
        return False
    try:
        project = identity.project(dict(parse_qsl(parts.query)).get("project"), writing=False)
    except Refusal:
        return False
    needed = gate.access_to(current_app.view_functions[rule.endpoint]).role
    return identity.actor(project).may(needed)


def language_link(code: str) -> str:
    return url_for("pages.switch_language", to=code, next=way_back())


def _opens(path: str) -> bool:
    """Whether there is a page. /orders/mark is a form's address, and not the order "mark"."""
    page, form = _rule(path, "GET"), _rule(path, "POST")
    return page is not None and (form is None or len(page.arguments) <= len(form.arguments))


def _rule(path: str, method: str) -> Rule | None:
    with suppress(HTTPException):
        return current_app.url_map.bind("").match(path, method, return_rule=True)[0]
    return None
