"""The shape of every write: lock, check the credentials again, read the clock, commit.

The statements that every write runs under the lock are plain SQL. Building them took a tenth of the
time of authorizing a hundred tasks.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from models import clock, database
from models.access import actors
from models.access.actors import Actor, Role
from models.errors import Conflict, Malformed, Problem
from models.text import to_json

_KEY = re.compile(r"[A-Za-z0-9._:-]{1,200}")
# The manual tells programs that these can be sent again at any time. Each made a task, a batch, an
# attempt or a run, so they grow no faster than those do. Other keys are those of a page's forms.
_KEPT_FOR_GOOD = {"start", "task.create", "claim", "result", "task.put", "run.start"}
KEYS_KEPT_FOR = 90 * clock.DAY
_FORGOTTEN_AT_ONCE = 2000
NAMED_IN_AUDIT = 5  # An event counts the rest.


@dataclass(frozen=True)
class Write:
    actor: Actor
    now: clock.Instant

    @property
    def project_id(self) -> int:
        return self.actor.project_id

    def audit(self, action: str, outcome: str = "allowed", **details: Any) -> int:
        """Append to the audit log. Details must hold no secret and no address."""
        event: int = database.value(
            """INSERT INTO audit_event (project_id, at, actor, via, action, outcome, details)
               VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            *(self.project_id, self.now, self.actor.name, self.actor.via.value),
            *(action, outcome, to_json(details)),
        )
        return event


@contextmanager
def write(actor: Actor, role: Role | None) -> Iterator[Write]:
    actor.require(role)
    with database.locked():
        actor.confirm()
        yield Write(actor, clock.now())


def write_in_chunks(
    actor: Actor, role: Role | None, most: int, change: Callable[[Write], int]
) -> int:
    """A long job as short writes, so that buyers can write between them.

    `change` deals with up to `most` things and says how many. It runs until that is fewer, and
    the sum is returned.
    """
    total, done = 0, most
    while done >= most:
        database.let_others_write()  # Before the first too, which may follow a long import.
        with write(actor, role) as tx:
            done = change(tx)
        total += done
    return total


def digest(request: Any) -> str:
    """SHA-256 of JSON-like data, in which the order of keys makes no difference."""
    canonical = json.dumps(request, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


class Done(NamedTuple):
    result: Any  # As JSON gives it back, so that a first answer and its replay are alike.
    replayed: bool


class Replay:
    """The key under which a request is done once, however often it arrives."""

    def __init__(self, operation: str, key: str, request: Any) -> None:
        if not _KEY.fullmatch(key):
            raise Malformed("malformed", [Problem("bad_key")])
        self.operation, self.key, self.digest = operation, key, digest(request)

    def earlier(self, actor: Actor) -> Done | None:
        """What the same request did, or None if the key is new."""
        sql = "SELECT digest, result FROM replay WHERE project_id = ? AND operation = ? AND key = ?"
        for its_digest, result in database.rows(sql, actor.project_id, self.operation, self.key):
            if its_digest != self.digest:
                raise Conflict("key_reused")
            return Done(json.loads(result), replayed=True)
        return None

    def keep(self, tx: Write, result: str) -> None:
        expires_at = None if self.operation in _KEPT_FOR_GOOD else tx.now + KEYS_KEPT_FOR
        database.execute(
            """INSERT INTO replay (project_id, operation, key, digest, result, expires_at)
               VALUES (?, ?, ?, ?, ?, ?)""",
            *(tx.project_id, self.operation, self.key, self.digest, result, expires_at),
        )


def write_once(
    actor: Actor, role: Role | None, replay: Replay, change: Callable[[Write], Any]
) -> Done:
    """A write that happens once for its key. A repeat changes nothing and gets the same result."""
    with write(actor, role) as tx:
        # Before any check of the change's own: a first try has already moved things on.
        if earlier := replay.earlier(actor):
            return earlier
        result = to_json(change(tx))
        replay.keep(tx, result)
    return Done(json.loads(result), replayed=False)


def forget_old_keys() -> None:
    """A chore."""
    old = "SELECT project_id, operation, key FROM replay WHERE expires_at < ? LIMIT ?"

    def forget(tx: Write) -> int:
        sql = f"DELETE FROM replay WHERE (project_id, operation, key) IN ({old})"
        return database.execute(sql, tx.now, _FORGOTTEN_AT_ONCE)

    if database.rows(old, clock.now(), 1):
        write_in_chunks(actors.system(), None, _FORGOTTEN_AT_ONCE, forget)
