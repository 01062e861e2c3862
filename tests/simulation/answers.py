"""How the owner answers each alert: truthfully, after a look at the platform or the marketplace.

Each function returns the answer, perhaps with a value, or None if something else was done.
"""

from tests.simulation import files
from tests.simulation.desk import Fault, fen, fields
from tests.simulation.world import ASKING, CANCELED, COLORS, FROM_STOCK, WANTED
from tests.support.shop import words

_STATES = {"Buy it": WANTED, "Wait": ASKING, "Cancel": CANCELED}
_FACTS = {"sold_variant": "variant", "sku": "variant", "amount": "quantity"}
_FACTS |= {"ship_to": "address", "status": "state", "is_shipped": "state"}


class Card:
    """An alert, as its page shows it."""

    def __init__(self, day, element):
        self.day, self.world, self.element = day, day.world, element
        self.code, self.task_id = element["data-alert"], element.get("data-task-id")
        self.order = day.orders[self.says("[data-reference]")]
        self.line = self.line_in(self.says("[data-sold]"))
        self.purchase = self.world.purchases.get(self.says("[data-order]"))
        self.answers = [each["value"] for each in element.select("button[name=answer]")]
        self.compared = {
            row["data-field"]: [words(cell) for cell in row.select("td")]
            for row in element.select("tr[data-field]")
        }

    def says(self, selector):
        return " ".join(map(words, self.element.select(selector)))

    def line_in(self, text):
        return next((line for line in self.order.lines if _variant_in(text, line)), None)

    def hears(self, *names):
        self.day.knowledge.hear(self.line, self.world.clock.now, *names)

    def answer(self):
        if self.code not in _ANSWERS:
            raise Fault(f"Nothing in the world calls for this: {words(self.element)}", self.order)
        if self.code.endswith("_after_order") and not self.purchase:
            return  # Its task is under review, which comes first.
        given = _ANSWERS[self.code](self)
        self.world.tell(self.order, f"asked {self.code} {self.compared or ''}; answered {given}")
        if given:
            answer, value = (given, "") if isinstance(given, str) else given
            if answer not in self.answers:
                raise Fault(f"The truth, {answer}, is no answer to {self.code}", self.order)
            form = fields(self.element.select_one("form"))
            form |= {"answer": answer, f"value:{form['alert'][0]}": value}
            self.day.desk.send("/alerts", form)


def _variant_in(text, line):
    every = ((color, size) for color in COLORS for size in line.sizes)
    return next((v for v in every if f"{line.product.title} {';'.join(v)} " in f"{text} "), None)


def _look_again(card):
    card.day.owner.bring_sales(card.order.store, [card.order])


def _maybe_same(card):
    options = {each["value"]: words(each) for each in card.element.select("option")}
    options = options or {"": card.says("[data-earlier]")}
    same = [value for value, sold in options.items() if card.line_in(sold) is card.line]
    return ("same", same[0]) if same else "another"


def _is_true(card, name, shown):
    line = card.line
    if name == "status":
        state = next((_STATES[each] for each in _STATES if shown.startswith(each)), None)
        return (
            state == line.state.replace(FROM_STOCK, WANTED)
            if state
            else bool(line.refunded) and line.state == WANTED
        )
    if name == "ship_to":
        return card.order.address.city in shown and (
            "**" in shown or card.day.address_in(shown) == card.order.address
        )
    truths = {
        "sold_variant": ";".join(line.variant),
        "sku": files.sku(line.product, line.variant),
        "quantity": str(line.quantity),
        "amount": f"¥{files.yuan(line.amount)}",
        "refunded": f"¥{files.yuan(line.refunded)}",
        "note": card.order.note,
    }
    return shown == truths[name]


def _which_is_newer(card):
    for side, answer in enumerate(("keep", "take")):
        if card.line and all(_is_true(card, n, pair[side]) for n, pair in card.compared.items()):
            card.hears(*{_FACTS.get(name, name) for name in card.compared})
            return answer
    return _look_again(card)


