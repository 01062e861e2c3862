"""Takes customers' data out of all that a viewer's page is given, so that no page has to."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from flask import Flask, before_render_template, g

from models.sales.rows import Statement
from models.tasks import customers
from models.tasks.tasks import Task

_PRIVATE = (*customers.FIELDS, "reason_text")


def install(app: Flask) -> None:
    before_render_template.connect(_screen, app)


def _screen(_app: Flask, context: dict[str, Any], **_rest: Any) -> None:
    if (actor := g.get("actor")) and not actor.sees_customers:
        context.update(_screened(context))


def _screened(value: Any) -> Any:
    if isinstance(value, Task):
        return customers.screened(value)
    if isinstance(value, Statement):
        return value._replace(ship_to="", note="")
    if type(value) is dict:  # A statement's values, or those of a change.
        return {name: "" if name in _PRIVATE else _screened(each) for name, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_screened, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_screened, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: _screened(getattr(value, f.name)) for f in fields(value)})
    return value
