"""How long a shop has to pay for an order, so that buyers need not type each deadline."""

import re

from models import clock, text
from models.access.actors import Actor, Role
from models.access.tables import Project
from models.access.writing import Replay, Write, write_once
from models.buying.tables import Attempt
from models.errors import Invalid
from models.rules import parse_fields

_MOST_MINUTES = 7 * 24 * 60


def minutes(project_id: int) -> int:
    return Project.get_by_id(project_id).minutes_to_pay


def usual_deadline(attempt: Attempt) -> clock.Instant:
    """Counted from the permission, since the order cannot be older, and cut to the minute."""
    at = (attempt.fenced_at or attempt.created_at) + minutes(attempt.project_id) * clock.MINUTE
    return at - at % clock.MINUTE


def set_minutes(actor: Actor, key: str, typed: str) -> None:
    chosen = parse_fields({"minutes_to_pay": _minutes}, {"minutes_to_pay": typed})

    def change(tx: Write) -> None:
        Project.update(**chosen).where(Project.id == tx.project_id).execute()
        tx.audit("project.time_to_pay_set", **chosen)

    write_once(actor, Role.ADMIN, Replay("time_to_pay", key, chosen), change)


def _minutes(typed: str) -> int:
    digits = text.narrow(typed)
    if not (re.fullmatch("[0-9]{1,5}", digits) and 1 <= int(digits) <= _MOST_MINUTES):
        raise Invalid("not_minutes", limit=_MOST_MINUTES)
    return int(digits)
