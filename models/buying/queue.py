"""Which authorization a buyer gets next."""

from collections.abc import Collection

from peewee import Expression, ModelSelect, fn

from models.access.writing import Write
from models.buying.tables import Attempt, Authorization, AuthorizationStatus


def for_device(tx: Write, marketplaces: Collection[str]) -> Authorization | None:
    """The oldest on a marketplace that the device can drive."""
    return _oldest(_free(tx).where(Authorization.marketplace.in_(marketplaces)))


def for_person(tx: Write, buyer_key: str, last: Attempt | None) -> Authorization | None:
    """More of the goods just ordered, whose page is still open; or else the oldest.

    What they have put back comes last, in the order in which they put it back.
    """
    put_back = _attempts((Attempt.outcome == "put_back") & (Attempt.buyer_key == buyer_key))
    fresh = _free(tx).where(~fn.EXISTS(put_back))
    if last and last.outcome == "ordered":
        ordered = last.authorization
        same_goods = fresh.where(
            Authorization.goods_id == ordered.goods_id,
            Authorization.marketplace == ordered.marketplace,
        )
        if found := _oldest(same_goods):
            return found
    return _oldest(fresh) or _free(tx).order_by(put_back.select(fn.MAX(Attempt.id))).get_or_none()


def _free(tx: Write) -> "ModelSelect[Authorization]":
    return Authorization.select().where(
        Authorization.project == tx.project_id,
        Authorization.status == AuthorizationStatus.ACTIVE,
        Authorization.expires_at > tx.now,
        ~fn.EXISTS(_attempts(Attempt.outcome.is_null())),
    )


def _attempts(condition: Expression) -> "ModelSelect[Attempt]":
    """Attempts at the outer query's authorization, found through the index on their task."""
    return Attempt.select(Attempt.id).where(
        Attempt.task == Authorization.task, Attempt.authorization == Authorization.id, condition
    )


def _oldest(query: "ModelSelect[Authorization]") -> Authorization | None:
    return query.order_by(Authorization.id).get_or_none()
