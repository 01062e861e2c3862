"""Many drafts at once: filling in, changing caps, cancelling."""

from collections.abc import Collection, Mapping

from flask import Blueprint, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms, undo
from blueprints.web.gate import allow
from blueprints.web.links import url_with
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.access.writing import digest
from models.errors import Invalid, Malformed
from models.tasks import drafts, grid, selection

bp = Blueprint("drafts", __name__)

KEPT = ("show", "import", "before")


@bp.get("/drafts")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    if (view := request.args.get("show") or "all") not in grid.VIEWS:
        raise Malformed("bad_link")
    import_id = forms.cursor("import")
    return render_template(
        "tasks/drafts.html",
        page=grid.page(g.actor.project_id, view, import_id, forms.cursor("before")),
        view=view,
        import_id=import_id,
        kept=KEPT,
        row_fields=grid.ROW_FIELDS,
        edited=_edited_rows(),
        fingerprint=_fingerprint,
    )


@bp.post("/drafts")
@allow(Role.CLERK, max_bytes=1024 * 1024)
@else_show(index)
def save() -> ResponseReturnValue:
    rows, ticked = _edited_rows(), dict(forms.versioned("task"))
    shared = _shared_values()
    if any(shared.values()) and not ticked:
        raise Invalid("nothing_selected")
    versions = {id_: version for id_, version in forms.versioned("row") if id_ in rows} | ticked
    changed = 0
    if versions:
        revision = grid.Revision(selection.of(list(versions.items())), rows, list(ticked), shared)
        changed = grid.revise(g.actor, forms.key(), revision)
    return _done(_("Drafts changed: %(count)s.", count=changed))


@bp.post("/drafts/cancel")
@allow(Role.CLERK, max_bytes=1024 * 1024)
@else_show(index)
def cancel() -> ResponseReturnValue:
    ticked = forms.ticked()
    _require_saved(but_for=ticked)
    count = drafts.cancel(g.actor, forms.key(), ticked)
    canceled = [f"{task_id}:{version + 1}" for task_id, version in ticked.items()]
    words = _("Drafts canceled: %(count)s.", count=count)
    undo.confirm(words, url_with(".restore", KEPT), task=canceled)
    return redirect(url_with(".index", KEPT))


@bp.post("/drafts/restore")
@allow(Role.CLERK)
@else_show(index)
def restore() -> ResponseReturnValue:
    count = drafts.restore(g.actor, forms.key(), forms.ticked())
    return _done(_("Drafts brought back: %(count)s.", count=count))


@bp.post("/drafts/lift-hold")
@allow(Role.ADMIN, max_bytes=1024 * 1024)
@else_show(index)
def lift_hold() -> ResponseReturnValue:
    _require_saved()
    count = drafts.lift_hold(g.actor, forms.key(), forms.ticked())
    return _done(_("Drafts confirmed as not bought: %(count)s.", count=count))


@bp.post("/drafts/cancel-import")
@allow(Role.CLERK)
@else_show(index)
def cancel_import() -> ResponseReturnValue:
    count, others = grid.cancel_import(g.actor, forms.key(), forms.number("import"))
    message = _("Drafts canceled: %(count)s.", count=count)
    if others:
        message += " " + _("Already authorized, and so left alone: %(count)s.", count=others)
    return _done(message)


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_with(".index", KEPT))


def _require_saved(but_for: Collection[str] = ()) -> None:
    """Only one of the form's buttons saves. The others would lose what was typed."""
    if _edited_rows().keys() - but_for or any(_shared_values().values()):
        raise Invalid("save_first")


def _shared_values() -> dict[str, str]:
    return {name: request.form.get(name, "") for name in grid.SHARED_FIELDS}


def _fingerprint(cells: Mapping[str, str]) -> str:
    return digest([cells[name] for name in grid.ROW_FIELDS])[:16]


def _edited_rows() -> dict[str, dict[str, str]]:
    """The rows that were typed in. The rest are not saved, so they overwrite nobody's change."""
    edited = {}
    for row in request.form.getlist("row"):
        task_id = row.rpartition(":")[0]
        cells = {name: request.form.get(f"{name}:{task_id}", "") for name in grid.ROW_FIELDS}
        if _fingerprint(cells) != request.form.get(f"was:{task_id}"):
            edited[task_id] = cells
    return edited
