"""Signing in and out, and creating the first owner."""

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from blueprints.web import browser_session, errors, forms, links, phone_network
from blueprints.web.gate import allow, public
from blueprints.web.rendering import else_show
from models.access import credentials, signing_in, users
from models.errors import Forbidden, Invalid, NotSignedIn, Problem, Throttled

bp = Blueprint("sessions", __name__)


@bp.get("/login")
@public
def form() -> ResponseReturnValue:
    if phone_network.carries_request() and browser_session.identity():  # Back, after pairing.
        return redirect(url_for("buy.index"))
    return render_template("access/login.html", needs_setup=users.setup_secret() is not None)


@bp.post("/login")
@public
@else_show(form, NotSignedIn, Throttled)
def create() -> ResponseReturnValue:
    return sign_in(request.form.get("username", ""), request.form.get("password", ""))


@bp.post("/logout")
@allow(None)
def end() -> ResponseReturnValue:
    credentials.revoke_own(g.actor, g.actor.credential_id)
    session.clear()
    return redirect(url_for(".form", project=None))


@bp.get("/csrf-token")
@allow(None)
def csrf_token() -> ResponseReturnValue:
    """For a page that has outlived its session."""
    return {"csrf_token": generate_csrf(), "username": g.actor.name}


@bp.get("/setup")
@public
def setup_form() -> ResponseReturnValue:
    if "or_home" in request.args and users.setup_secret() is None:  # The link of `serve --open`.
        return redirect(url_for("pages.home"))
    users.require_setup_secret(request.values.get("secret", ""))
    return render_template("access/setup.html")


@bp.post("/setup")
@public
@else_show(setup_form)
def set_up() -> ResponseReturnValue:
    username, password = request.form.get("username", ""), new_password()
    users.create_first_owner(request.values.get("secret", ""), username, password)
    return sign_in(username, password)


def new_password() -> str:
    password = request.form.get("password", "")
    if request.form.get("password_again", password) != password:
        raise Invalid("invalid_fields", [Problem("passwords_differ", field="password_again")])
    return password


def sign_in(username: str, password: str, then: str | None = None) -> ResponseReturnValue:
    browser_session.begin(username, password)
    return redirect(then or _landing())


def _landing() -> str:
    """The page that was asked for, unless it is not for whoever has signed in."""
    asked = forms.next_url()
    return asked if links.may_open(browser_session.identity(), asked) else url_for("pages.home")


@bp.errorhandler(NotSignedIn)
@bp.errorhandler(Forbidden)
def _unless_done_already(error: Exception) -> ResponseReturnValue:
    """A tab that was left open may ask for what has happened meanwhile."""
    if not errors.wants_document():
        signed_in = browser_session.identity()
        if request.endpoint == "sessions.end" and not signed_in:
            return redirect(url_for(".form"))
        name = signing_in.folded(request.form.get("username", ""))
        if request.endpoint == "sessions.create" and signed_in and signed_in.name == name:
            return redirect(_landing())
    return errors.answer(error)
