"""Which authorizations a buyer gets next: the most urgent, and of those the oldest."""

from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_

from peewee import SQL, Expression, ModelSelect, fn

from models import addresses, clock, database
from models.access.writing import Write, digest
from models.buying.tables import Attempt, Authorization
from models.tasks import goods
from models.tasks.tasks import Task

MOST_IN_A_CART = 10
_URGENT_WITHIN = clock.DAY
# Written as the partial indexes are, without a parameter.
_ACTIVE = Authorization.status == SQL("'ACTIVE'")


def note_carts(authorized: Iterable[Task]) -> None:
    """`cart` is equal for tasks that one order can hold. Pinduoduo has no cart."""
    carts = [
        (digest([task.marketplace, addresses.key(task.ship_to)])[:16], task.id)
        for task in authorized
        if task.marketplace != goods.PINDUODUO and task.ship_to
    ]
    sql = "UPDATE task_authorization SET cart = ? WHERE task_row = ? AND status = 'ACTIVE'"
    database.execute_many(sql, carts)


def for_device(tx: Write, marketplaces: Collection[str]) -> list[Authorization]:
    """One, on a marketplace that the device can drive."""
    return _first(_free(tx), marketplaces)


def for_person(tx: Write, buyer_key: str, last: Attempt | None) -> list[Authorization]:
    """One, and the others of its cart.

    More of the goods just ordered come first, as their page is still open, unless something more
    urgent is due within a day. What the buyer has put back comes last, in the order in which they
    put it back.
    """
    put_back = _attempts((Attempt.outcome == "put_back") & (Attempt.buyer_key == buyer_key))
    among = _free(tx).where(~fn.EXISTS(put_back))
    if not (found := _first(among, goods.MARKETPLACES)):
        among = _free(tx)
        found = list(among.order_by(put_back.select(fn.MAX(Attempt.id))).limit(1))
    elif last and last.outcome == "ordered":
        ordered, soonest = last.authorization, found[0].due_at
        same_goods = among.where(Authorization.goods_id == ordered.goods_id)
        for each in _first(same_goods, [ordered.marketplace]):
            if each.due_at == soonest or soonest > tx.now + _URGENT_WITHIN:
                found = [each]
    if found and (first := found[0]).cart:
        others = among.where(Authorization.cart == first.cart, Authorization.id != first.id)
        found.extend(_in_turn(others, MOST_IN_A_CART - 1))
    return found


def _free(tx: Write) -> "ModelSelect[Authorization]":
    return Authorization.select().where(
        Authorization.project == tx.project_id,
        _ACTIVE,
        Authorization.expires_at + 0 > tx.now,  # "+ 0" keeps the planner on the queue's indexes.
        ~fn.EXISTS(_attempts(Attempt.outcome.is_null())),
    )


def _attempts(condition: Expression) -> "ModelSelect[Attempt]":
    """Attempts at the outer query's authorization, found through the index on their task."""
    return Attempt.select(Attempt.id).where(
        Attempt.task == Authorization.task, Attempt.authorization == Authorization.id, condition
    )


def _first(
    among: "ModelSelect[Authorization]", marketplaces: Collection[str]
) -> list[Authorization]:
    """Each marketplace has a queue of its own, so a long one is never read to get at another."""
    ids = among.select(Authorization.id)
    heads = [_in_turn(ids.where(Authorization.marketplace == name), 1) for name in marketplaces]
    is_a_head = reduce(or_, [Authorization.id == head for head in heads])
    return list(_in_turn(Authorization.select().where(is_a_head), 1))


def _in_turn(query: "ModelSelect[Authorization]", most: int) -> "ModelSelect[Authorization]":
    return query.order_by(Authorization.due_at, Authorization.id).limit(most)
