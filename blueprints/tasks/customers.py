"""Tells the models whom each request reads for, so that viewers see no customer's data."""

from flask import Blueprint, g

from models.tasks import customers

bp = Blueprint("customers", __name__)


@bp.before_app_request
def begin() -> None:
    """After the gate, whose expiries write tasks and so must read them whole."""
    customers.show_to(g.get("actor"))


@bp.teardown_app_request
def end(_error: BaseException | None) -> None:
    customers.show_to(None)
