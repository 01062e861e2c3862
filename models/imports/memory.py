"""The answers that a shop has given about its files, so that each question is asked once."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from models.access.writing import Write, digest
from models.imports import headings
from models.imports.layout import Column, Layout
from models.imports.tables import ImportLayout, ImportStatus
from models.text import to_json


class Last(NamedTuple):
    """Of the last import with the same headings."""

    kind: str
    meanings: Mapping[Column, str | None]  # None where nobody answered.


def key_of(columns: Iterable[Column]) -> str:
    """Moving a column does not change it."""
    return digest([headings.plain(column.heading) for column in _headed(columns)])


def last_import(project_id: int, columns: list[Column]) -> Last | None:
    if not (found := ImportLayout.get_or_none(project=project_id, headings=key_of(columns))):
        return None
    return Last(found.kind, dict(zip(_headed(columns), json.loads(found.meanings), strict=True)))


def remember_layout(tx: Write, layout: Layout) -> None:
    """What was only guessed is guessed again, from that day's cells."""
    if headed := _headed(layout.columns):
        meanings = [each.meaning if each.answered or each.proven else None for each in headed]
        ImportLayout.insert(
            project=tx.project_id,
            headings=key_of(headed),
            kind=layout.kind.name,
            meanings=to_json(meanings),
        ).on_conflict(
            conflict_target=[ImportLayout.project, ImportLayout.headings],
            preserve=[ImportLayout.kind, ImportLayout.meanings],
        ).execute()


def answers(project_id: int) -> dict[str, str]:
    """Those about a single value, by TOPIC:VALUE."""
    stored = ImportStatus.select().where(ImportStatus.project == project_id)
    return {each.status: each.action for each in stored}


def remember_answers(tx: Write, given: Mapping[str, str]) -> None:
    for key, answer in given.items():
        ImportStatus.insert(project=tx.project_id, status=key, action=answer).on_conflict(
            conflict_target=[ImportStatus.project, ImportStatus.status],
            preserve=[ImportStatus.action],
        ).execute()


def _headed(columns: Iterable[Column]) -> list[Column]:
    return sorted((c for c in columns if c.heading), key=lambda c: headings.plain(c.heading))
