"""What every response carries, and its line in the log."""

import logging
import secrets
import time
from urllib.parse import quote

from flask import Flask, Response, g, request

from blueprints.web.downloads import Download

log = logging.getLogger("buygate.requests")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Not no-referrer: over HTTPS the CSRF check needs one.
    "Referrer-Policy": "same-origin",
}


def install(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_finish)


def _begin() -> None:
    g.request_id, g.began = secrets.token_hex(6), time.perf_counter()


def _finish(response: Response) -> Response:
    headers = response.headers
    headers.extend(_HEADERS)
    headers.add("X-Request-Id", g.request_id)
    headers.setdefault("Cache-Control", "no-store")
    if request.is_secure:
        headers.add("Strict-Transport-Security", "max-age=31536000")
    # The query string stays out: it can hold the set-up secret, or a customer's order number.
    path, began = quote(request.path[:200], errors="replace"), g.began
    line, status = (g.request_id, request.method, path), response.status_code

    def write_line(whole: bool = True) -> None:
        outcome = status if whole else "cut-short"
        log.info("%s %s %s %s %.1f ms", *line, outcome, (time.perf_counter() - began) * 1000)

    if isinstance(response, Download):
        response.when_over(write_line)
    else:
        response.call_on_close(write_line)  # Once it is sent, so that nobody waits for the log.
    return response
