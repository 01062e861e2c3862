"""What buyers found wrong with goods, and which drafts that stops.

Delisted is about the goods, and sold out about one variant. Too dear is about caps below the price
seen, in that province; and in every province once a second one has reported it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from peewee import SQL

from models import clock, database, provinces
from models.money import Fen
from models.tasks import listing, tasks, wordings
from models.tasks.fields import Draft
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task

KINDS = DELISTED, SOLD_OUT, TOO_DEAR = ("delisted", "sold_out", "price_too_high")

# Written as its partial index is, without a parameter, or the index would go unused.
HELD_UP = TaskRow.trouble != SQL("''")

Goods = tuple[str, str]  # The marketplace and the id.


class Trouble(NamedTuple):
    """A buyer's report, with what had been authorized."""

    id: int
    marketplace: str
    goods_id: str
    kind: str
    color: str
    size: str
    province: str
    quantity: int
    total_price_cap: Fen
    price_seen: Fen | None
    task_row: int
    at: clock.Instant

    @property
    def goods(self) -> Goods:
        return self.marketplace, self.goods_id

    @property
    def least_price(self) -> Fen:
        return max(self.price_seen or 0, self.total_price_cap + 1)

    def is_of_variant(self, color: str, size: str) -> bool:
        pairs = (self.color, color), (self.size, size)
        return all(wordings.option(its) in ("", wordings.option(other)) for its, other in pairs)


def every(project_id: int) -> dict[Goods, list[Trouble]]:
    sql = f"SELECT {', '.join(Trouble._fields)} FROM trouble WHERE project_id = ? ORDER BY id"
    found = defaultdict(list)
    for trouble in map(Trouble._make, database.rows(sql, project_id)):
        found[trouble.goods].append(trouble)
    return dict(found)


def of(project_id: int, goods: Collection[Goods]) -> dict[Goods, list[Trouble]]:
    return {each: its for each, its in every(project_id).items() if each in goods}


def stopping(its: Sequence[Trouble], draft: Draft | Task) -> list[Trouble]:
    """Those of the troubles of a draft's goods that stop it, the gravest first."""
    dear = [each for each in its if each.kind == TOO_DEAR and _is_below(draft, each)]
    reported = {each.province for each in dear}
    if len(reported) == 1 and reported - {"", provinces.of(draft.ship_to)}:
        dear = []
    gone = [each for each in its if each.kind == DELISTED]
    out = [t for t in its if t.kind == SOLD_OUT and t.is_of_variant(draft.color, draft.size)]
    return gone + out + dear


def finder(project_id: int) -> Callable[[Draft], str]:
    """Says what kind of trouble stops a draft, if any."""
    known = every(project_id)

    def kind(draft: Draft) -> str:
        its = known.get((draft.marketplace, draft.goods_id))
        return next((each.kind for each in stopping(its, draft)), "") if its else ""

    return kind


def count_held_up(project_id: int) -> int:
    """Of goods that drafts are waiting for."""
    goods = tasks.where(project_id, HELD_UP).select(TaskRow.marketplace, TaskRow.goods_id)
    return int(goods.distinct().count())


def tasks_for(project_id: int, goods: Goods, status: str) -> list[Task]:
    chunks = listing.chunks(project_id, listing.Filter(keyword=goods[1], status=status))
    return [task for some in chunks for task in some if (task.marketplace, task.goods_id) == goods]


def _is_below(draft: Draft | Task, trouble: Trouble) -> bool:
    cap, quantity = draft.total_price_cap or 0, draft.quantity or 1
    return cap * trouble.quantity < trouble.least_price * quantity
