"""Importing a spreadsheet of any kind: upload, preview, confirm, result."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import get_locale
from flask_babel import gettext as _
from werkzeug.datastructures import FileStorage

from blueprints import wording
from blueprints.imports import answers, several, telling
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import attachment, else_show
from blueprints.web.turns import heavy_work
from models import paging
from models.access.actors import Role
from models.errors import Invalid, NotFound, TooLarge, Unsupported
from models.imports import downloads, imports, kinds, planning, preview, statuses, uploads
from models.imports.choices import Choices
from models.imports.plan import Plan
from models.imports.tables import Import
from models.sheets import decoding, delimited, files, limits
from models.sheets.sheet import Book

bp = Blueprint("imports", __name__)

_ROOM_FOR_THE_FORM = 2**20
_MOST_ROWS_TO_EDIT = 1000


@bp.get("/imports")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    uploads.remove_stale(g.actor)
    recent = imports.recent(g.actor.project_id)
    return render_template(
        "imports/index.html",
        recent=recent,
        limits=limits,
        kind=_kind_asked(),
        waiting=several.waiting(),
    )


@bp.get("/imports/template")
@allow(Role.CLERK)
def template() -> ResponseReturnValue:
    return attachment(downloads.template(get_locale().language), "buygate-template")


@bp.post("/imports")
@allow(Role.CLERK, max_bytes=limits.FILE_BYTES + _ROOM_FOR_THE_FORM)
@else_show(index, TooLarge, Unsupported)
@heavy_work()
def upload() -> ResponseReturnValue:
    choices = Choices(kind=_kind_asked())
    sent = [file for file in request.files.getlist("file") if file]
    if len(sent) > 1:
        return _upload_several(sent, choices)
    if sent:
        name = uploads.file_name(sent[0].filename or "")
        return _to_preview(_keep(name, files.read(sent[0].read()), choices))
    if not (pasted := request.form.get("cells", "")).strip():
        raise Invalid("no_file")
    token = _keep("", files.pasted(pasted), choices)
    if (earlier := request.form.get("replaces", token)) != token:
        uploads.discard(g.actor, earlier)
    return _to_preview(token)


@bp.get("/imports/uploads/<token>")
@allow(Role.CLERK)
@else_show(lambda token: index(), NotFound, TooLarge)
@heavy_work()
def show_preview(token: str) -> ResponseReturnValue:
    upload = uploads.get(g.actor, token)
    plan = planning.of_upload(g.actor.project_id, upload)
    report = preview.decide(g.actor, plan).expected
    effects = preview.effects(plan, report)
    return render_template(
        "imports/preview.html",
        upload=upload,
        plan=plan,
        report=report,
        counts=Counter(effect.name for effect in effects),
        tones=preview.tones(plan.kind),
        page=preview.page(plan, effects, forms.cursor("from") or 0),
        source=telling.source_of(plan),
        stores=telling.stores_of(plan),
        cells=_as_pasted(upload, plan),
        kinds=kinds.NAMES,
        meanings=[(name, _meaning(name)) for name in plan.kind.meanings],
        encodings=decoding.ENCODINGS,
        most_statuses=statuses.MOST_SHOWN,
    )


@bp.post("/imports/uploads/<token>")
@allow(Role.CLERK)
@else_show(show_preview, TooLarge, Unsupported)
@heavy_work()
def choose(token: str) -> ResponseReturnValue:
    """The pager's buttons come here too, so that they keep what was chosen."""
    start = paging.cursor(request.form.get("from", "")) or None
    upload = uploads.get(g.actor, token)
    plan = planning.of_upload(g.actor.project_id, upload, answers.of_form(upload.choices))
    uploads.choose(g.actor, token, plan.choices)
    return redirect(url_for(".show_preview", token=token, **{"from": start}))  # type: ignore[arg-type]


