"""Many drafts at once: filling in, changing caps, cancelling."""

from collections.abc import Collection

from flask import Blueprint, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.tasks import stopping
from blueprints.web import fields, forms, undo
from blueprints.web.gate import allow
from blueprints.web.links import url_with
from blueprints.web.rendering import else_show
from models.access.actors import Role
from models.errors import Invalid, Malformed
from models.rules import parse_fields
from models.sales import drafts, gate, grid
from models.sources import remembering
from models.tasks import listing, selection, tasks
from models.tasks.tasks import Task

bp = Blueprint("drafts", __name__)

KEPT = ("show", "import", "keyword", "before", "after")
_WHOLE_PAGE = 2**20


@bp.get("/drafts")
@allow(Role.CLERK)
def index() -> ResponseReturnValue:
    if (view := request.args.get("show") or "all") not in grid.VIEWS:
        raise Malformed("bad_link")
    searched = parse_fields({"keyword": listing.RULES["keyword"]}, request.args, Malformed)
    import_id = forms.cursor("import")
    cursor = "after" if import_id else "before"
    wanted = grid.Filter(view, import_id, searched["keyword"], forms.cursor(cursor))
    page = grid.page(g.actor.project_id, wanted)
    completed = request.args.get("completed", "").split(",")[: selection.MOST]
    rows = _refused_rows() or page.items
    return render_template(
        "tasks/drafts.html",
        page=page,
        rows=rows,
        obstacles=gate.of_blocked(rows),
        ticked=_ids("task"),
        lessons=remembering.worth_remembering(tasks.by_ids(g.actor.project_id, completed)),
        wanted=wanted,
        kept=KEPT,
        cursor=cursor,
        row_fields=grid.ROW_FIELDS,
    )


@bp.post("/drafts")
@allow(Role.CLERK, max_bytes=_WHOLE_PAGE)
@else_show(index)
def save() -> ResponseReturnValue:
    revision = _revision()
    if any(revision.shared.values()) and not revision.ticked:
        raise Invalid("nothing_selected")
    if not revision.versions:
        return _done(_("Drafts changed: %(count)s.", count=0))
    _confirm(saved := grid.revise(g.actor, forms.key(), revision))
    typed = [revision.rows.get(task_id, {}).get("total_price_cap") for task_id in revision.ticked]
    if revision.shared["total_price_cap"] and (own := sum(map(bool, typed))):
        flash(_("Ticked drafts that keep the cap typed in their own row: %(count)s.", count=own))
    return _back(saved.completed)


@bp.post("/drafts/cancel")
@allow(Role.CLERK, max_bytes=_WHOLE_PAGE)
@else_show(index)
def cancel() -> ResponseReturnValue:
    """What was typed in the other rows is saved too, or it would be lost."""
    ticked, revision = forms.ticked(), _revision()._replace(cancel=True)
    if any(revision.shared.values()):
        raise Invalid("save_first")
    saved = grid.revise(g.actor, forms.key(), revision)
    canceled = [f"{task_id}:{version + 1}" for task_id, version in ticked.items()]
    words = _("Drafts canceled: %(count)s.", count=len(canceled))
    undo.confirm(words, url_with(".restore", KEPT), task=canceled)
    if saved.changed:
        _confirm(saved)
    return _back(saved.completed)


@bp.post("/drafts/restore")
@allow(Role.CLERK)
@else_show(index)
def restore() -> ResponseReturnValue:
    count = drafts.restore(g.actor, forms.key(), forms.ticked())
    return _done(_("Drafts brought back: %(count)s.", count=count))


@bp.post("/drafts/stop")
@allow(Role.CLERK, max_bytes=_WHOLE_PAGE)
@else_show(index)
def stop() -> ResponseReturnValue:
    _require_saved(but_for=forms.ticked())
    return stopping.stop()


@bp.post("/drafts/remember")
@allow(Role.CLERK)
@else_show(index)
def remember() -> ResponseReturnValue:
    completed = request.form.getlist("completed")[: selection.MOST]
    saved = remembering.remember(g.actor, forms.key(), completed)
    words = _(
        "Products that remember their source: %(products)s. Other drafts filled in: %(drafts)s.",
        **saved._asdict(),
    )
    return _done(words)


@bp.post("/drafts/cancel-import")
@allow(Role.CLERK)
@else_show(index)
def cancel_import() -> ResponseReturnValue:
    count, others = grid.cancel_import(g.actor, forms.key(), forms.number("import"))
    message = _("Drafts canceled: %(count)s.", count=count)
    if others:
        message += " " + _("Already authorized, and so left alone: %(count)s.", count=others)
    return _done(message)


def _revision() -> grid.Revision:
    """Only the cells that were typed in, so that the rest overwrite nobody's change."""
    rows, versions = {}, []
    for task_id, version in forms.versioned("row"):
        names = [name for name in grid.ROW_FIELDS if fields.changed(f"{name}:{task_id}")]
        if names:
            rows[task_id] = {name: request.form[f"{name}:{task_id}"].strip() for name in names}
            versions.append((task_id, version))
    ticked = dict(forms.versioned("task"))
    chosen = list((dict(versions) | ticked).items())
    shared = {name: request.form.get(name, "").strip() for name in grid.SHARED_FIELDS}
    return grid.Revision(selection.of(chosen) if chosen else {}, rows, list(ticked), shared)


def _require_saved(but_for: Collection[str] = ()) -> None:
    if (revision := _revision()).rows.keys() - but_for or any(revision.shared.values()):
        raise Invalid("save_first")


def _refused_rows() -> list[Task]:
    """The rows that were sent, whatever has come or gone since, then any others at fault."""
    if not (sent := _ids("row")[: selection.MOST]):
        return []
    order = [*sent, *(problem.task_id for problem in g.refusal.problems if problem.task_id)]
    return sorted(tasks.by_ids(g.actor.project_id, order), key=lambda t: order.index(t.task_id))


def _ids(name: str) -> list[str]:
    return [each.rpartition(":")[0] for each in request.form.getlist(name)]


def _confirm(saved: grid.Saved) -> None:
    flash(_("Drafts changed: %(count)s.", count=saved.changed))
    if left := saved.left_with_link:
        words = _("Drafts that still have the short link, under Incomplete: %(count)s.", count=left)
        flash(words, "warning")


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return _back()


def _back(completed: Collection[str] = ()) -> ResponseReturnValue:
    """The page offers to remember what the drafts that were just completed say."""
    return redirect(url_with(".index", KEPT, completed=",".join(completed)))
