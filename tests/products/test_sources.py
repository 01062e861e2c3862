"""A product is given its source once, and its drafts follow."""

import pytest

from models.maintenance import checking
from tests.support.selling import (
    GOODS,
    change_source,
    every,
    export_of,
    form_of,
    give_sources,
    sale,
)
from tests.support.shop import html, listed, words

OTHER = "https://detail.1688.com/offer/650000000002.html"


@pytest.fixture(autouse=True)
def _nothing_is_broken_afterwards(shop):
    yield
    assert checking.faults() == []


def bought(task):
    return (
        task.marketplace,
        task.goods_id,
        task.color,
        task.size,
        task.quantity,
        task.total_price_cap,
    )


def asked(clerk):
    """For each waiting product, its title and the wordings that it asks to have confirmed."""
    return {
        words(row.a): [each["value"] for each in row.select(".unconfirmed input")]
        for row in html(clerk.get("/products")).select("tr[data-product]")
    }


def test_saving_a_source_completes_its_drafts_and_those_of_every_later_day(importer, clerk):
    importer.accepts(export_of(sale(1), sale(2, variant="黑色;L", quantity=2)))
    assert asked(clerk) == {"棉衬衫": ["黑色", "M", "L"]}
    answer = give_sources(clerk, **{"color:黑色": "炫酷黑"}, units="3", shipping="6")
    assert answer.location.startswith("/tasks?status=DRAFT")
    importer.accepts(export_of(sale(3)))
    assert [bought(task) for task in every()] == [
        ("pinduoduo", GOODS, "炫酷黑", "M", 3, 6600),
        ("pinduoduo", GOODS, "炫酷黑", "L", 6, 12600),
        ("pinduoduo", GOODS, "炫酷黑", "M", 3, 6600),
    ]
    assert (asked(clerk), [task.blocked for task in every()]) == ({}, [False] * 3)
    assert "The cap is above the sale's ¥59.00." in words(html(clerk.get("/tasks")))


def test_a_new_option_waits_until_it_is_confirmed_once(importer, clerk):
    importer.accepts(export_of(sale(1), sale(2, variant="白色;L")))
    give_sources(clerk)
    importer.accepts(export_of(sale(3, variant="黑色;L"), sale(4, variant="黑色;XL")))
    assert [task.size for task in every()[2:]] == ["L", ""]
    assert asked(clerk) == {"棉衬衫": ["XL"]}
    clerk.post("/products", form_of(clerk.get("/products"), "/products"))
    importer.accepts(export_of(sale(5, variant="白色;XL")))
    assert [(task.color, task.size) for task in every()[3:]] == [("黑色", "XL"), ("白色", "XL")]


@pytest.mark.parametrize(
    ("later", "is_known"),
    [
        ({"title": "棉衬衫 新款", "listing": ""}, True),  # By its SKU,
        ({"title": "棉衬衫 新款", "sku": ""}, True),  # its listing,
        ({"title": " 棉 衬衫", "sku": "", "listing": ""}, True),  # or its title.
        ({"title": "棉衬衫 新款", "sku": "", "listing": ""}, False),
        ({"sku": "", "listing": "3600000000000000002"}, False),
        ({"sku": "CS02", "listing": ""}, False),
        ({"variant": "黑色;L"}, False),
    ],
)
def test_a_row_is_matched_exactly_or_not_at_all(importer, clerk, later, is_known):
    importer.accepts(export_of(sale(1, sku="CS01")))
    give_sources(clerk)
    importer.accepts(export_of(sale(2, **{"sku": "CS01"} | later)))
    assert every()[1].blocked != is_known


def test_a_product_left_blank_waits_and_one_half_typed_is_refused_whole(shop, importer, clerk):
    importer.accepts(export_of(sale(1), sale(2, title="帆布鞋", listing="")))
    with shop.unchanged():
        answer = give_sources(clerk, **{"goods@2": ""})
    assert answer.status_code == 422
    assert html(answer).find(id="goods@2")["aria-invalid"]
    assert html(answer).find(id="goods@1")["value"] == GOODS
    give_sources(clerk, **{"goods@2": "", "unit_price_cap@2": ""})
    assert list(asked(clerk)) == ["帆布鞋"]


