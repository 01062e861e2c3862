"""Sales, spend, refunds and margin, against cases worked out by hand."""

import io
import random
from collections import Counter
from datetime import date, timedelta

import pytest
from openpyxl import load_workbook

from models.reports import margin
from tests.reports.test_export import records
from tests.support.shop import COMPLETE, html, key, words
from tests.test_scaling import counted


def exported(trader):
    return records(trader.owner.get("/exports").data)


def the_manuals_example(trader):
    trader.sell(("A", "裙", "100"), ("B", "鞋", "50"), ("C", "帽", ""))
    for reference, price in (("A", "60"), ("B", "30"), ("C", "20")):
        trader.buy(reference, price)
    trader.refund("A", 5_00, 5_00)
    trader.sell(("B", "鞋", "50"), status="已取消")
    trader.sell(("A", "裙", "100"), status="已发货", customer_refunded="3", fee="2")


def test_the_tiles_add_up_to_the_margin(trader):
    the_manuals_example(trader)
    assert trader.totals() == "100.00 −3.00 −2.00 −90.00 +5.00 10.00"
    assert trader.rows("day") == {"2026-08-04": "10.00 100.00 3.00 2.00 90.00 5.00 2 0 1"}
    assert trader.rows("product") == {
        "裙": "40.00 100.00 3.00 2.00 60.00 5.00 1 0 0",
        "鞋": "-30.00 0.00 0.00 0.00 30.00 0.00 0 0 0",
        "帽": "— — 0.00 0.00 0.00 0.00 1 0 1",
    }
    sale = words(html(trader.owner.get(f"/tasks/{trader.task('A').task_id}")).main)
    assert "Refunded to the customer¥3.00Platform's fee¥2.00" in sale
    assert "with the ¥20.00 that they cost" in words(trader.page().select_one("#caveats"))


def test_the_exports_have_the_same_figures(trader):
    the_manuals_example(trader)
    by_product = records(trader.owner.get("/exports/margin", {"by": "product"}).data)
    assert [",".join(each.values()) for each in by_product] == [
        "裙,1,100.00,60.00,5.00,40.00,0,0,0.00,3.00,2.00,0,0.00",
        "鞋,0,0.00,30.00,0.00,-30.00,0,0,0.00,0.00,0.00,0,0.00",
        "帽,1,,0.00,0.00,,0,1,20.00,0.00,0.00,0,0.00",
    ]
    chinese = {"Accept-Language": "zh"}
    workbook = trader.owner.get("/exports/margin", {"format": "xlsx"}, headers=chinese).data
    headings, *days = load_workbook(io.BytesIO(workbook)).active.values
    assert (headings[5], len(days)) == ("毛利（¥）", 14)
    assert days[-1] == ("2026-08-04", 2, 100, 90, 5, 10, 0, 1, 20, 3, 2, 0, 0)
    of_tasks = records(trader.owner.get("/exports").data)
    assert [(each["sale_amount"], each["refunded"], each["margin"]) for each in of_tasks] == [
        ("", "", ""),
        ("50.00", "", "-30.00"),
        ("100.00", "5.00", "40.00"),
    ]


def test_an_orders_amount_is_shared_the_same_way_wherever_its_rows_stand(trader):
    lines = ("A裙", "A鞋", "B帽", "A帽", "B鞋", "B裙")
    trader.sell(*((*line, "150.01") for line in lines))
    sold = {(r["reference"], r["title"]): r["sale_amount"] for r in exported(trader)}
    of_a, of_b = ([sold[order, title] for title in "裙鞋帽"] for order in "AB")
    assert (of_a, sorted(of_a)) == (of_b, ["50.00", "50.00", "50.01"])


def test_an_order_costs_once_it_is_made_and_a_sale_without_one_is_shown_apart(trader):
    trader.sell(("A", "裙", "100"), ("B", "裙", "120"), ("C", "裙", "110"))
    trader.buy("A", "60", payment=None)
    trader.buy("B", "70", payment="LAPSED")
    figures = {"裙": "40.00 100.00 0.00 0.00 60.00 0.00 3 2 0"}
    assert trader.rows("product") == figures
    assert "2. They are left out, and should earn ¥32.00" in words(
        trader.page().select_one("#expected")
    )
    assert [each["margin"] for each in exported(trader)] == ["", "", "40.00"]
    trader.mark("A", "PAID")
    assert trader.rows("product") == figures


