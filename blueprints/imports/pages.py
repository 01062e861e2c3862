"""Importing a spreadsheet: upload, preview, confirm."""

from functools import partial

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import get_locale
from flask_babel import gettext as _

from blueprints import wording
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.heavy import heavy_work
from blueprints.web.rendering import attachment, else_show
from models import paging
from models.access.actors import Role
from models.errors import Invalid, NotFound, TooLarge, Unsupported
from models.imports import downloads, imports, planning, preview, uploads
from models.imports.choices import BLANK_REFERENCES, GIVEN_FIELDS, HIDDEN_ROWS, Choices
from models.imports.headings import FILLS
from models.imports.planning import Plan
from models.sheets import limits

bp = Blueprint("imports", __name__)

_ROOM_FOR_THE_FORM = 2**20


@bp.get("/imports")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    uploads.remove_stale(g.actor)
    recent = imports.recent(g.actor.project_id)
    return render_template("imports/index.html", recent=recent, limits=limits)


@bp.get("/imports/template")
@allow(Role.CLERK)
def template() -> ResponseReturnValue:
    return attachment(downloads.template(get_locale().language), "buygate-template")


@bp.post("/imports")
@allow(Role.CLERK, max_bytes=limits.FILE_BYTES + _ROOM_FOR_THE_FORM)
@else_show(index, TooLarge, Unsupported)
def upload() -> ResponseReturnValue:
    if file := request.files.get("file"):
        name, content = uploads.file_name(file.filename or ""), file.read()
    elif (pasted := request.form.get("cells", "")).strip():
        name, content = "", pasted.encode("utf-8-sig")
    else:
        raise Invalid("no_file")
    with heavy_work():  # A file that cannot be read is never kept.
        planning.plan(g.actor.project_id, content, Choices())
    return _to_preview(uploads.add(g.actor, forms.key(), name, content))


@bp.get("/imports/uploads/<token>")
@allow(Role.CLERK)
@else_show(lambda token: index(), NotFound)
@heavy_work()
def show_preview(token: str) -> ResponseReturnValue:
    upload = uploads.get(g.actor, token)
    plan = planning.plan(g.actor.project_id, upload.content, upload.choices)
    outcome = imports.expected_outcome(g.actor.project_id, plan)
    return render_template(
        "imports/preview.html",
        upload=upload,
        plan=plan,
        outcome=outcome,
        page=preview.page(plan, outcome, forms.cursor("from") or 0),
        unready=preview.count_unready(outcome),
        meanings=[(name, _meaning(name)) for name in FILLS],
        sheets=[(sheet.name, sheet.name) for sheet in plan.book.sheets],
        given_fields=GIVEN_FIELDS,
        listed=planning.listed,
    )


@bp.post("/imports/uploads/<token>")
@allow(Role.CLERK)
@else_show(show_preview, TooLarge)
@heavy_work()
def choose(token: str) -> ResponseReturnValue:
    plan = _as_chosen(uploads.get(g.actor, token))
    uploads.choose(g.actor, token, plan.choices)
    return _to_preview(token)


@bp.post("/imports/uploads/<token>/confirm")
@allow(Role.CLERK)
@else_show(show_preview, TooLarge, NotFound)
@heavy_work()
def confirm(token: str) -> ResponseReturnValue:
    seen = request.form.get("seen", "")
    replay = imports.replay_of(forms.key(), seen)
    try:
        upload = uploads.get(g.actor, token)
    except NotFound:
        if earlier := replay.earlier(g.actor):
            return redirect(url_for(".result", import_id=earlier.result))
        raise
    plan = _as_chosen(upload)
    if plan.digest != seen:
        uploads.choose(g.actor, token, plan.choices)
        flash(_("Your choices changed the rows. Look at them again, then import."), "warning")
        return _to_preview(token)
    skip_invalid = "skip_invalid" in request.form
    record, _outcome = imports.run(
        g.actor,
        replay,
        upload.name,
        plan,
        skip_invalid=skip_invalid,
        upload=token,
        left_out=_invalid_rows(plan) if skip_invalid and plan.invalid else b"",
    )
    return redirect(url_for(".result", import_id=record.id))


@bp.post("/imports/uploads/<token>/discard")
@allow(Role.CLERK)
def discard(token: str) -> ResponseReturnValue:
    uploads.discard(g.actor, token)
    flash(_("The file was discarded."))
    return redirect(url_for(".index"))


@bp.get("/imports/uploads/<token>/errors")
@allow(Role.CLERK)
@heavy_work()
def errors(token: str) -> ResponseReturnValue:
    upload = uploads.get(g.actor, token)
    plan = planning.plan(g.actor.project_id, upload.content, upload.choices)
    return attachment(_invalid_rows(plan), "rows-to-mend")


@bp.get("/imports/<import_id>")
@allow(Role.CLERK)
def result(import_id: str) -> ResponseReturnValue:
    record = imports.get(g.actor.project_id, paging.row_id(import_id))
    kept = uploads.has_left_out(g.actor, record.id)
    return render_template("imports/result.html", record=record, has_left_out=kept)


@bp.get("/imports/<import_id>/errors")
@allow(Role.CLERK)
def left_out(import_id: str) -> ResponseReturnValue:
    return attachment(uploads.left_out(g.actor, paging.row_id(import_id)), "rows-to-mend")


def _to_preview(token: str) -> ResponseReturnValue:
    return redirect(url_for(".show_preview", token=token))


def _as_chosen(upload: uploads.Upload) -> Plan:
    form = request.form
    choices = Choices(sheet=form.get("sheet", ""))
    # The other answers are about the sheet that was shown.
    if choices.sheet in ("", form.get("sheet_shown")):
        choices = Choices(
            sheet=choices.sheet,
            columns={name: value for name, value in form.items() if name[:1] == "@" and value},
            values={name: form[name] for name in GIVEN_FIELDS if form.get(name, "").strip()},
            blank_references=_one_of("blank_references", BLANK_REFERENCES),
            hidden_rows=_one_of("hidden_rows", HIDDEN_ROWS),
            again="again" in form,
        )
    return planning.plan(g.actor.project_id, upload.content, choices)


def _one_of(name: str, options: tuple[str, ...]) -> str:
    return request.form[name] if request.form.get(name) in options else ""


def _meaning(name: str) -> str:
    return wording.label(f"column.{name}" if f"column.{name}" in wording.LABELS else name, _)


def _invalid_rows(plan: Plan) -> bytes:
    explain = partial(wording.explain_field, translate=_)
    return downloads.invalid_rows(plan, (_("Row"), _("Problem")), explain)
