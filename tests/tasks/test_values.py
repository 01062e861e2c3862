from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import money, text
from models.errors import Invalid
from models.tasks import fields, goods

amounts = st.integers(1, money.MOST)
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def refusal(rule, typed):
    with pytest.raises(Invalid) as raised:
        rule(typed)
    return raised.value.code


@given(amounts, st.sampled_from(["{}", "¥{}", "￥ {}", " {}元 ", "{} RMB"]), st.booleans())
def test_an_amount_survives_the_ways_people_write_it(fen, dress, wide):
    for plain in (money.show(fen), f"{Decimal(fen) / 100:,f}"):
        assert money.parse(dress.format(plain.translate(FULL_WIDTH) if wide else plain)) == fen


@given(st.lists(amounts, max_size=100))
def test_sums_are_exact(caps):
    assert Decimal(money.show(sum(caps))) == sum(Decimal(money.show(cap)) for cap in caps)


@given(st.text("0123456789.,-+eE_ ¥²①", max_size=12))
def test_whatever_is_accepted_means_what_it_says(typed):
    try:
        fen = money.parse(typed)
    except Invalid:
        return
    digits = typed.replace(",", "").replace("¥", "").strip()
    assert fen == (Decimal(digits) * 100 if digits else None)


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("too_many_decimals", "1.005|1.000"),
        ("not_positive", "0|0.00|-1|¥-5"),
        ("not_an_amount", "1e3|NaN|1,5|12,34.5|1.299,5|1 299|1_0|$5|²|0,100|.|5-6"),
        ("number_too_large", "100000000"),
    ],
)
def test_ambiguous_or_inexact_amounts_are_refused(code, typed):
    assert {refusal(money.parse, each) for each in typed.split("|")} == {code}


def test_quantities_are_whole_and_positive():
    assert {fields.quantity(typed) for typed in ("2", " ２ ", "2件", "2.0", "×2")} == {2}
    refused = [
        refusal(fields.quantity, typed) for typed in ("0", "-1", "1.5", "1.000", "1e3", "1 2")
    ]
    assert refused == ["not_positive"] * 2 + ["not_a_quantity"] * 4


@pytest.mark.parametrize(
    "pasted",
    [
        " ７２４８５１３０６４１７\u200b",
        "https://mobile.yangkeduo.com/goods.html?goods_id=724851306417&refer_goods_id=1",
        "mobile.pinduoduo.com/goods2.html?_wv=1&goods_id=724851306417#x",
        "http://yangkeduo.com/order_checkout.html?sku_id=5&goods_id=724851306417",
        "https://mobile.yangkeduo.com/login.html?from=https%3A%2F%2Fx%2F%3Fgoods_id%3D724851306417",
        "pinduoduo://com.xunmeng.pinduoduo/goods.html?goods_id=724851306417",
        "【拼多多】https://mobile.yangkeduo.com/goods1.html?goods_id=724851306417，点击打开",
    ],
)
def test_a_goods_id_is_found_in_what_people_paste(pasted):
    assert goods.parse(pasted)[:2] == ("724851306417", "")


@pytest.mark.parametrize(
    ("pasted", "kept", "is_linked"),
    [
        ("p.pinduoduo.com/Ab3dE6gH", "https://p.pinduoduo.com/Ab3dE6gH", True),
        ("看 https://p.pinduoduo.com/Ab3dE6gH?sc=1。好", "https://p.pinduoduo.com/Ab3dE6gH", True),
        ("http://yangkeduo.com/g.html?a=1&ps=Ab3&b=2", "http://yangkeduo.com/g.html?ps=Ab3", True),
        ("https://yangkeduo.com.example/x", "https://yangkeduo.com.example/x", False),
        ("https://yangkeduo.com@example.com/", "https://yangkeduo.com@example.com/", False),
        ("javascript://yangkeduo.com/%0Ax", "javascript://yangkeduo.com/%0Ax", False),
    ],
)  # fmt: skip
def test_a_link_with_no_id_is_kept_but_linked_only_on_the_marketplace(pasted, kept, is_linked):
    assert goods.parse(pasted)[:2] == ("", kept)
    assert goods.product_page("", kept) == (kept if is_linked else None)


@pytest.mark.parametrize(
    ("pasted", "found"),
    [
        ("https://detail.1688.com/offer/650000000002.html?spm=a26", ("650000000002", "", "1688")),
        ("m.1688.com/offer/650000000002.html", ("650000000002", "", "1688")),
        ("https://detail.m.1688.com/page/index.html?a=1&offerId=65", ("65", "", "1688")),
        ("复制 https://qr.1688.com/s/Ab3d?x=1 CZ1", ("", "https://qr.1688.com/s/Ab3d", "1688")),
        ("https://item.taobao.com/item.htm?spm=a1&id=65&skuId=4", ("65", "", "taobao")),
        ("https://detail.tmall.com/item.htm?id=650000000003", ("650000000003", "", "taobao")),
        ("【淘宝】https://e.tb.cn/h.Ab3?tk=x9 「衬衫」", ("", "https://e.tb.cn/h.Ab3", "taobao")),
        ("https://taobao.com/shop?id=5", ("", "https://taobao.com/shop?id=5", "taobao")),
        ("#小程序://拼多多/Ab3dE6gH", ("", "#小程序://拼多多/Ab3dE6gH", "")),
    ],
)  # fmt: skip
def test_a_link_says_its_marketplace(pasted, found):
    assert goods.parse(pasted) == found
    draft = fields.parse_draft({"goods": pasted})
    assert fields.parse_draft(draft.as_typed()) == draft


def test_a_bare_number_stays_on_the_marketplace_of_the_goods_that_it_is_typed_over():
    for before, marketplace in (
        ("https://e.tb.cn/h.Ab3", "taobao"),
        ("1688.com/offer/5.html", "1688"),
        ("712345678901", "pinduoduo"),
    ):
        typed = fields.parse_draft({"goods": before}).as_typed() | {"goods": "650000000003"}
        assert fields.parse_draft(typed).marketplace == marketplace


def test_goods_that_are_unclear_are_refused():
    assert refusal(goods.parse, "9.72485E+11") == "rounded_by_spreadsheet"
    assert refusal(goods.parse, "a?goods_id=1 b?goods_id=2") == "several_goods"
    for typed in ("1" * 21, "123 456", "x?goods_id=12ab", "javascript:alert(1)", "连衣裙"):
        assert refusal(goods.parse, typed) == "not_goods"


def test_text_is_tidied_but_never_garbled():
    assert text.line(" a\u3000 b\u202e\n", 3) == "a b"
    assert text.lines("a  b\r\nc\n", 9) == "a b\nc"
    assert [fields.variant(typed) for typed in ("None", "３８", "黑（绒）")] == [
        "无",
        "38",
        "黑（绒）",
    ]
    for typed in ("a\0", "\ud800", "\ufffd"):
        assert refusal(fields.RULES["title"], typed) == "unreadable_character"


@given(
    st.fixed_dictionaries(
        {name: st.text(max_size=20) for name in ("title", "color", "reference", "note")}
    )
)
def test_a_stored_draft_parses_back_to_itself(typed):
    try:
        draft = fields.parse_draft(typed | {"goods": "1"})
    except Invalid:
        return
    assert fields.parse_draft(draft.as_typed()) == draft
