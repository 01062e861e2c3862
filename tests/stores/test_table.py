"""The table shows what the decision needs."""

from tests.support.shop import html, tick, words


def row(browser, task):
    return html(browser.get("/tasks")).select_one(f"[data-task-id={task.task_id}]")


def figures(keeper, task):
    return [words(cell) for cell in row(keeper.owner, task).select(".sold, .margin, .left")]


def bar(keeper, *some):
    form, headers = {"task": [tick(t) for t in some]}, {"HX-Request-Type": "partial"}
    page = keeper.owner.post("/selection", form, headers=headers | {"HX-Request": "true"})
    return [words(each) for each in html(page).select("#expected-margin")]


def test_a_row_has_the_amount_the_margin_the_time_left_and_the_note(keeper):
    keeper.set(fee_percent="5")
    keeper.sell("A", note="<b>请轻放</b>", ship_by="2026-08-04 06:30")
    keeper.sell("B", sale_amount="50")
    first, second, restocking = keeper.task("A"), keeper.task("B"), keeper.shop.draft()
    assert figures(keeper, first) == ["100.00", "35.00", "2 h late"]
    assert figures(keeper, second) == ["50.00", "-12.50", "2 days left"]
    assert figures(keeper, restocking) == ["", "", ""]
    assert "<b>请轻放</b>" in words(row(keeper.owner, first))
    assert "请轻放" not in words(row(keeper.shop.person("viewer"), first))
    assert bar(keeper, first, second) == ["Expected margin: ¥22.50."]
    assert bar(keeper, first, restocking) == ["Expected margin: ¥35.00 (1 unknown)."]
    assert bar(keeper, restocking) == []
    keeper.buy(first, "40")
    assert figures(keeper, first) == ["100.00", "55.00", ""]


def test_a_sets_amount_counts_once(keeper):
    products = "title,part,goods,color,size,unit_price_cap\n套装,上衣,711111111111,黑,M,30\n"
    products += "套装,裤子,722222222222,黑,M,20"
    done = keeper.shop.command("product", "import", "-", "--as", "owner", input=products)
    assert done.exit_code == 0, done.output
    keeper.sell("A", title="套装", goods="", color="", size="", total_price_cap="")
    top, trousers = keeper.tasks("A")
    assert (
        figures(keeper, top)[:2] == figures(keeper, trousers)[:2] == ["100.00 whole set", "50.00"]
    )
    assert bar(keeper, top, trousers) == ["Expected margin: ¥50.00."]


def test_a_reshipment_earns_nothing(keeper):
    keeper.sell("A")
    keeper.buy(first := keeper.task("A"))
    sent = keeper.owner.post(f"/tasks/{first.task_id}/again", {"round": 0, "quantity": 1})
    assert sent.status_code == 302
    assert figures(keeper, keeper.task("A")) == ["", "-60.00", ""]
    assert bar(keeper, keeper.task("A")) == ["Expected margin: ¥-60.00."]


def test_a_draft_that_cannot_be_ticked_has_a_name_and_its_obstacles_apart(keeper):
    keeper.sell("A", color="", size="", total_price_cap="", ship_to="测** 138****0001 浙江省***")
    shown = row(keeper.owner, keeper.task("A"))
    box = shown.select_one("[disabled]")
    assert box["aria-label"] == "衬衫, which cannot be authorized yet"
    assert len(shown.select(f"#{box['aria-describedby']} > span")) == 2
