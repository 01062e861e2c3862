"""A second click on a form's button is the same act, and gets the same answer.

A browser that sends a form again throws the first answer away, and with it a new session, a token
that is shown once, or the confirmation. Keys and versions keep the act from happening twice. This
keeps its answer for a moment, in memory only, since it may hold a secret.
"""

import threading
import time
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Any

from flask import Flask, Response, after_this_request, g, request, session

from blueprints.web import gate
from blueprints.web.rendering import replay_header, wants_fragment
from models.access.writing import digest

KEPT_SECONDS = 5
MOST_KEPT = 200
LONGEST_WAIT_SECONDS = 60


@dataclass
class _Click:
    """One sending of a form. `browsers` are its sender's CSRF secrets, before and after."""

    browsers: set[str]
    expires: float = float("inf")
    answered: threading.Event = field(default_factory=threading.Event)
    response: Response | None = None
    session: dict[str, Any] = field(default_factory=dict)


class _Clicks:
    def __init__(self) -> None:
        self._recent: dict[str, _Click] = {}
        self._lock = threading.Lock()

    def first_of(self, sending: str, click: _Click) -> _Click:
        with self._lock:
            now = time.monotonic()
            newest = list(self._recent.items())[-MOST_KEPT:]
            self._recent = {name: each for name, each in newest if each.expires > now}
            return self._recent.setdefault(sending, click)


def install(app: Flask) -> None:
    """Before the gate: the first click may have ended the session that the second one comes in."""
    app.before_request(partial(_answer_again, _Clicks()))
    app.after_request(_note_redirect)
    app.teardown_request(_release)
    app.jinja_env.globals["answers_a_form"] = _answers_a_form


def _answer_again(clicks: _Clicks) -> Response | None:
    if not gate.is_form() or wants_fragment() or not (browser := session.get("csrf_token")):
        return None
    if b"_once=" not in (body := request.get_data()):  # Not yet decoded, as it may be large.
        return None
    click = _Click({browser})
    sending = digest([request.full_path, sha256(body).hexdigest()])
    first = clicks.first_of(sending, click)
    if first is click:
        g.click = click
        after_this_request(partial(_keep, click))
        return None
    first.answered.wait(LONGEST_WAIT_SECONDS)
    # Or another site could have a visitor's browser collect the session of its own sign-in.
    if first.response is None or browser not in first.browsers:
        return None
    if session != first.session:
        session.clear()
        session.update(first.session)
    response = _copy(first.response)
    response.headers.update(replay_header(response.status_code < 400))
    return response


def _keep(click: _Click, response: Response) -> Response:
    # A refusal has changed nothing and can be given afresh, unless a sign-in came with it.
    acted = "refusal" not in g or session.get("csrf_token") not in click.browsers
    if acted and not response.is_streamed:
        click.response, click.session = _copy(response), dict(session)
        click.browsers.add(session.get("csrf_token", ""))
    return response


def _release(_error: BaseException | None) -> None:
    if click := g.pop("click", None):
        click.expires = time.monotonic() + (KEPT_SECONDS if click.response else 0)
        click.answered.set()


def _copy(response: Response) -> Response:
    return Response(response.get_data(), response.status, response.headers.copy())


def _note_redirect(response: Response) -> Response:
    leads_on = response.location and request.method == "POST" and session
    if leads_on and ("click" in g or "_once" in request.form):
        session["answered"] = True
    return response


def _answers_a_form() -> bool:
    """Whether the page being made may appear between the two clicks of a double click."""
    return request.method == "POST" or ("answered" in session and session.pop("answered"))
