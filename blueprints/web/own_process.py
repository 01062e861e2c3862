"""A request that reads a large file is answered by a process of its own.

Python cannot give back the memory of a million small objects once a few lasting ones lie among
them. In its own process the work also shares no lock with the pages, and a crash costs only itself.
"""

import gc
import io
import logging
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from flask import Flask, Response, current_app, g, request, session

from blueprints.web import browser_session, gate, heavy
from models import installation, processes
from models.errors import Unavailable

# Below this, starting a process would take longer than the work.
LARGE_BYTES = 400_000
_LARGE_FORM_BYTES = 2 * 2**20
SETTING = "LARGE_FILES_IN_OWN_PROCESS"


class _Question(NamedTuple):
    root: str
    trusted_hosts: list[str]
    home: installation.Installation
    request_id: str
    environ: dict[str, str]
    body: bytes


class _Answered(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


def install(app: Flask) -> None:
    app.register_error_handler(_Answered, lambda answered: answered.response)
    app.before_request(_before_decoding)


def _before_decoding() -> None:
    """The gate would decode a very large paste here, and pages would wait for Python's lock."""
    size = request.content_length or 0
    if size >= _LARGE_FORM_BYTES and gate.is_form() and (sender := browser_session.identity()):
        with heavy.CHANGES.turn(sender.name):
            if_large(size)


def if_large(size: int) -> None:
    """If so, the request starts again in the other process, and this does not return.

    Call it inside `heavy_work`, before the view has changed anything.
    """
    if size < LARGE_BYTES or not current_app.config.get(SETTING):
        return
    body, status, headers, its_session = _ask()
    if its_session is not None:
        session.clear()
        session.update(its_session)
    raise _Answered(Response(body, status, headers))


def _ask() -> Any:
    body = request.environ["wsgi.input"]
    body.seek(0)  # waitress holds all of it.
    question = _Question(
        current_app.root_path,
        current_app.config["TRUSTED_HOSTS"],
        installation.current(),
        g.request_id,
        {name: value for name, value in request.environ.items() if isinstance(value, str)},
        body.read(),
    )
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as this; this._answer()"],
            input=pickle.dumps(question),
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            check=True,
            **processes.DEAF_TO_CTRL_C,
        )
    except OSError:
        raise Unavailable("busy", retry_after=5) from None
    return pickle.loads(done.stdout)


def _answer() -> None:
    """Runs the gate and the view. What follows every view is left to the server."""
    from blueprints import site
    from blueprints.web import factory

    gc.set_threshold(100_000)  # As for a command, whose objects also mostly last until its end.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    asked: _Question = pickle.load(sys.stdin.buffer)
    installation.open_home(asked.home)
    app = factory.flask_app(Path(asked.root), asked.home, site.BLUEPRINTS)
    app.config["TRUSTED_HOSTS"] = asked.trusted_hosts
    with app.request_context(asked.environ | {"wsgi.input": io.BytesIO(asked.body)}):
        try:
            early = app.preprocess_request()
            g.request_id = asked.request_id
            response = app.make_response(early or app.dispatch_request())
        except Exception as error:
            response = app.make_response(app.handle_user_exception(error))
        body = b"".join(response.iter_encoded())
        changed = dict(session) if session.modified else None
    pickle.dump((body, response.status, list(response.headers), changed), sys.stdout.buffer)
