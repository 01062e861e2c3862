"""The shape of every write: lock, confirm the fence, read the clock, then all or nothing."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from models import clock, database
from models.access.fence import Fence, Role
from models.errors import Conflict, Malformed, Problem

_KEY = re.compile(r"[A-Za-z0-9._:-]{1,200}")

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Write:
    fence: Fence
    now: clock.Instant

    @property
    def project_id(self) -> int:
        return self.fence.project_id

    def audit(self, action: str, outcome: str = "allowed", **details: Any) -> int:
        """Append to the audit log. Details must hold no secret and no address."""
        event: int = database.value(
            """INSERT INTO audit_event (project_id, at, actor, via, action, outcome, details)
               VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            self.project_id,
            self.now,
            self.fence.actor,
            self.fence.via,
            action,
            outcome,
            to_json(details),
        )
        return event


@contextmanager
def write(fence: Fence, role: Role | None) -> Iterator[Write]:
    fence.require(role)
    with database.locked():
        fence.confirm()
        yield Write(fence, clock.now())


def digest(request: Any) -> str:
    """SHA-256 of JSON-like data, in which the order of keys makes no difference."""
    canonical = json.dumps(request, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


class Replay:
    """Makes a write happen once for its key, however often the request arrives."""

    def __init__(self, fence: Fence, operation: str, key: str, request: Any) -> None:
        if not _KEY.fullmatch(key):
            raise Malformed("malformed", [Problem("bad_key")])
        self._scope = (fence.project_id, operation, key)
        self._digest = digest(request)

    def earlier(self) -> Any:
        """The result of the same request, or None if the key is new."""
        found = database.rows(
            "SELECT digest, result FROM replay WHERE project_id = ? AND operation = ? AND key = ?",
            *self._scope,
        )
        if not found:
            return None
        [(earlier_digest, result)] = found
        if earlier_digest != self._digest:
            raise Conflict("key_reused")
        return json.loads(result)

    def remember(self, result: Any) -> None:
        database.execute(
            "INSERT INTO replay VALUES (?, ?, ?, ?, ?)", *self._scope, self._digest, to_json(result)
        )
