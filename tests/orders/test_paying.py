from models.orders import listing
from tests.orders.desk import answer, number, press, said
from tests.support.shop import html, key, listed, tick, words


def cards(page):
    return [words(card) for card in html(page).select(".groups li")]


def test_the_first_tab_with_work_opens_and_each_has_its_count(desk, admin):
    def opened():
        return words(html(admin.get("/orders")).select_one(".counts [aria-current]"))

    assert opened() == "All 0"
    desk.paid(1)
    assert opened() == "To ship 1"
    desk.order(2), desk.order(3)
    assert opened() == "To pay 2"
    desk.under_review(4)
    assert opened() == "To review 1"
    assert desk.counts() == [1, 2, 1, 0, 3]


def test_to_pay_is_by_buyer_then_by_deadline_across_pages(desk, admin, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    desk.order(1, "1.10", "b", "2040-01-02T00:00:00Z")
    desk.order(2, "2.10", "a", "2040-01-03T00:00:00Z")
    desk.order(3, "3.10", "b", "2040-01-01T00:00:00Z")
    desk.order(4, "450", "b")
    first = desk.tab("pay")
    second = admin.get(html(first).select_one("[rel=next]")["href"])
    assert listed(first) + listed(second) == ["T000002", "T000004", "T000003", "T000001"]
    assert "4 unpaid, ¥456.30 to pay" in first.text
    assert "b · Pinduoduo ¥454.20 Orders: 3 Review before paying: 1, ¥450.00" in cards(first)[1]
    assert listed(desk.tab("pay", only="over_cap")) == ["T000004"]

    done = press(admin, first, "Mark 2 as paid, ¥4.20")
    assert "Orders marked “Paid”: 2, ¥4.20." in said(done)
    assert listed(done) == ["T000002", "T000004"]
    assert "4 unpaid, ¥456.30 to pay" in press(admin, done, "Undo").text


def test_a_group_is_marked_only_as_it_was_shown(desk, shop, admin):
    first, _ = desk.order(1), desk.order(2)
    shown = desk.tab("pay")
    desk.order(3)
    with shop.unchanged():
        refused = press(admin, shown, "Mark 2 as paid")
    assert (refused.status_code, "It is now ¥54.00" in said(refused)) == (409, True)
    desk.mark("LAPSED", first)  # The count and total are those shown again, but not the orders.
    with shop.unchanged():
        assert press(admin, shown, "Mark 2 as paid").status_code == 409


def test_a_group_leaves_out_an_order_under_review(desk, admin, device):
    desk.order(1, buyer="other")
    admin.authorized()
    desk.device("other").ordered(desk.device("other").claim().json, number(2), "5.00")
    assert "¥23.00 Orders: 2 Review before paying: 1, ¥5.00" in cards(desk.tab("pay"))[0]
    press(admin, desk.tab("pay"), "Mark 1 as paid, ¥18.00")
    assert desk.counts() == [1, 1, 1, 0, 2]


def test_orders_are_marked_together_or_not_at_all(desk, shop, admin):
    a, b, c = made = [desk.order(n) for n in range(3)]
    form, stale = (
        {"key": key(), "order": [desk.tick(a), desk.tick(b)]},
        [desk.tick(c), desk.tick(b)],
    )
    for _resend in range(2):
        assert admin.post("/orders/mark", form | {"payment": "PAID"}).status_code == 302
    with shop.unchanged():
        assert admin.post("/orders/mark", {"order": stale, "payment": "LAPSED"}).status_code == 409
    desk.mark("LAPSED", c)
    assert [desk.status(order) for order in made] == ["PAID", "PAID", "FAILED"]


def test_a_lapse_can_be_undone_until_the_sale_has_another_task(desk, shop, admin):
    order = desk.order(1)
    press(admin, desk.mark("LAPSED", order), "Undo")
    assert (desk.status(order), order.task.reason) == ("ORDERED", "")
    lapsed = desk.mark("LAPSED", order)
    again = shop.draft(reference="SO-1")
    with shop.unchanged():
        assert again.task_id in said(press(admin, lapsed, "Undo"))


def test_a_stale_form_does_not_make_a_paid_order_unpaid(desk, admin):
    order = desk.order(1, pay_by="2040-01-01T00:00:00Z")
    stale = desk.page(order)
    desk.mark("PAID", order)
    typo = press(admin, stale, "Save the order", total_price="17,5,")
    assert typo.status_code == 422
    press(admin, typo, "Save the order", total_price="17.50")
    saved = desk.reread(order)
    assert (saved.status, saved.total_price, saved.pay_by) == ("PAID", 1750, order.pay_by)


def test_search_takes_any_whole_number_or_a_list_and_names_what_it_missed(desk, admin):
    desk.order(1), desk.order(2, title="羊毛围巾")
    press(admin, desk.page(desk.paid(3)), "Add the parcel", tracking_number="SF0012")

    def found(keyword):
        page = admin.get("/orders", {"keyword": keyword})
        return [int(task_id[1:]) for task_id in listed(page)], said(page)

    assert found(f"订单编号：{number(2)} 复制") == ([2], "")
    assert found("SO-1") == ([1], "")
    assert found("sf0012") == ([3], "")
    assert found("围巾") == found("0000002") == ([2], "")
    assert found(f"{number(2)}\n'{number(9)}，SO-1、SF0012\t{number(1)}") == (
        [2, 1, 3],
        f"No order was found for: {number(9)}",
    )
    assert admin.get("/orders", {"keyword": " ".join(map(str, range(501)))}).status_code == 400


def test_a_pasted_list_can_be_marked_paid(desk, admin):
    a, b, _ = [desk.order(n) for n in range(3)]
    page = admin.get("/orders", {"keyword": f"{a.order_number} {b.order_number}"})
    ticks = [box["value"] for box in html(page).select("[name=order]")]
    assert len(listed(press(admin, page, "Mark the ticked as paid", order=ticks))) == 2
    assert desk.counts() == [0, 1, 2, 0, 3]


def test_a_canceled_sale_says_what_to_do_and_stays_out_of_its_group(desk, admin):
    unpaid, paid, _ = desk.order(1), desk.paid(2), desk.order(3)
    desk.cancel_sales(unpaid, paid)
    assert "Canceled after it was bought" in desk.row(unpaid, "pay")
    assert "Canceled after it was bought" in desk.row(paid, "ship")
    press(admin, desk.tab("pay"), "Mark 1 as paid")
    assert desk.counts()[:2] == [2, 1]

    assert admin.post("/orders/dealt-with", {"task": tick(unpaid.task)}).status_code == 409
    press(admin, desk.mark("LAPSED", unpaid), "Undo")
    assert desk.alerts(unpaid) == ["canceled_after_order"]
    answer(admin, "I canceled the order")
    answer(admin, "I asked the supplier for a refund")
    assert desk.counts() == [0, 0, 2, 1, 3]
    assert "¥18.00 still owed" in desk.row(paid, "refunds")
    assert "Canceled" not in desk.row(paid, "ship")
