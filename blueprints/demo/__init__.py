"""`buygate demo`: two weeks of a throwaway shop, made through the real operations."""

import os
import secrets
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from flask import Flask

from blueprints import serving
from blueprints.demo.trade import Trade, key
from models import clock, installation
from models.access import signing_in, users
from models.access.actors import Actor, Role, command_line
from models.console import definitions, saving

USERNAME = "demo"
DAYS = 14


def serve(create_app: Callable[[Path, Mapping[str, str]], Flask], port: int) -> None:
    # The real installation's settings, its database above all, must not reach the demo.
    environment = {"BUYGATE_PROFILE": "standalone-application-api"} if os.name == "posix" else {}
    with (
        tempfile.TemporaryDirectory(prefix="buygate-demo-", ignore_cleanup_errors=True) as folder,
        closing(installation),  # Windows deletes no file that is open.
    ):
        app = create_app(Path(folder), environment)
        password = secrets.token_urlsafe(9)
        fill(password)
        greeting = f"Sign in with username {USERNAME} and password {password}"
        serving.serve(app, "127.0.0.1", port, f"{greeting}\nAll of it is deleted when you stop.")


def fill(password: str) -> None:
    users.add(command_line(), key(), USERNAME, password, Role.OWNER)
    trade = Trade(lambda: signing_in.sign_in(USERNAME, password, address="", mark="", browser=""))
    for ago in reversed(range(1, DAYS)):
        with trade.at(clock.now() - ago * clock.DAY - clock.MINUTE):
            trade.whole_day()
    with trade.at(clock.now()):
        trade.morning()
    if os.name == "posix":
        _define_command(command_line(username=USERNAME))


def _define_command(owner: Actor) -> None:
    count = "import time\nfor n in range(1, 11):\n    print(n, flush=True)\n    time.sleep(1)"
    document = {
        "mutationId": key(),
        "expectedRevision": None,
        "occurredAt": clock.rfc3339(clock.now()),
        "name": "示例：数到十",
        "description": "只打印十行。It only prints ten lines.",
        "kind": "command",
        "labels": {},
        "enabled": True,
        "spec": {"file": sys.executable, "args": ["-c", count], "timeoutSeconds": 60},
    }
    definition = definitions.parse(owner.project_id, "count", document)
    saving.from_command_line(owner, definition)
