"""The most urgent task first, one customer's tasks together, and each marketplace's time to pay."""

from models.engines import Engine
from models.migrations import run_script

NEVER = 2**62

SCHEMA = f"""
ALTER TABLE task_authorization ADD COLUMN due_at BIGINT NOT NULL DEFAULT {NEVER};
ALTER TABLE task_authorization ADD COLUMN cart TEXT;
UPDATE task_authorization
    SET due_at = coalesce((SELECT ship_by FROM task WHERE task.id = task_row), due_at)
    WHERE status = 'ACTIVE';
CREATE INDEX authorization_queue ON task_authorization (project_id, marketplace, due_at, id)
    WHERE status = 'ACTIVE';
DROP INDEX authorization_by_goods;
CREATE INDEX authorization_by_goods
    ON task_authorization (project_id, marketplace, goods_id, due_at, id) WHERE status = 'ACTIVE';
CREATE INDEX authorization_by_cart ON task_authorization (project_id, cart, due_at, id)
    WHERE status = 'ACTIVE' AND cart IS NOT NULL;

ALTER TABLE attempt ADD COLUMN taken_with TEXT;
CREATE INDEX attempt_by_cart ON attempt (taken_with) WHERE taken_with IS NOT NULL;
CREATE INDEX attempt_in_hand ON attempt (project_id, buyer_key, outcome, id) WHERE outcome IS NULL;
CREATE INDEX order_to_ship_by_buyer ON purchase_order (project_id, buyer, paid_at, id)
    WHERE to_ship;

CREATE TABLE time_to_pay (
    project_id BIGINT NOT NULL REFERENCES project,
    marketplace TEXT NOT NULL,
    minutes INTEGER NOT NULL CHECK (minutes > 0),
    PRIMARY KEY (project_id, marketplace)
);
INSERT INTO time_to_pay SELECT id, 'pinduoduo', minutes_to_pay FROM project
    UNION ALL SELECT id, '1688', minutes_to_pay FROM project
    UNION ALL SELECT id, 'taobao', minutes_to_pay FROM project;
ALTER TABLE project DROP COLUMN minutes_to_pay;
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
