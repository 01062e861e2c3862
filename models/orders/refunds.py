"""Refunds that were asked for and received. After a whole one, the sale can be bought again."""

from collections.abc import Mapping

from models import money
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.money import Fen
from models.orders import concerns, details, following, orders, payments
from models.orders.hearing import ASKED
from models.orders.tables import Order
from models.rules import parse_fields


def parse(typed: Mapping[str, str]) -> tuple[Fen, Fen]:
    """What was asked for and what was received, each in all."""
    values = parse_fields(dict.fromkeys(("refund_asked", "refunded"), details.amount), typed)
    return values["refund_asked"] or 0, values["refunded"] or 0


def record(actor: Actor, key: str, order_id: int, version: int, asked: Fen, received: Fen) -> None:

    def change(tx: Write) -> None:
        [order] = orders.as_seen(tx.project_id, {str(order_id): version})
        payments.require_settled([order])
        set_amounts(tx, order, asked, received)

    replay = Replay("order.refund", key, (order_id, version, asked, received))
    write_once(actor, Role.ADMIN, replay, change)


def set_amounts(tx: Write, order: Order, asked: Fen, received: Fen) -> None:
    following.revise(tx, [_answering(tx, order, asked, received)])


def _answering(tx: Write, order: Order, asked: Fen, received: Fen) -> orders.Revision:
    """A larger amount answers the alerts that asked for one."""
    if asked > order.refund_asked or received > order.refunded:
        # Asking for more does not say how much has already been paid back.
        is_told = received > order.refunded or order.record.said.get("refund", [ASKED])[0] == ASKED
        codes = ["listed_lapsed", "refund_closed"]
        concerns.answer(tx, order, "recorded", [*codes, "listed_refund"] if is_told else codes)
    return order, {"refund_asked": asked, "refunded": received}


def write_off(actor: Actor, key: str, selected: Mapping[str, int]) -> Fen:
    """Give up what these orders are still owed, and return how much that was."""
    return _close(actor, Replay("refunds.write_off", key, selected), selected, is_received=False)


def receive(actor: Actor, key: str, selected: Mapping[str, int]) -> money.Fen:
    """Record that all that these orders were owed has come, and return how much that was."""

    return _close(actor, Replay("refunds", key, selected), selected, is_received=True)


def _close(actor: Actor, replay: Replay, selected: Mapping[str, int], is_received: bool) -> Fen:
    def change(tx: Write) -> Fen:
        owing = [order for order in orders.as_seen(tx.project_id, selected) if order.owed]
        payments.require_settled(owing)
        total = sum(order.owed for order in owing)
        amounts = {order: order.refund_asked if is_received else order.refunded for order in owing}
        following.revise(tx, [_answering(tx, order, its, its) for order, its in amounts.items()])
        return total

    return int(write_once(actor, Role.ADMIN, replay, change).result)
