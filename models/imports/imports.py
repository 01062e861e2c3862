"""Applying a plan, and the record of each import."""

import json
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from peewee import ModelSelect

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.database import db
from models.errors import Invalid, NotFound, Problem
from models.imports import memory, preview, uploads
from models.imports.effects import Effect, Report
from models.imports.plan import Plan
from models.imports.tables import Import
from models.paging import Page
from models.tasks import indexing
from models.text import to_json

LISTED = 20

_MANY = 1000
_PRIVATE = ("ship_to", "note")


class Kept(NamedTuple):
    """What a row did, as the result page shows it."""

    id: int  # The row's number.
    effect: str
    task_id: str
    about: str  # Enough to recognise it by.
    reasons: list[Problem]


def require_ready(plan: Plan, skip_invalid: bool) -> None:
    if plan.questions or plan.proposals:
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
    to_mend: bytes = b"",
) -> tuple[Import, Report]:
    """Do what every row asks, or nothing. Of an upload, only the rows to mend are kept."""
    require_ready(plan, skip_invalid)
    decision = preview.decide(actor, plan)
    decision.prepare()
    report = decision.expected
    summary = _summary(plan, report)

    def change(tx: Write) -> int:
        nonlocal report
        record = Import.create(
            project=tx.project_id,
            created_by=actor.name,
            created_at=tx.now,
            name=name,
            kind=plan.kind.name,
        )
        report = decision.apply(tx, record.id)
        done = summary if report is decision.expected else _summary(plan, report)
        Import.update(done).where(Import.id == record.id).execute()
        if not report.drafts:  # Otherwise each draft's event names the import.
            tx.audit("import.recorded", import_number=record.id)
        _forget_unlisted(tx.project_id)
        memory.remember_layout(tx, plan.layout)
        memory.remember_answers(tx, plan.answers | plan.stores.answers(tx.project_id))
        if upload:
            uploads.remove(tx, upload)
        if to_mend:
            uploads.keep_left_out(tx, record.id, to_mend)
        return record.id

    number = write_once(actor, Role.CLERK, replay, change).result
    if report.drafts >= _MANY:
        with suppress(*db.faults):  # The import has succeeded, whatever happens here.
            indexing.catch_up()
            # The next import's look-ups must not be planned as if these rows were not there.
            db.analyze("task", "sale", "sale_key", "reserved_task_id")
    return get(actor.project_id, number), report


def get(project_id: int, import_id: int) -> Import:
    for found in _records(project_id).where(Import.id == import_id):
        return found
    raise NotFound("not_found")


def recent(project_id: int) -> list[Import]:
    return list(_records(project_id).order_by(Import.id.desc()).limit(LISTED))


def rows_of(record: Import, start: int, codes: Container[str]) -> Page[Kept]:
    """The most pressing first. Only reasons in `codes` are given: an older version had others."""
    every = json.loads(Import.select(Import.effects).where(Import.id == record.id).scalar())
    shown = [
        Kept(row, effect, task_id, about, [Problem(*each) for each in reasons if each[0] in codes])
        for row, effect, task_id, about, reasons in every[start : start + preview.PAGE_SIZE]
    ]
    return preview.page_of(shown, start, len(every))


def _records(project_id: int) -> "ModelSelect[Import]":
    light = (field for field in Import._meta.sorted_fields if field is not Import.effects)
    return Import.select(*light).where(Import.project == project_id)


def _summary(plan: Plan, report: Report) -> dict[str, object]:
    effects = preview.effects(plan, report)
    counts = Counter(effect.name for effect in effects)
    left_out = counts[preview.ERROR] + counts[preview.LEFT_OUT]
    return {
        "created": report.drafts,
        "total_price_cap": report.total_price_cap,
        "skipped": len(report.effects) - report.drafts,
        "left_out": left_out,
        "counts": to_json(counts),
        "effects": to_json(list(_to_keep(plan, effects))),
    }


def _to_keep(plan: Plan, effects: Sequence[Effect]) -> Iterable[object]:
    """No address and no note is kept here, where erasing would not reach it."""
    rows = {row.number: row for row in (*plan.rows, *plan.left_out)}
    naming = ("order_number", "reference", "title", "title_variant", "sold_variant")
    for number, name, reasons, task_id, *_ in effects:
        typed = rows[number].typed if number in rows else {}
        about = " ".join(typed[each][:60] for each in naming if each in typed)
        yield number, name, task_id, about, [_without_private(reason) for reason in reasons]


def _without_private(reason: Problem) -> tuple[object, ...]:
    facts = {**reason.facts, "value": "…"} if reason.field in _PRIVATE else reason.facts
    return reason.code, facts, reason.field


def _forget_unlisted(project_id: int) -> None:
    newest = Import.select(Import.id).where(Import.project == project_id).order_by(Import.id.desc())
    if unlisted := newest.offset(LISTED).limit(1).scalar():
        Import.update(effects="[]").where(Import.id == unlisted).execute()
