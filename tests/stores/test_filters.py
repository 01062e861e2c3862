"""Today, the table, Orders and the margin, for one store of several."""

from tests.support.shop import html, listed, words

PAGES = ("/overview", "/tasks", "/orders?tab=pay", "/orders?tab=ship", "/orders/shipments")


def waiting(page):
    return {each["data-waiting"]: each.b.text for each in page.select("[data-waiting]")}


def test_a_shop_with_one_store_is_shown_none(keeper):
    keeper.sell("A", "B", store="抖店")
    keeper.order(keeper.task("A"))
    keeper.ship(keeper.task("B"), "SF1000000000001")
    for url in PAGES:
        page = html(keeper.owner.get(url))
        assert not page.select("#stores, [name=store], [href*='store='], [action*='store=']")
        assert "抖店" not in page.text


def test_each_page_narrows_to_a_store_and_its_links_keep_it(keeper, tmp_path):
    keeper.sell("A1", "A2", "A3", store="抖店")
    keeper.sell("B1", "B2", "B3", "B4", store="淘宝店")
    keeper.order(keeper.task("A1"), "11")
    keeper.order(keeper.task("B1"), "22")
    keeper.buy(keeper.task("A2"))
    keeper.ship(keeper.task("B2"), "SF1000000000001")
    assert waiting(keeper.today()) == {"ready": "3", "to_pay": "2", "to_file": "1"}
    assert waiting(keeper.today(store=1)) == {"ready": "1", "to_pay": "1"}

    def shown(url):
        ids = listed(keeper.owner.get(url))
        return [
            r for r in ["A1", "A2", "A3", "B1", "B2", "B3", "B4"] if keeper.task(r).task_id in ids
        ]

    lines = {a["data-waiting"]: a for a in keeper.today(store=2).select("[data-waiting]")}
    assert "¥22.00" in words(lines["to_pay"])
    assert shown(lines["to_pay"]["href"]) == ["B1"]
    assert shown(lines["ready"]["href"]) == ["B3", "B4"]
    assert shown("/tasks?store=1") == shown("/tasks?store=1&keyword=衬衫") == ["A1", "A2", "A3"]
    assert shown("/tasks?store=1&keyword=13800000001&status=DRAFT") == ["A3"]
    assert shown("/orders?tab=all&store=1") == ["A1", "A2"]
    assert shown("/orders?tab=ship&store=2") == []
    table = html(keeper.owner.get("/tasks?store=2"))
    assert table.select_one("#store [selected]").text == "淘宝店"
    assert table.select_one("#count- b").text == "4"
    exported = keeper.owner.get("/exports?format=csv&store=1").text
    assert (exported.count("抖店"), exported.count("淘宝店")) == (3, 0)
    keeper.shop.command("export", tmp_path / "tasks.csv", "--store", "淘宝店")
    assert (tmp_path / "tasks.csv").read_text().count("衬衫") == 4
    link = keeper.today(store=2).select_one("#by-product a[href*=csv]")["href"]
    assert keeper.owner.get(link).text.splitlines()[1].startswith("衬衫,4,200.00,72.00")
    keeper.check()


def test_an_account_is_not_marked_as_paid_from_the_page_of_one_store(keeper):
    keeper.sell({"reference": "A", "store": "抖店"}, {"reference": "B", "store": "淘宝店"})
    keeper.order(keeper.task("A"))
    keeper.order(keeper.task("B"))
    assert "Mark 2 as paid" in keeper.owner.get("/orders?tab=pay").text
    assert "mark-group" not in keeper.owner.get("/orders?tab=pay&store=1").text
