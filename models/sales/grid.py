"""Working on many drafts at once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from peewee import Function, fn

from models import addresses, paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_in_chunks, write_once
from models.database import db
from models.errors import Conflict, Invalid, Problem
from models.paging import Page
from models.rules import parse_fields
from models.sales import drafts, short_links
from models.tasks import fields, listing, search, selection, tasks
from models.tasks.fields import Draft
from models.tasks.selection import Selection
from models.tasks.states import CANCELED, DRAFT
from models.tasks.tables import AlertRow, TaskRow
from models.tasks.tasks import Task

PAGE_SIZE = listing.PAGE_SIZES[0]
CANCELED_AT_ONCE = 2000
ROW_FIELDS = ("goods", "color", "size", "quantity", "total_price_cap", "ship_to")
SHARED_FIELDS = ("color", "size", "quantity", "total_price_cap")

_HELD = fn.EXISTS(AlertRow.select().where(AlertRow.sale == TaskRow.sale, AlertRow.state == "OPEN"))
# `blocked` is the condition of a partial index.
VIEWS: dict[str, list[Any]] = {
    "all": [],
    "incomplete": [TaskRow.blocked],
    "held": [TaskRow.blocked, _HELD],
}


class Filter(NamedTuple):
    view: str = "all"
    import_id: int | None = None
    keyword: str = ""
    cursor: int | None = None


class Revision(NamedTuple):
    """What was typed on the page."""

    versions: Selection  # Of every draft below.
    rows: Mapping[str, Mapping[str, str]]  # Task id → the cells that were typed in.
    ticked: list[str]
    shared: Mapping[str, str]  # For the ticked: fills blanks, and sets each cap not typed in.
    cancel: bool = False  # Whether to cancel the ticked.


class Saved(NamedTuple):
    changed: int
    completed: list[str]  # The drafts on the page that lacked something, and now do not.
    left_with_link: int


def page(project_id: int, wanted: Filter) -> Page[Task]:
    """Newest first. An import's are in the order of its file, so that its columns can be pasted."""
    if wanted.view == "all" and not wanted.import_id:
        among_all = listing.Filter(wanted.keyword, DRAFT, before=wanted.cursor, by_customer=True)
        return listing.find(project_id, among_all).page
    query = tasks.where(project_id, TaskRow.status == DRAFT, *VIEWS[wanted.view])
    for word in search.words(wanted.keyword):
        query = query.where(Function(db.position, (TaskRow.search_text, word)) > 0)
    if wanted.import_id:
        rest = query.where(TaskRow.import_id == wanted.import_id, TaskRow.id > (wanted.cursor or 0))
        found = tasks.read(rest.order_by(TaskRow.id).limit(PAGE_SIZE + 1))
    else:
        found = tasks.read(paging.newest(query, PAGE_SIZE, wanted.cursor))
    return paging.page_of(found, PAGE_SIZE, newer=wanted.cursor)


def revise(actor: Actor, key: str, revision: Revision) -> Saved:
    """Change every draft on the page, or none."""
    shared = parse_fields({name: fields.RULES[name] for name in SHARED_FIELDS}, revision.shared)

    def change(tx: Write) -> Any:
        chosen = selection.require_drafts(tx.project_id, revision.versions)
        if revision.cancel:  # First, since that is a way to be rid of a twin.
            drafts.cancel_all(tx, [task for task in chosen if task.task_id in revision.ticked])
            chosen = [task for task in chosen if task.task_id not in revision.ticked]
        revised = _as_typed(chosen, revision, shared)
        links = short_links.resolve(tx.project_id, revised)
        changed = {task: new for task, new in revised.items() if new != task.draft}
        _save(tx, changed)
        completed = [
            task.task_id
            for task in chosen
            if fields.lacking(task.draft) and not fields.lacking(revised[task])
        ]
        return len(changed), completed, links

    replay = Replay("drafts.revise", key, revision)
    changed, completed, links = write_once(actor, Role.CLERK, replay, change).result
    further, left = short_links.finish(actor, map(short_links.Resolved._make, links))
    return Saved(changed + further, completed, left)


def cancel_import(actor: Actor, key: str, import_id: int) -> tuple[int, int]:
    """Cancel an import's drafts. Returns their number, and that of tasks already on their way."""
    of_import = tasks.where(actor.project_id, TaskRow.import_id == import_id)
    its_drafts = of_import.where(TaskRow.status == DRAFT)

    def cancel_some(tx: Write) -> int:
        # Held ones first: only an admin may cancel those, and a refusal must change nothing.
        held = tasks.read(its_drafts.where(TaskRow.blocked, _HELD).limit(CANCELED_AT_ONCE))
        others = tasks.read(its_drafts.where(~_HELD).limit(CANCELED_AT_ONCE - len(held)))
        return len(drafts.cancel_all(tx, held + others))

    def finish(tx: Write) -> tuple[int, int]:
        rest = drafts.cancel_all(tx, tasks.read(its_drafts))
        return canceled + len(rest), of_import.where(TaskRow.status != CANCELED).count()

    # The last write takes the key, so that sending again finishes what was interrupted.
    replay, canceled = Replay("import.cancel", key, import_id), 0
    if not replay.earlier(actor) and its_drafts.count() > CANCELED_AT_ONCE:
        canceled = write_in_chunks(actor, Role.CLERK, CANCELED_AT_ONCE, cancel_some)
    canceled, others = write_once(actor, Role.CLERK, replay, finish).result
    return canceled, others


def _as_typed(
    chosen: list[Task], revision: Revision, shared: Mapping[str, Any]
) -> dict[Task, Draft]:
    revised, problems = {}, []
    for task in chosen:
        cells = revision.rows.get(task.task_id, {})
        try:
            draft = fields.parse_draft({**task.draft.as_typed(), **cells})
        except Invalid as refusal:
            problems += [_in_cell(problem, task) for problem in refusal.problems]
            continue
        is_revealed = "ship_to" in cells and not addresses.is_whole(task.ship_to)
        if is_revealed and not addresses.may_be(draft.ship_to, task.ship_to):
            facts = {"reference": task.reference, "shown": task.ship_to}
            problems.append(Problem("address_differs", facts, "ship_to", task.task_id))
        ticked = task.task_id in revision.ticked
        revised[task] = _with_shared(draft, shared, cells) if ticked else draft
    if problems:
        raise Invalid("invalid_fields", problems)
    return revised


def _with_shared(draft: Draft, shared: Mapping[str, Any], cells: Mapping[str, str]) -> Draft:
    replaced = {"total_price_cap"} - cells.keys()
    return draft._replace(
        **{
            name: value
            for name, value in shared.items()
            if value and (name in replaced or not getattr(draft, name))
        }
    )


def _save(tx: Write, changed: Mapping[Task, Draft]) -> None:
    try:
        drafts.revise(tx, changed)
    except Conflict as refusal:
        problems = [
            _in_cell(problem, task, _first_changed(task.draft, new))
            for task, new in changed.items()
            for problem in refusal.problems
            if problem.task_id == task.task_id
        ]
        raise Conflict(refusal.code, problems[:PAGE_SIZE]) from None


def _in_cell(problem: Problem, task: Task, likely: str = "goods") -> Problem:
    """A rule may blame a field that the grid does not show, such as the reference."""
    field = problem.field if problem.field in ROW_FIELDS else likely
    return replace(problem, field=field, task_id=task.task_id)


def _first_changed(old: Draft, new: Draft) -> str:
    return next((n for n in ROW_FIELDS if old.as_typed()[n] != new.as_typed()[n]), "goods")
