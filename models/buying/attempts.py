"""A buyer's turn, up to the one permission to submit. People and devices do the same things."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from models import clock, installation
from models.access.actors import Actor, Role, Via
from models.access.tables import Project
from models.access.writing import Replay, Write, to_json, write
from models.buying import checkout, queue
from models.buying.tables import Attempt, Authorization, AuthorizationStatus
from models.errors import Conflict, NotFound
from models.money import Fen
from models.sales import following, gate
from models.tasks import authorizations, fields, goods, store, tasks
from models.tasks.tasks import Task


@dataclass(frozen=True)
class Claim:
    attempt: Attempt
    authorization: Authorization
    task: Task

    @classmethod
    def of(cls, attempt: Attempt) -> "Claim":
        return cls(attempt, attempt.authorization, tasks.at_row(attempt.task_row))

    @property
    def as_authorized(self) -> Task:
        """The task with the values that the buyer was given, whatever became of it since."""
        locked = {name: getattr(self.authorization, name) for name in fields.LOCKED}
        return self.task._replace(**locked)


def role_to_buy(actor: Actor) -> Role | None:
    return None if actor.via is Via.DEVICE else Role.BUYER


def find(actor: Actor, attempt_id: str) -> Claim:
    return Claim.of(require_own(actor, attempt_id))


def require_own(actor: Actor, attempt_id: str) -> Attempt:
    mine = {"project_id": actor.project_id, "buyer_key": _buyer_key(actor)}
    if attempt_id.isprintable() and (attempt := Attempt.get_or_none(attempt_id=attempt_id, **mine)):
        return attempt
    raise NotFound("no_such_attempt")


def recent(actor: Actor, limit: int) -> list[Attempt]:
    """The buyer's attempts, newest first. Of a person's, only the newest can be open."""
    mine = (Attempt.project_id == actor.project_id) & (Attempt.buyer_key == _buyer_key(actor))
    return list(Attempt.select().where(mine).order_by(Attempt.id.desc()).limit(limit))


def claim(
    actor: Actor, key: str, marketplaces: Collection[str] = (goods.PINDUODUO,)
) -> Claim | None:
    """Take the next authorization, if any. `marketplaces` are those that a device can drive."""

    replay = Replay("claim", key.lower(), _buyer_key(actor))
    with write(actor, role_to_buy(actor)) as tx:
        if earlier := replay.earlier(actor):
            return find(actor, earlier.result)
        # Finding nothing does not use up the key, yet keeps what the gate has sent back.
        if attempt := _next_attempt(tx, marketplaces):
            replay.keep(tx, to_json(attempt.attempt_id))
    return Claim.of(attempt) if attempt else None


def claim_after(actor: Actor, attempt_id: str) -> Claim | None:
    """The task that follows a person's newest attempt. A report on an older one takes none."""
    is_newest = recent(actor, 1)[0].attempt_id == attempt_id
    return claim(actor, f"after:{attempt_id}") if is_newest else None


def heartbeat(actor: Actor, attempt_id: str) -> Attempt:
    """Renew the lease. Nothing extends the time to submit."""
    with write(actor, role_to_buy(actor)) as tx:
        claimed = find(actor, attempt_id)
        _require_in_time(tx, claimed)
        if claimed.attempt.fenced_at is None:
            claimed.attempt.deadline = _lease_end(tx, claimed.authorization)
            claimed.attempt.save()
        return claimed.attempt


def put_back(actor: Actor, attempt_id: str) -> None:
    """Leave the task for another buyer."""
    with write(actor, role_to_buy(actor)) as tx:
        claimed = find(actor, attempt_id)
        if claimed.attempt.fenced_at is not None:
            raise Conflict("already_fenced")
        if claimed.attempt.outcome != "put_back":
            _require_in_time(tx, claimed)
            authorizations.end_attempts([claimed.task.id], "put_back")
            _may_be_bought(tx, store.move(tx, "task.put_back", [claimed.task]))


