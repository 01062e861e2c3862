"""What the status columns ask for each row. A value that no profile knows is asked about once."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from models.errors import Invalid, Problem
from models.imports import headings, profiles
from models.imports.layout import NOTHING, Column, Layout
from models.imports.rows import Row
from models.sheets.sheet import cell_at

MOST_SHOWN = 60  # A column with more different values is hardly one of statuses.
_YES_OR_NO = re.compile("[是否有对√✓✔×✗xyn01]|yes|no|true|false", re.IGNORECASE)


class Status(NamedTuple):
    """A value that the file has."""

    meaning: str  # Of its column. 已关闭 ends an order, but as an after-sales status, a refund.
    value: str
    action: str  # Blank until the user says.
    answered: bool  # The user has just given it another action than it had.
    heading: str = ""  # For a yes or a no, which means nothing without it.

    @property
    def name(self) -> str:
        return f"{self.heading}: {self.value}" if self.heading else self.value

    @property
    def key(self) -> str:
        return f"{self.meaning}:{headings.plain_status(self.name)}"

    @property
    def question(self) -> Problem:
        return Problem("which_status" if self.value else "blank_status", {"value": self.name})


def settle(
    layout: Layout, rows: Sequence[Row], chosen: Mapping[str, str], remembered: Mapping[str, str]
) -> list[Status]:
    """Gives each row its status. Returns the file's values, with the open ones first."""
    kind = layout.kind
    if not (columns := [each for each in layout.meaning(*kind.statuses) if each.values]):
        return []
    for action in set(chosen.values()) - {*kind.actions}:
        raise Invalid("no_such_meaning", name=action, meanings=", ".join(kind.actions))
    said = {headings.plain_status(value): action for value, action in chosen.items()}
    found: dict[str, Status] = {}

    def settled(meaning: str, value: str, column: Column | None = None) -> Status:
        heading = column.heading if column and _YES_OR_NO.fullmatch(value) else ""
        status = Status(meaning, value[:100], "", False, heading)
        key, named = status.key, headings.plain_status(status.name)
        before = remembered.get(key) or _usual(layout, meaning, value)
        action = (
            chosen.get(key) or said.get(named) or said.get(headings.plain_status(value), before)
        )
        return found.setdefault(key, status._replace(action=action, answered=action != before))

    @cache
    def of_cells(*cells: str) -> tuple[Status | None, frozenset[tuple[str, str]]]:
        values = zip(columns, map(str.strip, cells), strict=True)
        own = [settled(each.meaning, value, each) for each, value in values if value not in NOTHING]
        if kind.statuses[0] in {each.meaning for each in columns} - {each.meaning for each in own}:
            own.append(settled(kind.statuses[0], ""))
        decisive = max(own, key=lambda each: (*kind.actions, "").index(each.action), default=None)
        return decisive, frozenset((each.meaning, each.action) for each in own)

    indexes = [column.index for column in columns]
    for row in rows:
        decisive, row.actions = of_cells(*[cell_at(row.cells, index) for index in indexes])
        if decisive:
            row.status = decisive.action
            row.problems += [] if decisive.action else [decisive.question]
    return sorted(found.values(), key=lambda status: (bool(status.action), not status.answered))


def _usual(layout: Layout, meaning: str, value: str) -> str:
    own_names = {headings.plain_status(action): action for action in layout.kind.actions}
    return (
        layout.profile.action(meaning, value)
        or profiles.usual(layout.kind.name).action(meaning, value)
        or own_names.get(headings.plain_status(value), "")
        # A blank says nothing of an order that we have, but a sale may be anything.
        or own_names.get("nothing" if not value else "", "")
    )
