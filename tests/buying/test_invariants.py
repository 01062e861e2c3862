"""Whatever people, devices and the clock do, in whatever order, these things hold."""

from collections import Counter
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from models import clock, database, installation
from models.buying import attempts, authorizing, batches, budget, deadlines, pause
from models.buying.checkout import Checkout
from models.buying.tables import Attempt, Authorization, Batch
from models.errors import Conflict, Invalid
from models.maintenance import checking
from models.orders import orders, payments, results, review
from models.orders.details import OrderDetails
from models.orders.tables import Order, OrderStatus
from models.sales import drafts
from models.tasks import history, tasks
from tests.support.shop import key, unpaid_totals

BUDGET = 7000
pick = st.integers(0, 11)
prices = st.sampled_from([1000, 1990, 1990, 1991, 4000])
refusals = suppress(Conflict, Invalid)


def one_of(items, index):
    """Small numbers, which come up most, choose the newest."""
    return items[-1 - index % len(items)]


class Day(RuleBasedStateMachine):
    def __init__(self, shop, time_machine, seen):
        super().__init__()
        self.shop, self.clock, self.seen = shop, time_machine, seen
        self.owner = shop.person("owner").actor()
        self.buyers = [self.owner, shop.device().actor()]
        self.budget = BUDGET
        budget.set_budget(self.owner, key(), BUDGET)
        self.rows = [task.id for task in shop.drafts(4)]
        self.attempts, self.permissions, self.paused = [], Counter(), False

    def task(self, index):
        return tasks.at_row(one_of(self.rows, index))

    @initialize()
    def begin_with_work_under_way(self):
        self.authorize({0, 1, 2})
        self.claim(0), self.claim(1)

    @rule(index=pick, cap=prices)
    def edit(self, index, cap):
        task = self.task(index)
        with refusals:
            new = task.draft._replace(total_price_cap=cap)
            drafts.edit(self.owner, key(), task.task_id, task.version, new)

    @rule(indexes=st.sets(pick, min_size=1, max_size=2))
    def authorize(self, indexes):
        with refusals:
            chosen = {task.task_id: task.version for task in map(self.task, indexes)}
            authorizing.start(self.owner, key(), chosen)
            zone = installation.current().settings.timezone
            today = clock.day_of(clock.now(), zone)
            ordered = [
                o.total_price for o in Order.select() if clock.day_of(o.created_at, zone) == today
            ]
            assert sum(ordered) + sum(each.total_price_cap for each in self.open()) <= self.budget

    @rule(index=pick)
    def revoke(self, index):
        batches.revoke(self.owner, key(), one_of(list(Batch.select()), index).id)

    @rule(paused=st.sampled_from([False, False, True]))
    def pause(self, paused):
        pause.set_paused(self.owner, key(), paused)
        self.paused = paused

    @rule(index=pick)
    def claim(self, index):
        buyer = one_of(self.buyers, index)
        with refusals:
            if work := attempts.claim(buyer, key()):
                self.attempts.append((buyer, work.attempt.attempt_id))

    @rule(index=pick, price=prices)
    def fence(self, index, price):
        buyer, attempt_id = one_of(self.attempts, index)
        granted = attempts.find(buyer, attempt_id).authorization
        with refusals:
            seen = Checkout(granted.goods_id, granted.color, granted.size, 2, price)
            attempts.pass_fence(buyer, attempt_id, seen)
            self.permissions[granted.id] += 1
            assert (granted.status, self.paused) == ("ACTIVE", False)
            assert price <= granted.total_price_cap
            assert clock.now() < granted.expires_at
            assert not orders.of_task(granted.task_row)

    @rule(index=pick, outcome=st.sampled_from(["ordered", "failed", "unknown"]), price=prices)
    def report(self, index, outcome, price):
        buyer, attempt_id = one_of(self.attempts, index)
        if outcome != "ordered":
            with refusals:
                results.report(buyer, attempt_id, results.NoOrder(outcome, "why", None))
            return
        results.report(buyer, attempt_id, OrderDetails(attempt_id, price))  # Never refused.
        assert Order.get_or_none(order_number=attempt_id)

    @rule(index=pick, ordered=st.booleans(), another=st.booleans())
    def settle(self, index, ordered, another):
        task, stated = self.task(index), OrderDetails("by hand", 1000) if ordered else None
        with refusals:
            review.settle(self.owner, key(), task.task_id, task.version, stated, another)

    @precondition(lambda _: Order.select().exists())
    @rule(index=pick, payment=st.sampled_from(OrderStatus))
    def mark(self, index, payment):
        order = one_of(list(Order.select()), index)
        with refusals:
            payments.mark(self.owner, key(), {str(order.id): order.version}, payment)

    @rule(seconds=st.sampled_from([1, 60, 120, 1800, 28_800]), looked=st.booleans())
    def wait(self, seconds, looked):
        self.clock.advance(seconds)
        if looked:
            deadlines.settle_due()

    def teardown(self):
        assert checking.faults() == []

    def open(self):
        return [each for each in Authorization.select() if each.status in ("ACTIVE", "FENCED")]

    @invariant()
    def nothing_is_allowed_twice(self):
        assert all(times == 1 for times in Counter(each.task_row for each in self.open()).values())
        assert all(times == 1 for times in self.permissions.values())

    @invariant()
    def statuses_agree_and_every_change_has_its_event(self):
        grant = {each.task_row: each.status for each in self.open()}
        held = {each.task_row for each in Attempt.select() if each.outcome is None}
        every = tasks.by_rows(self.rows)
        for task in every:
            self.seen.add(task.status)
            expected = {
                "PENDING": ("ACTIVE", False),
                "CLAIMED": ("ACTIVE", True),
                "SUBMITTING": ("FENCED", True),
            }.get(task.status, (None, False))
            if task.status == "NEEDS_REVIEW":
                assert grant.get(task.id) != "ACTIVE"
            else:
                assert (grant.get(task.id), task.id in held) == expected
            changes = history.changes(task)
            assert [change.version for change in changes] == list(range(task.version, 0, -1))
            moves = [change.values["status"][1] for change in changes if "status" in change.values]
            assert [*moves, "DRAFT"][0] == task.status
        assert +Counter(tasks.status_counts(1)) == Counter(task.status for task in every)
        unpaid = database.rows("SELECT total_price FROM purchase_order WHERE status = 'UNPAID'")
        assert unpaid_totals() == (len(unpaid), sum(price for (price,) in unpaid))


def test_no_sequence_of_events_breaks_a_promise(new_shop, time_machine):
    seen = set()
    run_state_machine_as_test(
        lambda: Day(new_shop(session_lifetime_seconds=2_419_200), time_machine, seen),
        settings=settings(max_examples=40, stateful_step_count=40),
    )
    assert seen >= {"DRAFT", "PENDING", "CLAIMED", "SUBMITTING", "NEEDS_REVIEW", "ORDERED"}
