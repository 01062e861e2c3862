"""Today counts what needs someone, and each count leads to just those rows."""

import re

import pytest

from tests.orders.desk import answer, asked
from tests.support.shop import html, key, words


def lines(person):
    links = html(person.get("/overview")).select("[data-waiting]")
    return {link["data-waiting"]: (words(link.b), link["href"]) for link in links}


def counts(person):
    return {name: int(count) for name, (count, _) in lines(person).items()}


def test_an_empty_shop_sees_its_first_three_steps(shop, owner):
    steps = html(owner.get("/overview")).select("#first-steps li a")
    assert [step["href"] for step in steps] == ["/imports", "/products", "/tasks"]
    assert not html(shop.person("viewer").get("/overview")).select("#first-steps a")
    shop.draft()
    assert not html(owner.get("/overview")).select("#first-steps")


def test_a_sale_moves_down_the_list_until_all_is_done(trader, time_machine):
    owner = trader.owner
    trader.sell(("A", "裙", "100"))
    assert counts(owner) == {"ready": 1}
    trader.buy("A", "60", payment=None)
    assert counts(owner) == {"to_pay": 1}
    assert "¥60.00" in words(trader.page().select_one("[data-waiting=to_pay]"))
    trader.mark("A", "PAID")
    assert "All done." in words(trader.page().select_one("#waiting"))
    time_machine.advance(25 * 3600)
    trader.sign_in()
    trader.refund("A", 5_00, 0)
    assert counts(trader.owner) == {"late": 1, "refunds": 1}


def test_each_line_leads_to_just_its_rows(shop, trader):
    owner, device = trader.owner, trader.device
    names = ("PAY", "OWED", "WARNED", "REVIEW", "BUY", "READY")
    trader.sell(*((f"SO-{name}", "裙", "100") for name in names))
    trader.buy("SO-PAY", "60", payment=None)
    trader.buy("SO-OWED", "60")
    trader.refund("SO-OWED", 5_00, 0)
    trader.buy("SO-WARNED", "60")
    trader.sell(("SO-WARNED", "裙", "100"), status="已取消")
    owner.start([trader.task("SO-REVIEW")])
    device.report(device.fenced(), "unknown", reason="卡住了")
    owner.start([trader.task("SO-BUY")])
    shop.draft(reference="SO-BLOCKED", size="")
    found = {
        name: (count, set(re.findall("SO-([A-Z]+)", str(html(owner.get(address)).main))))
        for name, (count, address) in lines(owner).items()
    }
    assert found == {
        "alert.canceled_after_order": ("1", {"WARNED"}),
        "reviews": ("1", {"REVIEW"}),
        "blocked": ("1", {"BLOCKED"}),
        "ready": ("1", {"READY"}),
        "to_buy": ("1", {"BUY"}),
        "to_pay": ("1", {"PAY"}),
        "refunds": ("1", {"OWED"}),
    }


def test_a_failed_purchase_waits_until_it_is_tried_again_or_canceled(trader, time_machine):
    trader.sell(*((reference, "裙", "100") for reference in "ABC"))
    for reference in "ABC":
        trader.buy(reference, "60", payment="LAPSED")
    assert counts(trader.owner) == {"alert.unbought": 3}
    failed = trader.task("A")
    again = failed.draft.as_typed() | {"create_key": key(), "copy_of": failed.task_id}
    trader.owner.post("/tasks", again)
    trader.sell(("B", "裙", "100"), status="已取消")
    time_machine.advance(30 * 24 * 3600)
    trader.sign_in()
    assert counts(trader.owner) == {"ready": 1, "alert.unbought": 1}
    assert asked(trader.owner) == [("unbought", trader.task("C").task_id)]
    answer(trader.owner, "Try again")
    assert counts(trader.owner) == {"ready": 2}


def test_a_role_sees_only_the_lines_that_it_may_act_on(shop):
    shop.draft()
    clerk = shop.person("clerk")
    assert "All done." in clerk.get("/overview").text
    shop.draft(size="")
    assert counts(shop.person("admin")) == {"blocked": 1, "ready": 1}
    assert counts(clerk) == {"blocked": 1}
    assert not html(shop.person("viewer").get("/overview")).select("#waiting")


def test_every_line_of_a_full_shop_opens_for_whoever_sees_it(full_shop):
    for role in ("clerk", "admin"):
        person = full_shop.person(role)
        assert {person.get(address).status_code for _, address in lines(person).values()} == {200}
    assert {"alert.maybe_same", "reviews", "alert.other_total"} <= lines(person).keys()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_list_has_the_same_name_on_today_and_on_its_own_page(full_shop, language):
    admin, headers = full_shop.person("admin"), {"Accept-Language": language}
    links = html(admin.get("/overview", headers=headers)).select(
        "#waiting [href^='/orders'], #waiting [href^='/alerts?']"
    )
    assert len(links) >= 7
    for link in links:
        assert words(link.span) in words(html(admin.get(link["href"], headers=headers)).main)


def test_devices_are_listed_with_when_they_were_last_seen(trader):
    trader.device.claim()
    assert words(trader.page().select("tbody tr")[-1]) == "phone2026-08-04 09:00"


def test_each_reader_gets_the_labels_in_their_own_language(trader):
    trader.sell(("A", "裙", "100"))
    for language, label in (("en", "Sales (¥)"), ("zh", "销售额（¥）")):
        page = html(trader.owner.get("/overview", headers={"Accept-Language": language}))
        assert words(page.select_one("#totals dt")) == label
