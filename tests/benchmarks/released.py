"""Turns the data set into a shop's data folder, in the format of the first release.

That format never changes, so it can be written in bulk. The product then upgrades it, as it would
a real shop's, and that upgrade is one of the things timed.
"""

import csv
import sqlite3
from contextlib import closing
from uuid import uuid4

from playhouse.migrations import Runner

from models import clock, installation, migrations
from models.tasks import search

FORMAT = "0004_console"


# The peers search no ids or references, so ours hold no six digits that a keyword could match.
def task_id(number):
    return f"T{int(number):07_}"


def order_number(row):
    digits = f"{row * 982_451_653_000_007 % 10**20:020}"
    return "-".join(digits[at : at + 5] for at in range(0, 20, 5))


def phone(row):
    return f"139{row * 7919 % 10**8:08}"


def ship_to(row):
    name = "王李张刘陈杨黄赵"[row % 8] + "伟芳娜敏静磊洋勇艳杰涛"[row % 11]
    return f"{name} {phone(row)} 示例省示例市示例路 {row % 997} 号"


# The states that a task goes through on its way to each of these, and the action of each step.
_FENCED = "PENDING:authorized CLAIMED:claimed SUBMITTING:fenced"
PATHS = {
    "CANCELED": "CANCELED:canceled",
    "PENDING": "PENDING:authorized",
    "FAILED": f"{_FENCED} NEEDS_REVIEW:outcome_unknown FAILED:not_ordered",
    "ORDERED": f"{_FENCED} ORDERED:ordered",
    "PAID": f"{_FENCED} ORDERED:ordered PAID:paid",
}

SCRIPT = """
INSERT INTO task
SELECT id, 1, task_id(id), status, 1 + (SELECT count(*) FROM step WHERE ending = status), at,
       searchable(title, goods_id, reference, number, task_id(id)), title, goods_id, '', color,
       size, quantity, cap, reference, ship_to(id), '',
       lower(reference || char(10) || goods_id || char(10) || color || char(10) || size),
       NULL, number, '', '', NULL, FALSE, FALSE
FROM (SELECT *, replace(task_id(id), 'T', 'S') AS reference,
             iif(status IN ('ORDERED', 'PAID'), order_number(id), '') AS number FROM source);
INSERT INTO reserved_task_id SELECT 1, task_id, 'purchase' FROM task;
INSERT INTO task_search (rowid, grams) SELECT id, grams(search_text) FROM task;
INSERT INTO status_count SELECT 1, status, count(*) FROM task GROUP BY status;

CREATE TEMP VIEW change AS
SELECT id, task_id, created_at, 1 AS version, 'task.created' AS action, json_object(
           'title', json_array(NULL, title), 'goods_id', json_array(NULL, goods_id),
           'color', json_array(NULL, color), 'size', json_array(NULL, size),
           'quantity', json_array(NULL, quantity), 'reference', json_array(NULL, reference),
           'total_price_cap', json_array(NULL, total_price_cap), 'ship_to', json_array()) AS changes
FROM task UNION ALL
SELECT id, task_id, created_at, step.version, action, CASE new WHEN 'ORDERED'
    THEN json_object('status', json_array(old, new), 'order_numbers', json_array('', order_numbers))
    ELSE json_object('status', json_array(old, new)) END
FROM task JOIN step ON ending = status;
-- Tasks are handled fifty at a time: one event for each step of each fifty, and one batch.
INSERT INTO audit_event
SELECT id / 50 * 16 + action_number(action), 1, min(created_at), '', 'cli', action, 'allowed',
       json_object('tasks', json_array(min(task_id)), 'count', count(*)) FROM change GROUP BY 1;
INSERT INTO task_change (task_row, version, event_id, changes)
SELECT id, version, id / 50 * 16 + action_number(action), changes FROM change ORDER BY id, version;

CREATE TEMP VIEW authorized AS
SELECT *, id / 50 * 2 + 1 + (status = 'PENDING') AS batch,
       iif(status = 'PENDING', now(), created_at) + 7 * 86400000 AS expires_at
FROM task WHERE status NOT IN ('DRAFT', 'CANCELED');
INSERT INTO batch
SELECT batch, 1, uuid(), '', min(created_at), min(expires_at), count(*), sum(total_price_cap)
FROM authorized GROUP BY batch;
INSERT INTO task_authorization
SELECT a.id, 1, batch, iif(status = 'PENDING', 'ACTIVE', 'CONSUMED'), batch.expires_at, a.id,
       task_id, 2, goods_id, color, size, quantity, a.total_price_cap
FROM authorized AS a CROSS JOIN batch ON batch.id = batch;
INSERT INTO attempt
SELECT id, uuid(), 1, id, id, 'device 0', 'phone', created_at, created_at, created_at,
       total_price_cap, iif(status = 'FAILED', 'unknown', 'ordered')
FROM authorized WHERE status <> 'PENDING';
INSERT INTO purchase_order
SELECT NULL, 1, id, iif(status = 'PAID', 'PAID', 'UNPAID'), 1 + (status = 'PAID'), order_numbers,
       total_price_cap, total_price_cap, 'phone', FALSE, created_at, NULL, created_at,
       iif(status = 'PAID', created_at, NULL)
FROM task WHERE order_numbers <> '';
INSERT INTO unpaid_total
SELECT 1, count(*), sum(total_price) FROM purchase_order WHERE status = 'UNPAID';
"""


def write(source, folder):
    home = installation.read_folder(folder, {})
    engine = installation.engine_of(home)
    Runner(engine, str(migrations.FOLDER), table_name=migrations.HISTORY).up(FORMAT)
    engine.close()
    with closing(sqlite3.connect(folder / installation.DATABASE_FILE)) as db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -400000")
        _stage(db, source)
        db.executescript(f"BEGIN; {SCRIPT} COMMIT; PRAGMA journal_mode = WAL")


def _stage(db, source):
    """The temporary tables and the functions that the script reads."""
    db.executescript(
        """CREATE TEMP TABLE step (ending, version, old, new, action);
           CREATE TEMP TABLE source (id INTEGER PRIMARY KEY, title, goods_id, color, size,
                                     quantity INTEGER, cap, status, at)"""
    )
    actions, now = {"task.created": 1}, clock.now()
    for ending, path in PATHS.items():
        old = "DRAFT"
        for version, step in enumerate(path.split(), 2):
            new, action = step.replace(":", ":task.").split(":")
            actions.setdefault(action, len(actions) + 1)
            db.execute(
                "INSERT INTO step VALUES (?, ?, ?, ?, ?)", (ending, version, old, new, action)
            )
            old = new
    with source.open(encoding="utf-8", newline="") as file:
        next(rows := csv.reader(file))
        db.executemany(
            """INSERT INTO source VALUES (?, ?, ?, ?, ?, ?, CAST(replace(?, '.', '') AS INTEGER), ?,
                                          strftime('%s', ?) * 1000)""",
            rows,
        )
    # As in a real shop, only the newest orders are still unpaid.
    db.execute(
        """UPDATE source SET status = 'PAID'
           WHERE status = 'ORDERED' AND id < (SELECT max(id) FROM source) - 500"""
    )
    db.commit()
    for function in (task_id, order_number, ship_to, search.grams):
        db.create_function(function.__name__, 1, function)
    db.create_function("searchable", -1, lambda *values: search.searchable(values))
    db.create_function("action_number", 1, actions.get)
    db.create_function("uuid", 0, lambda: str(uuid4()))
    db.create_function("now", 0, lambda: now)
