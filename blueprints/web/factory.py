"""The Flask app, before any blueprint is added."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Request, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface

from blueprints.web import (
    assets,
    bodies,
    compression,
    errors,
    fields,
    fragments,
    gate,
    language,
    phone_network,
    responses,
    second_click,
    templating,
    viewers,
)
from models.access.actors import Via
from models.installation import Installation


class _Cookies(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        """Static files and routes for tokens neither read a cookie, set one nor vary by one."""
        if request.path.startswith(f"{app.static_url_path}/"):
            return None
        by_browser = gate.credential_for(request.path) is Via.SESSION
        return super().open_session(app, request) if by_browser else None

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or super().get_cookie_secure(app)


def flask_app(root: Path, home: Installation, blueprints: Iterable[Blueprint]) -> Flask:
    app = Flask("buygate", root_path=str(root))
    public = urlsplit(home.settings.public_url)
    app.config.update(
        SECRET_KEY=home.sign("cookies"),
        TRUSTED_HOSTS=["127.0.0.1", "localhost", *filter(None, [public.hostname])],
        SESSION_COOKIE_NAME="buygate_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public.scheme == "https",
        SESSION_REFRESH_EACH_REQUEST=False,
        PROVIDE_AUTOMATIC_OPTIONS=False,
        MAX_FORM_MEMORY_SIZE=None,  # Each view has one limit, for a body of any kind.
    )
    app.request_class = bodies.FrugalRequest
    app.session_interface = _Cookies()
    # They run in this order.
    hooks = (compression, responses, language, second_click, gate, errors)
    for part in (*hooks, assets, templating, fields, fragments, phone_network, viewers):
        part.install(app)
    for blueprint in blueprints:
        app.register_blueprint(blueprint)
    return app
