"""A request to every route that writes, each of which a full shop would carry out.

Tests send them where they must fail, so none takes effect and all meet the same shop.
"""

import io
from functools import partial

from blueprints.web import phone_network
from models import database
from models.access import phones, users
from models.access.actors import Role, command_line
from models.access.tables import Credential
from models.maintenance import configuring
from models.orders import groups
from models.orders.tables import Order, Parcel, UnknownOrder
from tests.imports.samples import Preview
from tests.support.everything import (
    DEVICE_TOKEN,
    IMPORTED,
    ORDER_LIST,
    SALES,
    SOURCES,
    TEMPLATE,
    hidden_and_too_dear,
    task_of,
)
from tests.support.forms import ANSWERS, filled
from tests.support.selling import form_of
from tests.support.shop import COMPLETE, PASSWORD, Device, key, tick

# These write nothing, or need an empty shop, or use up a proof of presence with each try.
# A backup is made before it is audited, and is kept if that fails.
LEFT_OUT = (
    "table.summary",
    "maintenance.count",
    "orders.summary",
    "sessions.set_up",
    "api.",
    "console",
    "settings.back_up",
)


def every(shop):
    """Each as a function that sends it."""
    owner = shop.person("owner", "demo")
    for request in _requests(owner):
        yield request if callable(request) else partial(owner.post, *request)


def forms(shop):
    """Those that are a URL and its fields, for someone else to send."""
    return (each for each in _requests(shop.person("owner", "demo")) if not callable(each))


def _requests(owner):
    for subject in (
        _access,
        _phones,
        _settings,
        _stores,
        _drafts,
        _sales,
        _imports,
        _products,
        _orders,
        _buying,
    ):
        yield from subject(owner)


def _access(owner):
    new = dict.fromkeys(("password", "password_again"), "another horse battery")
    clerk = {"version": users.member(1, "clerk").version}
    device = {"credential": Credential.get(name="phone").id}
    yield partial(owner.shop.visitor().sign_in, "demo")
    yield "/logout", {}
    yield "/account/password", {"current_password": PASSWORD, **new}
    yield "/account/tokens", {"name": "script"}
    yield "/account/revoke", {"credential": owner.actor().credential_id}
    yield "/team/people", {"username": "newcomer", "role": "buyer", **new}
    yield "/team/people/clerk/role", clerk | {"role": "buyer"}
    yield "/team/people/clerk/password", clerk | new
    yield "/team/devices", {"name": "tablet"}
    yield "/team/devices/replace-token", device
    yield "/team/devices/revoke", device
    yield "/erase", {"reference": "SO-PAID"}


def _stores(owner):
    yield "/stores", {"name": "新店"}
    yield "/stores/1", filled(owner.get("/stores"), "/stores/1", key=key(), hours_to_ship="48")


def _phones(owner):
    phone_network.listening(owner.shop.app).url = "http://localhost"
    [phone], buyer = phones.of_project(1), owner.shop.visitor()
    yield "/team/phones", {"buyer": "newcomer"}
    yield "/team/phones/remove", {"phone": phone.id}
    yield partial(buyer.post, "/pair", filled(buyer.get(phone.link), "/pair"))


def _settings(owner):
    keeper = owner.shop.person("owner", "keeper")
    users.set_role(command_line("other"), "keeper", Role.OWNER)
    form = {"version": configuring.version(), "current_password": PASSWORD, "backup_keep": "3"}
    yield partial(keeper.post, "/settings", form)


