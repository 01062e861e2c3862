"""Changing the installation's settings from a page. Their one home is still `buygate.toml`."""

import errno
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from models import files, installation, money, network, settings, text
from models.access import projects, signing_in
from models.access.actors import Actor, Role, Via, actor_in
from models.access.tables import User
from models.access.writing import Write, digest, write
from models.errors import CannotStart, Conflict, Forbidden, Invalid
from models.rules import parse_fields, required
from models.sales import gate


def _amount(typed: str) -> str:
    return money.show(required(money.parse)(typed))


def _folder(typed: str) -> str:
    """Explorer's "Copy as path" adds the quotes."""
    if not (named := typed.strip().strip('"')):
        return ""
    text.line(named, 1000)
    try:
        path = Path(named).expanduser()
    except RuntimeError:  # There is no such user as ~ names.
        path = Path(named)
    if not path.is_absolute():
        raise Invalid("not_a_full_path")
    return named


# What a shop has reason to change, and how what people type becomes what the file holds.
_TIDY: dict[str, Callable[[str], str]] = {
    "phones": text.narrow,
    "backup_folder": _folder,
    "backup_keep": text.narrow,
    "max_task_quantity": text.narrow,
    "max_task_total": _amount,
    "max_batch_total": _amount,
    "authorization_ttl_seconds": text.narrow,
    "erase_after_days": text.narrow,
}


def current() -> dict[str, str]:
    """The settings that a page may change, as their fields show them."""
    chosen = installation.current().settings
    return {
        name: (money.show if tidy is _amount else str)(getattr(chosen, name))
        for name, tidy in _TIDY.items()
    }


def version() -> str:
    return digest(current())[:16]


def is_keeper(actor: Actor) -> bool:
    """Whether they own every project. The installation's settings reach into each of them."""
    user = User.get_or_none(id=actor.user_id)
    return actor.may(Role.OWNER) and all(
        actor_in(project, Via.SESSION, user).role is Role.OWNER for project in projects.every()
    )


def require_keeper(actor: Actor) -> None:
    if not is_keeper(actor):
        raise Forbidden("not_every_project")


def change(actor: Actor, typed: Mapping[str, str], seen: str, password: str) -> bool:
    """Save what differs in `typed` from the version `seen`, and put it into force at once.

    Returns whether anything differed.
    """
    require_keeper(actor)
    user = signing_in.require_password(actor, password)
    folder = installation.current().folder
    try:
        with files.lock(folder / "settings.lock", wait_seconds=5):
            if seen != version():
                raise Conflict("changed_meanwhile")
            if not (changes := _changes(typed)):
                return False
            _save(actor, user, changes)
    except OSError as error:
        raise Conflict("settings_not_saved", reason=error.strerror or "busy") from None
    gate.apply_limits()
    return True


def _changes(typed: Mapping[str, str]) -> dict[str, Any]:
    """Checked, and as the file holds them."""
    now = current()
    rules = {name: partial(_check, name) for name in now if typed.get(name, now[name]) != now[name]}
    return {n: value for n, value in parse_fields(rules, typed).items() if str(value) != now[n]}


def _check(name: str, typed: str) -> str | int:
    home = installation.current()
    if name in home.overridden:
        raise Invalid("setting_overridden", variable=settings.PREFIX + name.upper())
    value = settings.as_written(name, _TIDY[name](typed))
    if name == "phones" and home.settings.public_url:
        raise Invalid("phones_or_public_url")
    is_address = name == "phones" and value not in (network.OFF, network.AUTO)
    if is_address and not network.candidates(str(value)):
        raise Invalid("address_gone", address=value)
    if name == "backup_folder" and value:
        _require_writable(Path(str(value)).expanduser())
    return value


def _require_writable(folder: Path) -> None:
    try:
        with tempfile.TemporaryFile(dir=folder if folder.exists() else folder.parent):
            pass
    except OSError as error:
        raise Invalid("backup_folder_unusable", reason=error.strerror) from None


def _save(actor: Actor, user: User, changes: Mapping[str, Any]) -> None:
    home = installation.current()
    path = (home.folder / installation.SETTINGS_FILE).resolve()
    if not os.access(path, os.W_OK):  # Replacing the file would get round that.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with files.draft_beside(path) as draft:
        try:
            settings.write_changed(path, draft, changes)
            loaded = settings.load(draft, home.overridden)
        except CannotStart:
            raise Conflict("settings_file_faulty") from None
        # The audit comes first, so that not even a power cut leaves a change unrecorded.
        _audit(actor, user, changes, "allowed")
        try:
            files.move(draft, path)
        except OSError:
            _audit(actor, user, changes, "refused")
            raise
    # Whatever else was edited in the file waits for a restart, as it always does.
    installation.use(replace(home.settings, **{name: getattr(loaded, name) for name in changes}))


def _audit(actor: Actor, user: User, changes: Mapping[str, Any], outcome: str) -> None:
    before = current()
    with write(actor, Role.OWNER) as tx:
        require_keeper(actor)
        for project in projects.every():
            there = Write(actor_in(project, actor.via, user), tx.now)
            for name, now in changes.items():
                there.audit(
                    "setting.changed", outcome, setting=name, was=before[name], now=str(now)
                )
