"""What every response carries, and its line in the log."""

import logging
import secrets
import time
from urllib.parse import quote

from flask import Flask, Response, g, request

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
    line = (g.request_id, request.method, path, response.status_code)

    @response.call_on_close  # Once it is sent, so that a download's time is all counted.
    def write_line() -> None:
        log.info("%s %s %s %d %.1f ms", *line, (time.perf_counter() - began) * 1000)

    response.direct_passthrough = False  # Or a static file would never be closed that way.
    return response
