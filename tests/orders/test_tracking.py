"""Tracking numbers and carriers, as lists and people write them."""

import pytest

from models.errors import Invalid
from models.orders import carriers, tracking


@pytest.mark.parametrize(
    ("carrier", "typed", "expected"),
    [
        ("顺丰", " sf 1234 5678 ", [("顺丰", "SF12345678")]),
        ("", "'0012345678", [("", "0012345678")]),
        ("中通", "7512345678，7512345679", [("中通", "7512345678"), ("中通", "7512345679")]),
        ("中通;圆通", "7512345678 YT12345678", [("中通", "7512345678"), ("圆通", "YT12345678")]),
        ("", "圆通速递：YT123", [("圆通速递", "YT123")]),
        ("韵达", "No:4312", [("韵达", "4312")]),
        ("-", "暂无", []),
        ("不需要物流", "不需要物流", []),
        ("顺丰", "SF1234567890124:1234", [("顺丰", "SF1234567890124")]),
        ("", "顺丰速运：SF1234567890124-1234", [("顺丰速运", "SF1234567890124")]),
        ("", "JT5400000000001", [("极兔速递", "JT5400000000001")]),
        ("", "465000000000001", [("", "465000000000001")]),
    ],
)
def test_tracking_numbers_are_read_as_text(carrier, typed, expected):
    assert tracking.parse({"carrier": carrier, "tracking_number": typed}, needed=False) == expected


@pytest.mark.parametrize("typed", ["7.51235E+13", "已发货", "=1+1", ""])
def test_what_is_no_tracking_number_is_refused(typed):
    with pytest.raises(Invalid):
        tracking.parse({"tracking_number": typed})


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("78800000000001", ("", "78800000000001")),
        ("中通快递: 78800000000001 复制", ("中通快递", "78800000000001")),
        ("中通快运78800000000001", ("中通快运", "78800000000001")),
        ("yt7500000000002", ("圆通速递", "YT7500000000002")),
        ("SF1234567890124:1234", ("顺丰速运", "SF1234567890124")),
        ("ZTO 78800000000001", ("中通快递", "78800000000001")),
        ("申通 转 韵达 465000000000001", ("", "465000000000001")),
        (
            "韵达快递 465000000000001\n订单编号：260804-123456789012345\n快递员 13800000000",
            ("韵达快递", "465000000000001"),
        ),
        ("4257000000000000128 申通 运单号：773000000000003", ("申通快递", "773000000000003")),
    ],
)
def test_a_parcel_is_picked_out_of_pasted_text(pasted, expected):
    assert tracking.picked_from(pasted) == expected


@pytest.mark.parametrize(
    "pasted",
    ["", "260804-123456789012345", "订单号 4257000000000000128", "78800000000001 78800000000002"],
)
def test_text_without_one_sure_number_is_refused(pasted):
    with pytest.raises(Invalid):
        tracking.picked_from(pasted)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("中通快递(ZTO)", "中通快递"),
        ("ZTO", "中通快递"),
        ("邮政国内小包", "邮政快递包裹"),
        ("J&T Express", "极兔速递"),
        ("顺丰", "顺丰速运"),
        ("丰网", "丰网速运"),
        ("韵达", None),
    ],
)
def test_a_carrier_is_found_under_any_of_its_names(ours, theirs):
    listed = "中通快运 中通快递 邮政快递包裹 极兔速递 顺丰标快 顺丰速运 丰网速运 韵达快运"
    assert carriers.among(ours, listed.split()) == theirs
