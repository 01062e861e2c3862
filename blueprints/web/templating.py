"""What templates can call."""

import uuid
from functools import cache, partial

from flask import Flask, g
from jinja2 import pass_context
from werkzeug.local import LocalProxy

from blueprints import wording
from blueprints.web import csrf, forms, language, links, navigation, time_left
from blueprints.wording.common import N_
from models import clock, installation, money
from models.access import users
from models.tasks.listing import PAGE_SIZES, PARTS
from models.tasks.states import Status


def install(app: Flask) -> None:
    settings = installation.current().settings
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        money=lambda fen: "" if fen is None else money.grouped(fen),
        when=lambda at: "" if at is None else clock.local(at, settings.timezone),
        count="{:,}".format,
        explain=partial(wording.explain, translate=language.translate),
        explain_field=partial(wording.explain_field, translate=language.translate),
        with_labels=partial(wording.with_labels, translate=language.translate),
        # Without a context, Jinja would work out `"note" | label` once, in one language.
        label=pass_context(lambda _, name: _label(name)),
        labelled=pass_context(lambda _, names: [(name, _label(name)) for name in names]),
    )
    app.jinja_env.tests["iso_date"] = clock.is_iso_date
    app.jinja_env.globals.update(
        settings=LocalProxy(lambda: installation.current().settings),  # An owner can change them.
        _=language.in_template,
        csrf_token=csrf.masked_token,
        key_in_link=forms.key_in_link,
        labels=labels,
        navigation=navigation.for_app(),
        ngettext=language.plural_in_template,
        new_key=uuid.uuid4,
        now=clock.now,
        page_sizes={str(size): size for size in PAGE_SIZES},
        status_options=status_options,
        shortest_password=users.SHORTEST_PASSWORD,
        time_left=time_left.time_left,
        url_with=links.url_with,
        language_link=links.language_link,
        way_back=links.way_back,
    )


def labels() -> dict[str, str]:
    """Every label in the reader's language, for a template that looks up many."""
    return _labels(g.language)


@cache
def _labels(_language: str) -> dict[str, str]:
    return {name: wording.label(name, language.translate) for name in wording.LABELS}


def _label(name: str) -> str:
    return labels().get(name, name)


def status_options() -> dict[str, str]:
    return _status_options(g.language)


@cache
def _status_options(_language: str) -> dict[str, str]:
    statuses = (*Status, *PARTS)
    return {"": language.translate(N_("All"))} | {str(each): _label(each) for each in statuses}
