"""Importing a plan, and the record of each import."""

import json
from collections.abc import Sequence

from peewee import BigIntegerField, IntegerField, TextField

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, to_json, write_once
from models.database import Numbered
from models.errors import Invalid, NotFound, Problem
from models.imports import columns, time_limit, uploads
from models.imports.offers import Exported, Offer
from models.imports.outcome import Kind, Outcome, Verdict
from models.imports.planning import Plan
from models.tasks.fields import Draft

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

    def first_skips(self) -> list[Verdict]:
        kept = json.loads(self.skips)
        return [
            Verdict(row, Kind.KNOWN, Draft(), Problem(code, facts), task_id)
            for row, task_id, code, facts in kept
        ]


def expected_outcome(project_id: int, plan: Plan) -> Outcome:
    offers = [
        Offer(
            row.number,
            row.draft,
            exported=Exported(row.exported_as) if row.exported_as else None,
            given=plan.choices.values,
        )
        for row in plan.rows
        if row.draft
    ]
    return Outcome(project_id, offers, {each.row for each in offers if plan.choices.again})


def skips(outcome: Outcome) -> list[Verdict]:
    return [each for each in outcome.verdicts if not each.makes_a_task]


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
    outcome = expected_outcome(actor.project_id, plan)
    outcome.work.prepare()

    def change(tx: Write) -> int:
        nonlocal outcome
        figures = {"created": 0, "skipped": 0, "total_price_cap": 0, "skips": "[]"}
        record = Import.create(
            project_id=tx.project_id,
            created_by=actor.name,
            created_at=tx.now,
            name=name,
            left_out=len(plan.invalid),
            **figures,
        )
        outcome = outcome.apply(tx, record.id)
        record.created, record.total_price_cap = len(outcome.new), outcome.total_price_cap
        record.skipped, record.skips = len(skips(outcome)), _to_keep(skips(outcome))
        record.save()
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


def _to_keep(skips: Sequence[Verdict]) -> str:
    notable = sorted(skips, key=lambda skip: skip.kind == Kind.KNOWN)[:SKIPS_KEPT]
    return to_json([(v.row, v.task_id, v.why.code, v.why.facts) for v in notable if v.why])
