"""Sending a sale again, or exchanging it: one more purchase, authorized like any other."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from models import text
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Problem
from models.products import catalog, variants
from models.products.catalog import Catalog, Named
from models.rules import Rule, parse_fields, required
from models.sales import following, hearing, stored
from models.sales.rows import EXCHANGE
from models.sales.stored import StoredSale
from models.tasks import fields, tasks
from models.tasks.states import ABANDONED, PAID
from models.tasks.tasks import Task

_ANSWERED_BY_IT = {"exchange_asked", "unbought", "own_stock"}


class Again(NamedTuple):
    quantity: int
    sold_variant: str = ""  # For an exchange.


def parse(typed: Mapping[str, str], is_exchange: bool) -> Again:
    rules: dict[str, Rule] = {"quantity": required(fields.quantity)}
    rules |= {"sold_variant": required(partial(text.label, limit=200))} if is_exchange else {}
    return Again(**parse_fields(rules, typed))


def is_possible(sale: StoredSale) -> bool:
    """Something was sent or is on its way, and all that was bought is paid and beyond question."""
    is_sent = sale.living or sale.record.said.get("is_shipped")
    is_quiet = all(task.status in (PAID, *ABANDONED) for task in sale.tasks)
    # An order's own alerts outlive a reshipment. The sale's would end with it, unanswered.
    asked = {each.code for each in sale.alerts if each.is_open and not each.order_id}
    return bool(is_sent) and is_quiet and not (asked - _ANSWERED_BY_IT or sale.is_canceled)


def add(actor: Actor, key: str, task_id: str, round_: int, again: Again) -> Task:
    """`round_` is the sale's as it was seen. Returns the new draft."""

    def change(tx: Write) -> int:
        task = tasks.get(tx.project_id, task_id)
        loaded = stored.load([task.sale_id])
        sale = loaded[task.sale_id]
        if sale.round != round_ or not is_possible(sale):
            raise Conflict("tasks_changed", [Problem("cannot_send_again", task_id=task_id)])
        earlier, sale.again = sale.again, {"round": round_ + 1}
        sale.again["wish"] = earlier.get("wish", {}) | {"quantity": again.quantity}
        if (wish := sale.wish).total_price_cap and wish.quantity:  # It was for all the units.
            cap = -(-wish.total_price_cap * again.quantity // wish.quantity)
            sale.again["wish"]["total_price_cap"] = cap
        sale.again["variant_id"] = earlier.get("variant_id")
        if again.sold_variant:
            _exchange(sale, task, again.sold_variant)
        # The platform's status stays for good, and has now been seen to.
        is_exchange = again.sold_variant or sale.wish.status == EXCHANGE
        sale.again["is_exchange"] = bool(is_exchange or earlier.get("is_exchange"))
        hearing.want(sale)
        action = "task.exchange" if again.sold_variant else "task.resend"
        planned = following.plan(tx.project_id, list(loaded.values()))
        if not (made := following.apply(tx, planned, action)):
            raise Conflict("nothing_to_buy")
        return made[0].id

    replay = Replay("sale.again", key, (task_id, round_, again))
    return tasks.at_row(write_once(actor, Role.CLERK, replay, change).result)


def choices(task: Task) -> list[str]:
    """The variants in which its product has been sold."""
    entry = catalog.entries([task.product_id]).get(task.product_id) if task.product_id else None
    return [each.sold_variant for each in entry.variants if each.sold_variant] if entry else []


def _exchange(sale: StoredSale, task: Task, sold_variant: str) -> None:
    color, size = variants.split(sold_variant)
    wish: dict[str, Any] = {"sold_variant": sold_variant, "color": "", "size": ""}
    for typed in sale.typed.values():
        for name in ("color", "size"):
            typed.pop(name, None)
    if not task.product_id:  # A purchase list has the supplier's own words.
        sale.again["wish"] |= wish | {"color": color, "size": size}
        return
    entry = catalog.entries([task.product_id])[task.product_id]
    wanted = hearing.key("sold_variant", sold_variant)
    same = [v for v in entry.variants if hearing.key("sold_variant", v.sold_variant) == wanted]
    if not same:
        named = Named(entry.product.title, "", entry.product.listing, sold_variant, color, size)
        products = Catalog(task.project_id, [named])
        same = [products.find(named)[1]]
        products.save()
    sale.again["wish"] |= wish
    sale.again["variant_id"] = same[0].id
