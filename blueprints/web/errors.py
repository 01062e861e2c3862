"""Every error becomes a refusal, and every refusal a problem document, a fragment or a page."""

import logging
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, g, jsonify, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug.exceptions import HTTPException, MethodNotAllowed, SecurityError

from blueprints import wording
from blueprints.web import gate, links, resending
from blueprints.web.rendering import page_or_fragment, wants_fragment, with_status
from models import database
from models.access.actors import Via
from models.errors import Malformed, NotFound, NotSignedIn, Problem, Refusal, TooLarge
from models.sheets import limits

log = logging.getLogger("buygate")


class WrongMethod(Refusal):
    status = 405


def install(app: Flask) -> None:
    app.register_error_handler(Exception, answer)


def problem_document(refusal: Refusal) -> dict[str, Any]:
    """RFC 9457, with a stable `code`."""
    document = {
        **_described(refusal.as_problem()),
        "type": "about:blank",
        "title": HTTPStatus(refusal.status).phrase,
        "status": refusal.status,
    }
    if refusal.problems:
        document["errors"] = [_described(problem) for problem in refusal.problems]
    return document


def wants_document() -> bool:
    """Whether a program is asking, rather than a person."""
    bearer = gate.credential_for(request.path) is not Via.SESSION
    return bearer or request.is_json or request.accept_mimetypes.best == "application/json"


def _described(problem: Problem) -> dict[str, Any]:
    where = {"field": problem.field, "task_id": problem.task_id}
    return {
        **problem.facts,
        **{name: value for name, value in where.items() if value},
        "code": problem.code,
        "detail": wording.explain(problem, gettext),
    }


def answer(error: Exception) -> ResponseReturnValue:
    if isinstance(error, SecurityError):  # No link can be built on a host that is not ours.
        return Response(wording.as_text(Malformed("unknown_host")), 400, mimetype="text/plain")
    refusal = g.refusal = _as_refusal(error)
    if wants_document():
        response = with_status(jsonify(problem_document(refusal)))
        response.mimetype = "application/problem+json"
    elif isinstance(refusal, NotSignedIn) and request.method == "GET" and not wants_fragment():
        return redirect(url_for("sessions.form", next=request.full_path.removesuffix("?")))
    elif refusal.status in (404, 405) and (page := links.page_behind_form()):
        return redirect(page)
    elif resending.is_possible(refusal):
        response = with_status(make_response(resending.page(refusal)))
    else:
        response = page_or_fragment("refused.html", "_refusal.html")
        # Whatever asked, the reason goes above the page and never in place of its content.
        response.headers.update(
            {"HX-Retarget": "#trouble", "HX-Reswap": "innerHTML", "HX-Push-Url": "false"}
        )

    if refusal.status == 401 and gate.credential_for(request.path) is not Via.SESSION:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, database.faults()):
        return database.unavailable(error)
    match error.code if isinstance(error, HTTPException) else None:
        case 404:
            return NotFound("not_found")
        case 405:
            return WrongMethod("wrong_method")
        case 413 if (request.max_content_length or 0) > limits.FILE_BYTES:  # With room for fields.
            return TooLarge("file_too_large", limit=limits.FILE_BYTES // 2**20)
        case 413:
            return TooLarge("too_large", limit=(request.max_content_length or 0) // 1024)
        case int():
            return Malformed("malformed")
    log.error("%s failed", g.request_id, exc_info=error)
    return Refusal("internal_error", request_id=g.request_id)
