"""The assurance that writing a definition takes."""

from typing import NamedTuple

from models.access.actors import Actor


class LocalConsole(NamedTuple):
    """An actor raised to `local_console` assurance. It is made for one write and never kept."""

    actor: Actor
    authorization_id: str | None  # None on the command line.
