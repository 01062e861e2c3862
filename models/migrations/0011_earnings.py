"""What each sale has earned, and the totals that reports are read from."""

from datetime import datetime, timedelta

from models import installation
from models.engines import Engine
from models.migrations import run_script

FIGURES = """sales BIGINT NOT NULL, amount BIGINT NOT NULL, paid BIGINT NOT NULL,
    refunded BIGINT NOT NULL, unpriced BIGINT NOT NULL, unpriced_cost BIGINT NOT NULL,
    unpaid BIGINT NOT NULL"""

# No released sale has an amount, a product or a refund.
SCHEMA = """
CREATE TABLE earning (
    sale_id BIGINT NOT NULL PRIMARY KEY REFERENCES sale,
    project_id BIGINT NOT NULL REFERENCES project,
    day INTEGER NOT NULL,
    product_id BIGINT NOT NULL,
    %(figures)s
) {keyed};
CREATE TABLE earning_total (
    project_id BIGINT NOT NULL REFERENCES project,
    by_product BOOLEAN NOT NULL,
    days INTEGER NOT NULL,
    first_day INTEGER NOT NULL,
    product_id BIGINT NOT NULL,
    %(figures)s,
    PRIMARY KEY (project_id, by_product, days, first_day, product_id)
) {keyed};

INSERT INTO earning
    SELECT id, project_id, (created_at + %(offset)d) / 86400000, 0,
        stands, 0, paid, 0, stands, stands * paid, 0
    FROM (SELECT sale.id, sale.project_id, sale.created_at,
            max(CASE WHEN task.status = 'CANCELED' THEN 0 ELSE 1 END) AS stands,
            coalesce(sum(o.total_price), 0) AS paid
        FROM sale JOIN task ON task.sale_id = sale.id
        LEFT JOIN purchase_order o ON o.task_row = task.id AND o.status = 'PAID'
        GROUP BY sale.id) AS sold;
INSERT INTO earning_total
    SELECT project_id, FALSE, 1, day, 0, sum(sales), 0, sum(paid), 0, sum(unpriced),
        sum(unpriced_cost), 0
    FROM earning GROUP BY project_id, day;
INSERT INTO earning_total
    SELECT project_id, TRUE, span.days, first_day / span.days * span.days, 0, sum(sales), 0,
        sum(paid), 0, sum(unpriced), sum(unpriced_cost), 0
    FROM earning_total CROSS JOIN (SELECT 1 AS days UNION ALL SELECT 32) AS span
    GROUP BY project_id, span.days, first_day / span.days * span.days;
"""


def up(_migrator: object, db: Engine) -> None:
    offset = 0
    if db.execute_sql("SELECT 1 FROM sale LIMIT 1").fetchone():
        ahead = datetime.now(installation.current().settings.timezone).utcoffset() or timedelta()
        offset = ahead // timedelta(milliseconds=1)
    run_script(db, SCHEMA % {"figures": FIGURES, "offset": offset})
