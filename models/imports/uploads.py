"""Files that wait between preview and confirmation.

They hold addresses, so each is seen only by its uploader, and not for long. They are kept in the
database because the next request may reach another server.
"""

import hashlib
import json
import re
from dataclasses import asdict
from typing import NamedTuple

from models import clock, database
from models.access.actors import Actor, Role
from models.access.writing import Write, digest, to_json, write
from models.errors import NotFound
from models.imports.choices import Choices

LIFETIME = 120 * clock.MINUTE
MOST_EACH = 3

_OWN = "project_id = ? AND user_id = ? AND token = ?"


class Upload(NamedTuple):
    token: str
    name: str
    choices: Choices
    content: bytes


def file_name(sent: str) -> str:
    """Only for people to recognise."""
    name = re.split(r"[/\\]", sent)[-1]
    return "".join(filter(str.isprintable, name))[-120:]


def add(actor: Actor, key: str, name: str, content: bytes, choices: Choices) -> str:
    """Keep a file's cells and return their token, which is the same for a repeated request."""
    token = _token(actor, key, name, choices.kind, hashlib.sha256(content).hexdigest())
    with write(actor, Role.CLERK) as tx:
        _insert(tx, token, name, content, choices)
    return token


def get(actor: Actor, token: str) -> Upload:
    found = database.rows(
        f"SELECT name, choices, content FROM import_upload WHERE {_OWN} AND expires_at > ?",
        *_own(actor, token),
        clock.now(),
    )
    if not found:
        raise NotFound("upload_gone")
    [(name, choices, content)] = found
    return Upload(token, name, Choices(**json.loads(choices)), bytes(content))


def choose(actor: Actor, token: str, choices: Choices) -> None:
    with write(actor, Role.CLERK):
        sql = f"UPDATE import_upload SET choices = ? WHERE {_OWN}"
        database.execute(sql, to_json(asdict(choices)), *_own(actor, token))


def discard(actor: Actor, token: str) -> None:
    with write(actor, Role.CLERK) as tx:
        remove(tx, token)


def remove(tx: Write, token: str) -> None:
    database.execute(f"DELETE FROM import_upload WHERE {_OWN}", *_own(tx.actor, token))


def keep_left_out(tx: Write, import_id: int, content: bytes) -> None:
    """The rows that an import left out stay for as long as an upload would."""
    _insert(tx, _token(tx.actor, import_id), "", content, Choices())


def left_out(actor: Actor, import_id: int) -> bytes:
    return get(actor, _token(actor, import_id)).content


def has_left_out(actor: Actor, import_id: int) -> bool:
    sql = f"SELECT 1 FROM import_upload WHERE {_OWN} AND expires_at > ?"
    return bool(database.value(sql, *_own(actor, _token(actor, import_id)), clock.now()))


def remove_stale(actor: Actor) -> None:
    if database.value("SELECT 1 FROM import_upload WHERE expires_at <= ?", clock.now()):
        with write(actor, None) as tx:
            _remove_stale(tx)


def _remove_stale(tx: Write) -> None:
    database.execute("DELETE FROM import_upload WHERE expires_at <= ?", tx.now)


def _insert(tx: Write, token: str, name: str, content: bytes, choices: Choices) -> None:
    _remove_stale(tx)
    database.execute(
        """INSERT INTO import_upload
               (project_id, user_id, token, expires_at, name, choices, content)
           VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""",
        *_own(tx.actor, token),
        tx.now + LIFETIME,
        name,
        to_json(asdict(choices)),
        content,
    )
    database.execute(
        f"""DELETE FROM import_upload WHERE user_id = ? AND id NOT IN (
                SELECT id FROM import_upload WHERE user_id = ?
                ORDER BY id DESC LIMIT {MOST_EACH})""",
        tx.actor.user_id,
        tx.actor.user_id,
    )


def _token(actor: Actor, *about: object) -> str:
    return digest([actor.project_id, actor.user_id, *about])[:32]


def _own(actor: Actor, token: str) -> tuple[int, int | None, str]:
    if not re.fullmatch("[0-9a-f]{32}", token):
        raise NotFound("upload_gone")
    return actor.project_id, actor.user_id, token
