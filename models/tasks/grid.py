"""Working on many drafts at once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from models import database, paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.paging import Page
from models.rules import parse_fields
from models.tasks import drafts, fields, selection, tasks
from models.tasks.fields import Draft
from models.tasks.selection import Selection
from models.tasks.states import CANCELED, DRAFT
from models.tasks.tasks import Task

PAGE_SIZE = 50
ROW_FIELDS = ("goods", "color", "size", "quantity", "total_price_cap")
SHARED_FIELDS = ("color", "size", "quantity", "total_price_cap")

# Each condition is word for word that of a partial index.
VIEWS = {
    "all": "TRUE",
    "incomplete": "blocked",
    "held": "held",
}


class Revision(NamedTuple):
    """What was typed on the page."""

    versions: Selection  # Of every draft below.
    rows: Mapping[str, Mapping[str, str]]  # Task id → its own cells.
    ticked: list[str]
    shared: Mapping[str, str]  # For the ticked: fills their blanks, and replaces their caps.


def page(project_id: int, view: str, import_id: int | None, before: int | None) -> Page[Task]:
    of_import = "" if import_id is None else f"AND import_id = {import_id:d}"
    found = tasks.select(
        f"""task WHERE project_id = ? AND status = ? AND ({VIEWS[view]}) {of_import} AND id < ?
            ORDER BY id DESC LIMIT {PAGE_SIZE + 1}""",
        project_id,
        DRAFT,
        before or paging.LAST_ROW,
    )
    return paging.page_of(found, PAGE_SIZE, newer=before)


def revise(actor: Actor, key: str, revision: Revision) -> int:
    """Change every draft or none, and return how many changed."""
    shared = parse_fields({name: fields.RULES[name] for name in SHARED_FIELDS}, revision.shared)

    def change(tx: Write) -> int:
        revised = _own_cells(selection.require_drafts(tx.project_id, revision.versions), revision)
        for task in revised:
            if task.task_id in revision.ticked:
                revised[task] = _with_shared(revised[task], shared)
        _resolve_short_links(tx.project_id, revised)
        return len(
            drafts.revise(tx, {task: new for task, new in revised.items() if new != task.draft})
        )

    replay = Replay("drafts.revise", key, revision)
    return int(write_once(actor, Role.CLERK, replay, change).result)


def cancel_import(actor: Actor, key: str, import_id: int) -> tuple[int, int]:
    """Cancel an import's drafts. Returns their number, and that of tasks already on their way."""

    def change(tx: Write) -> tuple[int, int]:
        of_import = "task WHERE project_id = ? AND import_id = ?"
        left = tasks.select(f"{of_import} AND status = ?", tx.project_id, import_id, DRAFT)
        drafts.cancel_all(tx, left)
        sql = f"SELECT count(*) FROM {of_import} AND status <> ?"
        return len(left), database.value(sql, tx.project_id, import_id, CANCELED)

    replay = Replay("import.cancel", key, import_id)
    canceled, others = write_once(actor, Role.CLERK, replay, change).result
    return canceled, others


def _own_cells(chosen: list[Task], revision: Revision) -> dict[Task, Draft]:
    revised, problems = {}, []
    for task in chosen:
        try:
            cells = revision.rows.get(task.task_id, {})
            revised[task] = fields.parse_draft({**task.draft.as_typed(), **cells})
        except Invalid as refusal:
            problems += [Problem(p.code, p.facts, p.field, task.task_id) for p in refusal.problems]
    if problems:
        raise Invalid("invalid_fields", problems)
    return revised


def _with_shared(draft: Draft, shared: Mapping[str, Any]) -> Draft:
    return draft._replace(
        **{
            name: value
            for name, value in shared.items()
            if value and (name == "total_price_cap" or not getattr(draft, name))
        }
    )


def _resolve_short_links(project_id: int, revised: dict[Task, Draft]) -> None:
    """A goods_id given for a short link goes to every draft that has the link."""
    resolved: dict[str, str] = {}
    for task, new in revised.items():
        given = task.goods_url and new.goods_id
        if given and resolved.setdefault(task.goods_url, new.goods_id) != new.goods_id:
            problem = Problem("link_has_two_ids", field="goods", task_id=task.task_id)
            raise Conflict("invalid_fields", [problem])
    for link, goods_id in resolved.items():
        same_link = "task WHERE project_id = ? AND goods_url = ? AND goods_url <> '' AND status = ?"
        for task in tasks.select(same_link, project_id, link, DRAFT):
            if (new := revised.get(task, task.draft)).goods_url == link:
                revised[task] = new._replace(goods_id=goods_id, goods_url="")
