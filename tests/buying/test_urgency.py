import sqlite3
from contextlib import closing

import pytest

from models import installation
from models.buying import attempts, time_to_pay
from models.tasks import goods
from tests.imports.samples import text
from tests.maintenance.test_released import FOLDER, unpack
from tests.support import selling
from tests.support.buyers import HOME, TAOBAO, buy, send, shown
from tests.support.shop import html, key, words
from tests.test_scaling import counted

NOW = "2030-08-04T10:00:00+08:00"
NUMBER = "260804-123456789012345"


@pytest.fixture
def sell(time_machine, shop):
    """Imports sales as (product, time to ship by), and authorizes those that are new."""
    time_machine.set(NOW)
    admin = shop.person("admin")

    def sell_(*sales):
        rows = [[*selling.SALES.values(), "承诺发货时间"]]
        for at, (product, ship_by) in enumerate(sales):
            sale = selling.sale(at, title=f"衬衫{product}", listing=f"360000000000000000{product}")
            rows.append([*(sale | {"phone": f"1380000000{at}"}).values(), f"2030-08-{ship_by}:00"])
        done = shop.command("import", "-", "--as", "admin", "--kind", "sales", input=text(rows))
        assert done.exit_code == 0, done.output
        if any(task.blocked for task in selling.every()):
            selling.give_sources(admin, **{f"goods@{n}": f"71234567890{n}" for n in (1, 2)})
        if drafts := [task for task in selling.every() if task.status == "DRAFT"]:
            assert admin.start(drafts).status_code == 200

    return sell_


def test_the_most_urgent_comes_first_also_when_a_deadline_changes(sell, shop, device):
    shop.person("admin").authorized()  # It has no time to ship by.
    sell((1, "07 10:00"), (1, "06 10:00"), (1, "08 10:00"), (1, "07 10:00"))
    assert device.claim().json["task_id"] == "T000003"
    sell((1, "07 10:00"), (1, "06 10:00"), (1, "04 15:30"), (1, "07 10:00"))
    page = shop.person("buyer").post("/buy", follow=True)
    assert (shown(page), words(html(page).select_one(".due"))) == (["T000004"], "Ship within 5 h")
    assert [device.claim().json["task_id"] for _ in range(3)] == ["T000002", "T000005", "T000001"]


@pytest.mark.parametrize(("other", "next_"), [("05 09:00", "T000002"), ("05 11:00", "T000003")])
def test_the_same_goods_wait_for_what_is_due_within_a_day(shop, sell, other, next_):
    sell((1, "04 12:00"), (2, other), (1, "07 10:00"))
    assert shown(buy(shop.person("buyer"), NUMBER)) == [next_]


@pytest.mark.sqlite_only
def test_claiming_works_no_harder_as_the_queue_grows(shop, admin, device):
    buyer = shop.person("buyer")

    def steps():
        admin.authorized(goods="https://detail.1688.com/offer/724851306417.html")
        permitted = send(buyer, buyer.post("/buy", follow=True), "/fence", total_price="18")
        with counted() as person:
            send(buyer, permitted, "/ordered", order_number=key(), queried="")
        with counted() as program:
            assert attempts.claim(device.actor(), key(), ["1688"])
            assert not attempts.claim(device.actor(), key(), [goods.PINDUODUO])
        return person["steps"], program["steps"]

    admin.authorized(30, goods=TAOBAO.format(1), ship_to=HOME)
    small = steps()
    for _ in range(4):
        admin.authorized(100, goods=TAOBAO.format(1), ship_to=HOME)
    assert all(large <= few * 1.1 + 3 for few, large in zip(small, steps(), strict=True))


def test_each_marketplace_has_its_own_time_to_pay(shop, time_machine):
    time_machine.set(NOW)
    admin, buyer = shop.person("admin"), shop.person("buyer")
    outdated = admin.get("/settings")
    send(admin, outdated, "time-to-pay", minutes_to_pay_pinduoduo="30")
    send(admin, outdated, "time-to-pay", minutes_to_pay_taobao="120", key=key())
    deadlines = []
    for link in ("1", TAOBAO.format(1), "https://detail.1688.com/offer/724851306417.html"):
        admin.authorized(goods=link)
        page = buyer.post("/buy", follow=True)
        deadlines.append(html(page).select_one("#pay_by")["value"])
        send(buyer, page, "/put-back")
    assert deadlines == ["2030-08-04T10:30", "2030-08-04T12:00", "2030-08-05T10:00"]


@pytest.mark.sqlite_only
def test_an_upgrade_gives_every_marketplace_the_shops_time_to_pay(tmp_path):
    unpack(FOLDER / "0013_indexing-full.sqlite3.gz", tmp_path)
    with closing(sqlite3.connect(tmp_path / "buygate.sqlite3")) as raw, raw:
        raw.execute("UPDATE project SET minutes_to_pay = 45")
    installation.open_folder(tmp_path, {})
    assert time_to_pay.minutes(1) == dict.fromkeys(goods.MARKETPLACES, 45)
    installation.close()
