import csv
import io
from datetime import date
from zoneinfo import ZoneInfo

import openpyxl

from models import clock
from tests.orders.desk import press, said
from tests.support.shop import html, listed


def ship(desk, order, tracking_number, carrier="中通"):
    typed = {"tracking_number": tracking_number, "carrier": carrier}
    return press(desk.admin, desk.page(order), "Add the parcel", **typed)


def make_file(desk):
    """One press, after which the page itself starts the download."""
    page = press(desk.admin, desk.tab("ship"), "Make the shipments file")
    return desk.admin.get(page.headers["Refresh"].partition("url=")[2])


def cells(download):
    return list(openpyxl.load_workbook(io.BytesIO(download.data)).active.values)


def give(admin, name, content):
    form = {"file": (io.BytesIO(content), name)}
    return admin.post("/orders/shipments/template", form, follow=True)


def test_to_ship_has_the_oldest_first_and_flags_those_past_a_day(desk, shop, time_machine):
    newer, older = desk.order(1), desk.paid(2)
    time_machine.advance(3600)
    desk.mark("PAID", newer)
    time_machine.advance(23 * 3600 + 1)
    desk.admin = shop.person("admin")
    assert listed(desk.tab("ship")) == ["T000002", "T000001"]
    assert listed(desk.tab("ship", only="late")) == ["T000002"]
    assert ["after a day" in desk.row(order, "ship") for order in (older, newer)] == [True, False]


def test_an_order_that_needs_no_parcel_leaves_and_can_come_back(desk, clerk):
    order = desk.paid(1)
    done = press(clerk, clerk.get("/orders"), "need no parcel", order=desk.tick(order))
    assert listed(done) == []
    assert listed(press(clerk, done, "Undo")) == ["T000001"]


def test_each_parcel_is_in_one_file_and_every_file_can_be_had_again(desk, shop, admin):
    a, b, stock, refunded = desk.paid(1), desk.paid(2), desk.paid(3, reference=""), desk.paid(4)
    ship(desk, a, "001, 002"), ship(desk, stock, "003"), ship(desk, refunded, "004")
    press(admin, desk.page(refunded), "All was received")
    headings = ("reference", "line", "carrier", "tracking_number")
    first = [headings, ("SO-1", None, "中通", "001"), ("SO-1", None, "中通", "002")]
    stale = desk.tab("ship")
    assert cells(make_file(desk)) == first
    with shop.unchanged():
        assert press(admin, stale, "Make the shipments file").status_code == 409
        assert ship(desk, a, "001").status_code == 422
    ship(desk, b, "005")
    assert cells(make_file(desk)) == [headings, ("SO-2", None, "中通", "005")]
    assert cells(admin.get("/orders/shipments/1")) == first
    assert "Refresh" not in desk.tab("ship").headers


def test_a_removed_parcel_is_not_sent_again(desk, admin):
    order = desk.paid(1)
    ship(desk, order, "001")
    make_file(desk)
    assert "on the platform too" in said(press(admin, desk.page(order), "Remove"))
    assert listed(desk.tab("ship")) == ["T000001"]
    assert len(cells(admin.get("/orders/shipments/1"))) == 1


def test_the_platforms_template_gives_its_headings_order_and_carrier_names(desk, shop, admin):
    book = openpyxl.Workbook()
    book.active.title = "批量发货"
    top = [
        ("请勿修改表头", None, None, None),
        ("快递单号（必填）", "备注", "*订单编号", "物流公司"),
    ]
    for row in (*top, ("123", "张三 13800138000", "示例", "顺丰速运")):
        book.active.append(row)
    names = book.create_sheet("快递公司")
    for name in ("快递公司", "中通快递", "中通快运", "圆通速递"):
        names.append([name])
    book.save(saved := io.BytesIO())
    ship(desk, desk.paid(1), "001"), ship(desk, desk.paid(2), "002", "丰网")
    page = give(admin, "模板.xlsx", saved.getvalue())
    assert "13800138000" not in repr(shop.contents())
    assert html(page).select_one(".unanswered label").text == "丰网"
    assert "these carriers: 丰网." in said(press(admin, desk.tab("ship"), "Make the shipments"))
    press(admin, page, "Save the template", **{"carrier-1": "丰网速运"})

    made = admin.get("/orders/shipments/1")
    assert cells(made) == [
        *top,
        ("001", None, "SO-1", "中通快递"),
        ("002", None, "SO-2", "丰网速运"),
    ]
    assert openpyxl.load_workbook(io.BytesIO(made.data)).sheetnames == ["批量发货"]


def test_a_template_that_is_not_understood_makes_no_file_until_it_is_explained(desk, shop, admin):
    ship(desk, desk.paid(1), "001")
    page = give(admin, "t.csv", "客户单据编号,承运商,面单\n".encode("gbk"))
    with shop.unchanged():
        assert press(admin, desk.tab("ship"), "Make the shipments file").status_code == 409
    meanings = {"column-1": "reference", "column-3": "tracking_number"}
    page = press(admin, page, "Save the template", **meanings)
    assert make_file(desk).data.decode("gbk").split() == [
        "客户单据编号,承运商,面单",
        "SO-1,中通,001",
    ]
    press(admin, page, "Stop using it")
    assert cells(admin.get("/orders/shipments/1"))[0][0] == "reference"


def test_the_command_writes_new_parcels_and_a_wrong_path_uses_none(desk, shop, tmp_path):
    def write(path, *options, who="admin"):
        done = shop.command("order", "shipments", path, "--as", who, *options)
        return done.exit_code or list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]

    ship(desk, desk.paid(1), "001")
    shop.person("viewer")
    file, row = tmp_path / "today.csv", ["SO-1", "", "中通", "001"]
    with shop.unchanged():
        assert (write(tmp_path / "no" / "such.csv"), write(file, who="viewer")) == (1, 1)
    assert [write(file), write(file), write(file, "--again", 1)] == [[row], [], [row]]


def test_a_text_template_keeps_its_separator_and_gets_the_day_and_the_quantity(desk, admin):
    names = "order-id quantity ship-date carrier-code carrier-name tracking-number ship-method"
    give(admin, "t.txt", "\t".join(names.split()).encode() + b"\r\n")
    ship(desk, desk.paid(1), "1Z0000000000000001", ""), ship(desk, desk.paid(2), "002")
    made = make_file(desk)
    header, first, second = (line.split("\t") for line in made.data.decode().splitlines())
    assert (header, made.headers["Content-Disposition"][-4:]) == (names.split(), ".txt")
    assert date.fromisoformat(first.pop(2)) == clock.day_of(clock.now(), ZoneInfo("Asia/Shanghai"))
    assert first == ["SO-1", "2", "UPS", "UPS", "1Z0000000000000001", ""]
    assert second[3:5] == ["Other", "中通"]


def test_without_a_template_a_chinese_page_gives_chinese_headings(desk, admin):
    ship(desk, desk.paid(1), "001")
    make_file(desk)
    made = admin.get("/orders/shipments/1", headers={"Accept-Language": "zh"})
    assert cells(made)[0] == ("订单号", "子订单号", "快递公司", "快递单号")