def test_a_sale_keeps_its_margin_once_the_platform_has_it_as_shipped(trader):
    trader.sell(("A", "裙", "100"), ("B", "裙", "100"))
    trader.buy("A", "60")
    for status in ("已发货", "交易成功"):
        trader.sell(("A", "裙", "100"), ("B", "裙", "100"), ("C", "裙", "100"), status=status)
        assert trader.rows("day") == {"2026-08-04": "40.00 100.00 0.00 0.00 60.00 0.00 1 0 0"}


def test_a_sale_counts_on_the_day_that_its_file_gives(trader):
    trader.sell(("A", "裙", "100"), sold_at="2026-08-01 23:59:00")
    trader.buy("A", "60")
    assert trader.rows("day") == {"2026-08-01": "40.00 100.00 0.00 0.00 60.00 0.00 1 0 0"}


def test_spend_is_given_for_each_buyer_and_marketplace(shop, trader):
    trader.sell(("A", "裙", "100"), ("B", "裙", "100"), ("C", "裙", "100"), ("D", "裙", "100"))
    trader.buy("A", "60.01"), trader.buy("B", "10"), trader.buy("C", "7", payment=None)
    trader.refund("B", 3_00, 2_00)
    trader.device = shop.device("other")
    trader.buy("D", "20")
    page = html(trader.owner.get("/overview/spend"))
    assert [" ".join(map(words, row.select("th, td"))) for row in page.select("tbody tr")] == [
        "other Pinduoduo 20.00 0.00 1",
        "phone Pinduoduo 70.01 2.00 2",
        "Total 90.01 2.00 3",
    ]
    july = page.select_one(".range a")["href"]
    assert july.endswith("created_from=2026-07-01&created_to=2026-07-31")
    assert "Nothing was paid" in trader.owner.get(july).text
    by_account = records(trader.owner.get("/exports/margin", {"by": "account"}).data)
    assert [*by_account[1].values()] == ["phone", "pinduoduo", "2", "70.01", "2.00"]


def test_a_purchase_that_was_authorized_twice_counts_once(trader):
    trader.sell(("A", "裙", "100"))
    trader.owner.start([trader.task("A")])
    trader.owner.post("/batches/1/revoke")
    trader.buy("A", "60")
    assert trader.rows("day") == {"2026-08-04": "40.00 100.00 0.00 0.00 60.00 0.00 1 0 0"}
    assert "¥60.00 is used" in words(trader.page().select_one("#pause"))


def test_a_sale_bought_again_after_a_whole_refund_is_one_sale(trader):
    trader.sell(("A", "裙", "100"))
    trader.buy("A", "60")
    trader.refund("A", 60_00, 60_00)
    assert trader.rows("day") == {"2026-08-04": "— — 0.00 0.00 60.00 60.00 1 1 0"}
    failed = trader.task("A")
    again = failed.draft.as_typed() | {"create_key": key(), "copy_of": failed.task_id}
    assert trader.owner.post("/tasks", again).status_code == 302
    trader.buy("A", "65")
    assert trader.rows("day") == {"2026-08-04": "35.00 100.00 0.00 0.00 125.00 60.00 1 0 0"}
    assert [each["margin"] for each in records(trader.owner.get("/exports").data)] == ["35.00", ""]


def test_a_sale_whose_draft_was_canceled_earns_nothing(trader):
    trader.sell(("A", "裙", "100"), ("B", "裙", "30"))
    trader.owner.post(f"/tasks/{trader.task('A').task_id}/cancel", {"version": 1})
    trader.buy("B", "20")
    assert trader.rows("day") == {"2026-08-04": "10.00 30.00 0.00 0.00 20.00 0.00 1 0 0"}


def test_purchases_with_no_amount_have_spend_but_no_margin(shop, trader):
    shop.draft(reference="A")
    trader.buy("A", "18")
    assert trader.totals() == "— 0.00 —"
    assert "with the ¥18.00 that they cost" in words(trader.page().select_one("#caveats"))
    assert list(trader.rows("product")) == ["No product"]
    assert trader.owner.post("/tasks", COMPLETE | {"create_key": key()}).status_code == 302
    assert trader.rows("day") == {"2026-08-04": "— — 0.00 0.00 0.00 0.00 2 0 2"}


