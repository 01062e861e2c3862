"""A goods ID that is typed over a short link goes to every draft that has the link."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from peewee import SQL, ModelSelect, fn

from models.access.actors import Actor, Role
from models.access.writing import Write, write_in_chunks
from models.database import db
from models.errors import Conflict, Problem, Unavailable
from models.sales import drafts
from models.tasks import tasks
from models.tasks.fields import Draft
from models.tasks.states import DRAFT
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task

AT_ONCE = 500


class Resolved(NamedTuple):
    link: str
    goods_id: str
    marketplace: str
    last_row: int  # A repeat of the request must not reach drafts that were added since.

    def given_to(self, draft: Draft) -> Draft:
        return draft._replace(goods_id=self.goods_id, marketplace=self.marketplace, goods_url="")


def resolve(project_id: int, revised: dict[Task, Draft]) -> list[Resolved]:
    """Add to `revised` as many such drafts as one write should take. `finish` does the others."""
    last_row = TaskRow.select(fn.MAX(TaskRow.id)).scalar()
    links: dict[str, Resolved] = {}
    for task, new in revised.items():
        given = Resolved(task.goods_url, new.goods_id, new.marketplace, last_row)
        if task.goods_url and new.goods_id and links.setdefault(given.link, given) != given:
            problem = Problem("link_has_two_ids", field="goods", task_id=task.task_id)
            raise Conflict("invalid_fields", [problem])
    room = AT_ONCE
    for each in links.values():
        found = tasks.read(_drafts_with(project_id, each.link).limit(room))
        room -= len(found)
        for task in (*revised, *found):
            if (new := revised.get(task, task.draft)).goods_url == each.link:
                revised[task] = each.given_to(new)
    return list(links.values())


def finish(actor: Actor, links: Iterable[Resolved]) -> tuple[int, int]:
    """Returns how many more drafts took an ID, and how many keep their link and stay incomplete."""
    changed = left = 0
    for each in links:
        waiting = _drafts_with(actor.project_id, each.link).where(TaskRow.id <= each.last_row)
        rows = list(waiting.select(TaskRow.id).scalars())
        if not rows:
            continue
        changed += _give_to_all(actor, each, iter(rows))
        left += waiting.count()
    return changed, left


def _drafts_with(project_id: int, link: str) -> "ModelSelect[TaskRow]":
    has_link = TaskRow.goods_url != SQL("''")  # The condition of the partial index.
    return tasks.where(project_id, has_link, TaskRow.goods_url == link, TaskRow.status == DRAFT)


def _give_to_all(actor: Actor, resolved: Resolved, rows: Iterator[int]) -> int:
    """Or to as many as a busy database allows."""
    given = []

    def give_some(tx: Write) -> int:
        given.append(_give(tx, resolved, some := list(islice(rows, AT_ONCE))))
        return len(some)

    with suppress(Unavailable):
        write_in_chunks(actor, Role.CLERK, AT_ONCE, give_some)
    return sum(given)


def _give(tx: Write, resolved: Resolved, rows: list[int]) -> int:
    """To those of the drafts that still have the link, and would not become twins."""
    twins: set[str | None] = set()
    while True:
        try:
            with db.atomic():
                revised = {
                    task: resolved.given_to(task.draft)
                    for task in tasks.by_rows(rows)
                    if (task.status, task.goods_url) == (DRAFT, resolved.link)
                    and task.task_id not in twins
                }
                drafts.revise(tx, revised)
                return len(revised)
        except Conflict as refusal:
            if refusal.code != "twin_exists":
                raise
            twins.update(problem.task_id for problem in refusal.problems)
