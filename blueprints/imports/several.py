"""Several files that were given at once: one page with each one's answer, and one button."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints import wording
from blueprints.imports import telling
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.turns import heavy_work
from models.access.actors import Role
from models.access.writing import digest
from models.errors import Conflict, Invalid, NotFound, TooLarge, Unsupported
from models.imports import imports, planning, preview, uploads
from models.imports.effects import Report

bp = Blueprint("several", __name__)

_TOKENS = "files_to_import"
_REFUSED = (Conflict, Invalid, TooLarge, Unsupported)
# A product's source is there before its sales, and a sale before its order.
_FIRST_TO_LAST = ("products", "sales", "purchases", "orders")


class File(NamedTuple):
    token: str
    name: str
    source: str = ""  # Its platform, or else its kind.
    seen: str = ""  # Blank unless it can be imported without being opened.
    counts: Mapping[str, int] = {}
    tones: Mapping[str, str] = {}
    remarks: tuple[str, ...] = ()
    kind: str = _FIRST_TO_LAST[-1]
    stores: str = ""


def keep(given: list[str]) -> None:
    session[_TOKENS] = list(dict.fromkeys(given))


def tokens() -> list[str]:
    return list(session.get(_TOKENS, ()))


def waiting() -> list[str]:
    return [token for token in tokens() if uploads.is_kept(g.actor, token)]


@bp.get("/imports/uploads")
@allow(Role.CLERK)
@heavy_work()
def index() -> ResponseReturnValue:
    found = [_file(uploads.get(g.actor, token)) for token in waiting()]
    found.sort(key=lambda file: _FIRST_TO_LAST.index(file.kind))
    return render_template("imports/several.html", files=found)


@bp.post("/imports/uploads")
@allow(Role.CLERK)
@heavy_work()
def confirm() -> ResponseReturnValue:
    """Each file is imported whole or not at all, whatever becomes of the others."""
    key, needs_sources = forms.key(), False
    for ticked in request.form.getlist("ready")[: uploads.MOST_AT_ONCE]:
        token, _colon, seen = ticked.partition(":")
        with suppress(NotFound):  # It has been imported, by an earlier click for one.
            report = _import(uploads.get(g.actor, token), digest([key, token]), seen)
            needs_sources |= bool(report and report.unknown_products)
    if waiting():
        return redirect(url_for(".index"))
    return redirect(url_for("products.index" if needs_sources else "imports.index"))


def _import(upload: uploads.Upload, key: str, seen: str) -> Report | None:
    try:
        if (plan := planning.of_upload(g.actor.project_id, upload)).digest != seen:
            raise Conflict("changed_meanwhile")
        replay = imports.replay_of(key, seen)
        record, report = imports.run(
            g.actor, replay, upload.name, plan, skip_invalid=False, upload=upload.token
        )
    except _REFUSED as refusal:
        telling.flash_refusal(upload.name, refusal)
        return None
    telling.flash_imported(record)
    return report


def _file(upload: uploads.Upload) -> File:
    try:
        plan = planning.of_upload(g.actor.project_id, upload)
        effects = preview.effects(plan, preview.decide(g.actor, plan).expected)
    except _REFUSED as refusal:
        return File(upload.token, upload.name, remarks=(wording.explain(refusal, _),))
    asked = [*plan.questions, *plan.proposals]
    remarks = [wording.explain_field(each, _) for each in [*asked[:1], *plan.notices]]
    if plan.layout.is_new and not asked:
        remarks.append(_("These columns are new. Open the file to check them once."))
    is_ready = not (asked or plan.invalid or plan.layout.is_new)
    return File(
        upload.token,
        upload.name,
        telling.source_of(plan),
        plan.digest if is_ready else "",
        Counter(effect.name for effect in effects),
        preview.tones(plan.kind),
        tuple(remarks),
        plan.kind.name,
        telling.stores_of(plan),
    )
