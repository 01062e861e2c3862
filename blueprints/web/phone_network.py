"""Requests from the shop's network. It is plain HTTP, so only paired phones may use it."""

from dataclasses import dataclass

from flask import Flask, current_app, request

from models import installation
from models.errors import Problem

# Set by the socket that a request came in on. No header can set it, or take it away.
MARK = "buygate.phone_network"
_EXTENSION = "buygate.phone_network"


@dataclass
class Listening:
    """Where the server listens for phones, or why it does not though it was asked to."""

    url: str | None = None
    trouble: Problem | None = None


def install(app: Flask) -> None:
    app.extensions[_EXTENSION] = Listening()
    app.jinja_env.globals.update(on_phone_network=carries_request, url_for_phones=url_for_phones)


def listening(app: Flask = current_app) -> Listening:
    state: Listening = app.extensions[_EXTENSION]
    return state


def url_for_phones() -> str | None:
    return installation.current().settings.public_url or listening().url


def carries_request() -> bool:
    return MARK in request.environ
