"""Gives an upgraded shop what the first release did not record: amounts, parcels and alerts."""

from models import database, installation
from models.chunks import chunked
from models.tasks import earnings
from tests.benchmarks import selling
from tests.benchmarks.day import file_of

SELLING = 500
TASKS_TO_A_PRODUCT = 100

# The first products sell all through the two years, which is the most work for a report.
SCRIPT = f"""
UPDATE task SET product_id = 1 + id * 7919 % {SELLING} WHERE status <> 'DRAFT';
UPDATE sale SET amount = (SELECT max(total_price_cap) * 14 / 10 FROM task WHERE sale_id = sale.id);
INSERT INTO parcel (project_id, order_id, carrier, tracking_number, created_at, to_file)
SELECT project_id, id, '中通', 73000000000000 + id, paid_at, FALSE
FROM purchase_order WHERE shipping = 'NOT_NEEDED';
INSERT INTO alert (project_id, code, sale_id, facts, state, answer, answered_by, answered_at,
    created_at)
SELECT project_id, 'new_note', id, '{{}}', 'ANSWERED', 'read', 'admin', created_at, created_at
FROM sale WHERE id % 10 = 0;
UPDATE purchase_order SET shipping = 'TRACKED' WHERE shipping = 'NOT_NEEDED'
"""


def fill_in(server, seed):
    catalogue = selling.catalogue(seed, max(SELLING, server.size // TASKS_TO_A_PRODUCT))
    for some in chunked(catalogue, 15_000):
        file = file_of(server, selling.products(some))
        server.command("product", "import", file, "--as", "admin")
    installation.open_folder(server.folder, server.environment)
    with database.locked():
        for statement in SCRIPT.split(";"):
            database.execute(statement)
        earnings.rebuild()
    database.empty_log()
    installation.close()