def _drafts(owner):
    draft, canceled, held = task_of("SO-DEARER"), task_of("SO-CANCELED"), task_of("SO-毯-1")
    pending = task_of("SO-PENDING")
    yield "/tasks", COMPLETE | {"create_key": key()}
    yield f"/tasks/{draft.task_id}/edit", COMPLETE | {"version": draft.version}
    yield f"/tasks/{draft.task_id}/cancel", {"version": draft.version}
    yield f"/tasks/{canceled.task_id}/restore", {"version": canceled.version}
    yield f"/tasks/{pending.task_id}/changed", {}
    yield "/tasks/stop", {"task": tick(pending)}
    warned = task_of("SO-衫-1")
    yield f"/tasks/{warned.task_id}/wanted", {"version": warned.version}
    yield "/drafts", {"task": tick(draft), "total_price_cap": "30"}
    yield "/drafts/cancel", {"task": tick(draft)}
    yield "/drafts/stop", {"task": tick(draft)}
    yield "/drafts/restore", {"task": tick(canceled)}
    yield "/drafts/cancel-import", {"import": 1}
    for url in ("/drafts/lift-hold", "/held/same", "/held/another"):
        yield url, {"task": tick(held)}
    yield "/held/accounted-for", {}


def _sales(owner):
    answers = {
        "new_note": "read",
        "which_is_newer": "take",
        "unbought": "again",
        "over_cap": "lapse",
    }
    for code, given in answers.items():
        asked = database.value("SELECT min(id) FROM alert WHERE code = ? AND state = 'OPEN'", code)
        yield "/alerts", {"alert": asked, "answer": given}
    paid = task_of("SO-PAID")
    yield f"/tasks/{paid.task_id}/again", {"round": 0, "quantity": "1"}
    yield f"/tasks/{paid.task_id}/returned", {"version": paid.version, "refund_asked": "18"}


def _imports(owner):
    yield "/imports", {"cells": IMPORTED}
    files = {
        "purchases": IMPORTED.replace("SO-", "NEW-"),
        "sales": SALES.replace("SO-衫-1", "NEW-1").replace("4 号,待发货", "4 号,已关闭"),
        "products": SOURCES.replace("炫酷黑", "墨黑"),
        "orders": ORDER_LIST + "260804-4,已发货,18.00,圆通,YT003,,\n",
    }
    for kind, text in files.items():
        preview = Preview.of(owner, text.encode(), url=f"/imports?kind={kind}")
        yield f"{preview.url}/confirm", preview.fields()
    yield preview.url, preview.fields()
    yield f"{preview.url}/discard", {}
    several = [(io.BytesIO(SALES.replace("加急", "待发货").encode()), f"{n}.csv") for n in (1, 2)]
    listed = form_of(owner.post("/imports", {"file": several}, follow=True), "/imports/uploads")
    yield "/imports/uploads", listed | {"ready": listed["ready"][0]}


def _products(owner):
    hat = task_of("SO-帽-1")
    version, hats = database.rows("SELECT version FROM product ORDER BY id LIMIT 2")
    yield (
        "/products",
        {"version": f"2:{hats[0]}", "goods@2": "724851306421", "unit_price_cap@2": "9"},
    )
    yield "/products/1/source", {"version": version[0], "units@1": "2"}
    yield "/products/1/spare", {"version": version[0], "units@1s": "2"}
    yield "/products/1/switch", {"version": version[0]}
    part = {"part@1n": "袜子", "goods@1n": "724851306422", "unit_price_cap@1n": "3"}
    yield "/products/1/parts", {"version": version[0]} | part
    yield "/products/1/take-back", {}
    yield "/products/2/merge", {"version": hats[0], "into": "#1"}
    products = "sku,goods,unit_price_cap\nMISTAKE,724851306423,3\n"
    preview = Preview.of(owner, products.encode(), url="/imports?kind=products")
    owner.post(f"{preview.url}/confirm", preview.fields())
    [(newest, its)] = database.rows("SELECT id, version FROM product ORDER BY id DESC LIMIT 1")
    yield f"/products/{newest}/delete", {"version": its}
    yield "/products/back", {"goods": "1688:650000000002"}
    hidden = hidden_and_too_dear(owner.shop)
    yield "/addresses", {"sale": hidden.sale_id, "pasted": ANSWERS["pasted"]}
    yield "/products/raise-cap", {"trouble": database.value("SELECT max(id) FROM trouble")}
    owner.post(f"/tasks/{hat.task_id}/edit", COMPLETE | {"version": hat.version})
    yield "/drafts/remember", {"completed": hat.task_id}


