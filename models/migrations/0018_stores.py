"""Totals, orders and shipments files know their store, and sales their deadline and rate."""

from models.engines import Engine
from models.migrations import run_script

FIGURES = (
    *("sales", "amount", "customer_refunded", "fee", "cost", "refunded"),
    *("unpriced", "unpriced_cost", "unordered", "expected", "unpaid"),
)
# These gain the store as the last part of their key: the rest of the key, and the other columns.
# A key's columns come first, or SQLite 3.40 reports the table as damaged.
KEYED = {
    "status_count": ({"status": "TEXT"}, {"tasks": "BIGINT"}),
    "order_total": (
        {"buyer": "TEXT", "marketplace": "TEXT"},
        dict.fromkeys(("orders", "unpaid", "unpaid_price", "to_ship"), "BIGINT"),
    ),
    "earning_total": (
        {"by_product": "BOOLEAN", "days": "INTEGER", "first_day": "INTEGER"}
        | {"product_id": "BIGINT"},
        dict.fromkeys(FIGURES, "BIGINT"),
    ),
    "shipments_template": ({}, {"version": "INTEGER", "name": "TEXT", "layout": "TEXT"}),
}
REKEY = """
CREATE TABLE new_%(table)s (
    project_id BIGINT NOT NULL REFERENCES project,
    %(columns)s,
    CONSTRAINT %(table)s_key PRIMARY KEY (%(key)s, store)
) {keyed};
INSERT INTO new_%(table)s SELECT %(key)s, 1, %(values)s FROM %(table)s;
DROP TABLE %(table)s;
ALTER TABLE new_%(table)s RENAME TO %(table)s;
"""
# An index that starts with the store serves only the queries that name one.
SCHEMA = """
ALTER TABLE earning ADD COLUMN store INTEGER NOT NULL DEFAULT 1;
ALTER TABLE purchase_order ADD COLUMN store INTEGER NOT NULL DEFAULT 1;
ALTER TABLE parcel ADD COLUMN store INTEGER NOT NULL DEFAULT 1;
ALTER TABLE shipments_file ADD COLUMN store INTEGER NOT NULL DEFAULT 1;
ALTER TABLE store ADD COLUMN refigure_below BIGINT NOT NULL DEFAULT 0;
ALTER TABLE store ADD COLUMN refigure_since BIGINT;
ALTER TABLE sale ADD COLUMN currency TEXT NOT NULL DEFAULT '';
ALTER TABLE sale ADD COLUMN rate TEXT NOT NULL DEFAULT '';
ALTER TABLE sale ADD COLUMN fee_percent TEXT NOT NULL DEFAULT '';
ALTER TABLE sale ADD COLUMN ship_by BIGINT;
UPDATE sale SET ship_by = (SELECT max(ship_by) FROM task WHERE task.sale_id = sale.id)
    WHERE wish <> '' AND id IN (SELECT sale_id FROM task WHERE ship_by IS NOT NULL);

CREATE INDEX task_by_store ON task (store, project_id, id);
CREATE INDEX task_by_store_status ON task (store, project_id, status, id);
CREATE INDEX task_by_deadline
    ON task (project_id, status, blocked, (coalesce(ship_by, 4611686018427387904)), id, store)
    WHERE status NOT IN ('PAID', 'FAILED', 'CANCELED');
CREATE INDEX sale_without_rate ON sale (project_id, store, currency)
    WHERE currency <> '' AND rate = '' AND counts;
CREATE INDEX order_by_store ON purchase_order (store, project_id, id);
CREATE INDEX order_to_pay_by_store ON purchase_order (store, project_id, buyer, due_at, id)
    WHERE status = 'UNPAID';
CREATE INDEX order_to_ship_by_store ON purchase_order (store, project_id, paid_at, id)
    WHERE to_ship;
CREATE INDEX order_owed_by_store ON purchase_order (store, project_id, id)
    WHERE refund_asked > refunded;
CREATE INDEX parcel_to_file_by_store ON parcel (store, project_id, created_at) WHERE to_file;
CREATE INDEX shipments_file_by_store ON shipments_file (store, project_id, id);
DROP INDEX shipments_file_by_project;
"""


def up(_migrator: object, db: Engine) -> None:
    for table, (key, values) in KEYED.items():
        kinds = key | {"store": "INTEGER"} | values
        columns = ", ".join(f"{name} {kind} NOT NULL" for name, kind in kinds.items())
        words = {"table": table, "columns": columns, "values": ", ".join(values)}
        run_script(db, REKEY % (words | {"key": ", ".join(["project_id", *key])}))
    run_script(db, SCHEMA)
