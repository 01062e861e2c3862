"""Refunds that were asked for and received. After a whole one, the sale can be bought again."""

from collections.abc import Mapping

from models import money
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.money import Fen
from models.orders import details, following, orders, payments
from models.rules import parse_fields


def parse(typed: Mapping[str, str]) -> tuple[Fen, Fen]:
    """What was asked for and what was received, each in all."""
    values = parse_fields(dict.fromkeys(("refund_asked", "refunded"), details.amount), typed)
    return values["refund_asked"] or 0, values["refunded"] or 0


def record(actor: Actor, key: str, order_id: int, version: int, asked: Fen, received: Fen) -> None:

    def change(tx: Write) -> None:
        [order] = orders.as_seen(tx.project_id, {str(order_id): version})
        payments.require_settled([order])
        following.revise(tx, [(order, {"refund_asked": asked, "refunded": received})])

    replay = Replay("order.refund", key, (order_id, version, asked, received))
    write_once(actor, Role.ADMIN, replay, change)


def receive(actor: Actor, key: str, selected: Mapping[str, int]) -> money.Fen:
    """Record that all that these orders were owed has come, and return how much that was."""

    def change(tx: Write) -> Fen:
        owing = [order for order in orders.as_seen(tx.project_id, selected) if order.owed]
        payments.require_settled(owing)
        total = sum(order.owed for order in owing)
        following.revise(tx, [(order, {"refunded": order.refund_asked}) for order in owing])
        return total

    return int(write_once(actor, Role.ADMIN, Replay("refunds", key, selected), change).result)