def _orders(owner):
    unpaid, paid, owed = (Order.get(order_number=f"260804-{n}") for n in (4, 1, 12))
    parcel, unknown, doubtful = Parcel.get(), UnknownOrder.get(), task_of("SO-UNKNOWN")
    stated = {"order_number": "260804-77", "total_price": "18"}
    account = {"buyer": "phone", "marketplace": "pinduoduo"}
    payable = groups.payable(1, *account.values())
    shown = {"count": len(payable), "total": sum(order.total_price for order in payable)}
    yield "/orders/mark", {"order": f"{unpaid.id}:{unpaid.version}", "payment": "PAID"}
    yield "/orders/mark-group", shown | account | {"newest": groups.newest(1)}
    yield f"/orders/{unpaid.id}", stated | {"version": unpaid.version, "payment": "PAID"}
    yield f"/orders/{unpaid.id}/confirm", {"version": unpaid.version}
    yield f"/orders/{paid.id}/refund", {"version": paid.version, "refunded": "18"}
    yield f"/orders/{paid.id}/parcels", {"carrier": "中通", "tracking_number": "75009"}
    yield f"/orders/{parcel.order_id}/parcels/remove", {"parcel": parcel.id}
    yield "/orders/no-parcel", {"order": f"{paid.id}:{paid.version}"}
    yield "/orders/refunds", {"order": f"{owed.id}:{owed.version}"}
    closed = database.value("SELECT id FROM sale WHERE reference = 'SO-帽-2'")
    yield f"/orders/unknown/{unknown.id}", {"sale": closed}
    yield "/orders/dismiss", {"unknown": f"{unknown.id}:{unknown.version}"}
    yield "/orders/dealt-with", {"task": tick(task_of("SO-衫-1"))}
    yield f"/tasks/{doubtful.task_id}/review", stated | {"version": doubtful.version}
    held = database.value("SELECT id FROM alert WHERE code = 'second_parcel' AND state = 'OPEN'")
    owner.post("/alerts", {"alert": held, "answer": "send"})
    yield "/orders/shipments", {}
    url = "/orders/shipments/template"
    yield lambda: owner.post(url, {"file": (io.BytesIO(TEMPLATE.encode()), "新模板.csv")})
    yield f"{url}/adjust", filled(owner.get("/orders/shipments"), f"{url}/adjust", key=key())
    yield f"{url}/remove", {}


def _buying(owner):
    device = Device(owner.shop, DEVICE_TOKEN)
    submitting, claimed = (
        {"attempt_id": attempt_id, **task_of("SO-CLAIMED")._asdict(), "total_price_cap": "18"}
        for (attempt_id,) in database.rows(
            "SELECT attempt_id FROM attempt WHERE outcome IS NULL ORDER BY id"
        )
    )
    yield partial(owner.start, [task_of("SO-REVOKED")])
    yield f"/batches/{database.value('SELECT max(id) FROM batch')}/revoke", {}
    for url in ("/pause", "/resume", "/buy"):
        yield url, {}
    yield "/budget", {"daily_budget": "6000"}
    yield "/buy/time-to-pay", {"minutes_to_pay": "45"}
    yield device.claim
    yield partial(device.heartbeat, claimed)
    yield partial(device.fence, claimed)
    yield partial(device.ordered, submitting, "260804-78")

    url, seen = owner.post("/buy").location, claimed | {"total_price": "18"}
    yield f"{url}/put-back", {}
    yield f"{url}/not-ordered", {"trouble": "sold_out"}
    yield f"{url}/fence", seen
    owner.post(f"{url}/fence", seen)
    yield f"{url}/ordered", {"order_number": "260804-123456789012379", "total_price": "18"}
    own = Order.get(order_number="260804-5")
    owner.post("/orders/mark", {"order": f"{own.id}:{own.version}", "payment": "PAID"})
    yield f"/buy/parcels/{own.id}", {"tracking_number": "中通快递 75312345678901"}