def pass_fence(actor: Actor, attempt_id: str, seen: checkout.Checkout) -> clock.Instant:
    """Give the permission to submit, and return when it ends.

    This is the one write that is never replayed: we cannot know whether the first answer
    arrived, and a second permission could become a second order.
    """
    with write(actor, role_to_buy(actor)) as tx:
        claimed = find(actor, attempt_id)
        attempt, authorization = claimed.attempt, claimed.authorization
        if attempt.fenced_at is not None:
            raise Conflict("already_fenced")
        _require_in_time(tx, claimed)
        _require_running(tx)
        checkout.require_match(seen, authorization)
        if _may_be_bought(tx, [claimed.task]):
            return _permit(tx, claimed, seen.total_price)
    # Outside the write, so that the task stays withdrawn.
    raise Conflict("authorization_revoked")


def _permit(tx: Write, claimed: Claim, total: Fen) -> clock.Instant:
    limits, attempt = installation.current().settings, claimed.attempt
    window = limits.device_submit_seconds if _is_device(tx) else limits.person_submit_seconds
    attempt.deadline = submit_by = _within(tx, window, claimed.authorization)
    attempt.fenced_at, attempt.checkout_total = tx.now, total
    attempt.save()
    authorizations.advance([claimed.task.id], AuthorizationStatus.FENCED)
    store.update(
        tx, "task.fenced", [store.Edit(claimed.task, {}, {"checkout_total": (None, total)})]
    )
    return submit_by


def _next_attempt(tx: Write, marketplaces: Collection[str]) -> Attempt | None:
    last = None if _is_device(tx) else next(iter(recent(tx.actor, 1)), None)
    if last and last.outcome is None:  # A person has one task in hand, in however many tabs.
        return last
    _require_running(tx)
    while authorization := (
        queue.for_device(tx, marketplaces)
        if _is_device(tx)
        else queue.for_person(tx, _buyer_key(tx.actor), last)
    ):
        if _may_be_bought(tx, [task := tasks.at_row(authorization.task_row)]):
            return _begin(tx, authorization, task)
    return None


def _may_be_bought(tx: Write, some: Sequence[Task]) -> bool:
    """Any that may not goes back to Draft, where the table says why."""
    refused = gate.obstacles(some)
    following.recall(tx, [task for task in some if task.id in refused], "has_obstacle")
    return not refused


def _begin(tx: Write, authorization: Authorization, task: Task) -> Attempt:
    store.move(tx, "task.claimed", [task])
    return Attempt.create(
        attempt_id=str(uuid.uuid4()),
        project_id=tx.project_id,
        authorization_id=authorization.id,
        task_row=authorization.task_row,
        buyer_key=_buyer_key(tx.actor),
        buyer=tx.actor.name,
        created_at=tx.now,
        deadline=_lease_end(tx, authorization),
    )


def _buyer_key(actor: Actor) -> str:
    """A person's attempts outlive a sign-in; a device's outlive its token."""
    return f"device {actor.credential_id}" if actor.via is Via.DEVICE else f"user {actor.user_id}"


def _is_device(tx: Write) -> bool:
    return tx.actor.via is Via.DEVICE


def _lease_end(tx: Write, authorization: Authorization) -> clock.Instant:
    limits = installation.current().settings
    lease = limits.device_lease_seconds if _is_device(tx) else limits.person_lease_seconds
    return _within(tx, lease, authorization)


def _within(tx: Write, seconds: int, authorization: Authorization) -> clock.Instant:
    return min(tx.now + seconds * clock.SECOND, authorization.expires_at)


def _require_running(tx: Write) -> None:
    if Project.get_by_id(tx.project_id).paused:
        raise Conflict("paused")


def _require_in_time(tx: Write, claimed: Claim) -> None:
    if claimed.authorization.status == AuthorizationStatus.REVOKED:
        raise Conflict("authorization_revoked")
    if claimed.authorization.expires_at <= tx.now:
        raise Conflict("authorization_expired")
    if claimed.attempt.outcome is not None or claimed.attempt.deadline <= tx.now:
        raise Conflict("lease_lost")


def of_task(task: Task) -> list[Attempt]:
    return list(Attempt.select().where(Attempt.task == task.id).order_by(Attempt.id.desc()))


def buyers_to_ask(tasks: Sequence[Task]) -> dict[int, Attempt]:
    """For each task, the last attempt that may have made an order, or else the last of all."""
    every = Attempt.select().where(Attempt.task.in_([task.id for task in tasks]))
    ranked = sorted(every, key=lambda a: (bool(a.fenced_at) or a.outcome == "ordered", a.id))
    return {attempt.task_row: attempt for attempt in ranked}
