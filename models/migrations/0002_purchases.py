"""Purchase tasks with their history and search index, authorizations, attempts and orders."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE task (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    task_id TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'DRAFT', 'PENDING', 'CLAIMED', 'SUBMITTING', 'NEEDS_REVIEW',
        'ORDERED', 'PAID', 'FAILED', 'CANCELED')),
    version INTEGER NOT NULL CHECK (version > 0),
    created_at BIGINT NOT NULL,
    search_text TEXT NOT NULL,
    title TEXT NOT NULL CHECK (length(title) <= 120),
    goods_id TEXT NOT NULL CHECK (length(goods_id) <= 20),
    goods_url TEXT NOT NULL,
    color TEXT NOT NULL,
    size TEXT NOT NULL,
    quantity INTEGER CHECK (quantity BETWEEN 1 AND 1000000),
    total_price_cap BIGINT CHECK (total_price_cap BETWEEN 1 AND 9999999999),
    reference TEXT NOT NULL,
    ship_to TEXT NOT NULL,
    note TEXT NOT NULL,
    match_key TEXT,
    import_id BIGINT,
    order_numbers TEXT NOT NULL,
    reason TEXT NOT NULL,
    reason_text TEXT NOT NULL,
    price_seen BIGINT,
    held BOOLEAN NOT NULL,
    twin_allowed BOOLEAN NOT NULL,
    UNIQUE (project_id, task_id)
);
CREATE INDEX task_by_project ON task (project_id, id);
CREATE INDEX task_by_status ON task (project_id, status, id{and_text});
CREATE INDEX task_by_time ON task (created_at, id);
CREATE INDEX task_by_match_key ON task (project_id, match_key) WHERE match_key IS NOT NULL;
CREATE INDEX task_by_import ON task (project_id, import_id, status, id) WHERE import_id IS NOT NULL;
CREATE INDEX task_by_short_link ON task (project_id, goods_url, status) WHERE goods_url <> '';
CREATE INDEX task_held ON task (project_id, status, id) WHERE held;
CREATE INDEX task_incomplete ON task (project_id, status, id)
    WHERE goods_id = '' OR color = '' OR size = '' OR quantity IS NULL OR total_price_cap IS NULL;
CREATE UNIQUE INDEX task_has_no_twin ON task (project_id, match_key)
    WHERE match_key IS NOT NULL AND goods_id <> '' AND color <> '' AND size <> ''
    AND status NOT IN ('CANCELED', 'FAILED') AND NOT twin_allowed;

{search_index};

CREATE TABLE status_count (
    project_id BIGINT NOT NULL REFERENCES project,
    status TEXT NOT NULL,
    tasks BIGINT NOT NULL,
    PRIMARY KEY (project_id, status)
) {keyed};

CREATE TABLE task_change (
    id {row_id},
    task_row BIGINT NOT NULL REFERENCES task,
    version INTEGER NOT NULL,
    event_id BIGINT NOT NULL REFERENCES audit_event,
    changes TEXT NOT NULL,
    UNIQUE (task_row, version)
);

CREATE TABLE batch (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    start_key TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    task_count INTEGER NOT NULL,
    total_price_cap BIGINT NOT NULL,
    UNIQUE (project_id, start_key)
);
CREATE INDEX batch_by_project ON batch (project_id, id);
CREATE INDEX batch_by_time ON batch (project_id, created_at, total_price_cap);

CREATE TABLE task_authorization (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    batch_id BIGINT NOT NULL REFERENCES batch,
    status TEXT NOT NULL CHECK (status IN (
        'ACTIVE', 'FENCED', 'CONSUMED', 'EXPIRED', 'REVOKED', 'RELEASED')),
    expires_at BIGINT NOT NULL,
    task_row BIGINT NOT NULL REFERENCES task,
    task_id TEXT NOT NULL,
    task_version INTEGER NOT NULL,
    goods_id TEXT NOT NULL CHECK (goods_id <> ''),
    color TEXT NOT NULL CHECK (color <> ''),
    size TEXT NOT NULL CHECK (size <> ''),
    quantity INTEGER NOT NULL CHECK (quantity BETWEEN 1 AND 1000000),
    total_price_cap BIGINT NOT NULL CHECK (total_price_cap BETWEEN 1 AND 9999999999)
);
CREATE INDEX authorization_by_batch ON task_authorization (batch_id);
CREATE INDEX authorization_by_task ON task_authorization (task_row);
CREATE INDEX authorization_by_status ON task_authorization
    (project_id, status, id, total_price_cap);
CREATE INDEX authorization_by_deadline ON task_authorization (expires_at) WHERE status = 'ACTIVE';
CREATE UNIQUE INDEX one_open_authorization ON task_authorization (task_row)
    WHERE status = 'ACTIVE' OR status = 'FENCED';

CREATE TABLE attempt (
    id {row_id},
    attempt_id TEXT NOT NULL UNIQUE,
    project_id BIGINT NOT NULL REFERENCES project,
    authorization_id BIGINT NOT NULL REFERENCES task_authorization,
    task_row BIGINT NOT NULL REFERENCES task,
    buyer_key TEXT NOT NULL,
    buyer TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    deadline BIGINT NOT NULL,
    fenced_at BIGINT,
    checkout_total BIGINT,
    outcome TEXT CHECK (outcome IN (
        'ordered', 'failed', 'unknown', 'put_back', 'lapsed', 'silent', 'withdrawn')),
    CHECK ((fenced_at IS NULL) = (checkout_total IS NULL))
);
CREATE INDEX attempt_by_task ON attempt (task_row);
CREATE INDEX attempt_by_buyer ON attempt (project_id, buyer_key, id);
CREATE INDEX attempt_by_deadline ON attempt (deadline) WHERE outcome IS NULL;
CREATE UNIQUE INDEX one_open_attempt ON attempt (authorization_id) WHERE outcome IS NULL;
CREATE UNIQUE INDEX one_permission_to_submit ON attempt (authorization_id)
    WHERE fenced_at IS NOT NULL;

CREATE TABLE purchase_order (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    task_row BIGINT NOT NULL REFERENCES task,
    status TEXT NOT NULL CHECK (status IN ('UNPAID', 'PAID', 'LAPSED')),
    version INTEGER NOT NULL,
    order_number TEXT NOT NULL CHECK (order_number <> ''),
    total_price BIGINT NOT NULL CHECK (total_price BETWEEN 1 AND 9999999999),
    total_price_cap BIGINT NOT NULL,
    buyer TEXT NOT NULL,
    unexpected BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    pay_by BIGINT,
    due_at BIGINT NOT NULL,
    paid_at BIGINT,
    CHECK ((status = 'PAID') = (paid_at IS NOT NULL))
);
CREATE INDEX order_by_task ON purchase_order (task_row);
CREATE INDEX order_by_number ON purchase_order (project_id, order_number);
CREATE INDEX order_by_deadline ON purchase_order (project_id, status, due_at, id, total_price);
CREATE INDEX order_by_time ON purchase_order (project_id, created_at, total_price);
CREATE INDEX order_by_payment ON purchase_order (project_id, paid_at, total_price);

CREATE TABLE unpaid_total (
    project_id BIGINT PRIMARY KEY REFERENCES project,
    orders BIGINT NOT NULL,
    total_price BIGINT NOT NULL
);
"""

LOCKED = "task_row, task_id, task_version, goods_id, color, size, quantity, total_price_cap"


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    db.forbid("task_change", "UPDATE")
    db.forbid("task_change", "DELETE")
    db.forbid("task_authorization", f"UPDATE OF {LOCKED}")
