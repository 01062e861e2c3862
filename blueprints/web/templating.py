"""What templates can call."""

import uuid
from collections.abc import Callable
from functools import partial

from flask import Flask, g, request, url_for
from flask_babel import get_locale, gettext

from blueprints import wording
from blueprints.web import navigation
from models import clock, installation, money
from models.errors import Problem
from models.purchases.states import Status

_label = partial(wording.label, translate=gettext)


def install(app: Flask) -> None:
    settings = installation.current().settings
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        money=lambda fen: "" if fen is None else money.show(fen),
        when=lambda at: "" if at is None else clock.local(at, settings.timezone),
        count="{:,}".format,
        explain=partial(wording.explain, translate=gettext),
        label=_label,
        labelled=lambda names: [(name, _label(name)) for name in names],
    )
    app.jinja_env.tests["iso_date"] = clock.is_iso_date
    app.jinja_env.globals.update(
        settings=settings,
        language=lambda: get_locale().language,
        navigation=navigation.for_app(),
        new_key=uuid.uuid4,
        now=clock.now,
        problem_with=problem_with,
        linker=linker,
        task_linker=partial(linker, "drafts.show", "task_id"),
        status_options=status_options,
        url_with=url_with,
    )


def problem_with(field: str, task_id: str | None = None) -> Problem | None:
    """Why the request that was just refused could not accept this field."""
    tasks = (task_id,) if task_id else (None, (request.view_args or {}).get("task_id"))
    problems = g.refusal.problems if "refusal" in g else ()
    return next((p for p in problems if p.field == field and p.task_id in tasks), None)


def linker(endpoint: str, argument: str) -> Callable[[object], str]:
    """Links that differ in one id. Building the route for each row costs more than the query."""
    head, _, tail = url_for(endpoint, **{argument: "~"}).partition("~")  # type: ignore[arg-type]
    return lambda id_: f"{head}{id_}{tail}"


def status_options() -> dict[str, str]:
    return {"": gettext("All")} | {status.value: _label(status) for status in Status}


def url_with(endpoint: str, kept: tuple[str, ...], **changes: object) -> str:
    """A link that keeps these of the current query's arguments."""
    values = {name: request.args.get(name) for name in kept} | changes
    return url_for(endpoint, **{name: value for name, value in values.items() if value})  # type: ignore[arg-type]
