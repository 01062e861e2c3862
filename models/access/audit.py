"""Reading the audit log."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, Literal, NamedTuple

from models import clock, database, installation, paging, text
from models.paging import Page
from models.rules import Rule

PAGE_SIZE = 50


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
    given = {
        "project_id = ?": project_id,
        "actor = ?": wanted.actor,
        "action = ?": wanted.action,
        "at >= ?": wanted.created_from and clock.start_of(wanted.created_from, zone),
        "at < ?": wanted.created_to and clock.end_of(wanted.created_to, zone),
        "(at, id) < (SELECT at, id FROM audit_event WHERE id = ?)": wanted.before,
    }
    conditions = {condition: value for condition, value in given.items() if value}
    rows = database.rows(
        f"""SELECT id, at, actor, via, action, outcome, details FROM audit_event
            WHERE {" AND ".join(conditions)} ORDER BY at DESC, id DESC LIMIT {PAGE_SIZE + 1}""",
        *conditions.values(),
    )
    events = [Event._make((*head, json.loads(details))) for *head, details in rows]
    return paging.page_of(events, PAGE_SIZE, newer=wanted.before)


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
