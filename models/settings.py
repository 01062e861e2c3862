"""Settings: `buygate.toml` in the data folder, overridden by BUYGATE_<NAME>."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from models import money
from models.errors import CannotStart, Invalid
from models.rules import required

PREFIX = "BUYGATE_"
FOLDER_VARIABLE = "BUYGATE_DATA"
PROFILES = ("standalone", "edge", "standalone-application-api", "edge-application-api")
_WEEK = 604_800


@dataclass(frozen=True)
class Kind:
    expected: str
    parse: Callable[[str], Any]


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

    return _matching("[0-9]+", f"a whole number from {least} to {most}", within)


_AMOUNT = _matching(
    r"[0-9]+(\.[0-9]{1,2})?", 'a plain amount in quotes, such as "5000.00"', required(money.parse)
)
_ZONE = Kind('a time zone, such as "Asia/Shanghai"', ZoneInfo)
_PROFILE = _matching("|".join(PROFILES), "one of " + ", ".join(PROFILES))
_ADDRESS = Kind("empty, or an IP address", lambda value: value and str(ip_address(value)))
_FOLDER = _matching(r"[^\x00-\x1f]*", "empty, or a folder, best on another disk")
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
    database_url: str = _setting(_DATABASE, "", "A PostgreSQL database to use in place of SQLite")
    backup_folder: str = _setting(_FOLDER, "", "Where the daily backups go in place of backups/")
    backup_keep: int = _setting(_whole(1, 1000), 7, "How many daily backups are kept")
    erase_after_days: int = _setting(
        _whole(0, 36_500), 0, "The age at which finished tasks lose address and note; 0 is never"
    )

    @property
    def console(self) -> bool:
        return self.profile.endswith("-application-api")

    @property
    def edge(self) -> bool:
        return self.profile.startswith("edge")


def first_file() -> str:
    """The file that a new data folder starts with."""
    parts = [f"# buygate reads this file at start-up. {PREFIX}<NAME> overrides a setting.\n"]
    for setting in fields(Settings):
        spec = setting.metadata
        assignment = f"{setting.name} = {json.dumps(spec['first'])}"
        parts.append(
            f"# {spec['about']}: {spec['kind'].expected}.\n"
            + (f"{assignment}\n" if spec["explicit"] else f"# {assignment}\n")
        )
    return "\n".join(parts)


def load(path: Path, environment: Mapping[str, str]) -> Settings:
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise CannotStart("settings_unreadable", file=path, reason=error) from None
    for variable, value in environment.items():
        if variable.startswith(PREFIX) and variable != FOLDER_VARIABLE:
            given[variable.removeprefix(PREFIX).lower()] = value

    known = {setting.name: setting.metadata for setting in fields(Settings)}
    if unknown := sorted(given.keys() - known.keys()):
        raise CannotStart("setting_unknown", name=unknown[0], variable=PREFIX + unknown[0].upper())
    values = {}
    for name, spec in known.items():
        if spec["explicit"] and name not in given:
            raise CannotStart("setting_missing", name=name, file=path)
        value = given.get(name, spec["first"])
        try:
            if type(value) not in (str, type(spec["first"])):
                raise ValueError(value)
            values[name] = spec["kind"].parse(str(value))
        except (ValueError, KeyError, OSError, Invalid):
            raise CannotStart(
                "setting_invalid", name=name, expected=spec["kind"].expected
            ) from None
    return Settings(**values)
