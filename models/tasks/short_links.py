"""A goods ID that is typed over a short link goes to every draft that has the link."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from models import database, threads
from models.access.actors import Actor, Role
from models.access.writing import write
from models.errors import Conflict, Problem, Unavailable
from models.tasks import drafts, tasks
from models.tasks.fields import Draft
from models.tasks.states import DRAFT
from models.tasks.tasks import Task

AT_ONCE = 500

_WITH_LINK = "task WHERE project_id = ? AND goods_url = ? AND goods_url <> '' AND status = ?"


class Resolved(NamedTuple):
    link: str
    goods_id: str
    marketplace: str
    last_row: int  # A repeat of the request must not reach drafts that were added since.

    def given_to(self, draft: Draft) -> Draft:
        return draft._replace(goods_id=self.goods_id, marketplace=self.marketplace, goods_url="")


def resolve(project_id: int, revised: dict[Task, Draft]) -> list[Resolved]:
    """Add to `revised` as many such drafts as one write should take. `finish` does the others."""
    last_row = database.value("SELECT max(id) FROM task")
    links: dict[str, Resolved] = {}
    for task, new in revised.items():
        given = Resolved(task.goods_url, new.goods_id, new.marketplace, last_row)
        if task.goods_url and new.goods_id and links.setdefault(given.link, given) != given:
            problem = Problem("link_has_two_ids", field="goods", task_id=task.task_id)
            raise Conflict("invalid_fields", [problem])
    room = AT_ONCE
    for each in links.values():
        found = tasks.select(f"{_WITH_LINK} LIMIT ?", project_id, each.link, DRAFT, room)
        room -= len(found)
        for task in (*revised, *found):
            if (new := revised.get(task, task.draft)).goods_url == each.link:
                revised[task] = each.given_to(new)
    return list(links.values())


def finish(actor: Actor, links: Iterable[Resolved]) -> tuple[int, int]:
    """Returns how many more drafts took an ID, and how many keep their link and stay incomplete."""
    changed = left = 0
    for each in links:
        scope = (actor.project_id, each.link, DRAFT, each.last_row)
        rows = [row for (row,) in database.rows(f"SELECT id FROM {_WITH_LINK} AND id <= ?", *scope)]
        if not rows:
            continue
        with suppress(Unavailable), threads.aside():
            for start in range(0, len(rows), AT_ONCE):
                database.let_others_write()
                changed += _give(actor, each, rows[start : start + AT_ONCE])
        left += database.value(f"SELECT count(*) FROM {_WITH_LINK} AND id <= ?", *scope)
    return changed, left


def _give(actor: Actor, resolved: Resolved, rows: list[int]) -> int:
    """To those of the drafts that still have the link, and would not become twins."""
    twins: set[str | None] = set()
    while True:
        try:
            with write(actor, Role.CLERK) as tx:
                revised = {
                    task: resolved.given_to(task.draft)
                    for task in tasks.by_rows(rows)
                    if (task.status, task.goods_url) == (DRAFT, resolved.link)
                    and task.task_id not in twins
                }
                return len(drafts.revise(tx, revised))
        except Conflict as refusal:
            if refusal.code != "twin_exists":
                raise
            twins.update(problem.task_id for problem in refusal.problems)
