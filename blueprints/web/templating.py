"""What templates can call."""

import uuid
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import quote

from flask import Flask, g, request, url_for

from blueprints import wording
from blueprints.web import language, navigation
from blueprints.wording.common import N_
from models import clock, installation, money
from models.errors import Problem
from models.purchases.states import Status

_label = partial(wording.label, translate=language.translate)


def install(app: Flask) -> None:
    settings = installation.current().settings
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        money=lambda fen: "" if fen is None else money.show(fen),
        when=lambda at: "" if at is None else clock.local(at, settings.timezone),
        count="{:,}".format,
        explain=partial(wording.explain, translate=language.translate),
        label=_label,
        labelled=lambda names: [(name, _label(name)) for name in names],
    )
    app.jinja_env.tests["iso_date"] = clock.is_iso_date
    app.jinja_env.globals.update(
        settings=settings,
        _=language.in_template,
        navigation=navigation.for_app(),
        new_key=uuid.uuid4,
        now=clock.now,
        problem_with=problem_with,
        language_link=language_link,
        linker=linker,
        task_linker=partial(linker, "drafts.show", "task_id"),
        status_options=status_options,
        url_for=address,
        url_with=url_with,
    )


def problem_with(field: str, task_id: str | None = None) -> Problem | None:
    """Why the request that was just refused could not accept this field."""
    tasks = (task_id,) if task_id else (None, (request.view_args or {}).get("task_id"))
    problems = g.refusal.problems if "refusal" in g else ()
    return next((p for p in problems if p.field == field and p.task_id in tasks), None)


def address(endpoint: str, **values: Any) -> str:
    """`url_for`, remembering the addresses that have no variable part. A page has a dozen."""
    if values:
        return url_for(endpoint, **values)
    return _fixed_address(endpoint, g.get("project_in_links"))


def with_query(endpoint: str, quoted: Mapping[str, object]) -> str:
    """An address with those of the arguments that are not blank. They must be quoted already."""
    base = address(endpoint)
    query = "&".join([f"{name}={value}" for name, value in quoted.items() if value])
    return f"{base}{'&' if '?' in base else '?'}{query}" if query else base


def language_link(code: str) -> str:
    back = quote(request.full_path) if request.method == "GET" else ""
    return with_query("pages.switch_language", {"to": code, "next": back})


@lru_cache(maxsize=1024)
def _fixed_address(endpoint: str, _project: str | None, **values: Any) -> str:
    return url_for(endpoint, **values)


def linker(endpoint: str, argument: str) -> Callable[[object], str]:
    """Links that differ in one id. Building the route for each row costs more than the query."""
    pattern = _fixed_address(endpoint, g.get("project_in_links"), **{argument: "~"})
    head, _, tail = pattern.partition("~")
    return lambda id_: f"{head}{id_}{tail}"


def status_options() -> dict[str, str]:
    return _status_options(g.language)


@cache
def _status_options(_language: str) -> dict[str, str]:
    return {"": language.translate(N_("All"))} | {each.value: _label(each) for each in Status}


def url_with(endpoint: str, kept: tuple[str, ...], **changes: object) -> str:
    """A link that keeps these of the current query's arguments."""
    values = {name: request.args.get(name) for name in kept} | changes
    return url_for(endpoint, **{name: value for name, value in values.items() if value})  # type: ignore[arg-type]
