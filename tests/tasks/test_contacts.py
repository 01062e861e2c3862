import pytest

from models import addresses, database
from tests.support.shop import COMPLETE, html, listed

PHONE, NAME = "13800138000", "王小明"
ADDRESS = f"{NAME} {PHONE}\n浙江省杭州市西湖区文三路 90 号"


def found(person, keyword, **filters):
    return listed(person.get("/tasks", {"keyword": keyword, **filters}))


@pytest.mark.parametrize(
    ("address", "contacts"),
    [
        (ADDRESS, [PHONE, NAME]),
        ("王小明，138-0013-8000，浙江省 杭州市 西湖区 文三路90号", [PHONE, NAME]),
        ("收货人：王小明 电话：+86 138 0013 8000 收货地址：北京市朝阳区", [PHONE, NAME]),
        ("王小明8613800138000浙江省杭州市西湖区", [PHONE, NAME]),
        ("杭州市文三路90号 王小明（收） (0571) 88886666", ["057188886666", NAME]),
        ("王小明[1234] 17012345678-1234", ["17012345678", NAME]),
        ("阿卜杜拉·买买提江 １３８００１３８０００", [PHONE, "阿卜杜拉·买买提江"]),
        ("John Smith, +1 (415) 555-0100", ["14155550100", "john smith"]),
        ("张道 138****8000", ["张道"]),
        ("", []),
    ],
)
def test_phones_and_names_are_picked_out_of_any_layout(address, contacts):
    assert addresses.contacts(address) == contacts


def test_only_a_whole_phone_number_or_recipient_finds_a_task(shop, clerk):
    ours, namesake = (shop.draft(ship_to=to).task_id for to in (ADDRESS, f"{NAME} 13900139000"))
    for keyword in (PHONE, "+86 138-0013-8000", f"{NAME} {PHONE}", ADDRESS):
        assert found(clerk, keyword) == [ours], keyword
    assert found(clerk, NAME) == [namesake, ours]
    for keyword in (PHONE[:-1], PHONE[-4:], "王小", "文三路", f"李雷 {PHONE}"):
        assert found(clerk, keyword) == [], keyword
    assert found(clerk, PHONE, status="PAID") == []


def test_viewers_and_other_projects_find_nothing(shop):
    shop.draft(ship_to=ADDRESS)
    shop.command("project", "add", "other")
    for person in (shop.person("viewer"), shop.person("owner", "outsider", "other")):
        assert found(person, PHONE) == found(person, NAME) == []


def test_matches_by_recipient_and_by_title_are_paged_and_counted_together(shop, clerk):
    kinds = [{"ship_to": NAME}, {"title": NAME}, {"ship_to": NAME, "title": NAME}, {}]
    made = [shop.draft(**kind).task_id if kind else shop.draft() and None for kind in kinds * 20]
    expected = list(filter(None, made))[::-1]
    first = clerk.get("/tasks", {"keyword": NAME})
    second = clerk.get(html(first).select_one("[rel=next]")["href"])
    assert listed(first) + listed(second) == expected
    assert listed(clerk.get(html(second).select_one("[rel=prev]")["href"])) == listed(first)
    assert "Showing 50 of 60" in first.text


def test_erasing_reaches_the_index(shop, owner):
    task = shop.draft(ship_to=ADDRESS, reference="SO-1")
    owner.post(f"/tasks/{task.task_id}/cancel", {"version": 1})
    assert found(owner, PHONE) == [task.task_id]
    assert shop.command("erase", "--reference", "SO-1", input="y\n").exit_code == 0
    assert found(owner, PHONE) == found(owner, NAME) == []
    assert PHONE not in str(shop.contents())


def test_the_index_follows_an_edit_and_keeps_nothing_of_a_removed_address(shop, clerk):
    task = shop.draft(ship_to=ADDRESS)
    clerk.post(f"/tasks/{task.task_id}/edit", COMPLETE | {"ship_to": "李雷", "version": 1})
    assert (found(clerk, PHONE), found(clerk, "李雷")) == ([], [task.task_id])
    clerk.post(f"/tasks/{task.task_id}/edit", COMPLETE | {"ship_to": "", "version": 2})
    assert database.rows("SELECT * FROM task_contact") == []


@pytest.mark.parametrize(
    "damage", ["DELETE FROM task_contact", "UPDATE task_contact SET contact = contact || '1'"]
)
def test_check_finds_and_repairs_an_index_that_is_out_of_step(shop, damage):
    shop.draft(ship_to=ADDRESS)
    database.execute(damage)
    assert shop.command("check").exit_code == 1
    shop.command("check", "--repair")
    assert shop.command("check").exit_code == 0
