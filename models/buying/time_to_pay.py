"""How long each marketplace keeps an unpaid order, so that buyers need not type each deadline."""

import re
from collections.abc import Mapping

from models import clock, text
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying.tables import Attempt, TimeToPay
from models.errors import Invalid
from models.rules import parse_fields
from models.tasks import goods

FIELDS = {f"minutes_to_pay_{marketplace}": marketplace for marketplace in goods.MARKETPLACES}
FOR_ALL = "minutes_to_pay"

_USUAL_MINUTES = 24 * 60
_MOST_MINUTES = 7 * 24 * 60


def minutes(project_id: int) -> dict[str, int]:
    """By marketplace."""
    saved = TimeToPay.select().where(TimeToPay.project == project_id)
    usual = dict.fromkeys(goods.MARKETPLACES, _USUAL_MINUTES)
    return usual | {each.marketplace: each.minutes for each in saved}


def usual_deadline(attempt: Attempt) -> clock.Instant:
    """Counted from the permission, since the order cannot be older, and cut to the minute."""
    allowed = minutes(attempt.project_id)[attempt.authorization.marketplace]
    at = (attempt.fenced_at or attempt.created_at) + allowed * clock.MINUTE
    return at - at % clock.MINUTE


def set_minutes(actor: Actor, key: str, typed: Mapping[str, str]) -> None:
    """`typed` has those of `FIELDS` that are to change, or `FOR_ALL`."""
    chosen = parse_fields(dict.fromkeys(typed, _minutes), typed)

    def change(tx: Write) -> None:
        for name, marketplace in FIELDS.items():
            if allowed := chosen.get(name, chosen.get(FOR_ALL)):
                its = (TimeToPay.project == tx.project_id) & (TimeToPay.marketplace == marketplace)
                TimeToPay.delete().where(its).execute()
                TimeToPay.create(project=tx.project_id, marketplace=marketplace, minutes=allowed)
        tx.audit("project.time_to_pay_set", **chosen)

    write_once(actor, Role.ADMIN, Replay("time_to_pay", key, chosen), change)


def _minutes(typed: str) -> int:
    digits = text.narrow(typed)
    if not (re.fullmatch("[0-9]{1,5}", digits) and 1 <= int(digits) <= _MOST_MINUTES):
        raise Invalid("not_minutes", limit=_MOST_MINUTES)
    return int(digits)
