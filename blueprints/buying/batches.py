"""Batches, and revoking what is left of them."""

from collections.abc import Sequence

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from models import paging
from models.access.actors import Role
from models.buying import batches
from models.tasks import authorizations, tasks

bp = Blueprint("batches", __name__)


@bp.get("/batches")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    page = batches.page(g.actor.project_id, forms.cursor("before"))
    progress = batches.progress(page.items)
    return render_template("buying/batches.html", page=page, progress=progress)


@bp.get("/batches/<batch_id>")
@allow(Role.VIEWER)
def show(batch_id: str) -> ResponseReturnValue:
    batch = batches.get(g.actor.project_id, paging.row_id(batch_id))
    locked = authorizations.of_batch(batch)
    return render_template(
        "buying/batch.html",
        batch=batch,
        authorizations=locked,
        tasks=tasks.keyed([each.task_row for each in locked]),
        progress=batches.progress([batch])[batch.id],
    )


@bp.post("/batches/<batch_id>/revoke")
@allow(Role.ADMIN)
@else_show(show)
def revoke(batch_id: str) -> ResponseReturnValue:
    task_id = request.form.get("task_id")
    revoked = batches.revoke(g.actor, forms.key(), paging.row_id(batch_id), task_id)
    if revoked.task_ids:
        flash(_("Authorizations revoked: %(count)s.", count=len(revoked.task_ids)))
    elif not revoked.past_the_fence:
        flash(_("Nothing was revoked: that had already ended."), "warning")
    if past := revoked.past_the_fence:
        words = _(
            "Too late for %(count)s, which a buyer already had permission to submit: %(tasks)s",
            count=len(past),
            tasks=_some(past),
        )
        flash(words, "warning")
    if again := revoked.authorized_again:
        flash(_("Still authorized, by a later batch: %(tasks)s", tasks=_some(again)), "warning")
        if task_id:  # Its page has the button for that batch.
            return redirect(url_for("task.show", task_id=task_id))
    return redirect(url_for(".show", batch_id=batch_id))


def _some(task_ids: Sequence[str]) -> str:
    """The message travels in a cookie. The page that shows it lists every task."""
    return ", ".join(task_ids[:20]) + (" …" if task_ids[20:] else "")
