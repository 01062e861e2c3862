"""Issuing and revoking sessions, API tokens and devices. A secret is shown once, never stored."""

import re
import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from peewee import Expression

from models import clock, text
from models.access.actors import Actor, Role, Via
from models.access.authentication import idle_since, secret_hash
from models.access.tables import Credential, User
from models.access.writing import Replay, Write, write, write_once
from models.errors import Conflict, Invalid, NotFound
from models.rules import parse_fields, required

TOKEN_DAYS = 90
MOST_TOKEN_DAYS = 3650

_PREFIXES = {Via.SESSION: "", Via.TOKEN: "bgt_", Via.DEVICE: "bgd_"}
_name = required(partial(text.line, limit=64))


class Secret(NamedTuple):
    text: str
    hash: str


def create_token(actor: Actor, key: str, typed: Mapping[str, str]) -> str:
    """An API token for the actor's user, from a `name` and the `days` that it lasts."""
    values = parse_fields({"name": _name, "days": _days}, typed)

    def change(tx: Write) -> str:
        tx.audit("token.created", name=values["name"])
        return issue(tx, Via.TOKEN, values["name"], tx.now + values["days"] * clock.DAY)

    return _issue_once(actor, Role.VIEWER, Replay("credential.issue", key, values), change)


def add_device(actor: Actor, key: str, name: str) -> str:
    name = parse_fields({"name": _name}, {"name": name})["name"]

    def change(tx: Write) -> str:
        if any(device.name == name for device in devices(actor)):
            raise Conflict("device_name_taken", name=name)
        tx.audit("device.added", name=name)
        return issue(tx, Via.DEVICE, name, None)

    return _issue_once(actor, Role.OWNER, Replay("credential.issue", key, name), change)


def replace_device_token(actor: Actor, key: str, credential_id: int) -> str:
    """The old token stops working. The device keeps its attempts, so it can still report."""

    def change(tx: Write) -> str:
        device = next((each for each in devices(actor) if each.id == credential_id), None)
        if device is None:
            raise NotFound("not_found")
        secret = new_secret(Via.DEVICE)
        Credential.update(secret_hash=secret.hash, version=Credential.version + 1).where(
            Credential.id == device.id
        ).execute()
        tx.audit("device.token_replaced", name=device.name)
        return secret.text

    return _issue_once(actor, Role.OWNER, Replay("device.replace", key, credential_id), change)


def revoke_device(actor: Actor, credential_id: int) -> None:
    with write(actor, Role.OWNER) as tx:
        device = Credential.get_or_none(id=credential_id, project_id=actor.project_id)
        if device is None:
            raise NotFound("not_found")
        if revoke_where(tx, Credential.id == device.id):
            tx.audit("device.revoked", name=device.name)


def revoke_own(actor: Actor, credential_id: int) -> None:
    """End one of the user's own sessions or tokens."""
    with write(actor, None) as tx:
        credential = Credential.get_or_none(id=credential_id)
        if credential is None or actor.user_id is None or credential.user_id != actor.user_id:
            raise NotFound("not_found")
        if revoke_where(tx, Credential.id == credential.id):
            action = "token.revoked" if credential.kind == Via.TOKEN else "session.ended"
            tx.audit(action, name=credential.name)


def devices(actor: Actor) -> list[Credential]:
    live = Credential.select().where(
        Credential.project == actor.project_id, Credential.revoked_at.is_null()
    )
    return list(live.order_by(Credential.name))


def of_user(user_id: int, via: Via) -> list[Credential]:
    """A user's sessions or tokens that still work, newest first."""
    now = clock.now()
    live = Credential.select().where(
        Credential.user == user_id,
        Credential.kind == via,
        Credential.expires_at > now,
        Credential.revoked_at.is_null(),
    )
    if via is Via.SESSION:
        is_paired = Credential.phone_project.is_null(False) & Credential.last_used_at.is_null(False)
        live = live.where(is_paired | (Credential.last_used_at > idle_since(now)))
    return list(live.order_by(Credential.id.desc()))


def every_token() -> list[tuple[User, Credential]]:
    return [(user, token) for user in User.select() for token in of_user(user.id, Via.TOKEN)]


def issue(tx: Write, via: Via, name: str, expires_at: clock.Instant | None) -> str:
    secret = new_secret(via)
    Credential.create(
        kind=via,
        secret_hash=secret.hash,
        name=name,
        user_id=None if via is Via.DEVICE else tx.actor.user_id,
        project_id=tx.project_id if via is Via.DEVICE else None,
        created_at=tx.now,
        expires_at=expires_at,
        last_used_at=tx.now if via is Via.SESSION else None,
    )
    return secret.text


def revoke_where(tx: Write, *conditions: Expression) -> int:
    """The new version also refuses any write that the credentials have under way."""
    revoke = Credential.update(revoked_at=tx.now, version=Credential.version + 1)
    return int(revoke.where(Credential.revoked_at.is_null(), *conditions).execute())


def new_secret(via: Via) -> Secret:
    secret = _PREFIXES[via] + secrets.token_urlsafe(32)
    return Secret(secret, secret_hash(via, secret))


def _days(typed: str) -> int:
    days = text.narrow(typed) or str(TOKEN_DAYS)
    if not (re.fullmatch("[0-9]{1,4}", days) and 1 <= int(days) <= MOST_TOKEN_DAYS):
        raise Invalid("token_days", limit=MOST_TOKEN_DAYS)
    return int(days)


def _issue_once(actor: Actor, role: Role, replay: Replay, change: Callable[[Write], str]) -> str:
    """A resend makes no second credential. The secret stays out of the stored result."""
    made: list[str] = []
    if write_once(actor, role, replay, lambda tx: made.append(change(tx))).replayed:
        raise Conflict("secret_shown_once")
    return made[0]
