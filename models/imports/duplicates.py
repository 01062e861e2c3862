"""Which rows stand for a purchase that is already a task."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from peewee import chunked

from models import clock, database, money, text
from models.access.writing import Write
from models.errors import Problem
from models.imports.rows import Row
from models.tasks import tasks
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED
from models.tasks.tasks import Task

LATELY = 7 * clock.DAY


class Candidate(NamedTuple):
    """A valid row, with what it is looked up by."""

    row: int
    draft: Draft
    match_key: str | None
    fingerprints: set[str]
    unfinished: set[str]  # Those that it had if its colour or size came later.
    exported_as: str  # The task id, in a row of our own export.


class Skip(NamedTuple):
    row: int
    task_id: str
    reason: Problem
    fingerprints: Collection[str] = ()  # To know the row by, once that task has been corrected.

    @property
    def differs(self) -> bool:
        return self.reason.code == "duplicate_differs"

    @property
    def is_optional(self) -> bool:
        """Whether the user may have the row imported again."""
        return self.reason.code in ("duplicate_abandoned", "duplicate_recent", "duplicate_perhaps")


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
            own = {*map(_fingerprint, forms)}
            unfinished = {*map(_fingerprint, _without_variants(draft))} - own
            found.append(
                Candidate(row.number, draft, draft.match_key, own, unfinished, row.exported_as)
            )
    return found


def separate(
    project_id: int, offered: Sequence[Candidate], again: bool, now: clock.Instant
) -> tuple[list[Candidate], list[Skip]]:
    """The rows that are new, and why the others are not."""
    known = _known(project_id, offered, now)
    new, skips = [], []
    for row in offered:
        matches = [known[each] for each in row.fingerprints if each in known]
        skip = _skip(row, max(matches, key=_weight)) if matches else _resembling(row, known)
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


def record_skipped(tx: Write, skips: Sequence[Skip]) -> None:
    """A task that was typed in, or corrected, is now known to have been these rows too."""
    database.execute_many(
        """INSERT INTO import_origin SELECT project_id, ?, created_at, id FROM task
           WHERE project_id = ? AND task_id = ? ON CONFLICT DO NOTHING""",
        [(each, tx.project_id, skip.task_id) for skip in skips for each in skip.fingerprints],
    )


def _fingerprint(draft: Draft) -> str:
    return hashlib.sha256(identity(draft).encode()).hexdigest()[:32]


def _without_variants(draft: Draft) -> list[Draft]:
    if not draft.reference:
        return []
    return [draft._replace(color=""), draft._replace(size=""), draft._replace(color="", size="")]


def _known(project_id: int, offered: Sequence[Candidate], now: clock.Instant) -> dict[str, Task]:
    """By fingerprint, the task that matches as it was first imported, or as it is now."""
    referenced = [row for row in offered if row.match_key]
    origins = [
        *_origins(project_id, referenced, since=0),
        *_origins(project_id, [row for row in offered if not row.match_key], since=now - LATELY),
    ]
    current = tasks.having("match_key", {row.match_key for row in referenced}, project_id)
    current += tasks.by_ids(project_id, (row.exported_as for row in offered if not row.match_key))
    stored = {task.id: task for task in current}
    stored |= tasks.keyed({task_row for _, task_row in origins} - stored.keys())
    matches = [(fingerprint, stored[task_row]) for fingerprint, task_row in origins]
    matches += [(_fingerprint(task.draft), task) for task in current]
    return dict(sorted(matches, key=lambda match: _weight(match[1])))


def _origins(
    project_id: int, rows: Sequence[Candidate], since: clock.Instant
) -> Iterator[tuple[str, int]]:
    wanted = {each for row in rows for each in (*row.fingerprints, *row.unfinished)}
    for some in chunked(wanted, 1000):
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
    known_by = row.fingerprints if draft.reference else ()
    return Skip(row.row, task.task_id, Problem(code, facts), known_by)


def _resembling(row: Candidate, known: Mapping[str, Task]) -> Skip | None:
    """An earlier file may have had this row before its colour or size was filled in."""
    earlier = [known[each] for each in row.unfinished if each in known]
    if not (living := [task for task in earlier if task.status not in ABANDONED]):
        return None
    task = max(living, key=_weight)
    facts = {"task": task.task_id, "task_status": task.status}
    return Skip(row.row, task.task_id, Problem("duplicate_perhaps", facts))


def _amounts(draft: Draft) -> str:
    cap = f"¥{money.show(draft.total_price_cap)}" if draft.total_price_cap else "—"
    return f"{draft.quantity or '—'} / {cap}"
