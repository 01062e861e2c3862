"""A buyer, who orders whatever it is permitted to. Each permission is held against the world."""

from tests.simulation import files
from tests.simulation.desk import Fault, fen, fields
from tests.simulation.world import COLORS, FROM_STOCK, WANTED


class Buyer:
    """A device, on Pinduoduo."""

    def __init__(self, day, device):
        self.day, self.world, self.device, self.in_hand = day, day.world, device, None

    def take(self):
        self.in_hand = self.in_hand or self.device.claim().json
        return self.in_hand

    def finish(self):
        work, self.in_hand, world = self.in_hand, None, self.world
        if not work:
            return
        line, part, bought = self._meant(work)
        # It matters most while the other buyer has the same goods in hand.
        in_hand = [each.in_hand["goods_id"] for each in self.day.buyers if each.in_hand]
        if world.happens(world.rate * (0.08 if work["goods_id"] in in_hand else 0.005)):
            trouble, goods = world.random.choice(("delisted", "sold_out")), work["goods_id"]
            world.tell(line.order, f"{goods} is reported {trouble}", "failure")
            self.device.report(work, "failed", reason="买不到", trouble=trouble)
            world.gone.add((goods, bought["variant"] if trouble == "sold_out" else None))
            return
        total = work["quantity"] * line.product.cost
        if self.device.fence(work, total_price=files.yuan(total)).status_code != 200:
            return
        self._check(work, line, part, bought)
        is_lost = world.happens(0.02 * world.rate)
        purchase = None if is_lost and world.happens(0.5) else world.buy(line, part, total, bought)
        if is_lost:
            world.tell(line.order, f"{work['task_id']}: the phone hangs", "failure")
            self.day.unreported[work["task_id"]] = purchase
            self.device.report(work, "unknown", reason="卡住了")
        elif (said := self.device.ordered(work, purchase.number, files.yuan(total))).json["flags"]:
            raise Fault(f"A plain order was flagged: {said.json}", line.order)

    def _meant(self, work):
        order, goods = self.day.orders[work["reference"]], work["goods_id"]
        product, part = self.day.suppliers[goods]
        for line in order.lines:
            for variant in ((color, size) for color in COLORS for size in line.sizes):
                worded = files.wording(goods, variant) == (work["color"], work["size"])
                if worded and line.product is product:
                    quantity = work["quantity"] / product.units
                    bought = {"variant": variant, "quantity": quantity}
                    return line, part, bought | {"address": self.day.address_in(work["ship_to"])}
        raise Fault(f"No line is for this: {work}", order)

    def _check(self, work, line, part, bought):
        known, order, goods = self.day.knowledge, line.order, work["goods_id"]
        wished = {name: known.may_be(line, name) for name in ("variant", "quantity", "address")}
        if line.again:
            wished |= dict(zip(wished, ({each} for each in line.again[-1]), strict=False))
        # Once part of it is ordered, "shipped" may well be about that.
        note, wanted = work["note"], [WANTED] + [FROM_STOCK] * bool(line.purchases)
        faults = {
            "twice": line.standing(part),
            "though it was not wanted": known.may_be(line, "state").isdisjoint(wanted),
            "from an old source": goods not in self.day.sources_at[work["task_id"]],
            "though it was reported gone": self.world.gone
            & {(goods, None), (goods, bought["variant"])},
            "above the source's cap": fen(work["total_price_cap"])
            != work["quantity"] * (line.product.cost + 100),
            "without the note": not any(each in note for each in known.may_be(line, "note")),
            **{f"with another {name}": bought[name] not in wished[name] for name in wished},
        }
        for how, is_so in faults.items():
            if is_so:
                raise Fault(f"{line.number} was to be bought {how}: {work}", order)


class Person(Buyer):
    """On a phone. They take what no device can, and one customer's tasks together."""

    def __init__(self, day, desk):
        super().__init__(day, None)
        self.desk = desk

    def buy_a_cart(self):
        """Returns whether there was one."""
        if not (url := self.desk.send("/buy").location).startswith("/buy/"):
            return False
        page = self.desk.page(url)
        cart = [
            task for task in self.day.desk.tasks(status="CLAIMED") if task["task_id"] in str(page)
        ]
        works = [task | {"quantity": int(task["quantity"])} for task in cart]
        meant = [self._meant(work) for work in works]
        total = sum(
            work["quantity"] * each[0].product.cost for work, each in zip(works, meant, strict=True)
        )
        form = fields(page.select_one("form[action$='/fence']")) | {
            "total_price": files.yuan(total)
        }
        if self.desk.send(f"{url}/fence", form).location != url:
            return True
        for work, each in zip(works, meant, strict=True):
            self._check(work, *each)
        (line, part, bought), *others = meant
        purchase = self.world.buy(line, part, total, bought)
        for other, *_ in others:
            other.purchases.append(purchase)
        self.desk.send(f"{url}/ordered", form | {"order_number": purchase.number})
        return True
