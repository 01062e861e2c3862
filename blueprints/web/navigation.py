"""The main navigation, which depends only on who is reading, where, and in which language."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from flask import current_app, g, url_for
from flask_babel import gettext

from blueprints.web import gate
from blueprints.wording.common import N_


class Link(NamedTuple):
    address: str
    blueprints: tuple[str, ...]  # Those whose pages it stands for.
    words: str


class Navigation(NamedTuple):
    day: list[Link]  # The steps of a shop's day, in their order.
    menu: list[Link]


_Section = tuple[str, tuple[str, ...], str]

_DAY = (
    ("overview.index", ("overview",), N_("Today")),
    ("imports.index", ("imports",), N_("Import")),
    ("products.index", ("products",), N_("Products")),
    ("table.index", ("table", "start", "task", "alerts"), N_("Tasks")),
    ("buy.index", ("buy",), N_("Buy")),
    ("orders.index", ("orders", "order", "review", "shipments"), N_("Orders")),
)
_MENU = (
    ("alerts.index", (), N_("Alerts")),
    ("drafts.index", ("drafts",), N_("Drafts")),
    ("batches.index", ("batches",), N_("Batches")),
    ("console.index", ("console", "console_editor"), N_("Console")),
    ("audit.index", ("audit",), N_("Audit")),
    ("stores.index", ("stores",), N_("Stores")),
    ("team.index", ("team", "phones"), N_("Team")),
    ("settings.index", ("settings",), N_("Settings")),
    ("maintenance.erase_form", ("maintenance",), N_("Erase customers' data")),
    ("help.index", ("help",), N_("Help")),
)


def for_app() -> Callable[[], Navigation]:
    @lru_cache(maxsize=256)
    def navigation(*_depends_on: str | None) -> Navigation:
        return Navigation(_open_to_reader(_DAY), _open_to_reader(_MENU))

    return lambda: navigation(g.actor.role, g.get("project_in_links"), g.language)


def _open_to_reader(sections: Iterable[_Section]) -> list[Link]:
    views = current_app.view_functions
    return [
        Link(url_for(endpoint), blueprints, gettext(words))
        for endpoint, blueprints, words in sections
        if endpoint in views and g.actor.may(gate.access_to(views[endpoint]).role)
    ]
