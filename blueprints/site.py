"""Every blueprint that a server always has. The console adds its own."""

from blueprints.access import account, audit, phones, sessions, team
from blueprints.alerts import pages as alert_pages
from blueprints.buying import batches, buy, device, start
from blueprints.imports import pages as import_pages
from blueprints.imports import several
from blueprints.maintenance import pages as maintenance_pages
from blueprints.maintenance import settings
from blueprints.orders import order, review, shipments
from blueprints.orders import pages as order_pages
from blueprints.products import pages as product_pages
from blueprints.reports import export, overview
from blueprints.stores import pages as store_pages
from blueprints.tasks import addresses, after_sales, drafts, stopping, table, task
from blueprints.web import help as help_pages
from blueprints.web import pages as web_pages

BLUEPRINTS = (
    web_pages.bp,
    help_pages.bp,
    sessions.bp,
    account.bp,
    team.bp,
    phones.bp,
    audit.bp,
    table.bp,
    start.bp,
    task.bp,
    drafts.bp,
    addresses.bp,
    stopping.bp,
    after_sales.bp,
    import_pages.bp,
    several.bp,
    alert_pages.bp,
    product_pages.bp,
    export.bp,
    batches.bp,
    buy.bp,
    device.bp,
    order_pages.bp,
    order.bp,
    review.bp,
    shipments.bp,
    overview.bp,
    maintenance_pages.bp,
    settings.bp,
    store_pages.bp,
)
