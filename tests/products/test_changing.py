"""Suppliers change, listings multiply, and some products are sets or gifts."""

import csv
import io

import pytest

from models import database
from models.maintenance import checking
from models.products import catalog
from models.products.catalog import Catalog, Named
from tests.support.selling import (
    GOODS,
    change_source,
    every,
    export_of,
    form_of,
    give_sources,
    sale,
)
from tests.support.shop import html, words

OTHER = "https://detail.1688.com/offer/650000000002.html"
SECOND = {"title": "夏季衬衫", "listing": "3600000000000000002"}
PACK = {"title": "棉衬衫三件装", "listing": "3600000000000000003"}


@pytest.fixture(autouse=True)
def _nothing_is_broken_afterwards(shop):
    yield
    assert checking.faults() == []


@pytest.fixture
def shirt(importer, clerk):
    importer.accepts(export_of(sale(1, sku="CS-M")))
    give_sources(clerk, **{"color:黑色": "炫酷黑"})


def answer(clerk, **typed):
    """Save the Products page, with these typed into every row."""
    form = form_of(clerk.get("/products"), "/products")
    return clerk.post("/products", {n: typed.get(n.partition("@")[0], form[n]) for n in form})


def send(person, product, action, **typed):
    return change_source(person, typed, action, product)


def load(shop, content):
    result = shop.command("product", "import", "-", "--as", "clerk", input=content)
    return result.output


def parts(variant=1, product=1):
    found = catalog.entries([product])[product].parts(variant)
    return {part: (terms.goods_id, terms.units) for part, terms in found.items()}


def bought(task):
    return task.goods_id, task.color, task.size, task.quantity


def test_an_admin_takes_back_the_tasks_that_have_the_old_source(shirt, importer, clerk, admin):
    admin.start(every())
    change_source(clerk, {"unit_price_cap@1": "25"})
    importer.accepts(export_of(sale(2, sku="CS-M")))
    admin.start(every()[1:])
    for url in ("/products", "/products/1"):
        assert "old source of 棉衬衫: 1. An admin can" in words(html(clerk.get(url)))
    assert clerk.post("/products/1/take-back", {}).status_code == 403
    send(admin, 1, "take-back")
    assert [(t.status, t.total_price_cap) for t in every()] == [("DRAFT", 2500), ("PENDING", 2500)]
    assert "old source of" not in words(html(admin.get("/products")))


def test_a_file_says_how_many_tasks_keep_the_old_source(shop, shirt, admin):
    admin.start(every())
    assert "keep the old source: 1." in load(shop, "sku,unit_price_cap\nCS-M,25\n")
    assert "old source of 棉衬衫: 1." in words(html(admin.get("/products")))


def test_a_link_in_a_new_colours_row_is_for_that_colour_alone(shirt, importer, clerk):
    importer.accepts(export_of(sale(2, variant="红色;M")))
    answer(clerk, goods=OTHER)
    importer.accepts(export_of(sale(3), sale(4, variant="红色;L")))
    assert [bought(task) for task in every()[:3]] == [
        (GOODS, "炫酷黑", "M", 1),
        ("650000000002", "红色", "M", 1),
        (GOODS, "炫酷黑", "M", 1),
    ]
    answer(clerk)
    assert [task.blocked for task in every()] == [False, False, False, True]


@pytest.mark.parametrize("way", ["page", "file"])
def test_a_new_suppliers_wording_waits_for_a_person(shop, shirt, clerk, way):
    if way == "page":
        change_source(clerk, {"goods@1": OTHER})
    else:
        load(shop, f"sku,goods\nCS-M,{OTHER}\n")
    assert (bought(every()[0]), every()[0].blocked) == (("650000000002", "", "", 1), True)
    answer(clerk)
    assert bought(every()[0]) == ("650000000002", "黑色", "M", 1)


def test_a_remembered_supplier_does_not_get_anothers_wording(shirt, importer, clerk):
    importer.accepts(export_of(sale(2, variant="白色;L")))
    url = "/tasks/T000002/edit"
    typed = {"goods": OTHER, "color": "米白", "size": "大", "remember": "on"}
    clerk.post(url, form_of(clerk.get(url), url) | typed)
    later = importer.accepts(export_of(sale(3, variant="白色;L"), sale(4, variant="黑色;L")))
    assert bought(later[0]) == ("650000000002", "米白", "大", 1)
    assert every()[-1].blocked


