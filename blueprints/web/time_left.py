"""How long a sale has until it must be shipped, in a few words."""

from functools import lru_cache

from flask import g
from markupsafe import Markup

from blueprints.web import language
from blueprints.wording.common import N_
from models import clock
from models.sales.deadlines import SOON

_LEFT = (N_("%(count)s min left"), N_("%(count)s h left"), N_("%(count)s days left"))
_LATE = (N_("%(count)s min late"), N_("%(count)s h late"), N_("%(count)s days late"))


def time_left(ship_by: clock.Instant, now: clock.Instant) -> Markup:
    """Rounded down, so that it never promises more time than there is."""
    span = abs(ship_by - now)
    scale = (span >= clock.HOUR) + (span >= 2 * clock.DAY)
    count = span // (clock.MINUTE, clock.HOUR, clock.DAY)[scale]
    if ship_by < now:
        return _worded(g.language, _LATE[scale], max(count, 1), "error")
    return _worded(g.language, _LEFT[scale], count, "lacks" if span <= SOON else "muted")


@lru_cache(maxsize=1024)
def _worded(_language: str, words: str, count: int, tone: str) -> Markup:
    said = language.translate(words) % {"count": count}
    return Markup('<span class="{}">{}</span>').format(tone, said)
