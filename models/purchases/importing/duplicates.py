"""Which rows stand for a purchase that is already a task."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from peewee import chunked

from models import clock, database, money, text
from models.access.writing import Write
from models.errors import Problem
from models.purchases import tasks
from models.purchases.fields import Draft
from models.purchases.importing.rows import Row
from models.purchases.states import ABANDONED
from models.purchases.tasks import Task

RECENT = 7 * clock.DAY


class Candidate(NamedTuple):
    """A valid row, with what it is looked up by."""

    row: int
    draft: Draft
    match_key: str | None
    fingerprints: set[str]


class Skip(NamedTuple):
    row: int
    task_id: str
    reason: Problem

    @property
    def differs(self) -> bool:
        return self.reason.code == "duplicate_differs"

    @property
    def is_optional(self) -> bool:
        """Whether the user may have the row imported again."""
        return self.reason.code in ("duplicate_abandoned", "duplicate_recent")


def identity(draft: Draft) -> str:
    """Equal for two rows that stand for the same purchase."""
    if not draft.reference:
        return "\0".join(map(str, draft))
    # Until the goods are filled in, only their titles tell the lines of one order apart.
    named = draft.goods_id or draft.goods_url
    return f"{draft.match_key}\n{'' if named else text.fold(draft.title)}"


def candidates(rows: Sequence[Row], given: Collection[str]) -> list[Candidate]:
    """`given` names fields that the file lacks. It may come again without those values."""
    blanks = {name: Draft._field_defaults[name] for name in given}
    found = []
    for row in rows:
        if draft := row.draft:
            forms = {draft, draft._replace(**blanks)} if blanks else {draft}
            found.append(Candidate(row.number, draft, draft.match_key, {*map(_fingerprint, forms)}))
    return found


def sift(
    project_id: int, offered: Sequence[Candidate], again: bool, now: clock.Instant
) -> tuple[list[Candidate], list[Skip]]:
    """The rows that are new, and why the others are not."""
    known = _known(project_id, offered, now)
    new, skips = [], []
    for row in offered:
        matches = [known[each] for each in row.fingerprints if each in known]
        skip = _skip(row, max(matches, key=_weight)) if matches else None
        if skip and not (again and skip.is_optional):
            skips.append(skip)
        else:
            new.append(row)
    return new, skips


def record(tx: Write, rows: Sequence[Candidate], made: Sequence[Task]) -> None:
    """Keep what each task was at first, since clerks correct drafts."""
    origins = [
        (tx.project_id, fingerprint, tx.now, task.id)
        for row, task in zip(rows, made, strict=True)
        for fingerprint in row.fingerprints
    ]
    database.insert_many("import_origin", ("project_id", "fingerprint", "at", "task_row"), origins)


def _fingerprint(draft: Draft) -> str:
    return hashlib.sha256(identity(draft).encode()).hexdigest()[:32]


def _known(project_id: int, offered: Sequence[Candidate], now: clock.Instant) -> dict[str, Task]:
    """By fingerprint, the task that matches as it was first imported, or as it is now."""
    referenced = [row for row in offered if row.match_key]
    origins = [
        *_origins(project_id, referenced, since=0),
        *_origins(project_id, [row for row in offered if not row.match_key], since=now - RECENT),
    ]
    current = tasks.having("match_key", {row.match_key for row in referenced}, project_id)
    stored = {task.id: task for task in current}
    stored |= tasks.keyed({task_row for _, task_row in origins} - stored.keys())
    matches = [(fingerprint, stored[task_row]) for fingerprint, task_row in origins]
    matches += [(_fingerprint(task.draft), task) for task in current]
    return dict(sorted(matches, key=lambda match: _weight(match[1])))


def _origins(
    project_id: int, rows: Sequence[Candidate], since: clock.Instant
) -> Iterator[tuple[str, int]]:
    for some in chunked({each for row in rows for each in row.fingerprints}, 1000):
        yield from database.rows(
            f"""SELECT fingerprint, task_row FROM import_origin
                WHERE project_id = ? AND fingerprint IN ({database.marks(some)}) AND at > ?""",
            project_id,
            *some,
            since,
        )


def _weight(task: Task) -> tuple[bool, int]:
    """Of several matches, a living task counts before an abandoned one, then the newest."""
    return task.status not in ABANDONED, task.id


def _skip(row: Candidate, task: Task) -> Skip:
    draft, facts = row.draft, {"task": task.task_id, "task_status": task.status}
    if not draft.reference:
        code = "duplicate_recent"
    elif task.status in ABANDONED:
        code = "duplicate_abandoned"
    elif (draft.quantity, draft.total_price_cap) == (task.quantity, task.total_price_cap):
        code = "duplicate"
    else:
        code = "duplicate_differs"
        facts |= {"here": _amounts(draft), "there": _amounts(task.draft)}
    return Skip(row.row, task.task_id, Problem(code, facts))


def _amounts(draft: Draft) -> str:
    cap = f"¥{money.show(draft.total_price_cap)}" if draft.total_price_cap else "—"
    return f"{draft.quantity or '—'} / {cap}"
