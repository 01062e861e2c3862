"""A product may have several parts, several listings, and nothing to buy."""

import json
import re

from models import text
from models.engines import Engine
from models.migrations import run_script

KEPT = (
    "product_id, spare, marketplace, goods_id, units, unit_price_cap, shipping, options, overrides"
)
SCHEMA = f"""
ALTER TABLE product ADD COLUMN alias_of_id BIGINT REFERENCES product;
ALTER TABLE product ADD COLUMN deleted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE product ADD COLUMN first_part TEXT NOT NULL DEFAULT '';
ALTER TABLE product ADD COLUMN changed_after BIGINT NOT NULL DEFAULT 0;
UPDATE product SET changed_after = (SELECT coalesce(max(id), 0) FROM task_authorization);
CREATE INDEX product_by_owner ON product (alias_of_id) WHERE alias_of_id IS NOT NULL;

ALTER TABLE variant ADD COLUMN listed_as_id BIGINT REFERENCES product;
ALTER TABLE variant ADD COLUMN unconfirmed BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE old_source AS SELECT * FROM source;
DROP TABLE source;
CREATE TABLE source (
    id {{row_id}},
    product_id BIGINT NOT NULL REFERENCES product,
    part TEXT NOT NULL,
    spare BOOLEAN NOT NULL CHECK (part = '' OR NOT spare),
    marketplace TEXT NOT NULL,
    goods_id TEXT NOT NULL,
    units INTEGER NOT NULL CHECK (units BETWEEN 0 AND 1000000),
    unit_price_cap BIGINT CHECK (unit_price_cap BETWEEN 1 AND 9999999999),
    shipping BIGINT CHECK (shipping BETWEEN 1 AND 9999999999),
    extra_shipping TEXT,
    options TEXT NOT NULL,
    overrides TEXT NOT NULL,
    UNIQUE (product_id, part, spare)
);
INSERT INTO source (part, {KEPT}) SELECT '', {KEPT} FROM old_source ORDER BY id;
DROP TABLE old_source;
"""


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
    _spell_out_wordings(db)


def _spell_out_wordings(db: Engine) -> None:
    """A variant with goods of its own used to share the source's wording, and now keeps a copy."""
    cursor = db.cursor()
    found = "SELECT id, product_id, options, overrides FROM source WHERE overrides LIKE ?"
    for row, product, *stored in cursor.execute(db.native(found), ('%"goods_id"%',)).fetchall():
        options, overrides = map(json.loads, stored)
        its = db.native("SELECT id, color, size FROM variant WHERE product_id = ?")
        for variant, *sold in cursor.execute(its, (product,)).fetchall():
            own = overrides.get(str(variant), {})
            for name, words in zip(("color", "size"), sold, strict=True):
                key = re.sub(r"(?<=[0-9])\.0+$", "", "".join(text.fold(words).split()))
                if "goods_id" in own and (wording := options.get(f"{name}:{key}")):
                    own.setdefault(name, wording)
        written = json.dumps(overrides, ensure_ascii=False, separators=(",", ":"))
        cursor.execute(db.native("UPDATE source SET overrides = ? WHERE id = ?"), (written, row))
