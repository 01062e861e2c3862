"""Giving a form back when its own page cannot be shown: the session has ended, or the database
does not answer. It is rebuilt from what was sent, so it needs neither."""

import re
from typing import NamedTuple

from flask import g, render_template, request, session
from flask_babel import gettext

from blueprints import wording
from blueprints.web import fields, gate, phone_network
from blueprints.web.rendering import wants_fragment
from models.errors import Refusal

_RENEWED = ("csrf_token", "_once", *gate.SIGN_IN_FIELDS)
_ANOTHER_TRY_MAY_WORK = ("bad_csrf_token", "access_changed")


class Field(NamedTuple):
    name: str
    value: str
    kind: str  # The type of an input, or "textarea".

    @property
    def words(self) -> str:
        """Its label, and the row that it belongs to if its name says, as in size:T000042."""
        name, *row = re.split("[:@]", self.name, maxsplit=1)
        return " ".join([wording.label(name, gettext), *row])


def is_possible(refusal: Refusal) -> bool:
    """Only for a form of our own pages. One from another site must get no button to send it."""
    ours = request.origin in (None, f"{request.scheme}://{request.host}")
    readable = refusal.code not in ("too_large", "not_utf8", "phones_only_buy")
    return ours and readable and gate.is_form() and not wants_fragment()


def page(refusal: Refusal) -> str:
    sent = gate.read_form().items(multi=True)
    signs_in = refusal.status in (401, 429) and "actor" not in g
    signs_in |= refusal.code == "credential_ended"
    signs_in &= not phone_network.carries_request()
    may_work = refusal.status >= 429 or refusal.code in _ANOTHER_TRY_MAY_WORK
    return render_template(
        "resend.html",
        fields=[_field(name, value) for name, value in sent if name not in _RENEWED],
        signs_in=signs_in,
        sends=signs_in or may_work,
        # A new token means a new cookie, which a request of unknown origin must not cause.
        with_token="csrf_token" in session or request.origin is not None,
    )


def _field(name: str, value: str) -> Field:
    was = fields.sent_fields().get(name)
    kind = was.kind if was else "hidden"
    if kind == "password" or "password" in name or name == "proof":
        return Field(name, "", "password")
    untouched_cell = re.search("[:@]", name) and not fields.changed(name)
    if kind in ("hidden", "select") or untouched_cell:
        return Field(name, value, "hidden")
    return Field(name, value, "textarea" if "\n" in value else kind)
