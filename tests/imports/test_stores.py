"""The store that a file's sales belong to."""

from models import database
from models.sales import stores
from tests.imports.samples import Preview, stored, text
from tests.imports.test_several import URL, give, lines
from tests.support.selling import form_of

HEADINGS = ["订单号", "商品名称", "商品规格", "数量", "订单状态"]


def sales(*rows, extra=()):
    return text(
        [[*HEADINGS, *extra], *([r, t, "黑色", 1, "待发货", *more] for r, t, *more in rows)]
    )


def other_layout(*rows):
    return sales(*((*row, "") for row in rows), extra=["买家留言"])


def named(*rows):
    return sales(*rows, extra=["店铺名称"])


def in_stores():
    names = {number: store.name for number, store in stores.every(1).items()}
    found = database.rows("SELECT reference, store FROM sale ORDER BY id")
    return [(reference, names[number]) for reference, number in found]


def test_a_shop_with_one_store_is_never_asked(importer):
    importer.accepts(sales(("A1", "裙")), "--store", "抖音店")
    importer.accepts(other_layout(("B1", "鞋")))
    assert in_stores() == [("A1", "抖音店"), ("B1", "抖音店")]


def test_a_new_name_leaves_earlier_sales_in_the_first_store(importer):
    importer.accepts(sales(("A1", "裙")))
    assert "淘宝店 (new)" in importer(other_layout(("B1", "鞋")), "--store", "淘宝店").output
    importer.accepts(sales(("A2", "裙")))
    importer.accepts(other_layout(("B2", "鞋")))
    assert in_stores() == [("A1", ""), ("B1", "淘宝店"), ("A2", ""), ("B2", "淘宝店")]


def test_with_two_stores_a_new_layout_is_asked_about_once(importer):
    importer.accepts(named(("A1", "裙", "甲"), ("B1", "鞋", "乙")))
    assert "--store NAME" in importer.refuses(sales(("B2", "帽")))
    assert "no store #9" in importer.refuses(sales(("B2", "帽")), "--store", "#9")
    importer.accepts(sales(("B2", "帽")), "--store", " 乙 ")
    importer.accepts(sales(("B3", "帽")))
    assert in_stores() == [("A1", "甲"), ("B1", "乙"), ("B2", "乙"), ("B3", "乙")]


def test_a_dry_run_adds_no_store(shop, importer):
    with shop.unchanged():
        assert importer(sales(("A1", "裙")), "--store", "甲", "--dry-run").exit_code == 0


def test_a_column_may_call_a_store_by_another_name(importer):
    importer.accepts(sales(("A1", "裙")), "--store", "甲")
    importer.accepts(named(("A2", "鞋", "甲旗舰店")), "--store", "甲")
    importer.accepts(named(("A3", "帽", "甲旗舰店"), ("A4", "袜", "")))
    assert {store for _, store in in_stores()} == {"甲"}


def test_two_stores_may_use_one_reference(importer):
    importer.accepts(sales(("1001", "裙")), "--store", "甲")
    importer.accepts(sales(("1001", "鞋")), "--store", "乙")
    assert in_stores() == [("1001", "甲"), ("1001", "乙")]
    assert database.value("SELECT count(*) FROM alert") == 0
    canceled = sales(("1001", "鞋")).replace("待发货".encode(), "已取消".encode())
    importer.accepts(canceled, "--store", "乙")
    assert [*database.rows("SELECT status FROM task ORDER BY id")] == [("DRAFT",), ("CANCELED",)]


def test_a_file_given_to_the_wrong_store_buys_nothing_twice(importer):
    file = sales(("A1", "裙"), ("A2", "鞋"))
    importer.accepts(file, "--store", "甲")
    assert importer.accepts(file, "--store", "乙") == []
    reworded = importer(file.replace("黑色".encode(), "白色".encode()), "--store", "乙")
    assert "2 held" in reworded.output


def test_the_preview_starts_a_second_store_and_then_asks_and_remembers(clerk):
    first = Preview.of(clerk, sales(("A1", "裙")))
    assert first.says("#questions, #of-store[open]") == ""
    first.confirm()
    preview = Preview.of(clerk, other_layout(("B1", "鞋")))
    preview = Preview(clerk, preview.confirm(new_store="淘宝店"))
    assert (preview.says("#of-store summary"), len(stored())) == ("Store: 淘宝店 (new store)", 1)
    preview.confirm()

    third = Preview.of(clerk, sales(("B2", "帽", ""), extra=["商家备注"]))
    assert "Which store" in third.says("#questions")
    assert third.confirm().status_code == 422
    third.choose({"store": "#2"})
    third.confirm()
    page = give(clerk, a=sales(("A2", "袜")), b=other_layout(("B3", "袜")))
    assert "Store: First store" in lines(page)[0]
    assert "Store: 淘宝店" in lines(page)[1]
    clerk.post(URL, form_of(page, URL))
    assert [store for _, store in in_stores()] == ["", "淘宝店", "淘宝店", "", "淘宝店"]


def test_the_preview_can_take_back_a_new_name(clerk):
    preview = Preview.of(clerk, sales(("A1", "裙")))
    preview.choose({"new_store": "错"})
    preview.choose({"store": "#1"})
    preview.confirm()
    assert in_stores() == [("A1", "")]


def test_a_column_with_a_store_in_each_row_adds_none(importer):
    rows = [(f"SO-{n}", "碗", f"店{n}") for n in range(stores.MOST + 1)]
    assert "at most 200 stores" in importer.refuses(named(*rows))
