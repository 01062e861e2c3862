"""Products with their variants and sources, and goods that cannot be bought for now."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = """
CREATE TABLE product (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    version INTEGER NOT NULL,
    title TEXT NOT NULL,
    title_key TEXT NOT NULL,
    listing TEXT NOT NULL,
    search_text TEXT NOT NULL
);
CREATE INDEX product_by_project ON product (project_id, id{and_text});
CREATE INDEX product_by_title ON product (project_id, title_key);
CREATE INDEX product_by_listing ON product (project_id, listing);

CREATE TABLE variant (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    product_id BIGINT NOT NULL REFERENCES product,
    sku TEXT NOT NULL,
    sku_key TEXT NOT NULL,
    sold_variant TEXT NOT NULL,
    color TEXT NOT NULL,
    size TEXT NOT NULL
);
CREATE INDEX variant_by_product ON variant (product_id);
CREATE INDEX variant_by_sku ON variant (project_id, sku_key);

CREATE TABLE source (
    id {row_id},
    product_id BIGINT NOT NULL REFERENCES product,
    spare BOOLEAN NOT NULL,
    marketplace TEXT NOT NULL,
    goods_id TEXT NOT NULL CHECK (goods_id <> ''),
    units INTEGER NOT NULL CHECK (units BETWEEN 1 AND 1000000),
    unit_price_cap BIGINT CHECK (unit_price_cap BETWEEN 1 AND 9999999999),
    shipping BIGINT CHECK (shipping BETWEEN 1 AND 9999999999),
    options TEXT NOT NULL,
    overrides TEXT NOT NULL,
    UNIQUE (product_id, spare)
);

CREATE TABLE trouble (
    project_id BIGINT NOT NULL REFERENCES project,
    marketplace TEXT NOT NULL,
    goods_id TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('sold_out', 'delisted', 'price_too_high')),
    task_row BIGINT NOT NULL REFERENCES task,
    price_seen BIGINT,
    at BIGINT NOT NULL,
    PRIMARY KEY (project_id, marketplace, goods_id)
) {keyed};
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
