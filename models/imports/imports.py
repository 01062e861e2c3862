"""Importing a plan, and the record of each import."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from peewee import BigIntegerField, IntegerField, TextField

from models import clock, money
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, to_json, write_once
from models.database import Numbered
from models.errors import Invalid, NotFound, Problem
from models.imports import columns, duplicates, time_limit, uploads
from models.imports.duplicates import Candidate, Skip
from models.imports.planning import Plan
from models.tasks import store

LISTED = 20
SKIPS_KEPT = 200


class Import(Numbered):
    project_id = BigIntegerField()
    created_by = TextField()
    created_at = BigIntegerField()
    name = TextField()
    created = IntegerField()
    skipped = IntegerField()
    left_out = IntegerField()
    total_price_cap = BigIntegerField()
    skips = TextField()

    class Meta:
        table_name = "task_import"

    def first_skips(self) -> list[Skip]:
        kept = json.loads(self.skips)
        return [Skip(row, task_id, Problem(code, facts)) for row, task_id, code, facts in kept]


class Outcome(NamedTuple):
    new: list[Candidate]
    skips: list[Skip]

    @property
    def total_price_cap(self) -> money.Fen:
        return sum(row.draft.total_price_cap or 0 for row in self.new)


def expected_outcome(project_id: int, plan: Plan) -> Outcome:
    """What importing would do at this moment."""
    offered = duplicates.candidates(plan.rows, plan.choices.values)
    return Outcome(*duplicates.separate(project_id, offered, plan.choices.again, clock.now()))


def require_ready(plan: Plan, skip_invalid: bool) -> None:
    if plan.questions:
        raise Invalid("import_unsettled")
    if plan.invalid and not skip_invalid:
        raise Invalid("invalid_rows", count=len(plan.invalid))


def replay_of(key: str, plan_digest: str) -> Replay:
    return Replay("import", key, plan_digest)


def run(
    actor: Actor,
    replay: Replay,
    name: str,
    plan: Plan,
    *,
    skip_invalid: bool,
    upload: str = "",
    left_out: bytes = b"",
) -> tuple[Import, Outcome]:
    """Add every new row as a draft, or none. Of an upload, only the rows left out are kept."""
    require_ready(plan, skip_invalid)
    expected = expected_outcome(actor.project_id, plan)
    prepared = {row.row: store.prepare(row.draft) for row in expected.new}
    outcome = Outcome([], [])

    def change(tx: Write) -> int:
        nonlocal outcome
        limit = time_limit.TimeLimit()
        # Whether a row is new is decided here. One that was already a task has stayed one.
        new, late = duplicates.separate(tx.project_id, expected.new, plan.choices.again, tx.now)
        outcome = Outcome(new, sorted([*expected.skips, *late]))
        record = Import.create(
            project_id=tx.project_id,
            created_by=actor.name,
            created_at=tx.now,
            name=name,
            created=len(new),
            skipped=len(outcome.skips),
            left_out=len(plan.invalid),
            total_price_cap=outcome.total_price_cap,
            skips=_to_keep(outcome.skips),
        )
        for piece in limit.pieces(new):
            made = store.insert(
                tx,
                [prepared[row.row] for row in piece],
                import_id=record.id,
                action="task.imported",
                import_number=record.id,
            )
            duplicates.record(tx, piece, made)
        for skips in limit.pieces(outcome.skips):
            duplicates.record_skipped(tx, skips)
        columns.remember(tx, plan.layout)
        if upload:
            uploads.remove(tx, upload)
        if left_out:
            uploads.keep_left_out(tx, record.id, left_out)
        return record.id

    record = get(actor.project_id, write_once(actor, Role.CLERK, replay, change).result)
    time_limit.refresh_statistics(record.created)
    return record, outcome


def get(project_id: int, import_id: int) -> Import:
    if found := Import.get_or_none(project_id=project_id, id=import_id):
        return found
    raise NotFound("not_found")


def recent(project_id: int) -> list[Import]:
    of_project = Import.select().where(Import.project_id == project_id)
    return list(of_project.order_by(Import.id.desc()).limit(LISTED))


def _to_keep(skips: Sequence[Skip]) -> str:
    notable = sorted(skips, key=lambda skip: not skip.differs)[:SKIPS_KEPT]
    return to_json([(row, task_id, why.code, why.facts) for row, task_id, why, _ in notable])
