"""Closing the day in Chromium."""

import openpyxl
import pytest
from playwright.sync_api import expect

from models.orders import results
from models.orders.details import OrderDetails
from tests.orders.desk import Desk, number
from tests.support.pages import assert_accessible


@pytest.fixture
def desk(shop, admin):
    return Desk(shop, admin)


@pytest.mark.slow
def test_a_day_of_300_orders_closes_in_under_20_actions(shop, desk, admin, open_page, tmp_path):
    for first in range(0, 300, 100):
        admin.start([shop.draft(reference=f"SO-{first + n}") for n in range(100)])
    for n in range(299):
        device = desk.device(("王", "李")[n % 2])
        results.report(device.actor(), device.fenced()["attempt_id"], OrderDetails(number(n), 1800))
    device.report(device.fenced(), "unknown", reason="卡住了")
    rows = [f"{number(n)},待收货,18.00,中通,75{n:010}" for n in range(299)]
    rows += [f"{number(299)},待收货,19.90,中通,750000000299", f"{number(999)},待发货,1299,,"]
    (listed := tmp_path / "订单.csv").write_text(
        "\n".join(["订单号,订单状态,实付金额,快递公司,快递单号", *rows]), encoding="utf-8"
    )
    page, actions = open_page(admin, "/overview", java_script_enabled=False), []

    def act(role, name):
        actions.append(name)
        page.get_by_role(role, name=name).first.click()

    act("link", "Orders")
    act("link", "To pay")
    act("button", "Mark 150 as paid, ¥2,700.00")
    act("button", "Mark 149 as paid, ¥2,682.00")
    act("link", "Import the marketplace's list")
    actions.append(page.get_by_label("File").set_input_files(listed))
    act("button", "Preview the file")
    act("button", "Import")
    act("link", "Go on")
    act("link", "It fits T000300")
    act("button", "Settle as ordered")
    act("checkbox", number(999))
    act("button", "Dismiss the ticked")
    act("link", "To ship")
    with page.expect_download() as download:
        act("button", "Make the shipments file")

    download.value.save_as(made := tmp_path / "shipments.xlsx")
    shipments = list(openpyxl.load_workbook(made).active.values)[1:]
    assert sorted(shipments) == sorted((f"SO-{n}", None, "中通", f"75{n:010}") for n in range(300))
    assert desk.counts() == [0, 0, 0, 0, 300]
    assert len(actions) < 20


def test_on_a_phone_the_amount_and_warnings_are_beside_the_tick(desk, admin, open_page):
    desk.order(1, "450", title="2026夏季新款法式复古碎花连衣裙女显瘦气质收腰长裙海边度假沙滩裙")
    page = open_page(admin, "/orders?tab=pay", viewport={"width": 390, "height": 750})
    row = page.locator("tr[data-task-id]")
    tick = row.get_by_role("checkbox").bounding_box()
    expect(row.locator(".amount")).to_have_text("450.00 cap ¥19.90")
    for part in (row.locator(".amount"), row.get_by_text("Above the cap")):
        box = part.bounding_box()
        assert abs(box["y"] - tick["y"]) < 44
        assert box["x"] + box["width"] <= 390
    assert_accessible(page)


def test_a_deadline_that_is_partly_typed_erases_nothing(desk, admin, open_page):
    order = desk.order(1, pay_by="2040-01-01T00:00:00Z")
    page = open_page(admin, f"/orders/{order.id}")
    page.get_by_label("Pay by").press("Backspace")
    page.get_by_role("button", name="Save the order").click()
    expect(page.get_by_label("Pay by")).to_be_focused()
    assert desk.reread(order).pay_by == order.pay_by


def test_enter_sends_a_sale_again_and_a_return_reaches_today(desk, admin, open_page):
    task_id = desk.paid(1).task.task_id
    page = open_page(admin, f"/tasks/{task_id}", viewport={"width": 390, "height": 750})
    page.locator("summary", has_text="Send again").click()
    assert_accessible(page)
    page.get_by_label("Quantity").press("Enter")
    expect(page.get_by_text("was added to the sale")).to_be_visible()
    page.goto(f"/tasks/{task_id}")
    page.locator("summary", has_text="Returned").click()
    page.get_by_label("Ask the supplier for").fill("12.5")
    page.get_by_label("Ask the supplier for").press("Enter")
    expect(page.get_by_text("The return was recorded")).to_be_visible()
    page.goto("/overview")
    expect(page.locator("[data-waiting=refunds]")).to_contain_text("¥12.50")
