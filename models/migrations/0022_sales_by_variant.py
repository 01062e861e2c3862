"""A product's page asks whether it has sales, and one from the shop's own stock has no task."""

from models.engines import Engine
from models.migrations import run_script

SCHEMA = "CREATE INDEX sale_by_variant ON sale (variant_id) WHERE variant_id IS NOT NULL"


def up(_migrator: object, db: Engine) -> None:
    run_script(db, SCHEMA)
