"""Every task belongs to a sale, and has a marketplace."""

import json
from collections import defaultdict
from typing import Any

from models import database
from models.engines import Engine
from models.migrations import run_script, show_progress
from models.tasks import wordings

TABLES = """
CREATE TABLE sale (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    created_at BIGINT NOT NULL,
    reference TEXT NOT NULL,
    line TEXT NOT NULL,
    sku TEXT NOT NULL,
    title TEXT NOT NULL,
    sold_variant TEXT NOT NULL,
    quantity INTEGER CHECK (quantity BETWEEN 1 AND 1000000),
    amount BIGINT CHECK (amount BETWEEN 0 AND 9999999999),
    canceled BOOLEAN NOT NULL,
    variant_id BIGINT REFERENCES variant,
    wordings TEXT NOT NULL,
    listed_in BIGINT,
    doubt_id BIGINT REFERENCES sale,
    is_alias BOOLEAN NOT NULL,
    CHECK (NOT is_alias OR doubt_id IS NOT NULL)
);
CREATE TABLE sale_key (
    project_id BIGINT NOT NULL REFERENCES project,
    key BIGINT NOT NULL,
    sale_id BIGINT NOT NULL REFERENCES sale,
    PRIMARY KEY (project_id, key, sale_id)
) {keyed};
CREATE TABLE canceled_line (
    project_id BIGINT NOT NULL REFERENCES project,
    key BIGINT NOT NULL,
    PRIMARY KEY (project_id, key)
) {keyed};

ALTER TABLE project ADD COLUMN imports_held BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE task_authorization ADD COLUMN marketplace TEXT NOT NULL DEFAULT 'pinduoduo';
ALTER TABLE task ADD COLUMN marketplace TEXT NOT NULL DEFAULT 'pinduoduo';
ALTER TABLE task ADD COLUMN product_id BIGINT REFERENCES product;
ALTER TABLE task ADD COLUMN trouble TEXT NOT NULL DEFAULT '';
ALTER TABLE task ADD COLUMN blocked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE task ADD COLUMN warnings TEXT NOT NULL DEFAULT '';
CREATE INDEX import_origin_by_task ON import_origin (task_row);
"""

# Tasks that were twins, such as a failed one and its copy, share the sale of the first.
# Every draft starts as blocked, and the server works out which are as it starts.
TASKS = """
UPDATE task SET blocked = (status = 'DRAFT'), sale_id = CASE
    WHEN match_key IS NULL OR goods_id = '' OR color = '' OR size = '' THEN id
    ELSE (SELECT min(twin.id + 0) FROM task twin WHERE twin.project_id = task.project_id
          AND twin.match_key = task.match_key) END;
CREATE INDEX task_by_sale ON task (sale_id);
"""

INDEXES = """
DROP TABLE import_origin;
DROP INDEX task_by_match_key;
DROP INDEX task_has_no_twin;
DROP INDEX task_incomplete;
ALTER TABLE task DROP COLUMN match_key;
CREATE UNIQUE INDEX one_live_task ON task (sale_id)
    WHERE status NOT IN ('CANCELED', 'FAILED') AND NOT twin_allowed;
CREATE INDEX task_blocked ON task (project_id, status, id) WHERE blocked;
CREATE INDEX task_waiting ON task (project_id, id) WHERE blocked AND product_id IS NOT NULL;
CREATE INDEX task_troubled ON task (project_id, marketplace, goods_id, id) WHERE trouble <> '';
CREATE INDEX task_warned ON task (project_id, id) WHERE warnings <> '';
CREATE INDEX task_by_product ON task (product_id, status, id) WHERE product_id IS NOT NULL;
CREATE INDEX sale_by_list ON sale (listed_in) WHERE listed_in IS NOT NULL;
CREATE INDEX sale_by_doubt ON sale (doubt_id) WHERE doubt_id IS NOT NULL;
"""

LOCKED = """task_row, task_id, task_version, marketplace, goods_id, color, size, quantity,
    total_price_cap"""
WORDED = ("reference", "title", "goods_id", "goods_url", "color", "size", "quantity", "ship_to")
SALE = (
    *("id", "project_id", "created_at", "reference", "line", "sku", "title", "sold_variant"),
    *("quantity", "canceled", "wordings", "listed_in", "is_alias"),
)
AT_ONCE = 10_000


def up(_migrator: object, db: Engine) -> None:
    run_script(db, TABLES)
    # PostgreSQL would check the reference at once. SQLite cannot add it later.
    reference = "" if db.shared else "REFERENCES sale"
    run_script(db, f"ALTER TABLE task ADD COLUMN sale_id BIGINT NOT NULL DEFAULT 0 {reference}")
    run_script(db, TASKS)
    last = database.value("SELECT max(id) FROM task") or 0
    for first in range(1, last + 1, AT_ONCE):
        _add_sales(first, first + AT_ONCE - 1)
        show_progress(min(first + AT_ONCE - 1, last), last)
    run_script(db, INDEXES)
    if db.shared:
        run_script(db, "ALTER TABLE task ADD FOREIGN KEY (sale_id) REFERENCES sale")
        run_script(db, "DROP FUNCTION task_authorization_no_update CASCADE")
    else:
        run_script(db, "DROP TRIGGER task_authorization_no_update")
    db.forbid("task_authorization", f"UPDATE OF {LOCKED}")


def _add_sales(first: int, last: int) -> None:
    """A task that any list has had is known by each set of values that it has had."""
    edits = defaultdict(list)
    for row, changes in database.rows(
        """SELECT task.id, c.changes FROM task JOIN task_change c ON c.task_row = task.id
           JOIN audit_event e ON e.id = c.event_id
           WHERE task.sale_id BETWEEN ? AND ? AND c.version > 1 AND e.action = 'task.edited'
           ORDER BY c.version DESC""",
        *(first, last),
    ):
        edits[row].append(json.loads(changes))

    heads: dict[int, tuple[Any, ...]] = {}
    listed: dict[int, dict[wordings.Wording, None]] = defaultdict(dict)
    lists, keys = {}, set[tuple[int, int, int]]()
    for row, sale, project, created_at, import_id, was_listed, *worded in database.rows(
        f"""SELECT id, sale_id, project_id, created_at, import_id,
                EXISTS (SELECT 1 FROM import_origin WHERE task_row = task.id), {", ".join(WORDED)}
            FROM task WHERE sale_id BETWEEN ? AND ? ORDER BY id""",
        *(first, last),
    ):
        now = dict(zip(WORDED, worded, strict=True))
        head = (project, created_at, now["reference"], "", "", now["title"], "", now["quantity"])
        heads.setdefault(sale, head)
        versions = [now]
        for changes in edits[row] if was_listed else ():
            # The history has no old address, so it is unknown from there back.
            earlier = {name: (changes[name] or [""])[0] for name in changes.keys() & WORDED}
            versions.append(versions[-1] | earlier)
        for wording in map(_wording, reversed(versions)):
            keys.update((project, key, sale) for key in wording.own_keys())
            if was_listed:
                listed[sale][wording] = None
        if import_id:
            lists[sale] = import_id
    sales = [
        (sale, *head, False, wordings.dump(listed[sale]), lists.get(sale), False)
        for sale, head in heads.items()
    ]
    database.insert_many("sale", SALE, sales)
    database.insert_many("sale_key", ("project_id", "key", "sale_id"), sorted(keys))


def _wording(values: dict[str, Any]) -> wordings.Wording:
    others = {name: value for name, value in values.items() if not name.startswith("goods")}
    return wordings.of(goods=values["goods_id"] or values["goods_url"], **others)
