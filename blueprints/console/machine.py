"""What a server keeps in memory for the console: its challenges and its runs."""

from typing import NamedTuple

from flask import current_app

from models.console.presence import Presence
from models.console.runner import Runner

EXTENSION = "buygate.console"


class Machine(NamedTuple):
    presence: Presence
    runner: Runner


def current() -> Machine:
    machine: Machine = current_app.extensions[EXTENSION]
    return machine
