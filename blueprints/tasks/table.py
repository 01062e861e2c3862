"""The task table, and the summary of what is ticked in it."""

from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from flask import Blueprint, Response, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import page_or_fragment, wants_fragment
from models import clock
from models.access.actors import Role
from models.buying import authorizing, batches
from models.buying.tables import Batch
from models.errors import Malformed
from models.tasks import listing, tasks
from models.tasks.selection import Selection

bp = Blueprint("table", __name__)

FILTERS = ("keyword", "status", "created_from", "created_to", "per_page")
CURSORS = ("before", "after")
_PAGE_SIZES = {str(size): size for size in listing.PAGE_SIZES}


@bp.get("/tasks")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    batch_id = forms.cursor("started")
    started = batches.get(g.actor.project_id, batch_id) if batch_id else None
    return show(request.args, "tasks/_filtered.html", started=started)


@bp.post("/selection")
@allow(Role.ADMIN)
def summary() -> ResponseReturnValue:
    if not wants_fragment():
        return show(posted_view(), "", ticks=request.form.getlist("task"))
    selected = forms.ticked() if "task" in request.form else {}
    dropped = request.form.get("dropped", 0, type=int)
    unticked = {"dropped": dropped, "edited": request.form.getlist("edited")}
    return render_template("tasks/_summary.html", **unticked, **_summary(selected))


def posted_view() -> dict[str, str]:
    """The filters and cursor of the table that a form was sent from."""
    return _view(dict(parse_qsl(request.form.get("view", ""))))


def show(
    typed: Mapping[str, str],
    fragment: str,
    ticks: Collection[str] = (),
    started: Batch | None = None,
) -> Response:
    view, project_id = _view(typed), g.actor.project_id
    context: dict[str, Any] = {"page": None, "bad_filter": None}
    selected = {}
    try:
        wanted = listing.parse_filter(view)
    except Malformed as refusal:
        context["bad_filter"] = refusal
        g.setdefault("refusal", refusal)
    else:
        page, matches, more = listing.find(project_id, wanted)
        if not page.items and view.keys() & CURSORS:  # Its rows have left the filter.
            return show({name: view.get(name, "") for name in FILTERS}, fragment, ticks, started)
        context.update(page=page, matches=matches, more=more, wanted=wanted)
        # The selection is only ever what is visible, and as it is now.
        still_ticked = (t for t in page.items if ticks and f"{t.task_id}:{t.version}" in ticks)
        selected = {task.task_id: task.version for task in still_ticked if not task.obstacles()}

    filters = {name: view[name] for name in FILTERS if name in view}

    def link(endpoint: str = "table.index", **changes: object) -> str:
        """A link that keeps the filters."""
        values: dict[str, Any] = filters | changes
        return url_for(endpoint, **{name: value for name, value in values.items() if value})

    return page_or_fragment(
        "tasks/table.html",
        fragment,
        filters=filters,
        view=urlencode(view),
        cursors={name: view.get(name) for name in CURSORS},
        link=link,
        page_sizes=_PAGE_SIZES,
        counts=tasks.status_counts(project_id),
        started=started,
        standing=started and batches.standing(started),
        **context,
        **_summary(selected),
    )


def _view(typed: Mapping[str, str]) -> dict[str, str]:
    return {name: typed[name] for name in FILTERS + CURSORS if typed.get(name)}


def _summary(selected: Selection) -> dict[str, Any]:
    preview = authorizing.preview(g.actor.project_id, selected, clock.now())
    return {"selected": selected, "preview": preview}
