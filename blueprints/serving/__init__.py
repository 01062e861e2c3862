"""Running the app on waitress."""

import logging
import signal
import sys
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import click
from flask import Flask

from blueprints.serving import windows
from blueprints.serving.loop import Loop
from blueprints.serving.opening import Opening
from blueprints.serving.phones import Phones
from blueprints.web import memory, turns
from models import installation
from models.access import users
from models.database import db
from models.errors import CannotStart
from models.network import is_loopback
from models.settings import Settings

# Above the largest upload, so that Flask gives the refusal in words.
LARGEST_BODY = 64 * 2**20
# Beside any busy thread, a page waits this long for Python's lock after each row that it reads.
_SWITCH_SECONDS = 0.0002


def serve(
    app: Flask, host: str, port: int, greeting: str = "", opening: Opening | None = None
) -> None:
    settings = installation.current().settings
    _require_safe(host, settings)
    windows.ignore_clicks_in_console()
    memory.share_one_heap()
    served = as_served(app, settings)
    try:
        loop = Loop(served, host=host, port=port, **options_for(settings))
    except (OSError, ValueError) as error:
        raise CannotStart("cannot_listen", address=f"{host}:{port}", reason=error) from None

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(_SWITCH_SECONDS)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, loop.stop)

    name = "localhost" if ":" in host else host  # The host check cannot match an IPv6 address.
    if is_loopback(host):
        app.config["TRUSTED_HOSTS"].append(name)
    address = settings.public_url or f"http://{name}:{loop.port}"
    click.echo(f"buygate is serving {installation.current().folder} at {address}")
    if secret := users.setup_secret():
        click.echo(
            f"Create the first owner with this one-time link:\n{address}/setup?secret={secret}"
        )
    if greeting:
        click.echo(greeting)
    if opening:
        opening.listening(f"http://{name}:{loop.port}" if is_loopback(host) else address, secret)
    loop.run(Phones(loop, app, served).follow)


def as_served(app: WSGIApplication, settings: Settings) -> WSGIApplication:
    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            return app(environ, start_response)
        finally:
            db.release()

    # PostgreSQL is waited for over the network, which threads do better side by side.
    return answer if settings.database_url else turns.OneAtATime(answer)


def options_for(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "ident": "buygate",
        "threads": turns.THREADS,
        "max_request_body_size": LARGEST_BODY,
        # Nothing believes them, but they show that a request from loopback came through a proxy.
        "clear_untrusted_proxy_headers": False,
    }
    if settings.trusted_proxy:
        options["trusted_proxy"] = settings.trusted_proxy
        options["trusted_proxy_headers"] = "x-forwarded-for x-forwarded-proto"
    return options


def _require_safe(host: str, settings: Settings) -> None:
    if not (is_loopback(host) or settings.public_url):
        raise CannotStart("public_url_needed", host=host)
    if settings.public_url.startswith("https:") and not settings.trusted_proxy:
        raise CannotStart("trusted_proxy_needed")
    if settings.public_url.startswith("http:"):
        click.echo("public_url is not HTTPS: others on the network can read passwords.", err=True)
