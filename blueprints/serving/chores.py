"""What a server does now and then without being asked. No thread waits in between."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing

from models import scratch
from models.access import writing
from models.database import db
from models.maintenance import compacting, daily_backups, erasing
from models.sales import store_settings
from models.tasks import indexing

# Each is called about once a minute, and decides for itself whether it is due.
CHORES: tuple[Callable[[], object], ...] = (
    indexing.catch_up,
    store_settings.catch_up,
    scratch.sweep,
    writing.forget_old_keys,
    erasing.remove_expired_uploads,
    erasing.erase_if_due,
    compacting.compact_if_due,
    daily_backups.make_if_due,
)
FIRST_AFTER_SECONDS, EVERY_SECONDS = 5, 60

log = logging.getLogger("buygate")


class Chores:
    def __init__(self) -> None:
        self.running = False
        self._due = time.monotonic() + FIRST_AFTER_SECONDS

    def start_if_due(self) -> None:
        if not self.running and time.monotonic() >= self._due:
            self.running = True
            threading.Thread(target=self._do_all, name="chores", daemon=True).start()

    def _do_all(self) -> None:
        for chore in CHORES:
            try:
                with closing(db):
                    chore()
            except Exception:
                log.exception("A chore failed, and will be tried again")
        self._due = time.monotonic() + EVERY_SECONDS
        self.running = False
