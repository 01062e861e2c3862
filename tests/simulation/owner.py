"""A lazy owner, who imports files and otherwise does only what Today lists."""

import re

from tests.simulation import files
from tests.simulation.answers import CAUSES, Card
from tests.simulation.desk import Fault, fields
from tests.simulation.world import CANCELED, COLORS, FROM_STOCK, MINUTE, WANTED

# These wait for someone else, or repeat another line.
_NOT_THE_OWNERS = ("to_buy", "late", "refunds", "blocked")
_RECENT = 3 * 24 * 60 * MINUTE
_PARCEL = re.compile(r"\b(69\d{17})\b.*\b(YT\d+)")


class Owner:
    def __init__(self, day):
        self.day, self.world, self.desk = day, day.world, day.desk
        self.old_sales, self.old_lists, self.filed = [], [], []
        self.asked, self.wolves, self.shipments = set(), set(), 0
        self.lists_show = [self.world.happens(0.5) for _ in range(2)]
        self.bring_sources(self.world.products[2:])
        self.desk.set_up_stores(self.world.stores)

    def bring_sources(self, products):
        for product in products:
            for part, goods in product.goods.items():
                if any(goods == gone for gone, _ in self.world.gone):
                    goods = product.goods[part] = self.world.new_goods()
                self.day.suppliers[goods] = product, part
            product.is_known = True
        self.desk.bring(files.sources(products), "products")

    def change_a_supplier(self):
        product = self.world.random.choice(self.world.products[2:7])
        product.goods[""] = self.world.new_goods()
        self.bring_sources([product])

    def export_sales(self, store, orders=None):
        world = self.world
        world.clock.advance(1)
        if orders is None:
            orders = [o for o in store.orders if o.active_at > world.clock.now - _RECENT]
        made = files.sales(store, orders, world.clock.now) if orders else []
        world.clock.advance(1)
        return world.random.sample(made, len(made))

    def bring_sales(self, store, orders=None):
        for export in self.export_sales(store, orders):
            self.read(export)

    def read(self, export):
        named = export.store.name if self.world.stores[1:] else None
        self.desk.bring(export.content, store=named)
        self.day.knowledge.read(export)
        when = f"of {files.time(export.made_at)}, latest event {files.time(export.latest_event)}"
        for line, facts in export.facts.items():
            self.world.tell_quietly(line.order, f"{line.number} is imported ({when}): {facts}")

    def bring_carelessly(self, store):
        """Files are filtered, forgotten, found again and imported twice."""
        world, pick = self.world, self.world.random.choice
        waiting = [o for o in store.orders if not any(line.shipped_at for line in o.lines)]
        some = [order for order in waiting if world.happens(0.5)]
        self.old_sales += (made := self.export_sales(store, pick((None, waiting, some))))
        for order in waiting:
            line, *others = order.lines
            is_unknown = line.state == WANTED and not (others or self.day.knowledge.has(line))
            if is_unknown and world.happens(0.03):
                world.change(line, "stock", state=FROM_STOCK, shipped_at=world.clock.now)
            if store.in_halves:
                order.events.add("one half")
        for export in made:
            if world.happens(0.7):
                self.read(export)
        if self.old_sales and world.happens(0.5):
            self.read(pick(self.old_sales[-8:]))

    def bring_purchases(self, some=None):
        now = self.world.clock.now
        if some is None:
            unreported = set(self.day.unreported.values())
            every = [each for each in self.world.purchases.values() if each not in unreported]
            some = [each for each in every if max(each.made_at, each.changed_at) > now - _RECENT]
        if some:
            self.world.clock.advance(1)
            self.old_lists.append((now, some, files.purchases(some, *self.lists_show)))
            self._read_list(*self.old_lists[-1])

    def bring_an_old_list(self):
        if self.old_lists:
            self._read_list(*self.world.random.choice(self.old_lists[-6:]))

    def _read_list(self, made_at, some, content):
        self.desk.bring(content, "orders")
        for order in {each.line.order for each in some}:
            self.world.tell_quietly(order, f"the marketplace's list of {files.time(made_at)}")

    def work(self, zeal=1):
        """Go once through Today. Returns whether it listed anything."""
        listed = {name: url for name, (url, _) in self.desk.today().items()}
        chores = [name for name in listed if name in _CHORES or name.startswith("alert.")]
        if unknown := listed.keys() - {*chores, *_NOT_THE_OWNERS}:
            raise Fault(f"Today lists what nothing in the world calls for: {unknown}")
        if not chores and "blocked" in listed:
            stuck = self.desk.tasks(status="DRAFT")[0]
            order = self.day.orders[stuck["reference"]]
            raise Fault(f"A draft is stuck, and Today does not say on what: {stuck}", order)
        for name in chores:
            if self.world.happens(zeal):
                _CHORES.get(name, Owner._answer)(self, listed[name], zeal)
        return bool(chores)

    def send_again(self, line, task_id, is_exchange):
        form = self.desk.page(f"/tasks/{task_id}").select_one("form[action$='/again']")
        if not form:
            return False
        color = self.world.random.choice(COLORS) if is_exchange else None
        sent = fields(form) | {"quantity": "1"}
        if color:
            line.again.append(((color, line.sizes[0]), 1))
            sent |= {"exchange": "", "sold_variant": f"{color};{line.sizes[0]}"}
        else:
            line.again.append((line.variant, 1))
        self.world.tell(line.order, f"{line.number} is sent again: {line.again[-1]}", "again")
        self.desk.send(form["action"], sent)
        return True

    def hear_complaints(self):
        """A customer writes that a parcel is lost, or sends it back."""
        world, known = self.world, self.day.knowledge
        for task in self.desk.tasks(status="PAID") if world.happens(world.rate) else ():
            line = (purchase := world.purchases[task["order_numbers"]]).line
            is_plain = line.purchases == [purchase] and not (purchase.asked or line.is_exchanging)
            is_sent = line.shipped_at and line.state == WANTED and task["tracking_number"]
            is_plain = is_plain and not (line.again or line.order.is_a_cart)
            if not (is_plain and is_sent and world.happens(0.02)):
                continue
            if world.happens(0.5):
                if known.is_sure(line, "variant"):
                    self.send_again(line, task["task_id"], is_exchange=False)
            elif known.is_sure(line, "quantity"):
                world.change(line, "cancel", state=CANCELED, refunded=line.amount)
                world.change(purchase, "repaid", asked=purchase.total)
                known.hear(line, world.clock.now, "state", "refunded")
                returned = {
                    "customer_refunded": files.yuan(line.amount),
                    "version": task["version"],
                }
                returned["refund_asked"] = files.yuan(purchase.total)
                self.desk.send(f"/tasks/{task['task_id']}/returned", returned)

    def _answer(self, url, zeal):
        """One of each order at a time, since an answer may change the order's other alerts."""
        seen = set()
        for element in self.desk.page(url).select("[data-alert]"):
            card = Card(self.day, element)
            self.asked.add(card.code)
            if card.order.events.isdisjoint(CAUSES.get(card.code, ())):
                self.wolves.add((card.code, card.order))
            if card.order not in seen and self.world.happens(zeal):
                seen.add(card.order)
                card.answer()

    def _reveal(self, url, zeal):
        """One by one, or as a block. A file of orders gives them too, where it shows them."""
        page, world = self.desk.page(url), self.world
        waiting = [self.day.orders[each] for each in page.select_one("#references").text.split()]
        known = self.day.knowledge
        if lacking := [o for o in waiting if not known.may_be(o.lines[0], "address")]:
            self.bring_sales(lacking[0].store, [o for o in lacking if o.store is lacking[0].store])
            return
        some = waiting[:1] if world.happens(1 - zeal) else waiting
        block = "\n".join(f"{order.reference}\t{order.shown_address}" for order in some)
        form = fields(page.select_one("form:has([name=pasted])"))
        form["pasted"] = block if some[1:] else str(some[0].shown_address)
        for order in some:
            world.tell_quietly(order, f"revealed: {order.address}")
            if "address" in order.events:  # The mask may be that of another address.
                form["queried"] = form["pasted"]
            for line in order.lines:
                known.hear(line, world.clock.now, "address")
        self.desk.send(url, form)

    def _give_sources(self, _url, _zeal):
        gone = {goods for goods, _ in self.world.gone}
        lacking = [p for p in self.world.products if not p.is_known or gone & {*p.goods.values()}]
        if lacking:
            self.bring_sources(lacking)

    def _authorize(self, url, zeal):
        sources = {goods for product in self.world.products for goods in product.goods.values()}
        for task_id in self.desk.authorize(url, lambda _: self.world.happens(zeal)):
            self.day.sources_at[task_id] = sources

    def _settle(self, _url, _zeal):
        self.world.clock.advance(600)
        for task in self.desk.tasks(status="NEEDS_REVIEW"):
            form = {"version": task["version"], "not_ordered": ""}
            if purchase := self.day.unreported.pop(task["task_id"]):
                del form["not_ordered"]
                form |= {"order_number": purchase.number, "total_price": files.yuan(purchase.total)}
            self.desk.send(f"/tasks/{task['task_id']}/review", form)

    def _pay(self, url, _zeal):
        unpaid = [each for each in self.world.purchases.values() if each.state == "unpaid"]
        told = {task["order_numbers"] for task in self.desk.tasks(status="ORDERED")}
        if gone := [p for p in map(self.world.purchases.get, sorted(told)) if p not in unpaid]:
            self.bring_purchases(gone)  # The marketplace does not let these be paid.
            told -= {each.number for each in gone}
        for form in self.desk.page(url).select("form:has([name=newest])"):
            self.desk.send(form["action"], fields(form))
        for number in told - {task["order_numbers"] for task in self.desk.tasks(status="ORDERED")}:
            self.world.change(self.world.purchases[number], "pay", state="paid")

    def _send_parcels(self, url, _zeal):
        for form in self.desk.page(url).select("form[method=post][action^='/orders/shipments']"):
            self.desk.send(form["action"], fields(form))
            if f"/orders/shipments/{self.shipments + 1}" not in self.desk.browser.get(url).text:
                continue  # Its rows were all in earlier files.
            self.shipments += 1
            text = self.desk.browser.get(f"/orders/shipments/{self.shipments}?format=csv").text
            for reference, number in dict.fromkeys(_PARCEL.findall(text)):
                self.filed.append((reference, number))
                for line in self.day.orders[reference].lines:
                    if number in (line.tracking, *(each.tracking for each in line.purchases)):
                        self.world.ship(line)


_CHORES = {
    "unknown_products": Owner._give_sources,
    "sources": Owner._give_sources,
    "addresses": Owner._reveal,
    "ready": Owner._authorize,
    "reviews": Owner._settle,
    "to_pay": Owner._pay,
    "to_file": Owner._send_parcels,
}
