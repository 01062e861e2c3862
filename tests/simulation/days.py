"""A shop's days, and the promises that must hold at the end of each."""

import re
from collections import Counter
from random import Random

from tests.simulation import files
from tests.simulation.buyer import Buyer, Person
from tests.simulation.desk import Desk, Fault, fen
from tests.simulation.knowledge import Knowledge
from tests.simulation.owner import Owner
from tests.simulation.world import CANCELED, FROM_STOCK, WANTED, Address, World

_ADDRESS = re.compile(r"(\w+) \d+(?:-\d+)? (\w+?区)(示例路(\d+)号\S+)")
_MONEY = ("state", "quantity", "refunded")


class Days:
    """In every fourth shop, little changes and each file is the platform's newest."""

    def __init__(self, shop, clock, seed):
        clock.set("2026-08-03T06:00:00+08:00")
        self.shop, self.seed, self.is_calm = shop, seed, seed % 4 == 0
        self.world, self.knowledge = World(Random(seed), clock, self.is_calm), Knowledge()
        self.orders = {}  # By reference.
        self.suppliers = {}  # By goods id, the product and the part.
        self.sources_at = {}  # By task, the goods that were sources when it was last authorized.
        self.unreported = {}  # By task, the purchase that a buyer made before hanging, if any.
        self.margins_checked = 0
        self.desk = Desk(shop.person("owner"))
        self.owner = Owner(self)
        self.buyers = [Buyer(self, shop.device(name)) for name in ("one", "two")]
        self.person = Person(self, Desk(shop.person("buyer")))

    def live(self, days, orders_a_day):
        try:
            for day in range(days):
                self.world.clock.set(f"2026-08-{3 + day:02}T07:00:00+08:00")
                self.desk.browser.sign_in("owner")
                self.person.desk.browser.sign_in("buyer")
                for _ in range(4):
                    self._some_hours(orders_a_day // 4)
                self._close()
                self._check_purchases()
                self._check_parcels()
                self._check_money()
            self._check_the_books()
        except Fault as fault:
            story = fault.order.story if fault.order else []
            store = vars(fault.order.store) | {"orders": "…"} if fault.order else ""
            lines = (f"{files.time(at)} {words}" for at, words in story)
            raise Fault("\n".join((f"Seed {self.seed}: {fault}", str(store), *lines))) from None

    def address_in(self, text):
        """Whatever phone number it has: a virtual one may change at any time."""
        if not (found := _ADDRESS.search(text)):
            return None
        return Address(found[1], f"138{int(found[4]):08}", found[2], found[3])

    def _some_hours(self, new_orders):
        world, owner = self.world, self.owner
        world.go_on(new_orders)
        self.orders = {order.reference: order for store in world.stores for order in store.orders}
        for buyer in self.buyers:  # They have these in hand while files arrive.
            buyer.take()
        for store in world.stores:
            owner.bring_sales(store) if self.is_calm else owner.bring_carelessly(store)
        if world.happens(0.1):
            owner.change_a_supplier()
        if world.happens(0.3):
            owner.bring_purchases()
        if world.happens(0.2) and not self.is_calm:
            owner.bring_an_old_list()
        self._buy(world.random.randrange(2 * new_orders))
        owner.work(zeal=0.7)

    def _buy(self, most):
        """Reporting a cart takes the next, so the person starts once the devices are done."""
        bought = 0
        while bought < most and [buyer for buyer in self.buyers if buyer.take()]:
            for buyer in self.buyers:
                buyer.finish()
            bought += 2
        if bought < most:
            while self.person.buy_a_cart():
                bought += 1
        return bought

    def _close(self):
        for store in self.world.stores:
            self.owner.bring_sales(store)
        self.owner.bring_purchases()
        self.owner.hear_complaints()
        for _ in range(15):
            if not self.owner.work() + self._buy(10_000):
                return
        asked = self.desk.page("/alerts").select_one("[data-reference]")
        order = asked and self.orders[asked.text]
        raise Fault(f"Today never empties: {list(self.desk.today())}", order)

    def _check_purchases(self):
        """Today is empty, so each customer has what they last asked for on its way, and no more."""
        known = self.knowledge
        for line in self.world.lines:
            states = known.may_be(line, "state")
            for part in line.product.goods:
                standing = line.standing(part)
                if states == {WANTED} and not standing:
                    raise Fault(f"Nothing is bought for {line.number}", line.order)
                for purchase in (each for each in standing if each.line is line):
                    if purchase.is_accepted or purchase.asked == purchase.total or line.again:
                        continue
                    wrong = [
                        n for n, v in purchase.bought.items() if v not in known.may_be(line, n)
                    ]
                    if wrong or states == {CANCELED}:
                        raise Fault(f"{purchase.number} is wrong in {wrong or 'all'}", line.order)

    def _check_parcels(self):
        filed = Counter(self.owner.filed)
        for purchase in self.world.purchases.values():
            line, times = (
                purchase.line,
                filed.pop((purchase.line.order.reference, purchase.tracking), 0),
            )
            is_due = purchase.tracking and purchase.stands
            if times > 1 or (is_due and not times and CANCELED not in self._states(line)):
                raise Fault(f"{purchase.tracking} is in {times} shipments files", line.order)
        for line in self.world.lines:
            times = filed.pop((line.order.reference, line.tracking), 0)
            if line.tracking and times != 1 and CANCELED not in self._states(line):
                raise Fault(f"{line.tracking} is in {times} shipments files", line.order)
        if filed:
            raise Fault(f"These went to the wrong order: {filed}")

    def _check_money(self):
        purchases, lines = self.world.purchases.values(), self.world.lines
        _, said = self.desk.today().get("refunds", ("", "¥0"))
        owed = sum(each.asked - each.refunded for each in purchases)
        if fen(said.rpartition("¥")[2]) != owed:
            page = self.desk.browser.get("/orders?tab=refunds").text
            owing = (
                each for each in purchases if each.asked > each.refunded or each.number in page
            )
            odd = (p.line.order for p in owing if files.yuan(p.asked - p.refunded) not in page)
            raise Fault(f"Suppliers owe {owed} fen, and Today says {said}", next(odd, None))
        shown = Counter()
        for task in self.desk.tasks():
            shown[task["reference"]] += fen(task["margin"])
        unsure = {line.order for line in lines if not self._is_sure_of_money(line)}
        for order in set(self.orders.values()) - unsure:
            earned = sum(self._margin(line) for line in order.lines if line.product.goods)
            if shown[order.reference] != earned:
                raise Fault(f"It earned {earned} fen, not {shown[order.reference]}", order)
        if not unsure:
            days = self.desk.table("/exports/margin?format=csv&by=day&created_from=2026-08-01")
            total, earned = sum(fen(day["margin"]) for day in days), sum(map(self._margin, lines))
            if total != earned:
                raise Fault(f"The shop earned {earned} fen, not {total}")
            self.margins_checked += 1

    def _check_the_books(self):
        if (checked := self.shop.command("check")).exit_code:
            raise Fault(checked.output)

    def _states(self, line):
        return self.knowledge.may_be(line, "state")

    def _is_sure_of_money(self, line):
        """A later request hides a refund. And a line that went from stock, though it was bought,
        counts or not as the one or the other was heard of first."""
        if (line.refunded and line.was_refused) or (line.state == FROM_STOCK and line.purchases):
            return False
        is_told = not line.refunded or self.knowledge.may_be(line, "refunded")
        return self.knowledge.is_sure(line, *_MONEY) and (is_told or line.state == CANCELED)

    def _margin(self, line):
        own = [each for each in line.purchases if each.line is line and each.state != "lapsed"]
        kept, cost = line.amount - line.refunded, sum(each.total - each.refunded for each in own)
        is_sold = line.state not in (CANCELED, FROM_STOCK)
        return (kept - (kept * line.order.store.fee + 50) // 100 if is_sold else 0) - cost