def test_a_bare_id_stays_on_the_sources_marketplace(shop, shirt, clerk):
    change_source(clerk, {"goods@1": OTHER})
    change_source(clerk, {"goods@1": "650000000003"})
    assert "Give a link or a marketplace." in load(shop, f"sku,goods\nCS-M,{GOODS}\n")
    assert (every()[0].marketplace, every()[0].goods_id) == ("1688", "650000000003")


@pytest.mark.parametrize("order", [1, -1])
def test_a_listings_sizes_stay_in_one_product(shirt, importer, clerk, order):
    later = [sale(2, sku="CS-M", **SECOND), sale(3, sku="CS-L", variant="黑色;L", **SECOND)]
    importer.accepts(export_of(*later[::order]))
    importer.accepts(export_of(sale(4, sku="CS-M2")))
    assert {task.product_id for task in every()} == {1}
    assert sorted(task.sku for task in every() if task.blocked) == ["CS-L", "CS-M2"]
    answer(clerk, units="1")
    assert {(task.goods_id, task.blocked) for task in every()} == {(GOODS, False)}


@pytest.mark.parametrize("pack", [PACK, {"title": "Shirt, pack of 3"}, {"variant": "黑色3件;M"}])
def test_one_sku_on_a_pack_waits_for_its_own_units(shirt, importer, clerk, pack):
    importer.accepts(export_of(sale(2, sku="CS-M", **pack)))
    answer(clerk)
    assert every()[1].blocked
    answer(clerk, units="3")
    importer.accepts(export_of(sale(3, sku="CS-M"), sale(4, sku="CS-M", **pack)))
    assert [(t.quantity, t.blocked) for t in every()] == [(1, False), (3, False)] * 2


def test_a_single_and_a_pack_in_the_first_file_are_asked_apart(importer, clerk):
    importer.accepts(export_of(sale(1, sku="A"), sale(2, sku="A", **PACK)))
    form = form_of(clerk.get("/products"), "/products")
    clerk.post("/products", form | {"goods@1": GOODS, "unit_price_cap@1": "9", "units@1v2": "3"})
    assert [(t.quantity, t.total_price_cap) for t in every()] == [(1, 900), (3, 2700)]


def test_a_new_listing_takes_a_products_source_in_one_step(shop, shirt, importer, clerk):
    importer.accepts(export_of(sale(2, **SECOND), sale(3, variant="黑色;L", **SECOND)))
    with shop.unchanged():
        assert answer(clerk, same_as="裤子").status_code == 422
    answer(clerk, same_as="棉衬衫 #1")
    change_source(clerk, {"unit_price_cap@1": "25"})
    importer.accepts(export_of(sale(4, **SECOND)))
    assert [(t.color, t.size, t.total_price_cap) for t in every()] == [
        ("炫酷黑", size, 2500) for size in "MMLM"
    ]


def test_merged_variants_keep_their_terms_and_earnings_follow(shop, shirt, importer, clerk, admin):
    importer.accepts(export_of(sale(2, **SECOND)))
    give_sources(clerk, goods=OTHER, units="2")
    admin.start(every()[1:])
    stale = form_of(clerk.get("/products/2"), "/products/2/source")
    assert send(clerk, 2, "merge", into="CS-M").location == "/products/1"
    importer.accepts(export_of(sale(3), sale(4, **SECOND)))
    assert [bought(task) for task in every()] == [
        (GOODS, "炫酷黑", "M", 1),
        ("650000000002", "黑色", "M", 2),
    ] * 2
    assert database.rows("SELECT DISTINCT product_id FROM earning") == [(1,)]
    with shop.unchanged():
        assert clerk.post("/products/2/source", stale).status_code == 409
    exported = shop.command("product", "export").stdout
    with_no_change = load(shop, exported)
    assert "Source changed" not in with_no_change
    assert shop.command("product", "export").stdout == exported


