"""Settings: `buygate.toml` in the data folder, overridden by BUYGATE_<NAME>."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from models import money, network
from models.errors import CannotStart, Invalid, Problem
from models.rules import required

PREFIX = "BUYGATE_"
FOLDER_VARIABLE = "BUYGATE_DATA"
PROFILES = ("standalone", "edge", "standalone-application-api", "edge-application-api")
_WEEK = 604_800
# The server sends what is in these folders to browsers.
_SERVED = [Path(__file__).resolve().parents[1] / name for name in ("static", "docs")]


@dataclass(frozen=True)
class Kind:
    expected: str
    parse: Callable[[str], Any]
    on_a_page: Problem = field(default_factory=lambda: Problem("unknown_choice"))


def _matching(pattern: str, expected: str, convert: Callable[[str], Any] = str) -> Kind:
    def parse(value: str) -> Any:
        if not re.fullmatch(pattern, value):
            raise ValueError(value)
        return convert(value)

    return Kind(expected, parse)


def _whole(least: int, most: int) -> Kind:
    def within(digits: str) -> int:
        if not least <= int(digits) <= most:
            raise ValueError(digits)
        return int(digits)

    kind = _matching("[0-9]+", f"a whole number from {least} to {most}", within)
    return replace(kind, on_a_page=Problem("not_within", {"least": least, "most": most}))


def _unserved(folder: str) -> str:
    """A backup holds the key."""
    if re.search(r"[\x00-\x1f]", folder):
        raise ValueError(folder)
    if folder and any(map(Path(folder).expanduser().resolve().is_relative_to, _SERVED)):
        raise ValueError(folder)
    return folder


_AMOUNT = _matching(
    r"[0-9]+(\.[0-9]{1,2})?", 'a plain amount in quotes, such as "5000.00"', required(money.parse)
)
_ZONE = Kind('a time zone, such as "Asia/Shanghai"', ZoneInfo)
_PROFILE = _matching("|".join(PROFILES), "one of " + ", ".join(PROFILES))
_ADDRESS = Kind("empty, or an IP address", lambda value: value and str(ip_address(value)))
_PHONES = Kind('"off", "auto", or a private IPv4 address of this machine', network.parse_choice)
_FOLDER = Kind(
    "empty, or a folder outside buygate's own, best on another disk",
    _unserved,
    Problem("not_for_backups"),
)
_DATABASE = _matching("(postgres(ql)?://.+)?", "empty, or a postgresql:// address")
_PUBLIC_URL = _matching(
    r"(https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?/?)?",
    'empty, or an address with no path, such as "https://buy.example.com"',
    lambda url: url.lower().rstrip("/"),
)


def _setting(kind: Kind, first: str | int, about: str, *, explicit: bool = False) -> Any:
    return field(metadata={"kind": kind, "first": first, "about": about, "explicit": explicit})


@dataclass(frozen=True)
class Settings:
    authorization_ttl_seconds: int = _setting(
        _whole(1, _WEEK), 28_800, "How long an authorization lasts", explicit=True
    )
    max_task_quantity: int = _setting(
        _whole(1, 1_000_000), 100, "The largest quantity that one task may buy", explicit=True
    )
    max_task_total: int = _setting(
        _AMOUNT, "5000.00", "The largest cap that one task may have", explicit=True
    )
    max_batch_total: int = _setting(
        _AMOUNT, "50000.00", "The largest sum of caps that one click may authorize", explicit=True
    )
    timezone: ZoneInfo = _setting(  # noqa: RUF009
        _ZONE, "Asia/Shanghai", "The zone in which times are shown and days begin", explicit=True
    )
    session_idle_seconds: int = _setting(
        _whole(300, _WEEK), 14_400, "How long an unused sign-in lasts"
    )
    session_lifetime_seconds: int = _setting(
        _whole(300, 4 * _WEEK), 86_400, "How long a sign-in lasts, however much it is used"
    )
    device_lease_seconds: int = _setting(
        _whole(1, 3600), 120, "How long a device keeps a task without a heartbeat"
    )
    device_submit_seconds: int = _setting(
        _whole(1, 3600), 120, "How long a device has to submit and report after the fence"
    )
    person_lease_seconds: int = _setting(
        _whole(1, 86_400), 1800, "How long a person keeps a task before the fence"
    )
    person_submit_seconds: int = _setting(
        _whole(1, 86_400), 900, "How long a person has to submit and report after the fence"
    )
    profile: str = _setting(_PROFILE, "standalone", "What the server runs")
    public_url: str = _setting(_PUBLIC_URL, "", "Where other machines reach this server")
    trusted_proxy: str = _setting(_ADDRESS, "", "The proxy whose X-Forwarded headers count")
    phones: str = _setting(_PHONES, network.OFF, "Whether paired phones on the shop's network buy")
    database_url: str = _setting(_DATABASE, "", "A PostgreSQL database to use in place of SQLite")
    backup_folder: str = _setting(_FOLDER, "", "Where the daily backups go in place of backups/")
    backup_keep: int = _setting(_whole(1, 1000), 7, "How many days' backups are kept")
    erase_after_days: int = _setting(
        _whole(0, 36_500), 0, "The age at which finished tasks lose address and note; 0 is never"
    )

    @property
    def console(self) -> bool:
        return self.profile.endswith("-application-api")

    @property
    def edge(self) -> bool:
        return self.profile.startswith("edge")


_SPECS = {setting.name: setting.metadata for setting in fields(Settings)}


def first_file() -> str:
    """The file that a new data folder starts with."""
    parts = [f"# buygate reads this file at start-up. {PREFIX}<NAME> overrides a setting.\n"]
    for name, spec in _SPECS.items():
        assignment = f"{name} = {json.dumps(spec['first'])}"
        parts.append(
            f"# {spec['about']}: {spec['kind'].expected}.\n"
            + (f"{assignment}\n" if spec["explicit"] else f"# {assignment}\n")
        )
    return "\n".join(parts)


def overrides(environment: Mapping[str, str]) -> dict[str, str]:
    """What the environment says, by the name of the setting."""
    return {
        variable.removeprefix(PREFIX).lower(): value
        for variable, value in environment.items()
        if variable.startswith(PREFIX) and variable != FOLDER_VARIABLE
    }


def load(path: Path, overridden: Mapping[str, str]) -> Settings:
    given = _read(path) | dict(overridden)
    if unknown := sorted(given.keys() - _SPECS.keys()):
        raise CannotStart("setting_unknown", name=unknown[0], variable=PREFIX + unknown[0].upper())
    values = {}
    for name, spec in _SPECS.items():
        if spec["explicit"] and name not in given:
            raise CannotStart("setting_missing", name=name, file=path)
        try:
            values[name] = _parse(name, given.get(name, spec["first"]))
        except Invalid:
            raise CannotStart(
                "setting_invalid", name=name, expected=spec["kind"].expected
            ) from None
    if values["public_url"] and values["phones"] != network.OFF:
        raise CannotStart("phones_or_public_url")
    return Settings(**values)


def as_written(name: str, typed: str) -> str | int:
    """What the file would hold for this value, if start-up would accept it."""
    _parse(name, typed)
    return int(typed) if isinstance(_SPECS[name]["first"], int) else typed


def write_changed(path: Path, target: Path, changes: Mapping[str, str | int]) -> None:
    """Copy the file with these changes, keeping its comments and its order."""
    import tomlkit  # Here, since few requests need it and it costs every server memory.

    _read(path)
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    document.update(changes)
    target.write_text(document.as_string(), encoding="utf-8")


def _parse(name: str, value: object) -> Any:
    kind: Kind = _SPECS[name]["kind"]
    with suppress(ValueError, KeyError, OSError, RuntimeError, Invalid):
        if type(value) in (str, type(_SPECS[name]["first"])):
            return kind.parse(str(value))
    raise Invalid(kind.on_a_page.code, **kind.on_a_page.facts)


def _read(path: Path) -> dict[str, Any]:
    try:
        content = path.read_text(encoding="utf-8-sig")
        # Between double quotes, D:\备份 is an error, and D:\backups holds a backspace.
        for quoted in re.findall(r'(?m)^\s*backup_folder\s*=\s*"(.*?)"', content):
            if re.search(r"\\(?!u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})", quoted.replace("\\\\", "")):
                raise CannotStart("setting_backslash", value=quoted, file=path)
        return tomllib.loads(content)
    except ValueError as error:
        raise CannotStart("settings_unreadable", file=path, reason=error) from None
