"""Time. An instant is whole milliseconds since 1970 in UTC, in Python and in every table."""

import re
import time
from datetime import UTC, date, datetime, timedelta, tzinfo

from models import text
from models.errors import Invalid

Instant = int

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NEVER: Instant = 2**62  # What has no deadline is due then, and so comes last.

_DATE = re.compile(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?")
_YEARS = range(1971, 9000)


def now() -> Instant:
    return time.time_ns() // 1_000_000


def instant(moment: datetime) -> Instant:
    return round(moment.timestamp() * SECOND)


def rfc3339(at: Instant) -> str:
    moment = datetime.fromtimestamp(at / SECOND, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def local(at: Instant, zone: tzinfo) -> str:
    """The one format that people read: 2026-08-04 09:30."""
    return datetime.fromtimestamp(at // SECOND, zone).isoformat(" ", "minutes")[:16]


def day_of(at: Instant, zone: tzinfo) -> date:
    return datetime.fromtimestamp(at // SECOND, zone).date()


def start_of(day: date, zone: tzinfo) -> Instant:
    return instant(datetime(day.year, day.month, day.day, tzinfo=zone))


def end_of(day: date, zone: tzinfo) -> Instant:
    """The first instant that is no longer in the day."""
    return start_of(day + timedelta(days=1), zone)


def parse_day(typed: str) -> date | None:
    """A date with the year first, the one order that cannot be misread."""
    if not (typed := text.narrow(typed)):
        return None
    if (match := _DATE.fullmatch(typed)) and int(match[1]) in _YEARS:
        try:
            return date(*map(int, match.groups()))
        except ValueError:
            pass
    raise Invalid("not_a_date")


def is_iso_date(typed: str) -> bool:
    try:
        return date.fromisoformat(typed).isoformat() == typed
    except ValueError:
        return False


def parse_moment(typed: str, zone: tzinfo) -> Instant | None:
    """A date and time, taken to be in `zone` unless it states an offset."""
    if not (typed := text.narrow(typed)):
        return None
    try:
        moment = datetime.fromisoformat(typed.upper())
    except ValueError:
        raise Invalid("not_a_time") from None
    if ":" not in typed or moment.year not in _YEARS:
        raise Invalid("not_a_time")
    return instant(moment.replace(tzinfo=moment.tzinfo or zone))
