"""An answer does what it says, and stands until the facts change."""

import io

import pytest
from openpyxl import load_workbook

from tests.imports.samples import Preview, text
from tests.support.selling import every, form_of, sale, stopped
from tests.support.shop import html, words

SHOES = {"title": "帆布鞋", "listing": "", "variant": "白色;38"}


def variants(trade):
    trade.source()
    return sorted((each.color, each.size, each.quantity) for each in trade.buy())


@pytest.mark.parametrize("step", [1, -1])
def test_two_reworded_lines_of_one_order_are_paired_one_to_one(trade, step):
    trade.hear(sale(variant="藏青;M"), sale(variant="米白;L", quantity=2))
    trade.source()
    reworded = (sale(variant="藏青色;M码"), sale(variant="米白色;L码", quantity=2))[::step]
    trade.hear(*reworded)
    assert variants(trade) == []
    earlier = [words(each.select_one("[data-earlier]")) for each in trade.questions()]
    assert earlier == ["棉衬衫 藏青;M × 1", "棉衬衫 米白;L × 2"][::step]
    trade.answer("same")
    trade.answer("same")
    trade.hear(*reworded)
    assert (trade.asked(), variants(trade)) == ([], [("米白色", "L码", 2), ("藏青色", "M码", 1)])


def test_an_admin_chooses_the_line_and_it_takes_on_the_variant(trade):
    trade.hear(sale(variant="黑色;M"), sale(variant="白色;L"))
    trade.source()
    trade.hear(sale(variant="黑色;XL"))
    options = {words(each): each["value"] for each in trade.questions()[0].select("option")}
    trade.answer("same", options["棉衬衫 白色;L × 1"])
    trade.hear(sale(variant="黑色;M"), sale(variant="黑色;XL"))
    assert (trade.asked(), variants(trade)) == ([], [("黑色", "M", 1), ("黑色", "XL", 1)])


@pytest.mark.parametrize(("answer", "sizes"), [("same", ["L"]), ("another", ["L", "M"])])
def test_a_row_in_other_words_stops_both_until_it_is_answered(trade, answer, sizes):
    trade.take(first := trade.export(sale()))
    trade.source()
    trade.authorize()
    trade.take(second := trade.export(sale(variant="黑色;L")))
    assert (trade.asked(), variants(trade)) == (["maybe_same"], [])
    trade.answer(answer)
    trade.take(first, second)
    assert (trade.asked(), [size for _, size, _ in variants(trade)]) == ([], sizes)


def test_the_same_after_the_order_shows_the_change_and_buys_nothing(trade):
    trade.hear(sale())
    variants(trade)
    trade.hear(sale(variant="黑色;L"))
    trade.answer("same")
    assert (trade.asked(), variants(trade)) == (["changed_after_order"], [])


def test_a_variant_that_changes_back_after_the_same_is_the_one_bought(trade):
    trade.hear(sale())
    trade.source()
    trade.hear(sale(variant="白色;M"))
    trade.answer("same")
    trade.hear(sale())
    assert (trade.asked(), variants(trade)) == ([], [("黑色", "M", 1)])


@pytest.mark.parametrize(("answer", "bought"), [("buy", 1), ("canceled", 0)])
def test_an_answer_about_a_refund_outlasts_the_next_import(trade, answer, bought):
    trade.hear(sale())
    trade.source()
    trade.hear(sale(after="退款中"))
    trade.answer(answer)
    trade.hear(sale(after="退款中"))
    assert (trade.asked(), len(trade.buy())) == ([], bought)


def test_to_be_bought_ends_when_the_platform_closes_the_sale(trade):
    trade.hear(sale(after="退款中"))
    trade.answer("buy")
    trade.source()
    trade.hear(sale(status="已关闭", after="退款成功"))
    assert (trade.buy(), [task.status for task in every()]) == ([], ["CANCELED"])


@pytest.mark.parametrize(("answer", "bought"), [("buy", 2), ("canceled", 0)])
def test_so_does_an_answer_about_a_refund_that_names_no_line(trade, answer, bought):
    trade.hear(sale(), sale(variant="黑色;L"))
    trade.source()
    header = ["订单编号", "宝贝标题", "宝贝总数量", "订单状态"]
    trade.take(refunds := text([header, [sale()["reference"], "棉衬衫", 1, "退款成功"]]))
    assert (trade.asked(), trade.buy()) == (["maybe_canceled"] * 2, [])
    trade.answer(answer)
    trade.answer(answer)
    trade.take(refunds)
    assert (trade.asked(), len(trade.buy())) == ([], bought)


def test_an_answer_is_refused_from_a_clerk_or_once_its_question_has_changed(trade):
    older, oldest = (trade.export(sale(line="1", quantity=n)) for n in (2, 3))
    trade.hear(sale(line="1"))
    trade.take(older)
    form = form_of(trade.admin.get("/alerts"), "/alerts") | {"answer": "take"}
    with trade.shop.unchanged():
        own = {"csrf_token": trade.clerk.csrf_token}
        assert trade.clerk.post("/alerts", form | own).status_code == 403
        assert trade.admin.post("/alerts", form | {"answer": "same"}).status_code == 409
    trade.take(oldest)
    with trade.shop.unchanged():
        assert trade.admin.post("/alerts", form).status_code == 409


def test_one_answer_serves_all_the_questions_of_a_kind(trade):
    trade.hear(*(sale(n, after="退款中") for n in range(3)))
    inputs = html(trade.admin.get("/alerts")).select(".for-all [name=alert]")
    trade.admin.post("/alerts", {"alert": [each["value"] for each in inputs], "answer": "buy"})
    assert (trade.asked(), len(variants(trade))) == ([], 3)


def line(reference="", quantity=1, size="M"):
    return [reference, "衬衫", "712345678901", "黑", size, quantity, 30]


HEADER = ["订单号", "商品名称", "商品ID", "颜色", "尺码", "数量", "最高总额"]


@pytest.mark.parametrize(("reference", "size"), [("A1", "L"), ("", "L"), ("", "M")])
def test_a_row_that_was_left_out_and_mended_is_bought_beside_its_neighbour(trade, reference, size):
    preview = Preview.of(trade.clerk, text([HEADER, line(reference), line(reference, "两", size)]))
    assert preview.confirm(follow=False, skip_invalid="on").status_code == 302
    book = load_workbook(io.BytesIO(trade.clerk.get("/imports/1/errors").data))
    [cell] = [cell for row in book.active for cell in row if cell.value == "两"]
    cell.value = 1
    book.save(mended := io.BytesIO())
    trade.take(mended.getvalue(), mended.getvalue())
    assert (trade.asked(), [each.size for each in trade.buy()]) == ([], ["M", size])


def test_a_list_with_no_references_buys_the_same_again_on_a_new_date(trade):
    def listed(*days):
        return text([[*HEADER[1:], "下单时间"], *([*line()[1:], day] for day in days)])

    trade.take(listed("2024-01-01"), listed("2024-01-08"), listed("2024-01-01", "2024-01-08"))
    assert (trade.asked(), len(trade.buy())) == ([], 2)


def test_a_draft_that_waits_here_waits_where_our_export_is_imported(new_shop, time_machine):
    here = new_shop()
    here.draft(reference="SO-1")
    here.draft(reference="SO-1", title="长裙")
    exported = here.command("export").stdout_bytes
    time_machine.advance(3600)
    elsewhere = new_shop().person("admin")
    Preview.of(elsewhere, exported).confirm()
    assert [task.title for task in every() if task.task_id in stopped()] == ["长裙"]
    assert "an export in which it was held" in words(html(elsewhere.get("/alerts")))
