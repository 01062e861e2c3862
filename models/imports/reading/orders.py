"""The marketplace's own list of orders."""

from collections.abc import Sequence
from functools import partial

from models import money
from models.access.actors import Actor
from models.errors import Invalid, Problem
from models.imports.applying import orders as applying
from models.imports.effects import Decision
from models.imports.kinds import NO_NEWS, PASS_OVER, REFUND_CLOSED
from models.imports.plan import Plan
from models.imports.rows import Row
from models.imports.times import Times
from models.orders import details, tracking
from models.orders.listed import Listed, Progress
from models.rules import parse_fields, required
from models.tasks import fields

EFFECTS = applying.EFFECTS

_RULES = {
    "order_number": required(fields.order_number),
    "total_price": details.amount,
    "refunded": details.amount,
}


def read(plan: Plan, rows: Sequence[Row]) -> None:
    listed = partial(_listed, Times(plan.layout.profile.time_formats))
    for row in rows:
        if row.status == PASS_OVER:
            row.skipped = Problem("order_skipped")
        else:
            row.take(listed)
    if not plan.statuses:
        plan.notices.append(Problem("list_without_status"))
    has_shipped = any(status.action == Progress.SHIPPED for status in plan.statuses)
    if has_shipped and not plan.layout.meaning("tracking_number"):
        plan.notices.append(Problem("list_without_tracking"))


def show(entry: Listed) -> dict[str, str]:
    return {
        "order_number": entry.order_number,
        "total_price": money.show(entry.total_price) if entry.total_price else "",
        "refunded": money.show(entry.refunded) if entry.refunded else "",
        "carrier": " ".join(dict.fromkeys(parcel.carrier for parcel in entry.parcels)),
        "tracking_number": " ".join(parcel.tracking_number for parcel in entry.parcels),
    }


def decide(actor: Actor, plan: Plan) -> Decision:
    return applying.decide(actor, [(row.number, row.value) for row in plan.valid])


def _listed(times: Times, row: Row) -> Listed:
    actions, typed = {action for _, action in row.actions}, row.typed
    # The amount of a closed request was asked for, and never came.
    if REFUND_CLOSED in actions or typed.get("refunded", "").startswith(("无", "未", "没")):
        typed = typed | {"refunded": ""}
    problems: list[Problem] = []
    try:
        parcels = tracking.parse(typed, needed=False)
    except Invalid as refusal:
        problems = refusal.problems
    try:
        values = parse_fields(_RULES, typed)
    except Invalid as refusal:
        problems = [*refusal.problems, *problems]
    if problems:
        raise Invalid("invalid_fields", problems)
    progress = "" if row.status in (NO_NEWS, REFUND_CLOSED) else row.status
    if progress == Progress.PART_REFUNDED and Progress.LAPSED in actions:
        progress = Progress.REFUNDED  # Only a whole refund closes an order.
    return Listed(
        progress=progress,
        parcels=parcels,
        refund_closed=REFUND_CLOSED in actions,
        event_at=times.latest([typed.get("changed_at", "")]),
        **values,
    )
