"""People, their passwords and their roles."""

import hmac
import re
from typing import NamedTuple

from werkzeug.security import generate_password_hash

from models import installation, text
from models.access import credentials
from models.access.actors import Actor, Role, Via, find_user, system
from models.access.tables import Credential, RoleBinding, SignInAttempt, User
from models.access.writing import Replay, Write, write, write_once
from models.errors import Conflict, Invalid, NotFound, Problem
from models.rules import parse_fields

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1024
NO_PASSWORD = ""  # In place of the hash, for a buyer who has only paired phones.


class Member(NamedTuple):
    name: str
    role: str | None
    disabled: bool
    version: int  # Grows with any change to the account or its role.

    @property
    def may_buy(self) -> bool:
        return bool(self.role and not self.disabled and Role(self.role).includes(Role.BUYER))


def setup_secret() -> str | None:
    """The secret of the link that creates the first owner; None once anyone exists."""
    return None if User.select().exists() else installation.current().sign("setup")[:32]


def require_setup_secret(given: str) -> None:
    secret = setup_secret()
    if secret is None or not hmac.compare_digest(secret.encode(), given.encode(errors="replace")):
        raise NotFound("setup_closed")


def create_first_owner(secret: str, name: str, password: str) -> User:
    require_setup_secret(secret)
    name, password_hash = _prepare(name, password)
    with write(system(), None) as tx:
        require_setup_secret(secret)  # Two people may have opened the link at once.
        return _create(tx, name, password_hash, Role.OWNER)


def add(actor: Actor, key: str, name: str, password: str, role: Role) -> str:
    """Create an account, and return its name as it is stored."""
    name, password_hash = _prepare(name, password)

    def change(tx: Write) -> None:
        if User.get_or_none(name=name):
            raise Conflict("username_taken", name=name)
        _create(tx, name, password_hash, role)

    write_once(actor, Role.OWNER, Replay("user.add", key, (name, role)), change)
    return name


def find_or_add_buyer(tx: Write, typed: str) -> User:
    """Someone in the project who may buy, or else a new buyer of this name."""
    name = parse_fields({"buyer": _username}, {"buyer": typed})["buyer"]
    user: User | None = User.get_or_none(name=name)
    if user is None:
        return _create(tx, name, NO_PASSWORD, Role.BUYER)
    found = [each for each in members(tx.project_id) if each.name == name]
    if not (found and found[0].may_buy):
        code = "may_not_buy" if found else "username_taken"
        raise Invalid("invalid_fields", [Problem(code, {"name": name}, "buyer")])
    return user


def reset_password(actor: Actor, name: str, password: str, version: int | None = None) -> None:
    password_hash = hash_password(password)
    with write(actor, Role.OWNER) as tx:
        user = _find(actor, name, version)
        # An owner who could set this password could enter the user's other projects.
        if actor.via is not Via.CLI and _bindings(user).keys() != {actor.project_id}:
            raise Conflict("account_shared", name=user.name)
        replace_password(tx, user, password_hash)


def set_role(actor: Actor, name: str, role: Role | None, version: int | None = None) -> None:
    """With no role, the user is shut out of this project."""
    with write(actor, Role.OWNER) as tx:
        user = _find(actor, name, version)
        if role is not Role.OWNER:
            _require_another_owner(user, actor.project_id)
        if role is None and user.id == actor.user_id:
            raise Conflict("own_account")
        bindings = _bindings(user)
        new = RoleBinding(user_id=user.id, project_id=actor.project_id)
        binding = bindings.setdefault(actor.project_id, new)
        tx.audit("user.role_changed", name=user.name, old_role=binding.role, role=role)
        binding.role, binding.version = role, binding.version + 1
        binding.save()
        if not (role and role.includes(Role.BUYER)):
            theirs = Credential.user == user
            credentials.revoke_where(tx, theirs, Credential.phone_project == actor.project_id)
        if not any(each.role for each in bindings.values()):
            _change_account(tx, user)  # Or their sessions would wake up with a later role.


def set_disabled(actor: Actor, name: str, disabled: bool) -> None:
    """Shut an account out of every project, or let it back in. For the command line."""
    with write(actor, Role.OWNER) as tx:
        user = find_user(name)
        for project_id in _bindings(user) if disabled else ():
            _require_another_owner(user, project_id)
        if user.disabled != disabled:
            _change_account(tx, user, disabled=disabled)
            tx.audit("user.disabled" if disabled else "user.enabled", name=user.name)


def hash_password(password: str) -> str:
    """Hashing is slow, so it comes before the lock."""
    parse_fields({"password": _password}, {"password": password})
    return generate_password_hash(password)


def replace_password(tx: Write, user: User, password_hash: str) -> None:
    """Also ends the user's sessions and tokens, which the old password may have obtained."""
    _change_account(tx, user, password_hash=password_hash)
    # Failed tries were guesses at the old password, and must not keep its owner out now.
    SignInAttempt.delete().where(SignInAttempt.username == name_hash(user.name)).execute()
    tx.audit("user.password_changed", name=user.name)


def name_hash(name: str) -> str:
    """How a sign-in attempt names an account."""
    return installation.current().sign("sign-in name", name)


def member(project_id: int, name: str) -> Member:
    for each in members(project_id):
        if each.name == name:
            return each
    raise NotFound("not_found")


def members(project_id: int) -> list[Member]:
    bindings = (
        RoleBinding.select(RoleBinding, User).join(User).where(RoleBinding.project == project_id)
    )
    return [
        Member(each.user.name, each.role, each.user.disabled, each.user.version + each.version)
        for each in bindings.order_by(User.name)
    ]


def _username(typed: str) -> str:
    name = text.fold(text.line(typed, 64))
    if not re.fullmatch(r"\w[\w.@-]*", name):
        raise Invalid("bad_username")
    return name


def _password(typed: str) -> str:
    if not SHORTEST_PASSWORD <= len(typed) <= LONGEST_PASSWORD:
        raise Invalid("password_length", least=SHORTEST_PASSWORD, most=LONGEST_PASSWORD)
    text.narrow(typed)  # Refuses characters that no sign-in form could send.
    return typed


def _prepare(name: str, password: str) -> tuple[str, str]:
    rules = {"username": _username, "password": _password}
    values = parse_fields(rules, {"username": name, "password": password})
    return values["username"], hash_password(password)


def _find(actor: Actor, name: str, version: int | None) -> User:
    """The command line sees every account; an owner, only the project's own people."""
    if actor.via is not Via.CLI and member(actor.project_id, name).version != version:
        raise Conflict("changed_meanwhile")
    return find_user(name)


def _bindings(user: User) -> dict[int, RoleBinding]:
    return {b.project_id: b for b in RoleBinding.select().where(RoleBinding.user == user.id)}


def _create(tx: Write, name: str, password_hash: str, role: Role) -> User:
    user = User.create(name=name, password_hash=password_hash, created_at=tx.now)
    RoleBinding.create(user_id=user.id, project_id=tx.project_id, role=role)
    tx.audit("user.added", name=name, role=role)
    return user


def _change_account(tx: Write, user: User, **columns: object) -> None:
    User.update(version=User.version + 1, **columns).where(User.id == user.id).execute()
    credentials.revoke_where(tx, Credential.user == user)


def _require_another_owner(user: User, project_id: int) -> None:
    owners = [m.name for m in members(project_id) if m.role == Role.OWNER and not m.disabled]
    if owners == [user.name]:
        raise Conflict("last_owner", name=user.name)