def test_only_a_product_without_sales_is_deleted(shop, shirt, importer, clerk):
    with shop.unchanged():
        assert clerk.post("/products/1/delete", {"version": 2}).status_code == 409
    clerk.post("/tasks/T000001/cancel", {"version": every()[0].version})
    send(clerk, 1, "delete")
    assert "No products yet" in words(html(clerk.get("/products")))
    importer.accepts(export_of(sale(2, sku="CS-M")))
    assert (every()[1].product_id, every()[1].goods_id) == (2, "")


def test_parts_are_added_and_removed_on_the_products_page(shop, shirt, clerk):
    part = {"part@1n": "领带", "goods@1n": OTHER, "unit_price_cap@1n": "5", "units@1n": "2"}
    send(clerk, 1, "parts", **part)
    assert parts() == {"": (GOODS, 1), "领带": ("650000000002", 2)}
    with shop.unchanged():
        assert send(clerk, 1, "parts", **part).status_code == 422
    form = html(clerk.get("/products/1")).select_one("input[name=part]").find_parent("form")
    sent = {each["name"]: each.get("value", "") for each in form.select("input[name]")}
    clerk.post(form["action"], sent | {name: "" for name in sent if name.startswith("goods@")})
    assert parts() == {"": (GOODS, 1)}


def test_a_gift_needs_no_goods(importer, clerk):
    importer.accepts(export_of(sale(1)))
    answer(clerk, units="0")
    importer.accepts(export_of(sale(2, variant="白色;M")))
    assert (parts(1), parts(2)) == ({}, {"": ("", 1)})
    assert "Nothing to buy" in words(html(clerk.get("/products")))


def test_sets_and_gifts_come_from_a_spreadsheet_and_go_back_to_one(shop, clerk):
    sheet = f"""sku,title,sold_variant,part,goods,color,size,units,unit_price_cap
SET,套装,黑色;M,上衣,{GOODS},黑,M,1,20
SET,套装,黑色;M,裤子,{OTHER},黑,30,1,15
TOP,套装,白色;M,上衣,{GOODS},白,M,1,20
GIFT,贴纸,,,,,,0,
"""
    load(shop, sheet)
    assert parts(1) == {"": (GOODS, 1), "裤子": ("650000000002", 1)}
    assert (parts(2), parts(3, 2)) == ({"": (GOODS, 1)}, {})
    exported = shop.command("product", "export").stdout
    rows = csv.DictReader(io.StringIO(exported))
    assert sorted((row["part"], row["units"]) for row in rows) == [
        ("", "0"),
        *[("上衣", "1")] * 2,
        ("裤子", "1"),
    ]
    load(shop, exported)
    assert shop.command("product", "export").stdout == exported


def test_one_gift_among_variants_makes_no_gift_of_the_others(shop, importer, clerk):
    importer.accepts(export_of(sale(1, sku="A"), sale(2, sku="B", variant="白色;M")))
    load(shop, "sku,units\nA,0\n")
    assert (parts(1), parts(2)) == ({}, {"": ("", 1)})


def test_some_provinces_cost_more_to_ship_to(shop, shirt, importer, clerk):
    for wrong in ("火星 5", "新疆", "新疆 5; 新疆 6", "5"):
        with shop.unchanged():
            assert change_source(clerk, {"extra_shipping@1": wrong}).status_code == 422
    change_source(clerk, {"shipping@1": "3", "extra_shipping@1": "新疆、西藏自治区：15元，青海 8"})
    importer.accepts(export_of(sale(2, street="新疆乌鲁木齐市示例路1号")))
    assert [task.total_price_cap for task in every()] == [2300, 3800]
    assert "新疆 西藏 15.00; 青海 8.00" in shop.command("product", "export").stdout


def test_finding_a_variant_takes_no_longer_among_many(shop, monkeypatch):
    calls, real = [], catalog.wordings.option
    monkeypatch.setattr(catalog.wordings, "option", lambda typed: calls.append(1) or real(typed))

    def steps(many):
        named = [Named("壳", f"K{n}", "", f"色{n};M", f"色{n}", "M") for n in range(many)]
        calls.clear()
        products = Catalog(1, named)
        assert len({products.find(each)[1].id for each in named}) == many
        return len(calls)

    assert steps(400) < 2.1 * steps(200)
