"""Listening for phones on the shop's network, at whichever address this machine has now."""

import logging
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask

from blueprints import wording
from blueprints.serving.loop import Listener, Loop
from blueprints.web import phone_network
from models import installation, network
from models.errors import Problem

LOOK_EVERY_SECONDS = 10

log = logging.getLogger("buygate")


class Phones:
    def __init__(self, loop: Loop, app: Flask, served: WSGIApplication) -> None:
        self._loop, self._app, self._served = loop, app, served
        self._state = phone_network.listening(app)
        self._own_hosts: list[str] = app.config["TRUSTED_HOSTS"]
        self._listener: Listener | None = None
        self._ip: str | None = None
        self._choice, self._look_at = network.OFF, 0.0

    def follow(self) -> None:
        """Keep up with the setting and with the router. The loop calls it on every turn."""
        choice = installation.current().settings.phones
        if choice == self._choice and time.monotonic() < self._look_at:
            return
        self._choice, self._look_at = choice, time.monotonic() + LOOK_EVERY_SECONDS
        trouble = self._listen(choice)
        if trouble and trouble != self._state.trouble:
            log.warning(wording.explain(trouble))
        self._state.trouble = trouble

    def _listen(self, choice: str) -> Problem | None:
        trouble = {network.OFF: None, network.AUTO: Problem("no_shop_network")}.get(
            choice, Problem("address_gone", {"address": choice})
        )
        for ip in network.candidates(choice):
            try:
                if ip != self._ip:
                    self._move_to(ip, self._loop.listen(self._marked, ip))
                return None
            except OSError as error:
                trouble = Problem("phones_cannot_listen", {"address": ip, "reason": error.strerror})
        self._move_to(None, None)
        return trouble

    def _move_to(self, ip: str | None, listener: Listener | None) -> None:
        if self._listener:
            self._loop.stop_listening(self._listener)
        self._ip, self._listener = ip, listener
        self._app.config["TRUSTED_HOSTS"] = [*self._own_hosts, *filter(None, [ip])]
        self._state.url = ip and f"http://{ip}:{self._loop.port}"
        if ip:
            log.info("Paired phones can buy at %s", self._state.url)

    def _marked(self, environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        environ[phone_network.MARK] = "yes"
        return self._served(environ, respond)
