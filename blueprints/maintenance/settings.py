"""Settings: those of the project, and for the owner of every project those of the installation."""

from urllib.parse import urlsplit

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from blueprints.web import fields, forms, phone_network
from blueprints.web.gate import allow
from blueprints.web.rendering import else_show
from blueprints.web.turns import heavy_work
from models import installation, money, network
from models.access.actors import Role
from models.access.tables import Project
from models.buying import budget, time_to_pay
from models.errors import Forbidden, Throttled, Unavailable
from models.maintenance import configuring, daily_backups
from models.network import is_loopback
from models.rules import parse_fields

bp = Blueprint("settings", __name__)

_PROXIES_ADD = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_USUAL_HOURS = (1, 2, 4, 8, 12, 24, 48, 168)


@bp.get("/settings")
@allow(Role.ADMIN)
def index() -> ResponseReturnValue:
    project, home = Project.get_by_id(g.actor.project_id), installation.current()
    usual = {hours * 3600 for hours in _USUAL_HOURS}
    return render_template(
        "maintenance/settings.html",
        daily_budget=project.daily_budget,
        minutes_to_pay=time_to_pay.minutes(project.id),
        is_keeper=configuring.is_keeper(g.actor),
        at_the_machine=_is_at_the_machine(),
        saved=configuring.current(),
        version=configuring.version(),
        overridden=home.overridden,
        addresses=network.private_addresses,
        listening=phone_network.listening(),
        durations=sorted(usual | {home.settings.authorization_ttl_seconds}),
    )


@bp.post("/settings")
@allow(Role.OWNER)
@else_show(index, Throttled)
def change() -> ResponseReturnValue:
    if not _is_at_the_machine():
        raise Forbidden("not_at_the_machine")
    version, password = (request.form.get(name, "") for name in ("version", "current_password"))
    if configuring.change(g.actor, request.form, version, password):
        return _done(_("The settings were saved, and are in force."))
    return _done(_("You changed no setting, so all stay as they are."))


@bp.post("/settings/back-up")
@allow(Role.OWNER)
@else_show(index, Unavailable)
@heavy_work()
def back_up() -> ResponseReturnValue:
    configuring.require_keeper(g.actor)
    daily_backups.make_now(g.actor, forms.key())
    return _done(_("A backup was made and verified."))


@bp.post("/budget")
@allow(Role.OWNER)
@else_show(index)
def set_budget() -> ResponseReturnValue:
    amount = parse_fields({"daily_budget": money.parse}, request.form)["daily_budget"]
    if not fields.changed("daily_budget"):
        return _done(_("You did not change the budget, so it stays as it is."))
    budget.set_budget(g.actor, forms.key(), amount)
    return _done(_("The budget was saved."))


@bp.post("/buy/time-to-pay")
@allow(Role.ADMIN)
@else_show(index)
def set_time_to_pay() -> ResponseReturnValue:
    names = (*time_to_pay.FIELDS, time_to_pay.FOR_ALL)
    if not (typed := {name: request.form[name] for name in names if fields.changed(name)}):
        return _done(_("You did not change the time to pay, so it stays as it is."))
    time_to_pay.set_minutes(g.actor, forms.key(), typed)
    return _done(
        _("The time to pay was saved. Orders that are recorded already keep their deadlines.")
    )


def _is_at_the_machine() -> bool:
    """A proxy on this machine connects from loopback too, so any sign of one counts against it."""
    if phone_network.carries_request() or any(name in request.headers for name in _PROXIES_ADD):
        return False
    return is_loopback(request.remote_addr) and is_loopback(urlsplit(request.host_url).hostname)


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".index"))
