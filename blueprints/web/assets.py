"""Static files, addressed by their content so that browsers can keep them for good."""

import hashlib
import mimetypes
from functools import cache
from pathlib import Path

from flask import Flask, Response, request, send_from_directory, url_for

from blueprints.web import gate

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def install(app: Flask) -> None:
    folder = Path(app.root_path, "static")
    for ending, kind in _TYPES.items():  # Windows' registry often has wrong ones.
        mimetypes.add_type(kind, ending)

    @app.template_global()
    @cache
    def asset(name: str) -> str:
        content_hash = hashlib.sha256((folder / name).read_bytes()).hexdigest()[:12]
        return url_for("static", filename=name, v=content_hash)

    @gate.public
    def static(filename: str) -> Response:
        response = send_from_directory(folder, filename, conditional=False)
        response.direct_passthrough = False
        response.make_sequence()  # Only what is in memory is compressed.
        response.make_conditional(request)
        if "v" in request.args and request.full_path == asset(filename):
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response

    app.view_functions["static"] = static
