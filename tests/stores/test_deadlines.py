"""What is late or soon due, on Today and in the table."""

from itertools import pairwise

from tests.support.shop import html, listed, words

LATE, SOON, LATER = "2026-08-04 07:00", "2026-08-04 15:30", "2026-08-07 09:00"


def due(keeper, **query):
    return {a["data-due"]: a for a in keeper.today(**query).select("[data-due]")}


def test_today_opens_with_what_is_due_at_each_step_and_leads_there(keeper):
    steps = [
        "answer",
        "source",
        "address",
        "draft",
        "authorize",
        "buy",
        "review",
        "pay",
        "parcel",
        "file",
    ]
    differing = {
        "source": {"title": "新品", "goods": "", "color": "", "size": "", "total_price_cap": ""},
        "address": {"ship_to": "测** 138****0001 浙江省杭州市***"},
        "draft": {"total_price_cap": "999999"},
        "authorize": {"ship_by": LATE},
    }
    sales = [{"reference": step} | differing.get(step, {}) for step in steps]
    keeper.sell(*sales, "filed", {"reference": "later", "ship_by": LATER}, ship_by=SOON)
    keeper.sell("answer", sale_status="退款中")
    keeper.ship(keeper.task("filed"), "SF1000000000001")
    keeper.owner.post("/orders/shipments")
    keeper.ship(keeper.task("file"), "SF1000000000002")
    keeper.buy(keeper.task("parcel"))
    keeper.order(keeper.task("pay"))
    keeper.owner.start([keeper.task("review")])
    keeper.device.report(keeper.device.fenced(), "unknown", reason="卡住了")
    keeper.owner.start([keeper.task("buy")])

    lines = due(keeper)
    assert [(step, line.b.text) for step, line in lines.items()] == [(s, "1") for s in steps]
    assert keeper.today().select_one("main section")["id"] == "due"
    assert words(lines["authorize"]).endswith("Late: 1")
    assert words(lines["pay"]).endswith("6 h left")
    shows = {
        "source": "新品",
        "address": "138****0001",
        "buy": "/buy",
        "file": "Make the shipments file",
    }
    for step, line in lines.items():
        page = keeper.owner.get(line["href"])
        assert shows.get(step, keeper.task(step).task_id) in page.text, step


def test_a_sale_that_is_over_is_never_late(keeper, time_machine):
    keeper.sell("shipped", "canceled", "forgotten", "no parcel", ship_by=LATE)
    orders = [keeper.buy(keeper.task(each)) for each in ("shipped", "forgotten", "no parcel")]
    assert {step: a.b.text for step, a in due(keeper).items()} == {"authorize": "1", "parcel": "3"}
    keeper.sell("shipped", sale_status="已发货")
    keeper.sell("canceled", sale_status="已取消")
    assert {step: a.b.text for step, a in due(keeper).items()} == {"parcel": "2"}
    assert keeper.owner.post("/orders/no-parcel", {"order": f"{orders[2].id}:2"}).status_code == 302
    assert {step: a.b.text for step, a in due(keeper).items()} == {"parcel": "1"}
    assert "All done" not in keeper.today().text
    time_machine.set("2026-09-04T09:00:00+08:00")
    keeper.sign_in()
    assert due(keeper) == {}


def test_a_sale_that_waits_for_an_answer_before_any_draft_is_due_too(keeper):
    keeper.sell("A", store="抖店", sale_status="退款中", ship_by=SOON)
    keeper.sell("B", store="淘宝店", ship_by=SOON)
    assert not keeper.tasks("A")
    assert [list(due(keeper, store=n)) for n in (1, 2)] == [["answer"], ["authorize"]]


def test_the_ready_drafts_start_with_the_most_urgent_on_every_page(keeper):
    restocking = keeper.shop.draft()
    sales = [{"reference": f"S{n}", "ship_by": f"2026-08-{20 - n % 7} 09:00"} for n in range(120)]
    keeper.sell(*sales)
    drafts = sorted((keeper.task(s["reference"]) for s in sales), key=lambda t: (t.ship_by, t.id))
    expected = [task.task_id for task in (*drafts, restocking)]
    pages = [keeper.owner.get("/tasks?status=READY")]
    assert "Showing 50 of 121" in words(html(pages[0]))
    while link := html(pages[-1]).select_one("[rel=next]"):
        pages.append(keeper.owner.get(link["href"]))
    assert [each for page in pages for each in listed(page)] == expected
    for earlier, page in pairwise(pages):
        back = keeper.owner.get(html(page).select_one("[rel=prev]")["href"])
        assert listed(back) == listed(earlier)
