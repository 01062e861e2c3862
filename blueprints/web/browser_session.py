"""A browser's session, which its cookie names."""

from flask import Flask, Response, after_this_request, request, session
from flask_login import LoginManager, UserMixin, current_user, login_user
from flask_wtf.csrf import generate_csrf

from blueprints.web import forms, phone_network
from models.access import phones, signing_in
from models.access.actors import Via
from models.access.authentication import Identity, authenticate
from models.errors import Forbidden

MARK_COOKIE = "buygate_browser"


class _Session(UserMixin):  # type: ignore[misc]
    """Flask-Login's user. Its id is the session's secret, so each request finds the row anew."""

    def __init__(self, secret: str, identity: Identity) -> None:
        self.id, self.identity = secret, identity


def install(app: Flask) -> None:
    logins = LoginManager(app, add_context_processor=False)
    logins.session_protection = None  # It would write a cookie on a refused request.
    logins.user_loader(_load)


def identity() -> Identity | None:
    return getattr(current_user, "identity", None)


def begin(username: str, password: str) -> None:
    if phone_network.carries_request():
        raise Forbidden("phones_only_buy")
    secret = signing_in.sign_in(
        username,
        password,
        address=request.remote_addr or "",
        mark=request.cookies.get(MARK_COOKIE, ""),
        browser=_browser(),
    )
    _replace_session(secret)

    @after_this_request
    def mark(response: Response) -> Response:
        forms.set_lasting_cookie(response, MARK_COOKIE, signing_in.browser_mark(username))
        return response


def begin_on_phone(code: str) -> None:
    earlier = identity()
    _replace_session(phones.pair(code, _browser(), earlier.credential_id if earlier else None))
    session.permanent = True  # The cookie outlasts the browser, for Flask's 31 days.


def _browser() -> str:
    return "".join(filter(str.isprintable, request.user_agent.string[:500]))


def _replace_session(secret: str) -> None:
    # Nothing from before the sign-in survives it, the CSRF token least of all.
    session.clear()
    if begun := _load(secret):
        login_user(begun)
    generate_csrf()


def _load(secret: str) -> _Session | None:
    found = authenticate(Via.SESSION, secret)
    if found and (found.is_phone or not phone_network.carries_request()):
        return _Session(secret, found)
    return None
