"""The task table, and the summary of what is ticked in it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from flask import Blueprint, Response, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blueprints import wording
from blueprints.web import forms, language
from blueprints.web.gate import allow
from blueprints.web.rendering import page_or_fragment, wants_fragment
from blueprints.web.time_left import time_left
from models import clock
from models.access.actors import Role
from models.buying import authorizing, batches
from models.buying.tables import Batch
from models.errors import Malformed
from models.sales import gate
from models.tasks import listing, prospects, tasks
from models.tasks.selection import Selection
from models.tasks.states import FINISHED
from models.tasks.tasks import Task

bp = Blueprint("table", __name__)


class View(NamedTuple):
    """The table's filters and cursors, as they were typed."""

    keyword: str
    status: str
    store: str
    created_from: str
    created_to: str
    per_page: str
    before: str
    after: str

    @classmethod
    def of(cls, typed: Mapping[str, str]) -> "View":
        return cls._make(typed.get(name, "") for name in cls._fields)

    def as_typed(self) -> dict[str, str]:
        return {name: value for name, value in self._asdict().items() if value}

    def link(self, endpoint: str = "table.index", **changes: Any) -> str:
        """A link that keeps the filters."""
        values: dict[str, Any] = self._asdict() | {"before": "", "after": ""} | changes
        return url_for(endpoint, **{name: value for name, value in values.items() if value})


class Row(NamedTuple):
    """All that a row shows. It is immutable, so that the table's rendering can be kept."""

    task: Task
    notes: tuple[str, ...]
    prospect: prospects.Prospect
    time_left: str


@bp.get("/tasks")
@allow(Role.VIEWER)
def index() -> ResponseReturnValue:
    batch_id = forms.cursor("started")
    started = batches.get(g.actor.project_id, batch_id) if batch_id else None
    ticks = request.args.get("ticked", "").split()
    return show(request.args, "tasks/_filtered.html", ticks, started)


@bp.post("/selection")
@allow(Role.ADMIN)
def summary() -> ResponseReturnValue:
    if not wants_fragment():
        # To an address of its own, which Back and a reload can open.
        view, ticked = View.of(posted_view()), " ".join(request.form.getlist("task"))
        return redirect(view.link(before=view.before, after=view.after, ticked=ticked or "none"))
    selected = forms.ticked() if "task" in request.form else {}
    dropped = request.form.get("dropped", 0, type=int)
    unticked = {"dropped": dropped, "edited": request.form.getlist("edited")}
    return render_template("tasks/_summary.html", **unticked, **_summary(selected))


def posted_view() -> dict[str, str]:
    """The filters and cursor of the table that a form was sent from."""
    return View.of(dict(parse_qsl(request.form.get("view", "")))).as_typed()


def show(
    typed: Mapping[str, str],
    fragment: str,
    ticks: Collection[str] = (),
    started: Batch | None = None,
) -> Response:
    view, project_id = View.of(typed), g.actor.project_id
    context: dict[str, Any] = {"page": None, "bad_filter": None}
    selected = {}
    try:
        wanted = listing.parse_filter(g.actor, view.as_typed())
    except Malformed as refusal:
        context["bad_filter"] = refusal
        g.setdefault("refusal", refusal)
        counts: Mapping[str, int] = tasks.status_counts(project_id)
    else:
        page, matches, more, counts = listing.find(project_id, wanted)
        if not page.items and (view.before or view.after):  # Its rows have left the filter.
            return show(view._replace(before="", after="").as_typed(), fragment, ticks, started)
        context.update(page=page, matches=matches, more=more, wanted=wanted, rows=_rows(page.items))
        # The selection is only ever what is visible, and as it is now.
        still_ticked = (t for t in page.items if ticks and f"{t.task_id}:{t.version}" in ticks)
        selected = {task.task_id: task.version for task in still_ticked if not task.blocked}

    return page_or_fragment(
        "tasks/table.html",
        fragment,
        view=view,
        counts=tuple(counts.items()),
        started=started,
        standing=started and batches.standing(started),
        **context,
        **_summary(selected),
    )


def _rows(some: Sequence[Task]) -> tuple[Row, ...]:
    notes = {
        row: tuple(wording.explain(problem, language.translate) for problem in its)
        for row, its in gate.notes(some).items()
    }
    expected, now = prospects.of(some), clock.now()
    left = {t.id: time_left(t.ship_by, now) for t in some if t.ship_by and t.status not in FINISHED}
    return tuple(Row(t, notes.get(t.id, ()), expected[t.id], left.get(t.id, "")) for t in some)


def _summary(selected: Selection) -> dict[str, Any]:
    preview = authorizing.preview(g.actor.project_id, selected, clock.now())
    return {"selected": selected, "preview": preview, "expected": prospects.total(preview.drafts)}
