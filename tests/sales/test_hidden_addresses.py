"""A clerk copies from the platform's pages the addresses that its files hide."""

import pytest

from tests.orders.desk import fields
from tests.support.forms import filled
from tests.support.selling import every, export_of, give_sources, sale
from tests.support.shop import html, words

MASKED = {"name": "王**", "phone": "138****0001", "street": "浙江省杭州市*****"}
CIPHER = {"name": "", "phone": "", "street": "#" + "Ab3/" * 12}
WANG, LI = "王小明 13800000001 浙江省杭州市示例路1号", "李小丽 13900000002 广东省深圳市示例路2号"
ONE, TWO = sale(1)["reference"], sale(2)["reference"]


@pytest.fixture
def hidden(importer, clerk):
    """An order of two lines that is masked, and one in cipher."""
    rows = sale(1, **MASKED), sale(1, variant="白色;L", **MASKED), sale(2, **CIPHER)
    importer.accepts(export_of(*rows))
    give_sources(clerk)
    return rows


def paste(clerk, text, page=None):
    form = filled(page or clerk.get("/addresses"), "/addresses", pasted=text)
    return clerk.post("/addresses", {name: it for name, it in form.items() if name != "key"})


def addresses():
    return [None if task.blocked else task.ship_to for task in every()]


def test_one_paste_serves_every_line_and_outlives_the_next_masked_file(hidden, importer, clerk):
    assert words(html(clerk.get("/overview")).select_one("[data-waiting=addresses] b")) == "2"
    assert paste(clerk, WANG).status_code == 302
    assert words(html(clerk.get("/addresses")).select_one("#reference")) == TWO
    importer.accepts(export_of(*hidden))
    assert addresses() == [WANG, WANG, None]


@pytest.mark.parametrize(
    "block",
    [
        f"{ONE}\t{WANG}\r\n{TWO}\t{LI}\r\n",
        f"{LI}，{TWO}\n{WANG}，{ONE}",
        f"订单编号：{ONE} 复制\n{WANG}\n\n订单编号：{TWO}\n{LI}",
    ],
)
def test_a_block_of_references_and_addresses_is_taken_at_once(hidden, clerk, block):
    assert paste(clerk, block).status_code == 302
    assert addresses() == [WANG, WANG, LI]


@pytest.mark.parametrize("slip", [("王", "张"), ("0001", "0002"), ("浙江", "江苏")])
def test_an_address_that_the_mask_contradicts_is_queried_once(shop, hidden, clerk, slip):
    wrong = WANG.replace(*slip)
    with shop.unchanged():
        queried = paste(clerk, wrong)
        assert "which is not this address" in queried.text
        assert paste(clerk, LI + "3室", queried).status_code == 422
    assert paste(clerk, wrong, queried).status_code == 302
    assert addresses() == [wrong, wrong, None]


def test_the_last_address_is_queried_where_the_file_shows_nothing(shop, hidden, clerk):
    paste(clerk, WANG)
    with shop.unchanged():
        assert f"Order {ONE} has the very address" in paste(clerk, WANG).text


@pytest.mark.parametrize(
    "pasted", ["浙江省杭州市", ONE, "王** 138****0001", f"{ONE} {WANG}\n6900000000000099991 {LI}"]
)
def test_what_is_no_address_or_is_for_no_waiting_order_is_refused(shop, hidden, clerk, pasted):
    with shop.unchanged():
        assert paste(clerk, pasted).status_code in (409, 422)


def test_a_stale_tab_gives_its_address_to_no_other_order(shop, hidden, clerk):
    stale = clerk.get("/addresses")
    paste(clerk, WANG)
    with shop.unchanged():
        assert paste(clerk, LI, stale).status_code == 409


def test_a_move_back_counts_after_the_clerk_was_ahead_of_the_files(hidden, importer, clerk):
    moved = WANG.replace("浙江省杭州市", "广东省深圳市")
    paste(clerk, moved, paste(clerk, moved))
    importer.accepts(export_of(*(row | {"street": "广东省深圳市*****"} for row in hidden[:2])))
    assert addresses()[0] == moved
    importer.accepts(export_of(*hidden))
    assert addresses()[0] is None


def test_the_most_urgent_comes_first_and_one_can_be_skipped(importer, clerk):
    rows = [
        f"{n}00001,衬衫,黑色;M,1,王** 138****000{n},待发货,2030-01-0{4 - n} 10:00" for n in (1, 2)
    ]
    importer.accepts("\n".join(["订单号,商品名称,规格,数量,收货地址,订单状态,承诺发货时间", *rows]))
    shown = [html(clerk.get(f"/addresses?skip={n or ''}")).select_one("#reference") for n in (0, 1)]
    assert [words(each) for each in shown] == ["200001", "100001"]


def test_the_column_of_drafts_checks_an_address_and_gives_it_to_the_order(shop, hidden, clerk):
    form = fields(html(clerk.get("/drafts")).select_one("form:has(.grid)"))
    with shop.unchanged():
        assert clerk.post("/drafts", form | {"ship_to:T000001": LI}).status_code == 422
    clerk.post("/drafts", form | {"ship_to:T000001": WANG})
    assert addresses() == [WANG, WANG, None]


@pytest.mark.parametrize("references", [("#1001", "#1002"), ("1001", "1002")])
def test_a_block_with_short_references_is_split_too(importer, clerk, references):
    importer.accepts(export_of(*(sale(reference=each, **CIPHER) for each in references)))
    give_sources(clerk)
    paste(clerk, f"{references[0]} {WANG}\n{references[1]} {LI}")
    assert addresses() == [WANG, LI]


def test_a_block_does_not_guess_between_two_stores_orders(shop, importer, clerk):
    importer.accepts(export_of(sale(1, **CIPHER)), "--store", "甲")
    importer.accepts(export_of(sale(1, title="鞋", listing="", **CIPHER)), "--store", "乙")
    with shop.unchanged():
        assert "Two stores have" in paste(clerk, f"{ONE} {WANG}").text
