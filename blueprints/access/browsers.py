"""Naming a session by its browser and system, from the User-Agent that it signed in with."""

import re

from flask_babel import gettext

from blueprints.wording.common import N_

# Each claims to be several of those below it too, so the first match counts.
_BROWSERS = (
    ("wxwork/", N_("WeCom")),
    ("MicroMessenger/", N_("WeChat")),
    ("DingTalk/", N_("DingTalk")),
    ("QQBrowser/", N_("QQ Browser")),
    ("Quark/", N_("Quark")),
    ("UCBrowser/", N_("UC Browser")),
    ("HuaweiBrowser/", N_("Huawei Browser")),
    ("MiuiBrowser/", N_("Xiaomi Browser")),
    ("SamsungBrowser/", "Samsung Internet"),
    ("OPR/", "Opera"),
    ("Edg(e|A|iOS)?/", "Edge"),
    ("Firefox/|FxiOS/", "Firefox"),
    ("Chrome/|CriOS/", "Chrome"),
    ("Safari/", "Safari"),
)
_SYSTEMS = (
    ("Harmony", "HarmonyOS"),
    ("Android", "Android"),
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("Windows", "Windows"),
    ("Macintosh", "Mac"),
    ("CrOS", "ChromeOS"),
    ("Linux", "Linux"),
)


def name_of(user_agent: str) -> str:
    browser, system = (
        next((name for mark, name in known if re.search(mark, user_agent)), "")
        for known in (_BROWSERS, _SYSTEMS)
    )
    if not (browser or system):
        return user_agent[:60] or gettext("Unknown browser")  # A program, such as curl/8.5.0.
    browser = gettext(browser or "Unknown browser")
    both: str = gettext("%(browser)s on %(system)s", browser=browser, system=system)
    return both if system else browser
