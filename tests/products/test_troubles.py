"""What a buyer finds wrong with goods stops just the tasks that it is about."""

import pytest

from models.maintenance import checking
from tests.support.selling import change_source, every, export_of, form_of, give_sources, sale
from tests.support.shop import html, words

XINJIANG, TIBET = "新疆乌鲁木齐市示例路1号", "西藏拉萨市示例路1号"


@pytest.fixture
def sell(importer, clerk, admin, device):
    """Authorizes sales of one product, with a cap of ¥16 for one."""

    def authorize(*changes):
        importer.accepts(export_of(*(sale(n, **each) for n, each in enumerate(changes, 1))))
        give_sources(clerk, unit_price_cap="16")
        for task in every():
            assert admin.start([task]).status_code == 200

    yield authorize
    assert checking.faults() == []


def report(device, trouble, **seen):
    answer = device.report(device.claim().json, "failed", reason="no", trouble=trouble, **seen)
    assert answer.status_code == 200


def stopped():
    return [bool(task.trouble) for task in every()]


def test_sold_out_is_about_a_variant_and_each_comes_back_by_itself(sell, clerk, device):
    sell({}, {"variant": "黑色;L"}, {}, {"variant": "黑色;L"}, {"variant": "白色;M"})
    report(device, "sold_out")
    assert [task.status for task in every()] == ["DRAFT", "PENDING", "DRAFT", "PENDING", "PENDING"]
    report(device, "sold_out")
    form = html(clerk.get("/products")).select("tr:-soup-contains('黑色 L') form")[-1]
    back = {each["name"]: each["value"] for each in form.select("[name=trouble], [name=goods]")}
    clerk.post("/products/back", back)
    assert stopped() == [True, False, True, False, False]


def test_delisted_is_about_the_goods(sell, device):
    sell({}, {"variant": "白色;L"})
    report(device, "delisted")
    assert stopped() == [True, True]


def test_too_dear_stops_a_province_and_then_all_once_a_second_reports_it(sell, device):
    sell({"street": XINJIANG}, {"street": TIBET}, {"street": XINJIANG}, {})
    report(device, "price_too_high", total_price="30.00")
    assert stopped() == [True, False, True, False]
    report(device, "price_too_high", total_price="30.00")
    assert stopped() == [True] * 4


@pytest.mark.parametrize(
    ("button", "caps", "held"),
    [({}, [6800, 1600], [False, True]), ({"of_source": ""}, [6800, 1700], [False, False])],
)
def test_one_step_raises_the_tasks_cap_or_the_sources(sell, clerk, device, button, caps, held):
    sell({"quantity": 4}, {})
    report(device, "price_too_high", total_price="68.00")
    page = clerk.get("/products")
    assert "¥68.00 for 4, against a cap of ¥64.00 · 浙江 T000001" in words(html(page))
    clerk.post("/products/raise-cap", form_of(page, "/products/raise-cap") | button)
    assert [task.total_price_cap for task in every()] == caps
    assert [task.blocked for task in every()] == held


def test_a_cap_that_is_still_too_low_frees_nothing(sell, clerk, device):
    sell({"street": XINJIANG}, {"street": XINJIANG, "quantity": 3})
    report(device, "price_too_high", total_price="30.00")
    change_source(clerk, {"unit_price_cap@1": "17"})
    assert stopped() == [True, True]
    change_source(clerk, {"extra_shipping@1": "新疆 13"})
    assert stopped() == [False, False]
