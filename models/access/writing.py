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
from models.access.actors import Actor, Role
from models.errors import Conflict, Malformed, Problem

_KEY = re.compile(r"[A-Za-z0-9._:-]{1,200}")

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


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
        database.execute(
            """INSERT INTO replay (project_id, operation, key, digest, result)
               VALUES (?, ?, ?, ?, ?)""",
            *(tx.project_id, self.operation, self.key, self.digest, result),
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
