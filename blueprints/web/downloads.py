"""A download is made whole, as long work. The server then sends it without holding a thread."""

import shutil
import tempfile
from collections.abc import Callable, Iterable

from flask import Response, request
from werkzeug.wsgi import wrap_file

from blueprints.web import turns
from models.errors import Unavailable

IN_MEMORY = 2**20
# The temporary folder is often on the database's disk.
ROOM_TO_LEAVE = 64 * 2**20


class _File(tempfile.SpooledTemporaryFile[bytes]):
    """The server closes it once it is sent, or once the connection is lost."""

    when_closed: Callable[[int], None] | None = None

    def close(self) -> None:
        if not self.closed and self.when_closed:
            self.when_closed(self.tell())
        super().close()


class Download(Response):
    def __init__(self, pieces: Iterable[bytes], mimetype: str) -> None:
        self._file = _File(IN_MEMORY)
        try:
            with turns.heavy_work(turns.DOWNLOADS):
                self._fill(pieces)
        except BaseException:
            self._file.close()
            raise
        body = wrap_file(request.environ, self._file)
        super().__init__(body, mimetype=mimetype, direct_passthrough=True)
        self.content_length = self._file.tell()
        self._file.seek(0)

    def when_over(self, tell: Callable[[bool], None]) -> None:
        """`tell` is told whether all of it was sent."""
        due = 0 if request.method == "HEAD" else self.content_length
        self._file.when_closed = lambda sent: tell(sent == due)

    def _fill(self, pieces: Iterable[bytes]) -> None:
        _require_client()
        try:
            for piece in pieces:
                _require_client()
                # An empty piece comes from a maker that is filling a temporary file of its own.
                on_disk = not piece or self._file.tell() + len(piece) > IN_MEMORY
                if on_disk and _room() < len(piece):
                    raise Unavailable("no_room_for_download", retry_after=60)
                self._file.write(piece)
            self._file.flush()
        except OSError as error:
            raise Unavailable("no_room_for_download", retry_after=60) from error


def _require_client() -> None:
    """Stop making what nobody is waiting for any more."""
    if request.environ.get("waitress.client_disconnected", bool)():
        raise Unavailable("client_left")


def _room() -> int:
    return shutil.disk_usage(tempfile.gettempdir()).free - ROOM_TO_LEAVE
