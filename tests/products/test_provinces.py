"""An address's province is found, whatever else in it is named after one."""

import pytest

from models import provinces


@pytest.mark.parametrize(
    ("ship_to", "province"),
    [
        ("测试甲 13800000001 浙江省杭州市示例路1号", "浙江"),
        ("王** 138****0000 新疆维吾尔自治区乌鲁木齐市***", "新疆"),
        ("王**，138****0000，西藏 拉萨市 ***", "西藏"),
        ("测试甲13800000001中国内蒙古包头市示例路1号", "内蒙古"),
        ("测试甲上海市黄浦区西藏中路1号", "上海"),
        ("李海南 13800000001 天津 河北区 示例路1号", "天津"),
        ("海南 13800000001 青海省海南藏族自治州", "青海"),
        ("广东深圳市福田区湖南省驻深办事处", "广东"),
        ("吉林省吉林市示例路1号", "吉林"),
        ("南京市 北京东路1号", ""),
        ("1 Example Road, London", ""),
        ("", ""),
    ],
)
def test_the_province_of_an_address(ship_to, province):
    assert provinces.of(ship_to) == province
