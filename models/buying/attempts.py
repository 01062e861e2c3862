"""A buyer's turn, up to the one permission to submit. People and devices do the same things.

A person may take several tasks for one address as a cart. Each has its own attempt, and an
operation on one is also for those that `together` names: for all of them, or for none.
"""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast

from peewee import ModelSelect

from models import clock, installation, paging
from models.access.actors import Actor, Role, Via
from models.access.tables import Project
from models.access.writing import Replay, Write, write
from models.buying import checkout, queue
from models.buying.tables import Attempt, Authorization, AuthorizationStatus
from models.errors import Conflict, NotFound
from models.money import Fen
from models.sales import following, gate
from models.tasks import authorizations, fields, goods, store, tasks
from models.tasks.states import NEEDS_REVIEW
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task
from models.text import to_json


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


def find_together(actor: Actor, attempt_id: str, together: Collection[str]) -> list[Claim]:
    """Refused if a page that has gone out of date names tasks that have since parted."""
    cart = [find(actor, attempt_id)]
    if others := set(together) - {attempt_id}:
        cart += (each for each in taken_with(cart[0]) if each.attempt.attempt_id in others)
    if len(cart) <= len(others) or len({each.attempt.step for each in cart}) > 1:
        raise Conflict("cart_changed")
    return cart


def taken_with(claimed: Claim) -> list[Claim]:
    """The others that were in its cart, whatever has become of them."""
    own = claimed.attempt
    cart = Attempt.select().where(
        (Attempt.attempt_id == own.cart) | (Attempt.taken_with == own.cart)
    )
    return [Claim.of(each) for each in sorted(cart, key=Attempt.get_id) if each != own]


def require_own(actor: Actor, attempt_id: str) -> Attempt:
    """With its authorization."""
    its = _own(actor).select(Attempt, Authorization).join(Authorization)
    if attempt_id.isprintable() and (found := its.where(Attempt.attempt_id == attempt_id).first()):
        return cast(Attempt, found)
    raise NotFound("no_such_attempt")


def recent(actor: Actor, size: int, before: int | None = None) -> paging.Page[Attempt]:
    return paging.newest_page(_own(actor), size, before)


def in_hand(actor: Actor) -> Attempt | None:
    """One of a person's open attempts, which are all of one cart. One with permission is first."""
    still_open = _own(actor).where(Attempt.outcome.is_null())
    return min(still_open, key=lambda each: (each.fenced_at is None, each.id), default=None)


def unreported(actor: Actor) -> list[Attempt]:
    """Those whose permission ran out with no report, until an admin has settled their tasks."""
    to_review = tasks.where(actor.project_id, TaskRow.status == NEEDS_REVIEW).select(TaskRow.id)
    silent = Attempt.select().where(Attempt.task.in_(to_review), Attempt.outcome == "silent")
    return sorted(silent.where(Attempt.buyer_key == _buyer_key(actor)), key=Attempt.get_id)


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
    """What follows a person's newest cart. A report on an older one takes nothing."""
    is_newest = recent(actor, 1).items[0].cart == require_own(actor, attempt_id).cart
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


def put_back(actor: Actor, attempt_id: str, together: Collection[str] = ()) -> None:
    """Leave the tasks for another buyer."""
    with write(actor, role_to_buy(actor)) as tx:
        cart = find_together(actor, attempt_id, together)
        if cart[0].attempt.fenced_at is not None:
            raise Conflict("already_fenced")
        if cart[0].attempt.outcome != "put_back":
            _require_in_time(tx, *cart)
            authorizations.end_attempts([each.task.id for each in cart], "put_back")
            _may_be_bought(tx, store.move(tx, "task.put_back", [each.task for each in cart]))


def pass_fence(
    actor: Actor, attempt_id: str, seen: checkout.Checkout, together: Collection[str] = ()
) -> clock.Instant:
    """Give each task its permission to submit, and return when that ends.

    This is the one write that is never replayed: we cannot know whether the first answer
    arrived, and a second permission could become a second order.
    """
    with write(actor, role_to_buy(actor)) as tx:
        cart = find_together(actor, attempt_id, together)
        if cart[0].attempt.fenced_at is not None:
            raise Conflict("already_fenced")
        _require_in_time(tx, *cart)
        _require_running(tx)
        checkout.require_match(seen, [each.authorization for each in cart])
        if _may_be_bought(tx, [each.task for each in cart]):
            return _permit(tx, cart, seen.total_price)
    # Outside the write, so that the task stays withdrawn.
    raise Conflict("cart_changed" if len(cart) > 1 else "authorization_revoked")


def _permit(tx: Write, cart: Sequence[Claim], total: Fen) -> clock.Instant:
    limits, granted = installation.current().settings, [each.authorization for each in cart]
    window = limits.device_submit_seconds if _is_device(tx) else limits.person_submit_seconds
    submit_by, edits = min(_within(tx, window, each) for each in granted), []
    for claimed, share in zip(cart, checkout.shares(total, granted), strict=True):
        attempt = claimed.attempt
        attempt.deadline, attempt.fenced_at, attempt.checkout_total = submit_by, tx.now, share
        attempt.save()
        edits.append(store.Edit(claimed.task, {}, {"checkout_total": (None, share)}))
    authorizations.advance([each.task.id for each in cart], AuthorizationStatus.FENCED)
    store.update(tx, "task.fenced", edits)
    return submit_by


def _next_attempt(tx: Write, marketplaces: Collection[str]) -> Attempt | None:
    last = None
    if not _is_device(tx):
        if held := in_hand(tx.actor):  # A person has one cart in hand, in however many tabs.
            return held
        last = next(iter(recent(tx.actor, 1).items), None)
    _require_running(tx)
    while cart := (
        queue.for_device(tx, marketplaces)
        if _is_device(tx)
        else queue.for_person(tx, _buyer_key(tx.actor), last)
    ):
        if _may_be_bought(tx, its_tasks := tasks.by_rows([each.task_row for each in cart])):
            store.move(tx, "task.claimed", its_tasks)
            first = _begin(tx, cart[0])
            for authorization in cart[1:]:
                _begin(tx, authorization, first.attempt_id)
            return first
    return None


def _may_be_bought(tx: Write, some: Sequence[Task]) -> bool:
    """Any that may not goes back to Draft, where the table says why."""
    refused = gate.obstacles(some)
    following.recall(tx, [task for task in some if task.id in refused], "has_obstacle")
    return not refused


def _begin(tx: Write, authorization: Authorization, taken_with: str | None = None) -> Attempt:
    return Attempt.create(
        attempt_id=str(uuid.uuid4()),
        project_id=tx.project_id,
        authorization_id=authorization.id,
        task_row=authorization.task_row,
        buyer_key=_buyer_key(tx.actor),
        buyer=tx.actor.name,
        created_at=tx.now,
        deadline=_lease_end(tx, authorization),
        taken_with=taken_with,
    )


def _own(actor: Actor) -> "ModelSelect[Attempt]":
    mine = (Attempt.project_id == actor.project_id) & (Attempt.buyer_key == _buyer_key(actor))
    return Attempt.select().where(mine)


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


def _require_in_time(tx: Write, *cart: Claim) -> None:
    for claimed in cart:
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
