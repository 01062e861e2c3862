"""Answers: a page or its fragment, a file, or a refused form shown again."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any
from urllib.parse import quote

from flask import Response, g, make_response, render_template, request
from flask.typing import ResponseReturnValue

from blueprints.web.downloads import Download
from models.access import audit
from models.errors import Conflict, Invalid, Malformed, Refusal

View = Callable[..., ResponseReturnValue]

MENDABLE = (Malformed, Conflict, Invalid)
_FILE_TYPES = {
    "csv": "text/csv",
    "txt": "text/plain",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def wants_fragment() -> bool:
    return request.headers.get("HX-Request-Type") == "partial"


def page_or_fragment(page: str, fragment: str, /, **context: Any) -> Response:
    response = make_response(render_template(fragment if wants_fragment() else page, **context))
    response.vary.add("HX-Request-Type")
    return with_status(response)


def with_status(response: Response) -> Response:
    """Give a response the status of the refusal that it shows, if any."""
    if refusal := g.get("refusal"):
        response.status_code = refusal.status
        if "retry_after" in refusal.facts:
            response.retry_after = refusal.facts["retry_after"]
    return response


def attachment(content: bytes | Iterable[bytes], name: str, format_: str = "xlsx") -> Response:
    """A file that grows with the data should come as a generator, which is run as long work."""
    kind = _FILE_TYPES[format_]
    if isinstance(content, bytes):
        response = Response(content, mimetype=kind)
    else:
        response = Download(content, kind)
    try:
        audit.record_export(g.actor, f"{name}.{format_}", response.content_length)
    except Refusal:
        response.close()
        raise
    # A header is ASCII, and a store's name may not be.
    names = {"filename": f"{name}.{format_}".encode("ascii", "ignore").decode()}
    names |= {} if name.isascii() else {"filename*": "UTF-8''" + quote(f"{name}.{format_}")}
    response.headers.set("Content-Disposition", "attachment", **names)
    return response


def replay_header(replayed: bool) -> dict[str, str]:
    return {"Idempotent-Replayed": "true"} if replayed else {}


def else_show(page: View, *also: type[Refusal]) -> Callable[[View], View]:
    """If the view is refused for something that its sender can mend, show `page` again.

    The layout then lists the reasons, and fields keep what was typed.
    """

    mendable: tuple[type[Refusal], ...] = (*MENDABLE, *also)

    def decorate(view: View) -> View:
        @wraps(view)
        def attempt(**arguments: Any) -> ResponseReturnValue:
            try:
                return view(**arguments)
            except mendable as refusal:
                g.refusal = refusal
                return with_status(make_response(page(**arguments)))

        return attempt

    return decorate
