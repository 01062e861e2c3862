"""The main navigation, which depends only on who is reading, where, and in which language."""

from collections.abc import Callable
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


_SECTIONS = (
    ("table.index", ("table", "start", "task"), N_("Tasks")),
    ("drafts.index", ("drafts",), N_("Drafts")),
    ("imports.index", ("imports",), N_("Import")),
    ("batches.index", ("batches",), N_("Batches")),
    ("buy.index", ("buy",), N_("Buy")),
    ("orders.index", ("orders",), N_("Orders")),
    ("overview.index", ("overview",), N_("Overview")),
    ("console.index", ("console", "console_editor"), N_("Console")),
    ("audit.index", ("audit",), N_("Audit")),
    ("team.index", ("team",), N_("Team")),
)


def for_app() -> Callable[[], list[Link]]:
    @lru_cache(maxsize=256)
    def links(*_depends_on: str | None) -> list[Link]:
        views = current_app.view_functions
        return [
            Link(url_for(endpoint), blueprints, gettext(words))
            for endpoint, blueprints, words in _SECTIONS
            if endpoint in views and g.actor.may(gate.access_to(views[endpoint]).role)
        ]

    return lambda: links(g.actor.role, g.get("project_in_links"), g.language)
