"""Finished tasks in bulk, each with its history, authorization and order.

It calls the functions that write tasks: the operations above them take one commit for each.
"""

import uuid

from peewee import chunked

from models import clock, database, money
from models.access.writing import Write
from models.buying import authorizing
from models.buying.tables import AuthorizationStatus
from models.sales import drafts, following, stored
from models.tasks import alerts, authorizations, store
from models.tasks.fields import Draft
from tests.benchmarks.released import order_number, task_id


def _draft(row):
    texts = {name: row[name] for name in ("title", "goods_id", "color", "size")}
    cap = money.parse(row["total_price_cap"])
    return Draft(
        ship_to=row["ship_to"], quantity=int(row["quantity"]), total_price_cap=cap, **texts
    )


def load_day(tx, rows):
    numbered = enumerate(rows, stored.next_id())
    sales = [drafts.typed(number, _draft(row), tx.now) for number, row in numbered]
    ids = [task_id(row["id"]) for row in rows]
    made = following.apply(tx, following.plan(tx.project_id, sales), ids=ids)

    def ending(status):
        return [task for task, row in zip(made, rows, strict=True) if row["status"] == status]

    drafts.cancel_all(tx, ending("CANCELED"))
    _authorize(Write(tx.actor, clock.now()), ending("PENDING"))  # Now, or they would expire.
    failed = store.move(tx, "task.outcome_unknown", _fenced(tx, ending("FAILED"), "unknown"))
    following.follow_tasks(tx, store.move(tx, "task.not_ordered", failed))
    asked = [alert for its in alerts.stopping(failed).values() for alert in its]
    for alert in asked:
        alert.give(tx, "otherwise")
    alerts.save(tx, asked)
    _order(tx, _fenced(tx, ending("ORDERED"), "ordered"))


def _authorize(tx, some):
    for batch in chunked(some, 100):
        authorizing.authorize(tx, str(uuid.uuid4()), batch)
    return [task._replace(status="PENDING", version=2) for task in some]


def _fenced(tx, some, outcome):
    fenced = store.move(tx, "task.fenced", store.move(tx, "task.claimed", _authorize(tx, some)))
    for status in (AuthorizationStatus.FENCED, AuthorizationStatus.CONSUMED):
        authorizations.advance([task.id for task in fenced], status)
    database.execute_many(
        f"""INSERT INTO attempt (attempt_id, project_id, authorization_id, task_row, buyer_key,
                                 buyer, created_at, deadline, fenced_at, checkout_total, outcome)
            SELECT ?, project_id, id, task_row, 'device 0', 'phone', {tx.now}, {tx.now}, {tx.now},
                   total_price_cap, '{outcome}' FROM task_authorization WHERE task_row = ?""",
        [(str(uuid.uuid4()), task.id) for task in fenced],
    )
    return fenced


def _order(tx, fenced):
    if not fenced:
        return
    edits = [store.Edit(task, {"order_numbers": order_number(task.id)}) for task in fenced]
    database.execute_many(
        f"""INSERT INTO purchase_order (project_id, task_row, status, version, order_number,
                total_price, total_price_cap, buyer, marketplace, unexpected, created_at, due_at)
            SELECT project_id, id, 'UNPAID', 1, order_numbers, total_price_cap, total_price_cap,
                   'phone', marketplace, FALSE, {tx.now}, {tx.now} FROM task WHERE id = ?""",
        [(task.id,) for task in store.update(tx, "task.ordered", edits)],
    )
    database.execute(
        """INSERT INTO order_total (project_id, buyer, marketplace, orders, unpaid, unpaid_price,
               to_ship, store)
           VALUES (?, 'phone', ?, ?, ?, ?, 0, 1)
           ON CONFLICT (project_id, buyer, marketplace, store)
           DO UPDATE SET orders = order_total.orders + excluded.orders,
               unpaid = order_total.unpaid + excluded.unpaid,
               unpaid_price = order_total.unpaid_price + excluded.unpaid_price""",
        tx.project_id,
        fenced[0].marketplace,
        len(fenced),
        len(fenced),
        sum(task.total_price_cap for task in fenced),
    )
