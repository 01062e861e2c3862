"""What is put to the clerk before a parcel goes into a shipments file."""

from tests.orders.desk import answer, asked, press
from tests.orders.test_lists import HEADINGS, row
from tests.orders.test_one_number import ELSEWHERE, HOME
from tests.orders.test_shipping import cells, give, make_file, ship


def next_file(desk):
    if "Make the shipments file" not in desk.tab("ship").text:
        return []
    return [(each[0], each[2], each[3]) for each in cells(make_file(desk))[1:]]


def test_a_canceled_sales_parcel_is_left_out_until_it_is_wanted_again(desk, admin):
    ship(desk, order := desk.paid(1), "001")
    desk.cancel_sales(order)
    assert next_file(desk) == []
    answer(admin, "The customer wants it after all")
    assert next_file(desk) == [("SO-1", "中通", "001")]


def test_a_parcel_waits_for_its_carrier_from_the_clerk_or_a_later_list(desk, clerk):
    ship(desk, desk.paid(1), "001", ""), ship(desk, desk.paid(2), "002", "")
    assert next_file(desk) == []
    answer(clerk, "Save the carrier", "圆通")
    desk.bring(HEADINGS, row(2, "待收货", "18", "中通", "002"))
    assert next_file(desk) == [("SO-1", "圆通", "001"), ("SO-2", "中通", "002")]
    assert asked(clerk) == []


def test_a_parcel_that_was_sent_with_no_carrier_is_sent_again_with_one(desk, clerk):
    ship(desk, desk.paid(1), "001", "")
    answer(clerk, "Send it to the platform")
    assert next_file(desk) == [("SO-1", None, "001")]
    for expected in ([("SO-1", "中通", "001")], []):
        desk.bring(HEADINGS, row(1, "待收货", "18", "中通", "001"))
        assert next_file(desk) == expected


def test_one_number_for_two_customers_holds_back_the_second(desk, clerk):
    first, second = desk.paid(1, ship_to=HOME), desk.paid(2, ship_to=ELSEWHERE)
    ship(desk, first, "001"), ship(desk, second, "001")
    assert (next_file(desk), desk.alerts(second)) == ([("SO-1", "中通", "001")], ["shared_parcel"])
    press(desk.admin, desk.page(second), "Remove")
    ship(desk, second, "002")
    assert (next_file(desk), asked(clerk)) == ([("SO-2", "中通", "002")], [])


def test_a_parcel_left_out_as_another_customers_leaves_its_order_waiting(desk, clerk):
    first, second = desk.paid(1, ship_to=HOME), desk.paid(2, ship_to=ELSEWHERE)
    ship(desk, first, "001"), ship(desk, second, "001")
    answer(clerk, "Leave it out")
    assert (next_file(desk), desk.counts()[2]) == ([("SO-1", "中通", "001")], 1)


def test_a_second_parcel_is_asked_about_if_the_template_has_one_row_an_order(desk, admin, clerk):
    give(admin, "t.csv", "订单号,快递公司,快递单号\n".encode())
    ship(desk, order := desk.paid(1), "001, 002")
    assert desk.alerts(order) == ["second_parcel"]
    answer(clerk, "Leave it out")
    assert make_file(desk).data.decode("utf-8-sig").split()[1:] == ["SO-1,中通,001"]


def test_the_command_says_how_many_parcels_wait_for_an_answer(desk, shop, tmp_path):
    ship(desk, desk.paid(1), "001", "")
    said = shop.command("order", "shipments", tmp_path / "today.csv", "--as", "admin").output
    assert "wait for an answer at /alerts, and were left out: 1." in said
