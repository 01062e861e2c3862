"""An import gives up before anyone else's write would have to, however slow the machine."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from peewee import chunked

from models.database import db
from models.engines.sqlite import LOCK_WAIT_MS
from models.errors import TooLarge

Item = TypeVar("Item")

AT_ONCE = 1000
# The rest of their wait is for one more piece, and the commit.
PATIENCE_SECONDS = 0.7 * LOCK_WAIT_MS / 1000


class TimeLimit:
    """Made as soon as the write lock is held."""

    def __init__(self) -> None:
        self._nobody_waited_at = time.monotonic()

    def pieces(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        for piece in chunked(items, AT_ONCE):
            if not db.others_may_be_waiting():
                self._nobody_waited_at = time.monotonic()
            elif time.monotonic() - self._nobody_waited_at > PATIENCE_SECONDS:
                raise TooLarge("import_too_slow")
            yield piece


def refresh_statistics(rows_added: int) -> None:
    """The next import's look-ups must not be planned as if these rows were not there."""
    if rows_added >= AT_ONCE:
        with suppress(*db.faults):  # The import has succeeded, whatever happens here.
            db.analyze("task", "sale", "sale_key", "reserved_task_id")