def _refund(card):
    line = card.line
    if line.state == ASKING:
        card.world.decide_refund(line)
    if line.state == FROM_STOCK:
        return _look_again(card)
    card.hears("state")
    if line.state == CANCELED:
        return "canceled"
    if "part" in card.answers:
        card.hears("refunded")
        return "part", files.yuan(line.refunded)
    return "buy"


def _unbought(card):
    if card.line.state != CANCELED:
        return "again"
    card.hears("state")
    return "canceled"


def _cancel_the_purchase(card):
    purchase = card.purchase
    if not purchase.stands or (purchase.state == "unpaid") != ("lapse" in card.answers):
        return card.day.owner.bring_purchases([purchase])
    if purchase.state == "unpaid":
        card.world.change(purchase, "lapse", state="lapsed")
        return "lapse"
    if purchase.refunded:  # Or no list would ever show that a part has come.
        card.day.owner.bring_purchases([purchase])
    card.world.change(purchase, "repaid", asked=purchase.total)
    return "ask_refund"


def _canceled_after_order(card):
    return _cancel_the_purchase(card) if card.line.state == CANCELED else _look_again(card)


def _changed_after_order(card):
    purchase, compared = card.purchase, card.compared
    if purchase.state == "shipped":
        purchase.is_accepted = True
        return "as_ordered"
    if "quantity" in compared or purchase.asked:
        return _cancel_the_purchase(card)
    if "sold_variant" in compared:
        purchase.bought["variant"] = _variant_in(compared["sold_variant"][1], card.line)
    if "ship_to" in compared:
        if not _is_true(card, "ship_to", compared["ship_to"][1]):
            return _look_again(card)
        purchase.bought["address"] = card.order.address
    return "passed_on"


def _exchange_asked(card):
    if card.line.again or not card.day.owner.send_again(card.line, card.task_id, is_exchange=True):
        return "dealt_with"
    return None


def _own_stock(card):
    if card.world.happens(0.5):
        return "no_parcel"
    card.line.tracking = f"YT{next(card.world.numbers):013}"
    return "parcel", f"圆通速递 {card.line.tracking}"


def _listed_refund(card):
    purchase = card.purchase
    amount = purchase.refunded if "Paid back" in card.says("p") else purchase.asked
    return ("refunded", files.yuan(amount)) if amount else "as_recorded"


def _list_differs(card):
    purchase = card.purchase
    is_open = purchase.asked > purchase.refunded
    stage = "Asked" if is_open else "Paid back" if purchase.refunded else "Request closed"
    for shown, answer in zip(card.compared["refund"], ("keep", "take"), strict=True):
        if shown.startswith(stage) and fen(shown) in (0, purchase.asked):
            return answer
    return card.day.owner.bring_purchases([purchase])


_ANSWERS = {
    "maybe_same": _maybe_same,
    "which_is_newer": _which_is_newer,
    "other_half": _look_again,
    "refund_asked": _refund,
    "refund_unknown": _refund,
    "exchange_asked": _exchange_asked,
    "own_stock": _own_stock,
    "new_note": lambda _card: "read",
    "unbought": _unbought,
    "canceled_after_order": _canceled_after_order,
    "changed_after_order": _changed_after_order,
    "listed_refund": _listed_refund,
    "list_differs": _list_differs,
    "refund_closed": lambda card: "ask_again" if card.purchase.asked else "write_off",
    "second_parcel": lambda _card: "send",
}
_CHANGES = {"variant", "quantity", "address"}
# What must have happened to an order for each alert to have a cause.
CAUSES = {
    "maybe_same": {"variant"},
    "which_is_newer": {*_CHANGES, "note", "withdraw"},
    "other_half": {"one half"},
    "refund_asked": {"ask"},
    "refund_unknown": {"part"},
    "exchange_asked": {"exchange"},
    "own_stock": {"gift"},
    "new_note": {"note"},
    "unbought": {"failure", "lapse", "repaid"},
    "canceled_after_order": {"cancel"},
    "changed_after_order": _CHANGES,
    "listed_refund": {"repaid"},
    "list_differs": {"refused"},
    "refund_closed": {"refused"},
    "second_parcel": {"repaid", "again"},
}
