"""waitress's loop, with room for newcomers, chores, a second address, and a stop that waits."""

import shutil
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer, create_server

from blueprints.serving.chores import Chores

MOST_CONNECTIONS = 1200
MOST_PIPELINED = 4
MOST_BYTES_ARRIVING = 256 * 2**20
QUIET_SECONDS = 120
STOP_SECONDS = 20
# What each connection can have in memory, each way. More goes to a temporary file, if it fits.
_IN_MEMORY, _OUT_MEMORY = 2**17, 2**20

Listener = Any  # One of waitress's servers, whose stubs leave out most of it.


class _Connection(HTTPChannel):
    def received(self, data: bytes) -> bool:
        more = super().received(data)
        if len(self.requests) > MOST_PIPELINED:  # Their answers would pile up in memory, unread.
            self.handle_close()
        return more

    def writable(self) -> bool:
        """A request's thread sends for itself. The loop would spin meanwhile, and with one
        processor, keep that very thread waiting."""
        return self.will_close or (not self.requests and super().writable())

    @property
    def bytes_arriving(self) -> int:
        return self.request.body_bytes_received if self.request else 0


class Loop:
    def __init__(self, app: WSGIApplication, host: str, port: int, **options: Any) -> None:
        self._sockets: dict[int, Any] = {}
        self._most = _allow_connections()
        self._server: Any = create_server(
            app,
            self._sockets,
            sockets=_bind(host, port),
            connection_limit=self._most + 10,  # Its own sockets count too.
            # Beyond this much unsent, a thread would wait for its reader.
            outbuf_high_watermark=sys.maxsize,
            # Keeps reading during a request, which is how a client is seen to leave.
            channel_request_lookahead=1,
            recv_bytes=2**16,
            max_request_header_size=2**16,
            **options,
        )
        self._listeners: list[Listener] = [
            each for each in self._sockets.values() if each.accepting
        ]
        for listener in self._listeners:
            listener.channel_class = _Connection
        self._choose_buffers()
        self._chores = Chores()
        self._stop_by: float | None = None
        self._ending = threading.RLock()  # A signal's handler may run while its thread holds it.

    @property
    def port(self) -> str:
        return str(self._listeners[0].effective_port)

    def listen(self, app: WSGIApplication, ip: str) -> Listener:
        """Also serve on this address, at the same port and with the same threads."""
        [bound] = _bind(ip, int(self.port))
        listener: Listener = TcpWSGIServer(
            app,
            self._sockets,
            _sock=bound,
            dispatcher=self._server.task_dispatcher,
            adj=self._server.adj,
            sockinfo=(bound.family, bound.type, bound.proto, bound.getsockname()),
            bind_socket=False,
        )
        listener.channel_class = _Connection
        # Its requests may finish after it is closed, so they wake the loop by a trigger that stays.
        listener.trigger.close()
        listener.trigger = self._listeners[0].trigger
        self._listeners.append(listener)
        return listener

    def stop_listening(self, listener: Listener) -> None:
        self._listeners.remove(listener)
        wasyncore.dispatcher.close(listener)
        for each in self._connections():
            if each.server is listener:
                each.handle_close()

    def run(self, each_turn: Callable[[], None] = lambda: None) -> None:
        tidied = 0.0
        while self._stop_by is None:
            each_turn()
            self._turn(1)
            if len(self._sockets) > self._most or time.monotonic() > tidied + 1:
                self._close_quiet_connections()
                self._choose_buffers()
                self._chores.start_if_due()
                tidied = time.monotonic()
        self._finish()
        self._server.task_dispatcher.shutdown(timeout=1)
        with self._ending:
            self._listeners.clear()
        wasyncore.close_all(self._sockets)

    def stop(self, *_: object) -> None:
        """From any thread, or on a signal. The second time, it stops at once."""
        self._stop_by = time.monotonic() + (STOP_SECONDS if self._stop_by is None else 0)
        with self._ending:
            if self._listeners:  # Or the loop has already ended, and closed its trigger.
                self._listeners[0].pull_trigger()

    def _finish(self) -> None:
        """Take nothing new, and see running requests and downloads to their end."""
        for listener in self._listeners:
            wasyncore.dispatcher.close(listener)  # Its own close() would also end its wake-ups.
        while time.monotonic() < (self._stop_by or 0):
            self._turn(0.05)
            for each in self._connections():
                if not (each.requests or each.request or each.total_outbufs_len):
                    each.handle_close()
            if not (self._connections() or self._chores.running):
                return
        for each in self._connections():
            each.handle_close()

    def _turn(self, seconds: float) -> None:
        wasyncore.loop(seconds, use_poll=True, map=self._sockets, count=1)

    def _connections(self) -> list[_Connection]:
        return [each for each in list(self._sockets.values()) if isinstance(each, _Connection)]

    def _choose_buffers(self) -> None:
        """waitress resets a connection whose temporary file cannot be written."""
        try:
            has_room = shutil.disk_usage(tempfile.gettempdir()).free > MOST_BYTES_ARRIVING
        except OSError:
            has_room = False
        self._server.adj.inbuf_overflow = _IN_MEMORY if has_room else sys.maxsize
        self._server.adj.outbuf_overflow = _OUT_MEMORY if has_room else sys.maxsize

    def _close_quiet_connections(self) -> None:
        """waitress would turn newcomers away instead, and keep a paused download for good."""
        unoccupied = [each for each in self._connections() if not each.requests]
        arriving = sum(each.bytes_arriving for each in unoccupied)
        for each in sorted(unoccupied, key=lambda each: each.last_activity):
            if (
                len(self._sockets) > self._most
                or (each.bytes_arriving and arriving > MOST_BYTES_ARRIVING)
                or each.last_activity < time.time() - QUIET_SECONDS
            ):
                arriving -= each.bytes_arriving
                each.handle_close()


def _bind(host: str, port: int) -> list[socket.socket]:
    """waitress would ask to reuse the address, which on Windows lets two servers share a port."""
    found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    bound: list[socket.socket] = []
    for family, address in dict.fromkeys((each[0], each[4]) for each in found):
        bound.append(socket.create_server(address, family=family))
    return bound


def _allow_connections() -> int:
    """How many this process can hold, once it has raised its limit on open files."""
    if sys.platform == "win32":
        return 480  # It can watch only 512 sockets.
    import resource

    # A connection can have a temporary file too, and a thread has the database's.
    wanted = 2 * MOST_CONNECTIONS + 400
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return MOST_CONNECTIONS * files // wanted