def test_a_change_updates_drafts_and_never_an_authorization(shop, importer, clerk, admin):
    importer.accepts(export_of(sale(1), sale(2)))
    give_sources(clerk)
    admin.start(every()[:1])
    before = every()
    change_source(clerk, {"goods@1": OTHER})
    assert every()[1].blocked
    change_source(clerk, {"unit_price_cap@1": "25"})
    assert every()[0] == before[0]
    assert bought(every()[1]) == ("1688", "650000000002", "黑色", "M", 1, 2500)
    assert "Cap per unit (¥): 20.00 → 25.00" in words(html(admin.get("/audit")))


def test_a_variant_can_override_anything(importer, clerk):
    importer.accepts(export_of(sale(1), sale(2, variant="黑色;3XL")))
    give_sources(clerk, shipping="5")
    own = {"goods": OTHER, "color": "黑色", "size": "加大", "units": "2"}
    own |= {"unit_price_cap": "30", "shipping": "0"}
    change_source(clerk, {f"{name}@1.2": value for name, value in own.items()})
    change_source(clerk, {"unit_price_cap@1": "21"})
    assert [bought(task) for task in every()] == [
        ("pinduoduo", GOODS, "黑色", "M", 1, 2600),
        ("1688", "650000000002", "黑色", "加大", 2, 6000),
    ]


def test_a_stale_form_changes_nothing_and_then_only_what_was_typed(shop, importer, clerk):
    importer.accepts(export_of(sale(1)))
    give_sources(clerk)
    stale = form_of(clerk.get("/products/1"), "/products/1/source")
    change_source(clerk, {"units@1": "2"})
    with shop.unchanged():
        refused = clerk.post("/products/1/source", stale | {"unit_price_cap@1": "25"})
    assert refused.status_code == 409
    clerk.post("/products/1/source", form_of(refused, "/products/1/source"))
    assert bought(every()[0])[4:] == (2, 5000)


def sold_out(admin, device, trouble="sold_out"):
    admin.start(every()[:2])
    answer = device.report(device.claim().json, "failed", reason="no", trouble=trouble)
    assert answer.status_code == 200


def test_sold_out_goods_wait_until_the_source_is_switched(importer, clerk, admin, device):
    importer.accepts(export_of(sale(1), sale(2), sale(3)))
    give_sources(clerk)
    change_source(clerk, {"goods@1s": OTHER, "unit_price_cap@1s": "22"}, "spare")
    sold_out(admin, device)
    importer.accepts(export_of(sale(4)))
    assert {(task.status, task.trouble) for task in every()} == {("DRAFT", "sold_out")}
    assert admin.start(every()).status_code == 422
    assert len(listed(clerk.get("/drafts?show=incomplete"))) == 4
    switch = form_of(clerk.get("/products"), "/products/1/switch")
    clerk.post("/products/1/switch", switch)
    assert {bought(task) for task in every()} == {("1688", "650000000002", "黑色", "M", 1, 2200)}
    assert admin.start(every()).status_code == 200


def test_goods_can_be_bought_once_they_are_back_or_may_cost_more(importer, clerk, admin, device):
    importer.accepts(export_of(sale(1), sale(2)))
    give_sources(clerk)
    sold_out(admin, device)
    change_source(clerk, {"unit_price_cap@1": "25"})
    assert all(task.blocked for task in every())
    clerk.post("/products/back", {"goods": f"pinduoduo:{GOODS}"})
    sold_out(admin, device, "price_too_high")
    assert all(task.blocked for task in every())
    change_source(clerk, {"unit_price_cap@1": "30"})
    assert admin.start(every()).status_code == 200


def test_a_draft_completed_by_hand_can_be_remembered(importer, clerk):
    importer.accepts(export_of(sale(1, quantity=2), sale(2)))
    url = "/tasks/T000001/edit"
    typed = {"goods": GOODS, "color": "黑", "size": "M", "quantity": "6", "total_price_cap": "30"}
    clerk.post(url, form_of(clerk.get(url), url) | typed)
    assert bought(every()[1]) == ("pinduoduo", GOODS, "黑", "M", 3, 1500)


