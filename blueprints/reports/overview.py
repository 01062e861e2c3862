"""Today: what needs someone and what was earned, with the pause."""

from datetime import timedelta
from typing import Any

from flask import (
    Blueprint,
    Response,
    flash,
    g,
    make_response,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.reports import chart
from blueprints.stores import choice
from blueprints.web import forms
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show, with_status
from models import clock
from models.access import credentials
from models.access.actors import Role
from models.access.tables import Project
from models.answers import questions
from models.buying import budget, pause
from models.errors import Malformed
from models.paging import MOST_COUNTED
from models.reports import margin, waiting
from models.sales import deadlines, store_settings

bp = Blueprint("overview", __name__)

_PRODUCTS_SHOWN = 20


@bp.get("/overview")
@allow(Role.VIEWER)
def index() -> Response:
    project = Project.get_by_id(project_id := g.actor.project_id)
    store = choice.chosen()
    try:
        report = _report(margin.parse_days(request.args), store)
    except Malformed as refusal:
        report = {"days": None}
        g.setdefault("refusal", refusal)
    page = render_template(
        "reports/overview.html",
        store=store,
        waiting=waiting.counts(project_id, store),
        due=deadlines.by_step(project_id, store, clock.now()),
        unrated=store_settings.unrated(project_id, [store] if store else list(choice.every())),
        for_clerks=questions.FOR_CLERKS,
        most_counted=MOST_COUNTED,
        imports_held=project.imports_held,
        daily_budget=project.daily_budget,
        used=budget.used(project_id, clock.now()),
        devices=credentials.devices(g.actor),
        usual={count: margin.ending(margin.today(), count) for count in (1, 7, 14, 30, 365)},
        **report,
    )
    return with_status(make_response(page))


@bp.get("/overview/spend")
@allow(Role.VIEWER)
def spend() -> ResponseReturnValue:
    days = margin.parse_days(request.args)
    accounts = margin.by_account(g.actor.project_id, days)
    this_month = margin.month_of(margin.today())
    months = margin.month_of(this_month.first - timedelta(1)), this_month
    return render_template("reports/spend.html", days=days, accounts=accounts, months=months)


@bp.post("/pause")
@allow(Role.ADMIN)
@else_show(index)
def pause_buying() -> ResponseReturnValue:
    pause.set_paused(g.actor, forms.key(), True)
    return redirect(url_for(".index"))


@bp.post("/resume")
@allow(Role.ADMIN)
@else_show(index)
def resume() -> ResponseReturnValue:
    pause.set_paused(g.actor, forms.key(), False)
    flash(_("Buying has resumed."))
    return redirect(url_for(".index"))


def _report(days: margin.Days, store: int | None) -> dict[str, Any]:
    by_day = margin.by_day(g.actor.project_id, days, store)
    products = margin.by_product(g.actor.project_id, days, _PRODUCTS_SHOWN + 1, store)
    shown, total = products[:_PRODUCTS_SHOWN], margin.total(by_day.values())
    return {
        "days": days,
        "by_day": by_day,
        "total": total,
        "chart": chart.of(by_day),
        "products": shown,
        "others": margin.rest(total, (p.figures for p in shown)) if products != shown else None,
    }