@bp.post("/imports/uploads/<token>/confirm")
@allow(Role.CLERK)
@else_show(show_preview, TooLarge, Unsupported, NotFound)
@heavy_work()
def confirm(token: str) -> ResponseReturnValue:
    seen = request.form.get("seen", "")
    replay = imports.replay_of(forms.key(), seen)
    try:
        upload = uploads.get(g.actor, token)
    except NotFound:
        if earlier := replay.earlier(g.actor):
            return _to_result(earlier.result)
        raise
    plan = planning.of_upload(g.actor.project_id, upload, answers.of_form(upload.choices))
    skip_invalid = "skip_invalid" in request.form
    if plan.choices != upload.choices:  # The preview comes back with them, if it has to.
        uploads.choose(g.actor, token, plan.choices)
    if plan.digest != seen:
        flash(_("Your choices changed the rows. Look at them again, then import."), "warning")
        return _to_preview(token)
    record, report = imports.run(
        g.actor,
        replay,
        upload.name,
        plan,
        skip_invalid=skip_invalid,
        upload=token,
        to_mend=_invalid_rows(plan) if skip_invalid and plan.invalid else b"",
    )
    if several.waiting() and token in several.tokens():
        telling.flash_imported(record)
        return redirect(url_for("several.index"))
    return _to_products(record) if report.unknown_products else _to_result(record.id)


@bp.post("/imports/uploads/<token>/discard")
@allow(Role.CLERK)
def discard(token: str) -> ResponseReturnValue:
    if uploads.discard(g.actor, token):
        flash(_("The file was discarded."))
    else:
        flash(_("Nothing was discarded: the file was already imported, or gone."), "warning")
    return redirect(url_for("several.index" if several.waiting() else ".index"))


@bp.get("/imports/uploads/<token>/errors")
@allow(Role.CLERK)
@heavy_work()
def errors(token: str) -> ResponseReturnValue:
    upload = uploads.get(g.actor, token)
    plan = planning.of_upload(g.actor.project_id, upload)
    return attachment(_invalid_rows(plan), "rows-to-mend")


@bp.get("/imports/<import_id>")
@allow(Role.CLERK)
def result(import_id: str) -> ResponseReturnValue:
    record = imports.get(g.actor.project_id, paging.row_id(import_id))
    return render_template(
        "imports/result.html",
        record=record,
        page=imports.rows_of(record, forms.cursor("from") or 0, wording.MESSAGES),
        tones=preview.tones(kinds.get(record.kind)),
        makes_drafts=record.kind in kinds.TO_BUY,
        has_left_out=uploads.has_left_out(g.actor, record.id),
    )


@bp.get("/imports/<import_id>/errors")
@allow(Role.CLERK)
def left_out(import_id: str) -> ResponseReturnValue:
    return attachment(uploads.left_out(g.actor, paging.row_id(import_id)), "rows-to-mend")


def _kind_asked() -> str:
    name = request.args.get("kind", "")
    return name if name in kinds.NAMES else ""


def _upload_several(sent: Sequence[FileStorage], choices: Choices) -> ResponseReturnValue:
    """A file that cannot be read does not hold up the others."""
    if len(sent) > uploads.MOST_AT_ONCE:
        raise Invalid("too_many_files", limit=uploads.MOST_AT_ONCE)
    tokens = []
    for file in sent:
        name = uploads.file_name(file.filename or "")
        try:
            tokens.append(_keep(name, files.read(file.read()), choices))
        except (Invalid, TooLarge, Unsupported) as refusal:
            telling.flash_refusal(name, refusal)
    several.keep(tokens)
    return redirect(url_for("several.index"))


def _keep(name: str, book: Book, choices: Choices) -> str:
    planning.require_table(g.actor.project_id, book, choices)
    return uploads.add(g.actor, forms.key(), name, files.pack(book), choices)


def _as_pasted(upload: uploads.Upload, plan: Plan) -> str:
    """Unpacked anew, since a plan fills in the blanks of its cells."""
    if upload.name or max(plan.sheet.rows, default=0) > _MOST_ROWS_TO_EDIT:
        return ""
    return delimited.as_pasted(files.unpack(upload.content).sheets[0])


def _to_preview(token: str) -> ResponseReturnValue:
    return redirect(url_for(".show_preview", token=token))


def _to_result(import_id: int) -> ResponseReturnValue:
    return redirect(url_for(".result", import_id=import_id))


def _to_products(record: Import) -> ResponseReturnValue:
    """Giving the unknown products their sources is the next thing to do."""
    telling.flash_imported(record)
    flash(_("Now give the products below their sources."))
    return redirect(url_for("products.index"))


def _meaning(name: str) -> str:
    return wording.label(f"column.{name}" if f"column.{name}" in wording.LABELS else name, _)


def _invalid_rows(plan: Plan) -> bytes:
    explain = partial(wording.explain_field, translate=_)
    return downloads.invalid_rows(plan, (_("Row"), _("Problem")), explain)
