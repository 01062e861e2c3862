"""A buyer's turn, up to the one permission to submit. People and devices do the same things."""

import uuid
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from models import clock, database, installation, money
from models.access.fence import Fence, Role, Via
from models.access.tables import Project
from models.access.writing import Replay, Write, write
from models.errors import Conflict, Invalid, NotFound, Problem, parse_fields, required
from models.purchases import fields, goods, grants, store, tasks
from models.purchases.states import Grant
from models.purchases.tables import Attempt, Authorization
from models.purchases.tasks import Task


@dataclass(frozen=True)
class Work:
    attempt: Attempt
    authorization: Authorization
    task: Task

    @classmethod
    def of(cls, attempt: Attempt) -> "Work":
        authorization = Authorization.get_by_id(attempt.authorization_id)
        return cls(attempt, authorization, tasks.at_row(attempt.task_row))

    @property
    def as_authorized(self) -> Task:
        """The task with the values that the buyer was given, whatever became of it since."""
        locked = {name: getattr(self.authorization, name) for name in fields.LOCKED}
        return self.task._replace(**locked)


class Checkout(NamedTuple):
    """What the buyer sees on the marketplace's checkout page. The total includes shipping."""

    goods_id: str
    color: str
    size: str
    quantity: int
    total_price: money.Fen


_CHECKOUT_RULES = {
    "goods_id": goods.goods_id,
    "color": required(fields.variant),
    "size": required(fields.variant),
    "quantity": required(fields.quantity),
    "total_price": required(money.parse),
}


def parse_checkout(typed: Mapping[str, str]) -> Checkout:
    return Checkout(**parse_fields(_CHECKOUT_RULES, typed))


def as_buyer(fence: Fence) -> AbstractContextManager[Write]:
    return write(fence, None if fence.via is Via.DEVICE else Role.CLERK)


def find(fence: Fence, attempt_id: str) -> Work:
    """One of the buyer's own attempts."""
    mine = {"project_id": fence.project_id, "buyer_key": _buyer_key(fence)}
    if attempt_id.isprintable() and (attempt := Attempt.get_or_none(attempt_id=attempt_id, **mine)):
        return Work.of(attempt)
    raise NotFound("no_such_attempt")


def recent(fence: Fence, limit: int) -> list[Attempt]:
    """The buyer's attempts, newest first. Of a person's, only the newest can be open."""
    mine = (Attempt.project_id == fence.project_id) & (Attempt.buyer_key == _buyer_key(fence))
    return list(Attempt.select().where(mine).order_by(Attempt.id.desc()).limit(limit))


def claim(fence: Fence, key: str) -> Work | None:
    """Take the oldest authorization that nobody holds; None if there is none."""
    replay = Replay(fence, "claim", key.lower(), _buyer_key(fence))
    with as_buyer(fence) as tx:
        if earlier := replay.earlier():
            return find(fence, earlier)
        # A person has one task in hand, however many tabs they open.
        in_hand = [] if fence.via is Via.DEVICE else [a for a in recent(fence, 1) if not a.outcome]
        if not (attempt := in_hand[0] if in_hand else _take_oldest(tx)):
            return None
        replay.remember(attempt.attempt_id)
        return Work.of(attempt)


def heartbeat(fence: Fence, attempt_id: str) -> Attempt:
    """Renew the lease. Nothing extends the time to submit."""
    with as_buyer(fence) as tx:
        work = find(fence, attempt_id)
        _require_in_time(tx, work)
        if work.attempt.fenced_at is None:
            work.attempt.deadline = _lease_end(tx, work.authorization)
            work.attempt.save()
        return work.attempt


def put_back(fence: Fence, attempt_id: str) -> None:
    """Leave the task for another buyer."""
    with as_buyer(fence) as tx:
        work = find(fence, attempt_id)
        if work.attempt.fenced_at is not None:
            raise Conflict("already_fenced")
        if work.attempt.outcome is None:
            grants.end_attempts([work.task.id], "put_back")
            store.move(tx, "task.put_back", [work.task])


