"""Customers, stores and suppliers as they really are. Nothing here knows of buygate."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

COLORS = ("黑色", "白色", "米白色")
SIZES = (("S", "M"), ("L", "XL"))  # Two lines of one order never have sizes of one pair.
CITIES = ("浙江省杭州市西湖区", "广东省深圳市南山区", "四川省成都市武侯区")
# Neighbours that a loose comparison takes for one address.
DOORS = ("1-1102", "11-102", "A座B单元3室", "B座A单元3室")
NOTES = ("改要礼盒装", "周末再发", "不要放驿站")
MINUTE = 60_000

WANTED, ASKING, CANCELED, FROM_STOCK = "wanted", "asking for a refund", "canceled", "from stock"


class Address(NamedTuple):
    name: str
    phone: str
    city: str
    street: str

    def __str__(self):
        return f"{self.name} {self.phone} {self.city}{self.street}"


@dataclass(eq=False)
class Product:
    number: int
    price: int
    cost: int
    units: int
    goods: dict  # By part, the supplier's id. A gift has none.
    is_known: bool = False

    @property
    def is_on_1688(self):
        return self.number > 8

    @property
    def title(self):
        return f"样品{self.number}号衬衫"


@dataclass(eq=False)
class Store:
    """It exports in one way."""

    name: str
    has_lines: bool
    has_skus: bool
    has_times: bool
    has_refunds: bool
    in_halves: bool
    is_masked: bool
    fee: int  # In percent.
    orders: list = field(default_factory=list)


@dataclass(eq=False)
class Order:
    store: Store
    reference: str
    placed_at: int
    address: Address
    note: str = ""
    extension: int = 0  # Of its virtual phone number, if it has one.
    lines: list = field(default_factory=list)
    story: list = field(default_factory=list)
    active_at: int = 0
    events: set = field(default_factory=set)

    @property
    def is_a_cart(self):
        """A person buys its lines together, and nothing happens to it."""
        return self.lines[0].product.is_on_1688

    @property
    def shown_address(self):
        virtual = {"phone": f"17000000000-{self.extension}"} if self.extension else {}
        return self.address._replace(**virtual)


@dataclass(eq=False)
class Line:
    order: Order
    number: str
    product: Product
    sizes: tuple
    variant: tuple
    quantity: int
    state: str = WANTED
    refunded: int = 0
    was_refused: bool = False  # A request for a refund was closed.
    shipped_at: int = 0
    changed_at: int = 0
    is_exchanging: bool = False
    tracking: str = ""  # Of a parcel from the shop's own stock.
    again: list = field(default_factory=list)  # The variant and quantity of each reshipment.
    purchases: list = field(default_factory=list)

    @property
    def amount(self):
        return self.product.price * self.quantity

    @property
    def facts(self):
        order = self.order
        return {
            "state": self.state,
            "variant": self.variant,
            "quantity": self.quantity,
            "refunded": self.refunded,
            "address": order.address,
            "note": order.note,
        }

    def standing(self, part):
        need = (part, len(self.again))
        return [each for each in self.purchases if each.need == need and each.stands]


@dataclass(eq=False)
class Purchase:
    line: Line
    need: tuple  # The part, and how often the line had been sent again.
    number: str
    total: int
    made_at: int
    bought: dict  # The variant, quantity and address that the supplier has.
    state: str = "unpaid"  # Or "lapsed", "paid", "shipped".
    changed_at: int = 0
    tracking: str = ""
    asked: int = 0
    refunded: int = 0
    was_refused: bool = False
    is_accepted: bool = False  # The owner let it stand, though the customer wanted otherwise.

    @property
    def stands(self):
        return self.state != "lapsed" and self.refunded < self.total


class World:
    def __init__(self, random, clock, is_calm):
        self.random, self.clock, self.numbers = random, clock, count(1)
        self.rate = 0.25 if is_calm else 1
        self.products = [self._product(number) for number in range(1, 11)]
        self.stores = [self._store(name) for name in ("甲店", "乙店")[: random.choice((1, 1, 2))]]
        self.purchases = {}
        self.gone = set()  # The id of goods, with the variant that is sold out or else None.

    @property
    def lines(self):
        return [line for store in self.stores for order in store.orders for line in order.lines]

    def happens(self, chance):
        return self.random.random() < chance

    def tell(self, order, words, event=""):
        self.tell_quietly(order, words)
        order.events.add(event)
        order.active_at = self.clock.now

    def tell_quietly(self, order, words):
        """For the story only."""
        order.story.append((self.clock.now, words))

    def new_goods(self):
        return str(700_000_000_000 + next(self.numbers))

    def go_on(self, new_orders):
        """Some hours pass."""
        for line in (line for line in self.lines if not line.order.is_a_cart):
            self._after_shipping(line) if line.shipped_at else self._before_shipping(line)
        for purchase in self.purchases.values():
            self._supply(purchase)
        for _ in range(new_orders):
            self.clock.advance(self.random.randrange(1, 40))
            self._place_order()
        self.clock.advance(self.random.randrange(60, 3600))

    def buy(self, line, part, total, bought):
        number = f"{'4100' if line.order.is_a_cart else '260804-'}{next(self.numbers):015}"
        purchase = Purchase(line, (part, len(line.again)), number, total, self.clock.now, bought)
        line.purchases.append(purchase)
        self.purchases[number] = purchase
        self.tell(line.order, f"{number} is ordered for {line.number}: {bought}")
        return purchase

    def change(self, thing, event, **values):
        """Of a line or a purchase. Platforms give the time of such events, and of no others."""
        vars(thing).update(values, changed_at=self.clock.now)
        line = getattr(thing, "line", thing)
        self.tell(line.order, f"{thing.number}: {event} {values}", event)

    def decide_refund(self, line):
        if self.happens(0.5):
            self.change(line, "cancel", state=CANCELED, refunded=line.amount)
        else:
            self.change(line, "withdraw", state=WANTED, was_refused=True)

    def ship(self, line):
        """The store has been given a parcel. Without line numbers, it is the whole order's."""
        for each in [line] if line.order.store.has_lines else line.order.lines:
            if not each.shipped_at and each.state != CANCELED:
                self.change(each, "ship", shipped_at=self.clock.now, state=WANTED)

    def _product(self, number):
        parts = {7: ("", "腰带"), 8: ()}.get(number, ("",))
        price, cost = self.random.randrange(3000, 9000), self.random.randrange(500, 1200)
        goods = {part: self.new_goods() for part in parts}
        return Product(number, price, cost, 2 if number == 3 else 1, goods)

    def _store(self, name):
        in_halves, has = self.happens(0.2), [self.happens(0.6) for _ in range(4)]
        fee = self.random.choice((0, 5))
        return Store(name, in_halves or has[0], *has[1:], in_halves, self.happens(0.25), fee)

    def _place_order(self):
        pick, number = self.random.choice, next(self.numbers)
        street = f"示例路{number}号{pick(DOORS)}"
        name = pick("王李张") + pick("小大") + pick("明华丽")
        address = Address(name, f"138{number:08}", pick(CITIES), street)
        order = Order(pick(self.stores), f"69{number:017}", self.clock.now, address)
        order.extension = 1000 + number % 8000 if self.happens(0.1) else 0
        is_a_cart = self.happens(0.06)
        product = pick(self.products[8:] if is_a_cart else self.products[:7])
        for place, sizes in enumerate(
            self.random.sample(SIZES, pick((1, 1, 1, 2)) if not is_a_cart else 2), 1
        ):
            variant, line = (pick(COLORS), pick(sizes)), f"7{place}{number:017}"
            order.lines.append(Line(order, line, product, sizes, variant, pick((1, 1, 1, 2, 3))))
            product = pick((product, pick(self.products[8:] if is_a_cart else self.products[:8])))
        order.store.orders.append(order)
        order.events.update("gift" for line in order.lines if not line.product.goods)
        self.tell(order, f"placed: {[(each.number, each.facts) for each in order.lines]}")

    def _before_shipping(self, line):
        if line.state == ASKING and self.happens(0.3):
            self.decide_refund(line)
        if line.state != WANTED or not self.happens(0.08 * self.rate + 0.25 * self._dithers(line)):
            return
        order, pick = line.order, self.random.choice
        is_open = not any(each.shipped_at for each in order.lines)
        event = pick(("variant", "quantity", "address") * 2 + ("note", "phone", "ask", "cancel"))
        event = "part" if self.happens(0.05) else event
        event = pick([*sorted(order.events & {"variant", "quantity", "address"}), event])
        if event == "variant":
            line.variant = pick(COLORS), pick(line.sizes)
        elif event == "quantity" and not line.refunded:
            line.quantity = pick((1, 2, 3))
        elif event == "address" and is_open:
            street = order.address.street.partition("号")[0] + "号" + pick(DOORS)
            moved = {"city": pick(CITIES)} if order.store.is_masked else {"street": street}
            order.address = order.address._replace(**moved)
        elif event == "note" and is_open:
            order.note = pick(NOTES)
        elif event == "phone" and order.extension:
            order.extension += 1
        elif event == "ask":
            self.change(line, event, state=ASKING)
        elif event == "cancel":
            self.change(line, event, state=CANCELED, refunded=line.amount)
        elif event == "part" and not (line.refunded or line.was_refused):
            self.change(line, event, refunded=300)
        self.tell(order, f"{line.number} is now {line.facts}", event)

    def _dithers(self, line):
        """Whoever has changed an order once may well change it back."""
        return self.rate == 1 and bool(line.order.events & {"variant", "quantity", "address"})

    def _after_shipping(self, line):
        is_delivered = line.purchases and all(p.state == "shipped" for p in line.purchases)
        is_plain = line.state == WANTED and not (line.refunded or line.again or line.was_refused)
        if is_delivered and is_plain and not line.is_exchanging and self.happens(0.02 * self.rate):
            event = self.random.choice(("part", "cancel", "exchange"))
            values = {
                "part": {"refunded": 500},
                "cancel": {"state": CANCELED, "refunded": line.amount},
                "exchange": {"is_exchanging": True},
            }
            if all(each.stands and not each.asked for each in line.purchases):
                self.change(line, event, **values[event])

    def _supply(self, purchase):
        is_odd = self.happens(0.03 * self.rate) and not (purchase.asked or purchase.was_refused)
        is_odd = is_odd and not purchase.line.order.is_a_cart
        if not purchase.stands:
            return
        if purchase.asked > purchase.refunded:
            if (
                purchase.state == "shipped"
                and self.happens(0.1)
                and purchase.line.state == CANCELED
            ):
                self.change(purchase, "refused", asked=0, was_refused=True, is_accepted=True)
            elif self.happens(0.5):
                self.change(purchase, "repaid", refunded=purchase.asked)
        elif purchase.state == "unpaid" and is_odd:
            self.change(purchase, "lapse", state="lapsed")
        elif purchase.state == "paid" and is_odd:
            self.change(purchase, "repaid", asked=purchase.total, refunded=purchase.total)
        elif purchase.state == "paid" and self.happens(0.5):
            tracking = f"YT{next(self.numbers):013}"
            self.change(purchase, "sent", state="shipped", tracking=tracking)
        elif purchase.state == "shipped" and is_odd and self.happens(0.3):
            line = purchase.line  # The goods were flawed, or the parcel never left.
            if line.state == WANTED and not (line.again or line.is_exchanging):
                self.change(purchase, "repaid", asked=self.random.choice((200, purchase.total)))
