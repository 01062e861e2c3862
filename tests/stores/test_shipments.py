"""Each store's own template and file, and the rows that a parcel makes."""

import io

import pytest

from tests.support.shop import html, words

FIRST, SECOND = "SF1000000000001", "SF1000000000002"


def give(keeper, headings, **form):
    form["file"] = (io.BytesIO(headings.encode()), "模板.csv")
    assert keeper.owner.post("/orders/shipments/template", form).status_code == 302


def file(keeper, number):
    text = keeper.owner.get(f"/orders/shipments/{number}?format=csv").text
    return text.lstrip("\ufeff").splitlines()


@pytest.fixture
def two_stores(keeper):
    keeper.sell({"reference": "A", "store": "抖店"}, {"reference": "B", "store": "淘宝店"})
    give(keeper, "订单号,快递单号", store=1)
    give(keeper, "运单号,订单编号", store=2)
    keeper.ship(keeper.task("A"), FIRST)
    keeper.ship(keeper.task("B"), SECOND)
    return keeper


def test_each_store_has_its_own_template_and_file(two_stores):
    keeper = two_stores
    with keeper.shop.unchanged():
        assert keeper.owner.post("/orders/shipments").status_code == 422
        assert keeper.owner.post("/orders/shipments/template/remove").status_code == 422
    cards = html(keeper.owner.get("/orders?tab=ship")).select(".filing [name=store]")
    for each in reversed(cards):
        assert keeper.owner.post("/orders/shipments", {"store": each["value"]}).status_code == 302
    assert file(keeper, 1) == ["运单号,订单编号", f"{SECOND},B"]
    assert file(keeper, 2) == ["订单号,快递单号", f"A,{FIRST}"]
    name = keeper.owner.get("/orders/shipments/2").headers["Content-Disposition"]
    assert name.isascii()
    assert "shipments-%E6%8A%96%E5%BA%97-2026-08-04-2.csv" in name
    earlier = words(html(keeper.owner.get("/orders/shipments?store=2")).table)
    assert ("File 1" in earlier, "File 2" in earlier) == (True, False)
    keeper.check()


def test_the_command_must_name_one_of_several_stores(two_stores, tmp_path):
    def run(*options):
        options = (tmp_path / "out.csv", "--as", "owner", *options)
        return two_stores.shop.command("order", "shipments", *options)

    with two_stores.shop.unchanged():
        for options in ((), ("--store", "别家")):
            refused = run(*options)
            assert refused.exit_code != 0
            assert "抖店, 淘宝店" in refused.output
    assert run("--store", "淘宝店").exit_code == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split()[1:] == [f"{SECOND},B"]
    assert run("--again", "1").exit_code == 0
    assert run("--again", "1", "--store", "抖店").exit_code != 0


@pytest.fixture
def lines(keeper):
    keeper.sell({"line": "A-1"}, {"line": "A-2", "title": "裙子", "quantity": 2}, reference="A")
    return keeper.tasks("A")


@pytest.mark.parametrize(
    ("headings", "rows"),
    [
        ("订单号,快递单号,发货数量", [f"A,{FIRST},3"]),
        ("订单号,子订单号,快递单号", [f"A,A-1,{FIRST}", f"A,A-2,{FIRST}"]),
    ],
)
def test_a_parcel_has_a_row_for_each_line_that_can_be_told_apart(keeper, lines, headings, rows):
    give(keeper, headings)
    for task in lines:
        keeper.ship(task, FIRST)
    made = keeper.owner.post("/orders/shipments", follow=True)
    assert f"Parcels in it: {len(rows)}." in made.text
    assert file(keeper, 1)[1:] == rows
    keeper.check()


def test_a_row_that_an_earlier_file_had_is_not_sent_again(keeper, lines):
    give(keeper, "订单号,快递单号")
    for task in lines:
        keeper.ship(task, FIRST)
        made = keeper.owner.post("/orders/shipments", follow=True)
    assert "An earlier file has these parcels already" in made.text
    assert "No parcel is waiting" in made.text
    assert file(keeper, 1)[1:] == [f"A,{FIRST}"]
    assert keeper.owner.get("/orders/shipments/2").status_code == 404
    keeper.check()
