"""What each column means: the user's word first, then that of last time, then the headings."""

import json
from collections.abc import Iterator, Mapping, Sequence

from models.access.writing import Write, digest, to_json
from models.errors import Invalid, Problem
from models.imports import headings, kinds, recognizing
from models.imports.choices import Choices
from models.imports.headings import IGNORE, QUESTIONS
from models.imports.kind import Kind
from models.imports.layout import Column, Layout
from models.imports.rows import JOINED
from models.imports.tables import ImportLayout
from models.sheets.sheet import Sheet


def find(
    project_id: int, sheet: Sheet, header: int, columns: list[Column], choices: Choices
) -> Layout:
    key, headed = _memory(columns)
    last = ImportLayout.get_or_none(project=project_id, headings=key)
    last_kind, last_meanings = (last.kind, last.meanings) if last else ("", "")
    usual = (
        last_kind
        if last_kind in kinds.TO_BUY
        else recognizing.kind_of(columns, choices.columns.values())
    )
    layout = Layout(kinds.get(choices.kind or usual), header, columns)
    for column in columns:
        column.meaning = layout.kind.by_heading.get(column.plain, IGNORE)
    if last_meanings and layout.kind.name == (last_kind or "purchases"):
        _recall(layout, headed, json.loads(last_meanings), only_answers=bool(last_kind))
    _obey(layout, choices.columns)
    _keep_the_best(layout)
    layout.kind.examine(layout)
    for column in layout.unanswered:
        if column.is_open and not column.samples:
            column.meaning = IGNORE
        elif column.is_read and column.samples and column.index in sheet.hidden_columns:
            column.meaning = "hidden_column"
    return layout


def questions(layout: Layout) -> Iterator[Problem]:
    """What the user must settle about the columns before anything is imported."""
    kind = layout.kind
    if not any(map(layout.filling, kind.needs)):
        yield Problem("no_needed_column", {"fields": kind.needs})
    for column in layout.columns:
        if column.meaning in QUESTIONS:
            yield Problem(column.meaning, {"column": column.name})
    several = {*JOINED, "goods", *(kind.statuses.known if kind.statuses else ())}
    for field in dict.fromkeys(f for column in layout.columns for f in kind.fills(column.meaning)):
        if len(rivals := layout.filling(field)) > 1 and field not in several:
            names = ", ".join(column.name for column in rivals)
            yield Problem("two_columns", {"columns": names, "fields": [field]})


def remember(tx: Write, layout: Layout) -> None:
    """Only answers are kept. What was guessed is guessed again, from that day's cells."""
    key, headed = _memory(layout.columns)
    if headed:
        answers = to_json([column.meaning if column.answered else None for column in headed])
        ImportLayout.insert(
            project=tx.project_id, headings=key, kind=layout.kind.name, meanings=answers
        ).on_conflict(
            conflict_target=[ImportLayout.project, ImportLayout.headings],
            preserve=[ImportLayout.kind, ImportLayout.meanings],
        ).execute()


def _memory(columns: list[Column]) -> tuple[str, list[Column]]:
    """The headed columns, sorted, and a key for them. Moving a column changes neither."""
    headed = sorted((column for column in columns if column.heading), key=lambda c: c.plain)
    return digest([column.plain for column in headed]), headed


def _recall(
    layout: Layout, headed: list[Column], meanings: Sequence[str | None], only_answers: bool
) -> None:
    for column, meaning in zip(headed, meanings, strict=True):
        # A record with no kind has every column, and "ignore" for those that nobody looked at.
        unseen = meaning == IGNORE and not (only_answers or recognizing.shapes_a_purchase(column))
        if meaning in layout.kind.meanings and not unseen:
            layout.remembered |= meaning != column.meaning
            column.meaning, column.answered = meaning or IGNORE, True


def _obey(layout: Layout, chosen: Mapping[str, str]) -> None:
    for name, meaning in chosen.items():
        for column in _named(layout, name):
            column.meaning, column.answered = _checked(layout.kind, column, meaning), True


def _keep_the_best(layout: Layout) -> None:
    """An export has several amounts, say. The choice is the same each day, whichever are blank."""
    order = {heading: place for place, heading in enumerate(layout.kind.by_heading)}
    for meaning in layout.kind.ranked:
        rivals = layout.meaning(meaning)
        for column in sorted(rivals, key=lambda c: -1 if c.answered else order[c.plain])[1:]:
            if not column.answered:
                column.meaning = IGNORE


def _named(layout: Layout, name: str) -> list[Column]:
    by_letter = [column for column in layout.columns if name.upper() == f"@{column.letter}"]
    wanted = headings.plain(name)
    by_heading = [column for column in layout.columns if column.heading and column.plain == wanted]
    if not (by_letter or by_heading):
        names = ", ".join(column.name for column in layout.columns)
        raise Invalid("no_such_column", name=name, columns=names)
    return by_letter or by_heading


def _checked(kind: Kind, column: Column, meaning: str) -> str:
    if meaning not in kind.meanings:
        raise Invalid("no_such_meaning", name=meaning, meanings=", ".join(kind.meanings))
    # To call an after-sales column a status is true, and must not change what its values mean.
    usual = kind.by_heading.get(column.plain, "")
    if kind.statuses and meaning == kind.statuses.main and usual in kind.statuses.known:
        return usual
    return meaning
