"""JSON for devices that buy.

Each view imports its schemas: they bring in pydantic, a tenth of the server's memory, and most
shops have no device.
"""

from collections.abc import Iterable

from flask import Blueprint, g
from flask.typing import ResponseReturnValue

from blueprints.web.gate import allow
from models import clock
from models.buying import attempts, checkout
from models.orders import details, results

bp = Blueprint("device", __name__, url_prefix="/device")


@bp.post("/claims")
@allow(None)
def claim() -> ResponseReturnValue:
    from blueprints.buying import schemas

    body = schemas.parse_request(schemas.ClaimRequest)
    claimed = attempts.claim(g.actor, body.claim_key, body.marketplaces)
    return schemas.ClaimAnswer.of(claimed).model_dump() if claimed else ("", 204)


@bp.post("/attempts/<attempt_id>/heartbeat")
@allow(None)
def heartbeat(attempt_id: str) -> ResponseReturnValue:
    from blueprints.buying import schemas

    deadline = clock.rfc3339(attempts.heartbeat(g.actor, attempt_id).deadline)
    return schemas.Lease(attempt_id=attempt_id, lease_expires_at=deadline).model_dump()


@bp.post("/attempts/<attempt_id>/fence")
@allow(None)
def ask_to_submit(attempt_id: str) -> ResponseReturnValue:
    from blueprints.buying import schemas

    seen = checkout.parse(_as_typed(schemas.parse_request(schemas.FenceRequest)))
    submit_by = clock.rfc3339(attempts.pass_fence(g.actor, attempt_id, seen))
    return schemas.FenceAnswer(may_submit=True, submit_by=submit_by).model_dump()


@bp.post("/attempts/<attempt_id>/result")
@allow(None)
def result(attempt_id: str) -> ResponseReturnValue:
    from blueprints.buying import schemas

    body = schemas.parse_request(schemas.ResultRequest).root
    reported = (
        details.parse_reported(_as_typed(body))
        if body.outcome == "ordered"
        else results.parse_no_order(body.outcome, _as_typed(body))
    )
    return schemas.ResultAnswer(**results.report(g.actor, attempt_id, reported)).model_dump()


def _as_typed(body: Iterable[tuple[str, object]]) -> dict[str, str]:
    """A device's values go through the same rules as a person's."""
    return {name: str(value) for name, value in body if value is not None}
