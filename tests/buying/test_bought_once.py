"""However a list is edited and imported again, no sale has two orders unless a person said so."""

from collections import Counter

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule, run_state_machine_as_test
from models.imports.offers import Offer
from models.imports.outcome import Outcome

from models.access.writing import write
from models.buying import attempts, authorizing, budget, checkout
from models.imports import held
from models.orders import results
from models.orders.details import OrderDetails
from models.orders.tables import Order
from models.sales import drafts
from models.tasks import fields, tasks
from tests.buying.test_invariants import Day, one_of, pick, refusals
from tests.support.shop import key

EDITS = {
    "goods": lambda old: str(int(old) + 100),
    "title": lambda old: f"{old}新",
    "color": lambda old: old.removesuffix("色") if old.endswith("色") else f"{old}色",
    "size": lambda old: {"M": "M码", "M码": "L"}.get(old, "M"),
    "quantity": lambda old: str(int(old) % 3 + 1),
    "total_price_cap": lambda old: str(int(old) + 1),
    "ship_to": lambda old: f"{old}后门",
    "reference": lambda old: old.lstrip("0"),
    "note": lambda old: f"{old} 已下单",
}


class DayWithAList(Day):
    """The first word of a row's note says which sale it truly is. Matching never reads a note."""

    def __init__(self, shop, time_machine, seen, has_references):
        super().__init__(shop, time_machine, seen)
        budget.set_budget(self.owner, key(), None)
        self.budget = float("inf")
        self.list, self.said_so, self.imports = [], Counter(), 0
        self.lacks = set() if has_references else {"reference"}
        for _ in range(3):
            self.sell(in_last_order=False)

    def import_list(self):
        offers = [
            Offer(number, fields.parse_draft({name: row[name] for name in row.keys() - self.lacks}))
            for number, row in enumerate(self.list)
        ]
        self.imports += 1
        with write(self.owner, None) as tx:
            Outcome(1, offers).apply(tx, self.imports)
        self.rows = [task.id for task in tasks.select("task ORDER BY id")]

    @rule(in_last_order=st.booleans())
    def sell(self, in_last_order):
        number = len(self.list)
        row = {"reference": f"00{number}7", "ship_to": f"测试 示例路{number}号"}
        row = {name: self.list[-1][name] for name in row} if in_last_order else row
        goods = {
            "title": f"衬衫{number}",
            "goods": f"7000{number}000",
            "color": "藏青",
            "size": "M",
        }
        self.list.append(
            row | goods | {"quantity": "2", "total_price_cap": "9", "note": str(number)}
        )
        self.import_list()

    @rule(index=pick, name=st.sampled_from(sorted(EDITS)))
    def edit_the_list(self, index, name):
        row = one_of(self.list, index)
        row[name] = EDITS[name](row[name])
        self.import_list()

    @rule(name=st.sampled_from(["reference", "ship_to"]))
    def add_or_remove_a_column(self, name):
        self.lacks ^= {name}
        self.import_list()

    @rule()
    def sort_the_list(self):
        self.list.reverse()
        self.import_list()

    @rule(index=pick, is_same=st.sampled_from([True, True, False]))
    def answer(self, index, is_same):
        if waiting := held.page(1, None).items:
            task = one_of(waiting, index).task
            with refusals:
                answer = held.say_same if is_same else drafts.lift_hold
                answer(self.owner, key(), {task.task_id: task.version})
                self.said_so[truly(task)] += not is_same

    @rule()
    def buy_whatever_can_be_bought(self):
        ready = [task for task in tasks.by_rows(self.rows) if task.status == "DRAFT"]
        ready = {task.task_id: task.version for task in ready if not task.obstacles()}
        device = self.buyers[1]
        with refusals:
            if ready:
                authorizing.start(self.owner, key(), ready)
            while claim := attempts.claim(device, key()):
                locked, attempt_id = claim.authorization, claim.attempt.attempt_id
                seen = (locked.goods_id, locked.color, locked.size, locked.quantity, 100)
                attempts.pass_fence(device, attempt_id, checkout.Checkout(*seen))
                results.report(device, attempt_id, OrderDetails(attempt_id, 100))

    @invariant()
    def no_sale_has_two_orders_unless_a_person_said_so(self):
        of_row = tasks.keyed(self.rows)
        ordered = {of_row[each.task_row] for each in Order.select().where(Order.status != "LAPSED")}
        free = {t for t in of_row.values() if t.status not in ("CANCELED", "FAILED") and not t.held}
        # An admin who records an order for a held draft has said that it is another.
        by_hand = {task for task in ordered if not attempts.of_task(task)}
        tries = Counter(truly(task) for task in (ordered | free) - by_hand if not task.twin_allowed)
        for sale, count in tries.items():
            assert not sale or count <= 1 + self.said_so[sale]
        self.seen.update(task.reason for task in of_row.values())


def truly(task):
    return task.note.partition(" ")[0]


@pytest.mark.parametrize("has_references", [True, False])
def test_no_edit_of_a_list_buys_a_sale_twice(new_shop, time_machine, has_references):
    seen = set()

    def day():
        shop = new_shop(session_lifetime_seconds=2_419_200)
        return DayWithAList(shop, time_machine, seen, has_references)

    run_state_machine_as_test(
        day, settings=settings(max_examples=10, stateful_step_count=40, phases=[Phase.generate])
    )
    assert seen >= {"ORDERED", "doubt_reworded", "same_sale"}
