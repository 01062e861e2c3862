"""A browser's session, which its cookie names."""

from flask import Flask, Response, after_this_request, request, session
from flask_login import LoginManager, UserMixin, current_user, login_user
from flask_wtf.csrf import generate_csrf

from blueprints.web import forms
from models.access import signing_in
from models.access.actors import Via
from models.access.authentication import Identity, authenticate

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
    secret = signing_in.sign_in(
        username,
        password,
        address=request.remote_addr or "",
        mark=request.cookies.get(MARK_COOKIE, ""),
        browser="".join(filter(str.isprintable, request.user_agent.string[:500])),
    )
    # Nothing from before the sign-in survives it, the CSRF token least of all.
    session.clear()
    if begun := _load(secret):
        login_user(begun)
    generate_csrf()

    @after_this_request
    def mark(response: Response) -> Response:
        forms.set_lasting_cookie(response, MARK_COOKIE, signing_in.browser_mark(username))
        return response


def _load(secret: str) -> _Session | None:
    found = authenticate(Via.SESSION, secret)
    return _Session(secret, found) if found else None