def test_money_counts_on_the_shops_own_day_of_the_sale(trader, time_machine):
    time_machine.set("2026-08-04T15:59:59Z")
    trader.sign_in()
    trader.sell(("A", "裙", "100"))
    time_machine.advance(1)
    trader.sell(("B", "裙", "10"))
    trader.buy("A", "60"), trader.buy("B", "4")
    assert trader.rows("day") == {
        "2026-08-05": "6.00 10.00 0.00 0.00 4.00 0.00 1 0 0",
        "2026-08-04": "40.00 100.00 0.00 0.00 60.00 0.00 1 0 0",
    }
    assert trader.totals(created_from="2026-08-05") == "10.00 −4.00 6.00"
    assert trader.totals(created_to="2026-08-04") == "100.00 −60.00 40.00"


def test_any_range_sums_just_its_days_for_each_product(trader, time_machine):
    chance, start, sold = random.Random(3), date(2026, 8, 4), []
    for offset in range(0, 100, 3):
        day = start + timedelta(offset)
        time_machine.set(f"{day}T01:00:00Z")
        sold.append((day, chance.choice("裙鞋帽"), chance.randint(100, 999)))
        trader.sell((f"R{offset}", *sold[-1][1:]))
    for _ in range(300):
        first, last = sorted(start + timedelta(chance.randint(-5, 105)) for _ in range(2))
        expected = Counter()
        for day, title, yuan in sold:
            expected += {title: (yuan - 99) * 100 * (first <= day <= last)}
        days = margin.Days(first, last)
        assert {each.name: each.figures.expected for each in margin.by_product(1, days)} == expected
        assert margin.total(margin.by_day(1, days).values()).expected == expected.total()


def test_products_beyond_the_best_twenty_share_a_row(trader):
    trader.sell(*((f"R{n}", chr(0x4E00 + n), n) for n in range(1, 23)))
    for n in range(1, 23):
        trader.buy(f"R{n}", "1", payment=None)
    *best, others = trader.rows("product").values()
    assert (len(best), best[0].split()[1]) == (20, "22.00")
    assert others == "1.00 3.00 0.00 0.00 2.00 0.00 2 0 0"


def test_the_chart_draws_a_loss_below_its_zero_line(trader):
    trader.sell(("A", "裙", "20"))
    trader.buy("A", "60")
    chart = trader.page().select_one("svg[role=img]")
    assert [words(each) for each in chart.select(".scale")] == [str(n) for n in range(-40, 61, 20)]
    zero = float(chart.select("line")[2]["y1"])
    sold, spent, lost = ((float(r["y"]), float(r["height"])) for r in chart.select("rect"))
    assert (sum(sold), sum(spent), lost[0]) == pytest.approx((zero, zero, zero), abs=0.2)
    assert (spent[1], lost[1]) == pytest.approx((3 * sold[1], 2 * sold[1]), abs=0.3)


@pytest.mark.parametrize(
    "query",
    [
        {"created_from": "soon"},
        {"created_from": "2026-08-04", "created_to": "2026-08-03"},
        {"created_from": "2025-08-03"},
    ],
)
def test_a_bad_range_is_named_and_shows_no_figures(trader, query):
    trader.sell(("A", "裙", "20"))
    answer = trader.owner.get("/overview", query)
    page = html(answer)
    assert (answer.status_code, page.select("#totals")) == (400, [])
    [field] = page.select("[aria-invalid]")
    assert (field["value"], len(page.select(f"#{field['aria-describedby']}"))) == (
        query[field["name"]],
        1,
    )
    assert trader.owner.get("/exports/margin", query).status_code == 400


@pytest.mark.sqlite_only
def test_a_years_report_costs_the_same_with_ten_times_the_sales(trader):
    def steps(first, last):
        trader.sell(*((f"R{n}", "裙鞋帽"[n % 3], 10) for n in range(first, last)))
        with counted() as work:
            days = margin.ending(margin.today(), 365)
            assert margin.total(margin.by_day(1, days).values()).sales == last
            assert len(margin.by_product(1, days)) == 3
        return work["steps"]

    assert steps(0, 150) >= steps(150, 1500) - 1