def pass_fence(fence: Fence, attempt_id: str, seen: Checkout) -> clock.Instant:
    """Give the permission to submit, and return when it ends.

    This is the one write that is never replayed: we cannot know whether the first answer
    arrived, and a second permission could become a second order.
    """
    with as_buyer(fence) as tx:
        work = find(fence, attempt_id)
        attempt, authorization = work.attempt, work.authorization
        if attempt.fenced_at is not None:
            raise Conflict("already_fenced")
        _require_in_time(tx, work)
        _require_running(tx)
        _require_match(seen, authorization)

        limits = installation.current().settings
        window = limits.device_submit_seconds if _is_device(tx) else limits.person_submit_seconds
        attempt.deadline = submit_by = _within(tx, window, authorization)
        attempt.fenced_at, attempt.checkout_total = tx.now, seen.total_price
        attempt.save()
        grants.advance([work.task.id], Grant.FENCED)
        checkout = {"checkout_total": (None, seen.total_price)}
        store.update(tx, "task.fenced", [store.Edit(work.task, {}, checkout)])
        return submit_by


def _take_oldest(tx: Write) -> Attempt | None:
    _require_running(tx)
    # What this buyer has put back comes last, or they could never get past it.
    oldest = _oldest_free(tx, _buyer_key(tx.fence)) or _oldest_free(tx, "")
    if oldest is None:
        return None
    authorization = Authorization.get_by_id(oldest)
    store.move(tx, "task.claimed", [tasks.at_row(authorization.task_row)])
    return Attempt.create(
        attempt_id=str(uuid.uuid4()),
        project_id=tx.project_id,
        authorization_id=authorization.id,
        task_row=authorization.task_row,
        buyer_key=_buyer_key(tx.fence),
        buyer=tx.fence.actor,
        created_at=tx.now,
        deadline=_lease_end(tx, authorization),
    )


def _oldest_free(tx: Write, not_put_back_by: str) -> int | None:
    oldest: int | None = database.value(
        """SELECT id FROM task_authorization a
           WHERE project_id = ? AND status = ? AND expires_at > ? AND NOT EXISTS (
               SELECT 1 FROM attempt WHERE task_row = a.task_row AND authorization_id = a.id
               AND (outcome IS NULL OR outcome = 'put_back' AND buyer_key = ?))
           ORDER BY id LIMIT 1""",
        *(tx.project_id, Grant.ACTIVE, tx.now, not_put_back_by),
    )
    return oldest


def _buyer_key(fence: Fence) -> str:
    """A person's attempts outlive a sign-in; a device's belong to its token."""
    return f"device {fence.credential_id}" if fence.via is Via.DEVICE else f"user {fence.user_id}"


def _is_device(tx: Write) -> bool:
    return tx.fence.via is Via.DEVICE


def _lease_end(tx: Write, authorization: Authorization) -> clock.Instant:
    limits = installation.current().settings
    lease = limits.device_lease_seconds if _is_device(tx) else limits.person_lease_seconds
    return _within(tx, lease, authorization)


def _within(tx: Write, seconds: int, authorization: Authorization) -> clock.Instant:
    return min(tx.now + seconds * clock.SECOND, authorization.expires_at)


def _require_running(tx: Write) -> None:
    if Project.get_by_id(tx.project_id).paused:
        raise Conflict("paused")


def _require_in_time(tx: Write, work: Work) -> None:
    if work.authorization.status == Grant.REVOKED:
        raise Conflict("authorization_revoked")
    if work.authorization.expires_at <= tx.now:
        raise Conflict("authorization_expired")
    if work.attempt.outcome is not None or work.attempt.deadline <= tx.now:
        raise Conflict("lease_lost")


def _require_match(seen: Checkout, authorization: Authorization) -> None:
    problems = [
        Problem("differs", {"authorized": getattr(authorization, name)}, name)
        for name in ("goods_id", "color", "size", "quantity")
        if getattr(seen, name) != getattr(authorization, name)
    ]
    if seen.total_price > authorization.total_price_cap:
        cap = {"cap": money.show(authorization.total_price_cap)}
        problems.append(Problem("over_cap", cap, "total_price"))
    if problems:
        raise Invalid("checkout_mismatch", problems)