def test_products_and_tasks_are_found_by_sku(importer, clerk):
    importer.accepts(export_of(sale(1, sku="CS-01"), sale(2, title="帆布鞋", listing="")))
    assert listed(clerk.get("/tasks?keyword=cs-01")) == ["T000001"]
    found = html(clerk.get("/products?keyword=ｃｓ-0")).select("tbody th a")
    assert [words(each) for each in found] == ["棉衬衫"]


PRODUCTS = """sku,title,sold_variant,goods,color,size,units,unit_price_cap,shipping
CS-M,棉衬衫,黑色;M,712345678901,炫酷黑,M,1,20.00,
CS-L,棉衬衫,黑色;L,712345678901,炫酷黑,L,1,22.00,
SOCK,袜子,,https://item.taobao.com/item.htm?id=650000000003,白,均码,3,2.50,4.00
"""


def test_products_come_from_a_spreadsheet_and_go_back_to_one(shop, importer):
    def load(content, *options):
        result = shop.command("product", "import", "-", "--as", "clerk", *options, input=content)
        assert result.exit_code == 0, result.output
        return result.stdout

    importer.accepts(export_of(sale(1, sku="CS-L", variant="黑色;L")))
    with shop.unchanged():
        load(PRODUCTS, "--dry-run")
    load(PRODUCTS)
    socks = {"sku": "SOCK", "title": "纯棉袜三双装", "variant": "白色", "listing": ""}
    importer.accepts(export_of(sale(2, **socks), sale(3, variant="黑色;M")))
    importer.accepts(export_of(sale(4, **socks)))
    assert [bought(task) for task in every()] == [
        ("pinduoduo", GOODS, "炫酷黑", "L", 1, 2200),
        ("taobao", "650000000003", "白", "均码", 3, 1150),
        ("pinduoduo", GOODS, "炫酷黑", "M", 1, 2000),
        ("taobao", "650000000003", "白", "均码", 3, 1150),
    ]
    exported = shop.command("product", "export").stdout
    assert exported.splitlines()[0].startswith(PRODUCTS.splitlines()[0])
    load(exported)
    assert shop.command("product", "export").stdout == exported
    assert "Was: 22.00" in load("sku,unit_price_cap\nCS-L,23\n")
    assert shop.command("product", "export").stdout == exported.replace("22.00", "23.00")


def load(shop, content):
    result = shop.command("product", "import", "-", "--as", "clerk", input=content)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("sheet", [None, f"sku,goods,unit_price_cap\nA,{GOODS},20\n"])
def test_a_sku_known_without_a_variant_does_not_swallow_one(shop, importer, clerk, sheet):
    if sheet:
        load(shop, sheet)
    else:
        importer.accepts(export_of(sale(sku="A", variant="")))
        give_sources(clerk)
    importer.accepts(export_of(sale(2, sku="A", variant="白色;L")))
    assert every()[-1].blocked
    give_sources(clerk)
    assert bought(every()[-1]) == ("pinduoduo", GOODS, "白色", "L", 1, 2000)


def test_other_numbers_under_one_sku_are_another_variant(importer, clerk):
    importer.accepts(export_of(sale(sku="A", variant="黑色;1-2米")))
    give_sources(clerk)
    later = sale(2, sku="A", variant="黑;1-2米"), sale(3, sku="A", variant="黑色;12米")
    assert [draft.size for draft in importer.accepts(export_of(*later))] == ["1-2米", ""]


@pytest.mark.parametrize("name", ["A,", ",棉衬衫"])
def test_a_row_with_no_variant_prices_all_that_have_no_row(shop, importer, clerk, name):
    def sold(first):
        sizes = enumerate(("M", "L", "XL"), first)
        return export_of(*(sale(n, sku="A", variant=f"黑色;{size}") for n, size in sizes))

    importer.accepts(sold(1))
    give_sources(clerk)
    load(shop, f"sku,title,sold_variant,unit_price_cap\n{name},,25\nA,,黑色;XL,30\n")
    assert [draft.total_price_cap for draft in importer.accepts(sold(4))] == [2500, 2500, 3000]
