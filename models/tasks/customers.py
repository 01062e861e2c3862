"""What a task says about a customer, and who may see it.

The rule is applied where tasks are read rather than where they are shown, so that no page,
export or search has to remember it.
"""

from contextvars import ContextVar
from typing import TYPE_CHECKING

from models.access.actors import Actor, Role

if TYPE_CHECKING:
    from models.tasks.tasks import Task

FIELDS = ("ship_to", "note")  # A note often holds a phone number.

_hidden = ContextVar("hidden", default=False)


def show_to(actor: Actor | None) -> None:
    """Say for whom this thread reads tasks from now on. None is for buygate's own work."""
    _hidden.set(actor is not None and actor.role is Role.VIEWER)


def hidden() -> bool:
    return _hidden.get()


def screened(found: list["Task"]) -> list["Task"]:
    return [task._replace(ship_to="", note="") for task in found] if hidden() else found
