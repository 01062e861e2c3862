"""Whole status values: the usual ones are known, and the others are asked once and remembered."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from models import text
from models.access.writing import Write
from models.errors import Invalid
from models.imports.tables import ImportStatus

# Some platforms put a deadline into the status itself.
_NOISE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[\s,、_\-/.。]")


class Status(NamedTuple):
    """A value that the file has."""

    meaning: str  # Of its column. 已关闭 ends an order, but as an after-sales status, a refund.
    value: str
    action: str  # Blank until the user says.
    answered: bool  # The user has just given it another action than it had.

    @property
    def key(self) -> str:
        return f"{self.meaning}:{plain(self.value)}"


@dataclass(frozen=True)
class Statuses:
    # What a status can ask for. In a row with several, the one that is later here counts.
    actions: tuple[str, ...]
    # A column's meaning → an action → the values that ask for it.
    known: Mapping[str, Mapping[str, Sequence[str]]]
    labels: str = "action."  # What stands before an action in the name of its label.

    @property
    def main(self) -> str:
        """The meaning in which a blank is a value to ask about, as it says nothing."""
        return next(iter(self.known))

    @cached_property
    def usual(self) -> dict[str, str]:
        return {
            f"{meaning}:{plain(value)}": action
            for meaning, values in self.known.items()
            for action, words in values.items()
            for value in (action, *words)
        }

    def settle(
        self, project_id: int, found: Iterable[tuple[str, str]], chosen: Mapping[str, str]
    ) -> dict[tuple[str, str], Status]:
        """For each (meaning, value): the user's word, or else the last one, or else ours."""
        for action in set(chosen.values()) - {*self.actions}:
            raise Invalid("no_such_meaning", name=action, meanings=", ".join(self.actions))
        said = {plain(value): action for value, action in chosen.items()}
        stored = ImportStatus.select().where(ImportStatus.project == project_id)
        known = self.usual | {each.status: each.action for each in stored}
        settled = {}
        for meaning, value in found:
            key = f"{meaning}:{plain(value)}"
            before = known.get(key, "")
            action = chosen.get(key) or said.get(plain(value), before)
            settled[meaning, value] = Status(meaning, value[:100], action, action != before)
        return settled


def plain(value: str) -> str:
    return _NOISE.sub("", text.fold(value[:100]))


def remember(tx: Write, statuses: Iterable[Status]) -> None:
    for status in statuses:
        if status.answered:
            ImportStatus.insert(
                project=tx.project_id, status=status.key, action=status.action
            ).on_conflict(
                conflict_target=[ImportStatus.project, ImportStatus.status],
                preserve=[ImportStatus.action],
            ).execute()
