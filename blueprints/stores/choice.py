"""The store that a request names. A shop with one store is never shown a choice."""

from flask import g, request
from flask_babel import gettext as _

from models import paging
from models.errors import NotFound
from models.sales import stores
from models.sales.stores import Store


def every() -> dict[int, Store]:
    if "stores" not in g:
        g.stores = stores.every(g.actor.project_id)
    found: dict[int, Store] = g.stores
    return found


def names() -> dict[int, str]:
    """By number. Empty unless there are several."""
    several = every() if len(every()) > 1 else {}
    return {number: store.name or _("First store") for number, store in several.items()}


def chosen() -> int | None:
    """The store that a page is narrowed to."""
    if (number := paging.cursor(request.args.get("store", ""))) not in (None, *every()):
        raise NotFound("not_found")
    return number


def required() -> int:
    """The store that a form is about."""
    typed = request.form.get("store") or request.args.get("store", "")
    return stores.one(g.actor.project_id, paging.cursor(typed)).number
