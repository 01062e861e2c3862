"""Reading the audit log, and recording what changes nothing else."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, Literal, NamedTuple

from peewee import Tuple, fn

from models import clock, database, installation, paging, text
from models.access.actors import Actor
from models.access.tables import AuditEvent
from models.access.writing import write
from models.errors import NotFound
from models.paging import Page
from models.rules import Rule

PAGE_SIZE = 50
MOST_IN_AN_HOUR = 20


class Event(NamedTuple):
    id: int
    at: clock.Instant
    actor: str
    via: str
    action: str
    outcome: str
    details: dict[str, Any]


@dataclass(frozen=True)
class Filter:
    actor: str = ""
    action: str = ""
    created_from: date | None = None
    created_to: date | None = None
    before: int | None = None


def parse_filter(typed: Mapping[str, str]) -> Filter:
    name = partial(text.line, limit=100)
    rules: dict[str, Rule] = {"actor": name, "action": name, "before": paging.cursor}
    return Filter(**paging.parse_with_days(rules, typed))


def page(project_id: int, wanted: Filter) -> Page[Event]:
    """Newest first."""
    zone = installation.current().settings.timezone
    found = AuditEvent.select().where(AuditEvent.project == project_id)
    if wanted.actor:
        found = found.where(AuditEvent.actor == wanted.actor)
    if wanted.action:
        found = found.where(AuditEvent.action == wanted.action)
    if wanted.created_from:
        found = found.where(AuditEvent.at >= clock.start_of(wanted.created_from, zone))
    if wanted.created_to:
        found = found.where(AuditEvent.at < clock.end_of(wanted.created_to, zone))
    if wanted.before:
        last_shown = AuditEvent.select(AuditEvent.at, AuditEvent.id).where(
            AuditEvent.id == wanted.before
        )
        found = found.where(Tuple(AuditEvent.at, AuditEvent.id) < last_shown)
    newest = found.order_by(AuditEvent.at.desc(), AuditEvent.id.desc()).limit(PAGE_SIZE + 1)
    return paging.page_of([_read(row) for row in newest], PAGE_SIZE, newer=wanted.before)


def get(project_id: int, event_id: int) -> Event:
    if row := AuditEvent.get_or_none(id=event_id, project=project_id):
        return _read(row)
    raise NotFound("not_found")


def last_event() -> int | None:
    """Every change is logged, so while this stays the same, so does whatever has been read."""
    last: int | None = AuditEvent.select(fn.MAX(AuditEvent.id)).scalar()
    return last


def distinct(project_id: int, column: Literal["actor", "action"]) -> list[str]:
    """Every actor or action in the log, by hopping along its index instead of reading it all."""
    following = f"SELECT min({column}) FROM audit_event WHERE project_id = ? AND {column} >"
    rows = database.rows(
        f"""WITH RECURSIVE hop (name) AS (
                {following} '' UNION ALL
                SELECT ({following} hop.name) FROM hop WHERE name IS NOT NULL)
            SELECT name FROM hop WHERE name IS NOT NULL""",
        project_id,
        project_id,
    )
    return [name for (name,) in rows]


def record(actor: Actor, action: str, outcome: str = "allowed", **details: Any) -> None:
    """For what anyone can repeat at will. The log says when it stops listing one actor's."""
    now = clock.now()
    hour = now - now % clock.HOUR
    listed = AuditEvent.select().where(
        AuditEvent.project == actor.project_id,
        AuditEvent.actor == actor.name,
        AuditEvent.action == action,
        AuditEvent.at.between(hour, hour + clock.HOUR - 1),
    )
    if listed.count() >= MOST_IN_AN_HOUR:  # A flood then takes no lock.
        return
    with write(actor, None) as tx:
        left = MOST_IN_AN_HOUR - listed.count()
        if left == 1:
            zone = installation.current().settings.timezone
            details["unlisted_until"] = clock.local(hour + clock.HOUR, zone)
        if left > 0:
            tx.audit(action, outcome, **details)


def record_export(actor: Actor, name: str, size: int | None = None) -> None:
    """Record an export before it is sent, without its filter, which may be a phone number."""
    record(actor, "file.exported", exported=name, bytes=size)


def _read(row: AuditEvent) -> Event:
    details = json.loads(row.details)
    return Event(row.id, row.at, row.actor, row.via, row.action, row.outcome, details)
