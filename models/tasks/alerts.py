"""Alerts: whatever needs a person. An open one stops its sale, and keeps its order unpaid."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from models import database
from models.access.writing import Write
from models.chunks import chunked
from models.clock import Instant
from models.tasks.tasks import Task
from models.text import to_json

OPEN = "OPEN"
ASLEEP = "ASLEEP"  # Its sale has no live task. It opens again if the sale gets one.
ANSWERED = "ANSWERED"  # The answer stands until the facts change.
OVER = "OVER"


@dataclass(eq=False, slots=True)
class Alert:
    code: str
    sale_id: int
    facts: dict[str, Any] = field(default_factory=dict)  # No address or note: they are not erased.
    task_row: int | None = None  # Without one, it is about every task of its sale.
    order_id: int | None = None
    other_id: int | None = None  # The earlier sale that its own may be. That one waits too.
    state: str = OPEN
    answer: str = ""
    answered_by: str = ""
    answered_at: Instant | None = None
    created_at: Instant = 0
    id: int = 0
    stored_state: str = ""

    @property
    def is_open(self) -> bool:
        return self.state == OPEN

    @property
    def subject(self) -> tuple[object, ...]:
        return self.code, self.sale_id, self.task_row, self.order_id

    def stops(self, task_row: int | None) -> bool:
        return self.state == OPEN and self.task_row in (None, task_row)

    def give(self, tx: Write, answer: str) -> None:
        self.state, self.answer = ANSWERED, answer
        self.answered_by, self.answered_at = tx.actor.name, tx.now


_COLUMNS = (
    *("code", "sale_id", "facts", "task_row", "order_id", "other_id", "state"),
    *("answer", "answered_by", "answered_at", "created_at"),
)
_plain_values = attrgetter(*_COLUMNS[3:-1])
_SELECT = f"SELECT {', '.join(_COLUMNS)}, id, state FROM alert WHERE"


def update(known: list[Alert], raised: Iterable[Alert], ending: Iterable[Alert] = ()) -> None:
    """Add to `known` what is raised, unless it is there with the same facts.

    Those in `ending` are over unless they are raised again. Nothing is written until `save`.
    """
    standing = {each.subject: each for each in known if each.state != OVER}
    gone = set(ending)
    for alert in raised:
        if (earlier := standing.get(alert.subject)) and earlier.facts == alert.facts:
            gone.discard(earlier)
        else:
            gone.update([earlier] if earlier else [])
            known.append(alert)
    for alert in gone:
        alert.state = OVER


def save(tx: Write, some: Iterable[Alert]) -> None:
    changed = [each for each in dict.fromkeys(some) if each.state != each.stored_state]
    database.execute_many(
        "UPDATE alert SET state = ?, answer = ?, answered_by = ?, answered_at = ? WHERE id = ?",
        [(a.state, a.answer, a.answered_by, a.answered_at, a.id) for a in changed if a.id],
    )
    new = [
        (tx.project_id, a.code, a.sale_id, to_json(a.facts), *_plain_values(a), tx.now)
        for a in changed
        if not a.id and a.state != OVER
    ]
    database.insert_many("alert", ("project_id", *_COLUMNS), new)
    for alert in changed:
        alert.stored_state = alert.state


def select(condition: str, *params: Any) -> list[Alert]:
    return list(_made(database.rows(f"{_SELECT} {condition}", *params)))


def answered(sale_id: int) -> list[Alert]:
    """Newest first."""
    return select("sale_id = ? AND answer <> '' ORDER BY id DESC", sale_id)


def among(column: str, values: Iterable[int]) -> Iterator[Alert]:
    """`column` may have conditions before it."""
    return _made(database.rows_among(f"{_SELECT} {column} IN ({{}})", values))


def of_sales(ids: Collection[int], states: str = "state <> 'OVER'") -> dict[int, list[Alert]]:
    """By sale. One that makes an earlier sale wait is listed under both."""
    every: dict[int, Alert] = {}
    for some in chunked(ids, 1000):
        wanted = f"IN ({database.marks(some)}) AND {states}"
        both = select(f"sale_id {wanted} UNION ALL {_SELECT} other_id {wanted}", *some, *some)
        every |= {alert.id: alert for alert in both}
    found: dict[int, list[Alert]] = {}
    for _, alert in sorted(every.items()):
        for sale_id in filter(None, (alert.sale_id, alert.other_id)):
            found.setdefault(sale_id, []).append(alert)
    return found


def stopping(some: Sequence[Task]) -> dict[int, list[Alert]]:
    """The open alerts of the tasks that have any, by task row."""
    of_sale = of_sales({task.sale_id for task in some}, "state = 'OPEN'")
    return {
        task.id: its
        for task in some
        if task.sale_id in of_sale
        and (its := [each for each in of_sale[task.sale_id] if each.stops(task.id)])
    }


def _made(rows: Iterable[Any]) -> Iterator[Alert]:
    for code, sale_id, facts, *rest in rows:
        yield Alert(code, sale_id, json.loads(facts), *rest)
