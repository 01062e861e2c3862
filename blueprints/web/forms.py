"""Reading what our own forms and links send."""

import re

from flask import request, url_for
from werkzeug import Response

from models import paging
from models.errors import Malformed
from models.tasks import selection

_YEAR_SECONDS = 365 * 86_400


def key() -> str:
    """The idempotency key that the server rendered into the form."""
    return request.form.get("key", "")


def key_in_link(name: str) -> str:
    """A link to a form that is already filled in brings its key, so that Back gets the same one."""
    return request.args.get(name, "") if request.method == "GET" else ""


def number(name: str) -> int:
    return paging.row_id(request.form.get(name, ""))


def cursor(name: str) -> int | None:
    return paging.cursor(request.args.get(name, ""))


def versioned(name: str) -> list[tuple[str, int]]:
    """The values of checkboxes written ID:VERSION."""
    values = [re.fullmatch("(.+):([0-9]{1,10})", value) for value in request.form.getlist(name)]
    if not all(values):
        raise Malformed("bad_selection")
    return [(value[1], int(value[2])) for value in values if value]


def ticked(name: str = "task") -> selection.Selection:
    return selection.of(versioned(name))


def next_url() -> str:
    """Where `next` leads, if that is inside the app."""
    target = request.values.get("next", "")
    return target if is_inside(target) else url_for("pages.home")


def its_page(or_else: str) -> str:
    """The page that the form was on, or that of an endpoint."""
    page = request.form.get("_page", "")
    return page if is_inside(page) else url_for(or_else)


def is_inside(address: str) -> bool:
    """Browsers read `/\\` and `/<tab>/` as `//`, which leads to another site."""
    return bool(re.fullmatch(r"/(?![/\\])[^\x00-\x20\x7f\\]{0,4000}", address))


def set_lasting_cookie(response: Response, name: str, value: str) -> None:
    response.set_cookie(
        name, value, _YEAR_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure
    )
