"""Parcels, shipments files, refunds, and orders that nobody authorized."""

from models.engines import Engine
from models.migrations import run_script

# Orders that were paid before the last three days of trade were shipped by other means.
SCHEMA = """
ALTER TABLE purchase_order ADD COLUMN merged_into_id BIGINT REFERENCES purchase_order
    CHECK (merged_into_id IS NULL OR status = 'LAPSED');
ALTER TABLE purchase_order ADD COLUMN other_total BIGINT;
ALTER TABLE purchase_order ADD COLUMN doubt TEXT NOT NULL DEFAULT '';
ALTER TABLE purchase_order ADD COLUMN shipping TEXT NOT NULL DEFAULT 'AWAITED'
    CHECK (shipping IN ('AWAITED', 'UNTRACKED', 'TRACKED', 'NOT_NEEDED'));
ALTER TABLE purchase_order ADD COLUMN to_ship BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE purchase_order ADD COLUMN refund_asked BIGINT NOT NULL DEFAULT 0
    CHECK (refund_asked BETWEEN 0 AND total_price);
ALTER TABLE purchase_order ADD COLUMN refunded BIGINT NOT NULL DEFAULT 0
    CHECK (refunded BETWEEN 0 AND total_price);

UPDATE purchase_order SET to_ship = TRUE
    WHERE paid_at > (SELECT max(paid_at) FROM purchase_order) - 3 * 86400000;
UPDATE purchase_order SET shipping = 'NOT_NEEDED' WHERE status = 'PAID' AND NOT to_ship;

DROP INDEX order_by_deadline;
DROP INDEX order_by_time;
CREATE INDEX order_by_time ON purchase_order (project_id, created_at, total_price, merged_into_id);
CREATE INDEX order_by_project ON purchase_order (project_id, id);
CREATE INDEX order_to_pay ON purchase_order (project_id, buyer, due_at, id)
    WHERE status = 'UNPAID';
CREATE INDEX order_over_cap ON purchase_order (project_id, buyer, due_at, id)
    WHERE status = 'UNPAID' AND total_price > total_price_cap;
CREATE INDEX order_to_ship ON purchase_order (project_id, paid_at, id) WHERE to_ship;
CREATE INDEX order_owed ON purchase_order (project_id, id) WHERE refund_asked > refunded;
CREATE INDEX order_in_doubt ON purchase_order (project_id, id)
    WHERE doubt <> '' OR other_total IS NOT NULL;
CREATE INDEX order_merged ON purchase_order (merged_into_id) WHERE merged_into_id IS NOT NULL;
CREATE INDEX task_by_reference ON task (project_id, reference) WHERE order_numbers <> '';

DROP TABLE unpaid_total;
CREATE TABLE order_total (
    project_id BIGINT NOT NULL REFERENCES project,
    buyer TEXT NOT NULL,
    orders BIGINT NOT NULL,
    unpaid BIGINT NOT NULL,
    unpaid_price BIGINT NOT NULL,
    to_ship BIGINT NOT NULL,
    PRIMARY KEY (project_id, buyer)
) {keyed};
INSERT INTO order_total SELECT project_id, buyer, count(*),
        sum(CASE WHEN status = 'UNPAID' THEN 1 ELSE 0 END),
        sum(CASE WHEN status = 'UNPAID' THEN total_price ELSE 0 END),
        sum(CASE WHEN to_ship THEN 1 ELSE 0 END)
    FROM purchase_order GROUP BY project_id, buyer;

CREATE TABLE refund (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    order_id BIGINT NOT NULL REFERENCES purchase_order,
    amount BIGINT NOT NULL CHECK (amount <> 0),
    created_at BIGINT NOT NULL
);
CREATE INDEX refund_by_order ON refund (order_id);
CREATE INDEX refund_by_time ON refund (project_id, created_at, amount);

CREATE TABLE shipments_file (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    parcels INTEGER NOT NULL
);
CREATE INDEX shipments_file_by_project ON shipments_file (project_id, id);

CREATE TABLE parcel (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    order_id BIGINT NOT NULL REFERENCES purchase_order,
    carrier TEXT NOT NULL,
    tracking_number TEXT NOT NULL CHECK (tracking_number <> ''),
    created_at BIGINT NOT NULL,
    to_file BOOLEAN NOT NULL,
    file_id BIGINT REFERENCES shipments_file,
    CHECK (file_id IS NULL OR NOT to_file),
    UNIQUE (order_id, tracking_number)
);
CREATE INDEX parcel_by_project ON parcel (project_id, id);
CREATE INDEX parcel_by_number ON parcel (project_id, tracking_number);
CREATE INDEX parcel_by_file ON parcel (file_id) WHERE file_id IS NOT NULL;
CREATE INDEX parcel_to_file ON parcel (project_id, id) WHERE to_file;

CREATE TABLE shipments_template (
    project_id BIGINT PRIMARY KEY REFERENCES project,
    version INTEGER NOT NULL,
    name TEXT NOT NULL,
    layout TEXT NOT NULL
);

CREATE TABLE unknown_order (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    order_number TEXT NOT NULL CHECK (order_number <> ''),
    state TEXT NOT NULL CHECK (state IN ('OPEN', 'DISMISSED', 'ASSIGNED')),
    version INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    progress TEXT NOT NULL,
    total_price BIGINT,
    refunded BIGINT,
    parcels TEXT NOT NULL,
    UNIQUE (project_id, order_number)
);
CREATE INDEX unknown_order_by_state ON unknown_order (project_id, state, id);
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
