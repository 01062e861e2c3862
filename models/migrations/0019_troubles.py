"""Sold out is about a variant, and too dear about a price in a province."""

from models.engines import Engine
from models.migrations import run_script

# The earlier reports named neither a variant nor a province, and go on holding for all.
SCHEMA = """
CREATE TABLE old_trouble AS SELECT * FROM trouble;
DROP TABLE trouble;
CREATE TABLE trouble (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    marketplace TEXT NOT NULL,
    goods_id TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('sold_out', 'delisted', 'price_too_high')),
    color TEXT NOT NULL,
    size TEXT NOT NULL,
    province TEXT NOT NULL,
    quantity INTEGER NOT NULL CHECK (quantity > 0),
    total_price_cap BIGINT NOT NULL,
    price_seen BIGINT,
    task_row BIGINT NOT NULL REFERENCES task,
    at BIGINT NOT NULL,
    UNIQUE (project_id, marketplace, goods_id, kind, color, size, province)
);
INSERT INTO trouble (project_id, marketplace, goods_id, kind, color, size, province, quantity,
        total_price_cap, price_seen, task_row, at)
    SELECT t.project_id, t.marketplace, t.goods_id, kind, '', '', '', coalesce(a.quantity, 1),
        coalesce(a.total_price_cap, 0), t.price_seen, t.task_row, t.at
    FROM old_trouble t LEFT JOIN task_authorization a ON a.id = (
        SELECT max(id) FROM task_authorization WHERE task_row = t.task_row);
DROP TABLE old_trouble;
UPDATE task SET trouble = '' WHERE trouble = 'price_too_high' AND EXISTS (
    SELECT 1 FROM trouble t
    WHERE (t.project_id, t.marketplace, t.goods_id) = (
        task.project_id, task.marketplace, task.goods_id)
    AND task.total_price_cap * t.quantity >= coalesce(t.price_seen, 0) * task.quantity
    AND task.total_price_cap * t.quantity >= (t.total_price_cap + 1) * task.quantity);
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
