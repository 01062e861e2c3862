"""Files that wait between preview and confirmation.

They hold addresses, so each is seen only by its uploader, and not for long. They are kept in the
database because the next request may reach another server.
"""

import hashlib
import json
import re
from dataclasses import asdict
from typing import NamedTuple

from peewee import Expression

from models import clock
from models.access.actors import Actor, Role
from models.access.writing import Write, digest, write
from models.errors import NotFound
from models.imports.choices import Choices
from models.imports.tables import ImportUpload
from models.text import to_json

LIFETIME = 120 * clock.MINUTE
MOST_AT_ONCE = 10
MOST_EACH = MOST_AT_ONCE + 2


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
    if not (found := ImportUpload.get_or_none(_own(actor, token), _is_fresh())):
        raise NotFound("upload_gone")
    return Upload(token, found.name, Choices(**json.loads(found.choices)), bytes(found.content))


def choose(actor: Actor, token: str, choices: Choices) -> None:
    with write(actor, Role.CLERK):
        ImportUpload.update(choices=to_json(asdict(choices))).where(_own(actor, token)).execute()


def discard(actor: Actor, token: str) -> bool:
    with write(actor, Role.CLERK) as tx:
        return remove(tx, token)


def remove(tx: Write, token: str) -> bool:
    """Returns whether it was still there."""
    return bool(ImportUpload.delete().where(_own(tx.actor, token)).execute())


def remove_all(tx: Write) -> None:
    ImportUpload.delete().where(ImportUpload.project == tx.project_id).execute()


def keep_left_out(tx: Write, import_id: int, content: bytes) -> None:
    """The rows that an import left out stay for as long as an upload would."""
    _insert(tx, _token(tx.actor, import_id), "", content, Choices())


def left_out(actor: Actor, import_id: int) -> bytes:
    return get(actor, _token(actor, import_id)).content


def has_left_out(actor: Actor, import_id: int) -> bool:
    return is_kept(actor, _token(actor, import_id))


def is_kept(actor: Actor, token: str) -> bool:
    return ImportUpload.select().where(_own(actor, token), _is_fresh()).exists()


def remove_stale(actor: Actor) -> bool:
    """Whether there were any."""
    if found := ImportUpload.select().where(~_is_fresh()).exists():
        with write(actor, None):
            ImportUpload.delete().where(~_is_fresh()).execute()
    return found


def _insert(tx: Write, token: str, name: str, content: bytes, choices: Choices) -> None:
    ImportUpload.delete().where(~_is_fresh()).execute()  # One may have this very token.
    ImportUpload.insert(
        project=tx.project_id,
        user=tx.actor.user_id,
        token=token,
        expires_at=tx.now + LIFETIME,
        name=name,
        choices=to_json(asdict(choices)),
        content=content,
    ).on_conflict_ignore().execute()
    theirs = ImportUpload.user == tx.actor.user_id
    newest = ImportUpload.select(ImportUpload.id).where(theirs).order_by(ImportUpload.id.desc())
    ImportUpload.delete().where(theirs, ImportUpload.id.not_in(newest.limit(MOST_EACH))).execute()


def _is_fresh() -> Expression:
    return ImportUpload.expires_at > clock.now()


def _token(actor: Actor, *about: object) -> str:
    return digest([actor.project_id, actor.user_id, *about])[:32]


def _own(actor: Actor, token: str) -> Expression:
    if not re.fullmatch("[0-9a-f]{32}", token):
        raise NotFound("upload_gone")
    theirs = (ImportUpload.project == actor.project_id) & (ImportUpload.user == actor.user_id)
    return theirs & (ImportUpload.token == token)
