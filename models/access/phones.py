"""Buyers' phones. A phone is a session that begins with a code, lasts a month and can only buy.

Until its code is used it is a session whose secret nobody knows. So whatever ends sessions, such as
a restore or a new password, ends codes too.
"""

import hmac
from typing import NamedTuple, cast

from models import clock, installation, paging
from models.access import credentials, users
from models.access.actors import Actor, Role, Via, actor_in
from models.access.tables import Credential, Project, User
from models.access.writing import Replay, Write, write, write_once
from models.errors import NotFound, Refusal

CODE_MINUTES = 5
DAYS = 30


class Phone(NamedTuple):
    id: int
    buyer: str
    browser: str
    url: str
    expires_at: clock.Instant | None
    last_used_at: clock.Instant | None
    link: str | None  # To be scanned. None once the phone is paired.


def add(actor: Actor, key: str, buyer: str, url: str) -> int:
    """Make the code for a phone that will reach the server at `url`. Returns the phone's id."""

    def change(tx: Write) -> int:
        user = users.find_or_add_buyer(tx, buyer)
        tx.audit("phone.code_made", name=user.name)
        return Credential.create(
            kind=Via.SESSION,
            secret_hash=credentials.new_secret(Via.SESSION).hash,
            name="",
            user_id=user.id,
            created_at=tx.now,
            expires_at=tx.now + CODE_MINUTES * clock.MINUTE,
            phone_project_id=tx.project_id,
            phone_url=url,
        ).id

    return int(write_once(actor, Role.OWNER, Replay("phone.add", key, buyer), change).result)


def buyer_of(code: str) -> str:
    return _buyer(_waiting(code)).name


def pair(code: str, browser: str, earlier: int | None) -> str:
    """Use up a code, and return the secret of a session that replaces the browser's earlier one."""
    waiting = _waiting(code)
    project = Project.get_by_id(waiting.phone_project_id)
    with write(actor_in(project, Via.SESSION, _buyer(waiting)), None) as tx:
        _waiting(code)  # Two phones may have scanned it at once.
        secret = credentials.new_secret(Via.SESSION)
        Credential.update(
            secret_hash=secret.hash,
            name=browser,
            expires_at=tx.now + DAYS * clock.DAY,
            last_used_at=tx.now,
        ).where(Credential.id == waiting.id).execute()
        credentials.revoke_where(tx, Credential.id == earlier)
        tx.audit("phone.paired")
    return secret.text


def remove(actor: Actor, phone_id: int) -> None:
    with write(actor, Role.OWNER) as tx:
        phone = Credential.get_or_none(id=phone_id, phone_project_id=actor.project_id)
        if phone is None:
            raise NotFound("not_found")
        if credentials.revoke_where(tx, Credential.id == phone.id):
            tx.audit("phone.removed", name=_buyer(phone).name)


def of_project(project_id: int) -> list[Phone]:
    """Those that are paired or whose code still works, by buyer."""
    live = Credential.select(Credential, User).join(User).where(*_is_live())
    ours = live.where(Credential.phone_project == project_id).order_by(User.name, Credential.id)
    return [_phone(each) for each in ours]


def _phone(row: Credential) -> Phone:
    url, link = str(row.phone_url), None
    if row.last_used_at is None:
        link = f"{url}/pair?code={_code(row)}"
    return Phone(row.id, _buyer(row).name, row.name, url, row.expires_at, row.last_used_at, link)


def _buyer(row: Credential) -> User:
    return cast(User, row.user)  # Only a device has none.


def _is_live() -> tuple[object, ...]:
    return Credential.revoked_at.is_null(), Credential.expires_at > clock.now()


def _code(row: Credential) -> str:
    """Derived and not stored, so that the owner's page can show it again after a reload."""
    return f"{row.id}-{installation.current().sign('pairing code', row.secret_hash)[:32]}"


def _waiting(code: str) -> Credential:
    try:
        number = paging.row_id(code.partition("-")[0])
    except Refusal:
        number = 0
    unused = Credential.phone_project.is_null(False) & Credential.last_used_at.is_null()
    row: Credential | None = Credential.get_or_none(Credential.id == number, unused, *_is_live())
    if row is None or not (code.isascii() and hmac.compare_digest(code, _code(row))):
        raise NotFound("code_spent")
    return row
