"""The one gate before every view: credential, project, role, size, CSRF token.

A view says who may use it with `@allow` or `@public`. One that says nothing is for owners.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Flask, current_app, g, request
from werkzeug.datastructures import MultiDict

from blueprints.web import bodies, browser_session, csrf, phone_network
from models.access.actors import Role, Via
from models.access.authentication import Identity, authenticate
from models.access.tables import DEFAULT_PROJECT
from models.buying import deadlines
from models.errors import Forbidden, Malformed, NotSignedIn

View = TypeVar("View", bound=Callable[..., Any])

SMALL_BODY = 64 * 1024
SIGN_IN_FIELDS = ("_username", "_password")
FIELDS_OF_EVERY_FORM = ("csrf_token", "_once", "_page", "_form", "_was", *SIGN_IN_FIELDS)
# What a phone may use, besides the views that are for buyers.
_FOR_PHONES = (
    *("static", "pages.", "help.", "phones.offer", "phones.pair"),
    *("sessions.form", "sessions.csrf_token", "sessions.end"),
)


@dataclass(frozen=True)
class Access:
    role: Role | None = Role.OWNER
    public: bool = False
    max_bytes: int = SMALL_BODY


def allow(role: Role | None, *, max_bytes: int = SMALL_BODY) -> Callable[[View], View]:
    """Open a view to this role and those that include it, or with None to any credential."""
    return _marked(Access(role, max_bytes=max_bytes))


def public(view: View) -> View:
    return _marked(Access(None, public=True))(view)


def access_to(view: Callable[..., Any]) -> Access:
    return getattr(view, "access", Access())


def credential_for(path: str) -> Via:
    """Each kind of credential opens its own paths and no others."""
    if path.startswith("/api/"):
        return Via.TOKEN
    return Via.DEVICE if path.startswith("/device/") else Via.SESSION


def is_form() -> bool:
    """Whether a browser is posting fields, and no more of them than the view takes."""
    if request.endpoint is None or request.method != "POST" or request.mimetype != bodies.FORM:
        return False
    limit = access_to(current_app.view_functions[request.endpoint]).max_bytes
    return credential_for(request.path) is Via.SESSION and (request.content_length or 0) <= limit


def read_form() -> MultiDict[str, str]:
    """The fields, for use before the gate has checked them. It will need the bytes too."""
    request.get_data()
    return request.form


def install(app: Flask) -> None:
    app.config["WTF_CSRF_TIME_LIMIT"] = None  # Tokens must outlast a page left open.
    browser_session.install(app)
    app.before_request(_admit)
    app.url_defaults(_keep_project)


def _marked(access: Access) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.access = access  # type: ignore[attr-defined]
        return view

    return mark


def _admit() -> None:
    if request.endpoint is None:  # No such route or host: that error is raised next.
        return
    access = access_to(current_app.view_functions[request.endpoint])
    via = credential_for(request.path)
    writing = request.method not in ("GET", "HEAD")
    request.max_content_length = access.max_bytes
    for_phones = access.role is Role.BUYER or request.endpoint.startswith(_FOR_PHONES)
    if phone_network.carries_request() and not for_phones:
        raise Forbidden("phones_only_buy")
    # A form that was given back may come with a sign-in, which replaces the token that it has.
    if signs_in := is_form() and "_username" in read_form():
        _require_own_form()
        browser_session.begin(*(request.form.get(name, "") for name in SIGN_IN_FIELDS))
    if not access.public:
        _identify(via, writing)
        if g.identity.is_phone and not for_phones:
            raise Forbidden("phones_only_buy")
        g.actor.require(access.role)
    if writing and via is Via.SESSION and not signs_in:
        _require_own_form()
    if not access.public:
        deadlines.settle_due(wait=writing)


def _identify(via: Via, writing: bool) -> None:
    identity: Identity | None = None
    if via is Via.SESSION:
        identity = browser_session.identity()
    elif (header := request.authorization) and header.type == "bearer" and header.token:
        identity = authenticate(via, header.token)
    if identity is None or not identity.projects:
        raise NotSignedIn("not_signed_in" if via is Via.SESSION else "token_needed")

    named = (request.view_args or {}).get("project") or request.args.get("project") or None
    g.project = identity.project(named, writing=writing)
    g.identity, g.actor = identity, identity.actor(g.project)
    if len(identity.projects) > 1 or g.project.slug != DEFAULT_PROJECT:
        g.project_in_links = g.project.slug


def _require_own_form() -> None:
    _require_utf8_form()
    csrf.require_token()


def _require_utf8_form() -> None:
    """Werkzeug would keep a bad byte as literal text, or drop the whole form."""
    if request.mimetype != bodies.FORM:
        return
    texts = [text for pair in read_form().items(multi=True) for text in pair]
    if not texts or any("%" in text for text in texts):  # Decoding a large paste takes a second.
        try:
            bodies.unquoted(request.get_data()).decode()
        except UnicodeDecodeError:
            raise Malformed("not_utf8") from None


def _keep_project(endpoint: str, values: dict[str, Any]) -> None:
    """The project travels in links and forms, never in the session, so two tabs cannot cross."""
    if endpoint != "static" and (slug := g.get("project_in_links")):
        values.setdefault("project", slug)
