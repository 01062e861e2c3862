"""What a form's fields show: what is saved, or after a refusal, what was typed over it.

Each form sends back, as `_was`, the kind of each field and a fingerprint of the saved value that it
showed. That tells what its user changed from what they left alone.
"""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from flask import Flask, g, request

from models.access.writing import digest
from models.errors import Problem


class Shown(NamedTuple):
    value: str
    problem: Problem | None = None
    overrides: bool = False  # Someone else has changed this very field meanwhile.


class Was(NamedTuple):
    kind: str
    fingerprint: str


def install(app: Flask) -> None:
    app.jinja_env.globals.update(
        begin_form=begin_form,
        end_form=end_form,
        shown=shown,
        is_ticked=is_ticked,
        problem_with=problem_with,
    )


def begin_form(action: str) -> str:
    """Returns the form's name. Only the fields of the form that was sent take what was typed."""
    name = action.partition("?")[0]
    g.other_form, g.form_fields = request.form.get("_form", request.path) != name, {}
    return name


def end_form() -> str:
    """Returns the form's `_was`."""
    g.other_form = False
    return urlencode(g.pop("form_fields", {}))


def shown(name: str, saved: object, kind: str = "text", task_id: str | None = None) -> Shown:
    """With `task_id`, the field is that task's cell in a grid, and is sent as NAME:TASK_ID."""
    field, name = name, f"{name}:{task_id}" if task_id else name
    stored = "" if kind == "password" else str(saved)
    g.setdefault("form_fields", {})[name] = f"{kind} {fingerprint(stored)}"
    if "refusal" not in g or g.get("other_form") or name not in request.values:
        return Shown(stored)
    problem = problem_with(field, task_id)
    if kind == "password":
        return Shown("", problem)
    typed, before = request.values[name], sent_fields().get(name)
    # The page now holds the newest version, so saving it would undo whatever it does not show.
    edits_saved = task_id or "version" in request.form
    if not (edits_saved and before and before.fingerprint != fingerprint(stored)):
        return Shown(typed, problem)
    if not changed(name):
        return Shown(stored)
    return Shown(typed, problem, overrides=fingerprint(typed) != fingerprint(stored))


def is_ticked(name: str, saved: object = False, value: object = "on") -> bool:
    """A checkbox as it was sent, if its form was refused, and otherwise as it is saved."""
    if "refusal" in g and request.method == "POST" and not g.get("other_form"):
        return str(value) in request.form.getlist(name)
    return bool(saved)


def changed(name: str) -> bool:
    """Whether the field was sent with another value than the saved one that its page showed."""
    if name not in request.form:
        return False
    before = sent_fields().get(name)
    return before is None or before.fingerprint != fingerprint(request.form[name])


def sent_fields() -> Mapping[str, Was]:
    """The fields that the sent form showed, in their order."""
    if "sent_fields" not in g:
        pairs = parse_qsl(request.form.get("_was", ""))
        g.sent_fields = {name: Was(*was.partition(" ")[::2]) for name, was in pairs}
    fields: Mapping[str, Was] = g.sent_fields
    return fields


def problem_with(field: str, task_id: str | None = None) -> Problem | None:
    """Why the request that was just refused could not accept this field."""
    tasks = (task_id,) if task_id else (None, (request.view_args or {}).get("task_id"))
    problems = g.refusal.problems if "refusal" in g else ()
    return next((p for p in problems if p.field == field and p.task_id in tasks), None)


def fingerprint(value: str) -> str:
    words = value.split()  # Browsers change line ends.
    return digest(words)[:12] if words else ""
