"""Reading the body of a request, which may be a large upload or paste."""

import io
import re
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from flask import Request
from werkzeug.datastructures import MultiDict
from werkzeug.formparser import FormDataParser

FORM = "application/x-www-form-urlencoded"
LARGE_BYTES = 2**20
MOST_FIELDS = 100_000

_PIECE = re.compile(rb".{1,65536}[^%]*", re.DOTALL)  # None ends inside an escape.


def unquoted(data: bytes) -> bytes:
    """In one piece, urllib would take 500 MB for a paste of 20,000 Chinese rows."""
    return b"".join(unquote_to_bytes(piece[0]) for piece in _PIECE.finditer(data))


class _Parser(FormDataParser):
    def parse(
        self,
        stream: IO[bytes],
        mimetype: str,
        content_length: int | None,
        options: dict[str, str] | None = None,
    ) -> Any:
        if mimetype != FORM or (content_length or 0) < LARGE_BYTES:
            return super().parse(stream, mimetype, content_length, options)
        fields = stream.read().replace(b"+", b" ").split(b"&", MOST_FIELDS)
        if len(fields) > MOST_FIELDS:
            fields = []  # No page sends so many. Without its token, the gate refuses it.
        pairs = (field.partition(b"=") for field in fields if field)
        return (
            stream,
            self.cls([(_text(name), _text(value)) for name, _, value in pairs]),
            MultiDict(),
        )


class FrugalRequest(Request):
    form_data_parser_class = _Parser

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        """An upload is read whole anyway, so it need not wait in a temporary folder."""
        return io.BytesIO()


def _text(quoted: bytes) -> str:
    """As in Werkzeug, a byte that is not UTF-8 stays an escape, by which the gate finds it."""
    return unquoted(quoted).decode(errors="werkzeug.url_quote")
