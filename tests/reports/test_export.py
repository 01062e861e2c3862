"""What is exported is safe to open, and imports again with the same values."""

import csv
import io
from codecs import BOM_UTF8

import pytest
from openpyxl import load_workbook

from models.access.actors import command_line
from models.orders import shipping
from models.orders.tracking import Tracking
from models.reports import export
from models.sheets import limits
from models.tasks import listing
from tests.imports.samples import HEADER, Importer, row, stored, text
from tests.support.shop import html, key

AWKWARD = (
    *(
        "=1+1",
        "+86",
        "-1",
        "@SUM(A1)",
        "＝1",
        "'",
        "'=1",
        "'007",
        "'90s",
        '="007"',
        "#N/A",
        "#####",
    ),
    *('a,"b";c', "<&>", "_x000D_", "_x005F_x0041_", "合计", "商品", "1E5", "3-4", "TRUE", "😀"),
    *("<r><t>x</t></r>", "<r>&</r>", '=HYPERLINK("http://a.example")', '"爆款', '24"'),
)


def records(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_command_writes_csv_headed_by_the_field_names(time_machine, shop):
    time_machine.set("2026-08-03T16:00:00Z")
    shop.draft(reference="A1", ship_to="某路1号")
    assert shop.command("export").stdout.splitlines() == [
        "task_id,status,version,title,goods_id,color,size,quantity,total_price_cap,reference,note,"
        "created_at,goods_url,ship_to,order_numbers,order_amounts,order_payments,actual_total,"
        "marketplace,line,sku,sale_amount,buyer,carrier,tracking_number,refunded,margin,"
        "store,ship_by,customer_refunded,fee,alerts",
        "T000001,DRAFT,1,夏季连衣裙,724851306417,黑色,M,2,19.90,A1,,2026-08-04T00:00:00+08:00,,"
        "某路1号,,,,,pinduoduo,,,,,,,,,,,,,",
    ]


def test_the_table_and_the_command_export_what_the_filter_matches(shop, admin):
    shop.draft(title="帆布鞋")
    wanted = shop.draft()
    admin.authorized()
    viewer = shop.person("viewer")
    table = html(viewer.get("/tasks", {"keyword": "裙", "status": "DRAFT"}))
    download = viewer.get(table.select_one("a[href*='format=csv']")["href"])
    printed = shop.command("export", "--keyword", "裙", "--status", "draft").stdout_bytes
    assert download.data == BOM_UTF8 + printed
    assert [record["task_id"] for record in records(printed)] == [wanted.task_id]
    assert records(shop.command("export", "--created-to", "2020-01-01").stdout_bytes) == []


def test_a_bad_filter_or_format_is_refused(shop, clerk):
    for query in ({"status": "GONE"}, {"created_from": "soon"}, {"format": "pdf"}):
        assert clerk.get("/exports", query).status_code == 400
    assert shop.command("export", "--status", "GONE").exit_code == 1


def test_every_order_of_a_task_is_listed_and_summed(shop, admin, device):
    [task] = admin.authorized()
    late = device.claim().json
    device.report(late, "failed", reason="sold out")
    admin.start([shop.reread(task)])
    device.ordered(device.fenced(), "N1", "18.00")
    device.ordered(late, "N2", "0.10")
    [record] = records(shop.command("export").stdout_bytes)
    assert list(record.values())[14:18] == ["N1; N2", "18.00; 0.10", "UNPAID; UNPAID", "18.10"]


def test_a_task_has_its_buyer_and_every_parcel(trader):
    trader.sell(("A", "裙", "100"))
    trader.buy("A", "60")
    parcels = Tracking("中通", "0078123456789"), Tracking("圆通", "YT123456789")
    shipping.add_parcel(trader.owner.actor(), key(), trader.order("A").id, *parcels)
    [record] = records(trader.owner.get("/exports").data)
    assert list(record.values())[22:25] == ["phone", "中通; 圆通", "0078123456789; YT123456789"]


def test_formulas_and_ids_stay_text(shop, clerk):
    shop.draft(title="=1+1", reference="2608041234567890123", goods="0724851306417")
    [record] = records(clerk.get("/exports", {"format": "csv"}).data)
    assert (record["title"], record["reference"]) == ("'=1+1", "2608041234567890123")
    sheet = load_workbook(io.BytesIO(clerk.get("/exports", {"format": "xlsx"}).data)).active
    cells = [sheet[place] for place in ("D2", "E2", "J2", "I2")]
    assert [(cell.value, cell.data_type, cell.number_format) for cell in cells] == [
        ("=1+1", "s", "@"),
        ("0724851306417", "s", "@"),
        ("2608041234567890123", "s", "@"),
        (19.9, "n", "0.00"),
    ]


@pytest.mark.parametrize("format_", export.FORMATS)
def test_an_export_imports_again_with_the_same_values(shop, new_shop, tmp_path, format_):
    for value in AWKWARD:
        shop.draft(**dict.fromkeys(("title", "color", "reference", "ship_to", "note"), value))
    shop.draft(reference="2608041234567890123", note="两行\n=字", total_price_cap="99999999.99")
    shop.draft(reference="007", goods="https://p.pinduoduo.com/Ab3dE6gH", size="")
    shop.draft(title="合计", goods="", color="", size="", quantity="", total_price_cap="")
    exported, file = stored(), tmp_path / f"tasks.{format_}"
    assert shop.command("export", file).exit_code == 0
    assert file.stat().st_mode & 0o077 == 0
    assert Importer(new_shop()).accepts(file.read_bytes()) == exported[::-1]


def test_csv_rows_are_sent_before_the_last_ones_are_read(importer, monkeypatch):
    importer.accepts(text([HEADER, *(row(reference=f"A{number}") for number in range(1100))]))
    chunks, read = listing.chunks, []
    monkeypatch.setattr(listing, "chunks", lambda *a: (read.append(c) or c for c in chunks(*a)))
    pieces = export.export(command_line(), listing.Filter(), "csv")
    assert next(pieces) + next(pieces)
    assert len(read) == 1
    list(pieces)
    assert sum(map(len, read)) == 1100


def test_more_rows_than_a_sheet_holds_are_refused(shop, clerk, monkeypatch):
    monkeypatch.setattr(limits, "XLSX_ROWS", 3)
    shop.drafts(2)
    shop.draft(title="帆布鞋")
    assert clerk.get("/exports", {"format": "xlsx"}).status_code == 413
    assert clerk.get("/exports", {"format": "xlsx", "keyword": "裙"}).status_code == 200


def test_a_file_is_left_alone_unless_the_export_is_complete(shop, tmp_path, monkeypatch):
    def full_disk(*_):
        yield b"task_id"
        raise OSError(28, "No space left on device")

    (file := tmp_path / "tasks.csv").write_text("yesterday")
    assert "must end in .csv or .xlsx" in shop.command("export", tmp_path / "tasks.xls").output
    monkeypatch.setattr(export, "export", full_disk)
    assert "No space left" in shop.command("export", file).output
    assert [each.read_text() for each in tmp_path.iterdir()] == ["yesterday"]


def test_a_workbook_from_a_chinese_page_is_in_chinese_and_imports_again(shop, new_shop, admin):
    admin.authorized(reference="007", ship_to="某路1号")
    device = shop.device()
    device.ordered(device.fenced())
    shop.draft(goods="https://p.pinduoduo.com/Ab3dE6gH", note="急")
    exported, chinese = stored(), {"Accept-Language": "zh"}
    content = admin.get("/exports", {"format": "xlsx"}, headers=chinese).data
    headings, *rows = load_workbook(io.BytesIO(content)).active.values
    assert not any(heading.isascii() for heading in headings)
    ordered = dict(zip(headings, rows[1], strict=True))
    assert (ordered["任务状态"], ordered["采购单状态"]) == ("已下单", "待付款")
    as_csv = admin.get("/exports", {"format": "csv"}, headers=chinese).data
    assert records(as_csv)[1]["status"] == "ORDERED"
    assert Importer(new_shop()).accepts(content) == exported[::-1]
