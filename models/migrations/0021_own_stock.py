"""A parcel from the shop's own stock belongs to a sale, and to no order."""

from models.engines import Engine
from models.migrations import run_script

KEPT = "project_id, order_id, carrier, tracking_number, created_at, to_file, file_id, store"
# Nothing refers to a parcel's id, so they are numbered anew, in their order.
SCHEMA = f"""
CREATE TABLE old_parcel AS SELECT * FROM parcel;
DROP TABLE parcel;
CREATE TABLE parcel (
    id {{row_id}},
    project_id BIGINT NOT NULL REFERENCES project,
    order_id BIGINT REFERENCES purchase_order,
    sale_id BIGINT REFERENCES sale,
    carrier TEXT NOT NULL,
    tracking_number TEXT NOT NULL CHECK (tracking_number <> ''),
    created_at BIGINT NOT NULL,
    to_file BOOLEAN NOT NULL,
    file_id BIGINT REFERENCES shipments_file,
    store INTEGER NOT NULL DEFAULT 1,
    CHECK ((order_id IS NULL) <> (sale_id IS NULL)),
    CHECK (file_id IS NULL OR NOT to_file),
    UNIQUE (order_id, tracking_number)
);
INSERT INTO parcel ({KEPT}) SELECT {KEPT} FROM old_parcel ORDER BY id;
DROP TABLE old_parcel;
CREATE INDEX parcel_by_project ON parcel (project_id, id);
CREATE INDEX parcel_by_number ON parcel (project_id, tracking_number);
CREATE INDEX parcel_by_file ON parcel (file_id) WHERE file_id IS NOT NULL;
CREATE INDEX parcel_to_file ON parcel (project_id, id) WHERE to_file;
CREATE INDEX parcel_to_file_by_store ON parcel (store, project_id, created_at) WHERE to_file;
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
