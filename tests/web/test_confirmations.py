"""A page confirms only what happened, and a cancel can be undone."""

import io

from models.sheets import limits
from tests.support.shop import html, key, listed, tick, words


def banners(response):
    return [
        (each["class"][1], words(each))
        for each in html(response).select("main .banner:not([hidden])")
    ]


def start(admin, chosen, start_key=None, **fields):
    form = {"key": None, "start_key": start_key or key(), "task": [tick(t) for t in chosen]}
    return admin.post("/tasks/start-purchases", form | fields, follow=True)


def test_revoking_on_an_outdated_page_says_that_the_task_is_still_authorized(shop, admin):
    [task] = admin.authorized()
    admin.post("/batches/1/revoke", follow=True)
    admin.start([shop.reread(task)])

    page = admin.post("/batches/1/revoke", {"task_id": task.task_id}, follow=True)

    assert banners(page) == [
        ("warning", "Nothing was revoked: that had already ended."),
        ("warning", f"Still authorized, by a later batch: {task.task_id}"),
    ]
    assert html(page).select_one("form[action='/batches/2/revoke']")


def test_a_replayed_start_says_how_its_batch_stands_now(shop, admin):
    made, start_key = shop.drafts(2), key()
    assert "Buyers may create" in start(admin, made, start_key).text

    admin.post("/batches/1/revoke", {"task_id": made[0].task_id}, follow=True)
    [(tone, said)] = banners(start(admin, made, start_key))
    assert (tone, "Revoked 1" in said, "Left to buy" in said) == ("warning", True, True)

    admin.post("/batches/1/revoke", follow=True)
    [(_, said)] = banners(start(admin, made, start_key))
    assert "Revoked 2 Nothing of it is left to buy." in said


def test_authorizing_the_last_page_shows_the_drafts_that_are_left(shop, admin):
    oldest, *others = shop.drafts(3)
    page = start(admin, [oldest], view=f"status=DRAFT&before={others[0].id}")
    assert sorted(listed(page)) == [task.task_id for task in others]


def test_an_admin_is_told_who_can_raise_the_budget(shop, owner, admin):
    owner.post("/budget", {"daily_budget": "1"})
    assert "Only an owner can raise it." in start(admin, shop.drafts(1)).text


def test_the_size_limit_is_the_one_that_the_page_gives(clerk):
    too_large = {"file": (io.BytesIO(b"x" * (limits.FILE_BYTES + 2**21)), "big.csv")}
    assert "larger than 20 MiB" in clerk.post("/imports", too_large).text


def test_a_file_that_is_gone_is_not_said_to_be_discarded(clerk):
    preview = clerk.post("/imports", {"cells": "商品名称\t数量\n纸袋\t7"}).location
    tones = [banners(clerk.post(f"{preview}/discard", follow=True))[0][0] for _ in range(2)]
    assert tones == ["success", "warning"]


def cancel(clerk, chosen):
    page = html(clerk.post("/drafts/cancel", {"task": [tick(t) for t in chosen]}, follow=True))
    undo = page.select_one(".undo form")
    return undo["action"], {"task": [each["value"] for each in undo.select("[name=task]")]}


def test_canceled_drafts_come_back_with_undo(shop, clerk):
    made = shop.drafts(2)
    page = clerk.post(*cancel(clerk, made), follow=True)
    assert banners(page) == [("success", "Drafts brought back: 2.")]
    assert sorted(listed(page)) == [task.task_id for task in made]


def test_undo_never_makes_a_second_task_for_one_sale(shop, clerk):
    first, other = shop.draft(reference="SO-1"), shop.draft(reference="SO-2")
    undo = cancel(clerk, [first, other])
    second = shop.draft(reference="SO-1")

    with shop.unchanged():
        for refused in (
            clerk.post(*undo),
            clerk.post(f"/tasks/{first.task_id}/restore", {"version": 2}),
        ):
            assert second.task_id in words(html(refused).select_one("#refusal"))
    clerk.post(f"/tasks/{other.task_id}/restore", {"version": 2})
    assert shop.reread(other).status == "DRAFT"


def test_a_row_that_a_refusal_names_is_marked(shop, admin):
    kept, edited = shop.drafts(2)
    stale = [kept, edited._replace(version=2)]
    for page in (
        start(admin, stale),
        admin.post("/drafts/cancel", {"task": list(map(tick, stale))}),
    ):
        assert [row["data-task-id"] for row in html(page).select("tr.refused")] == [edited.task_id]


def test_the_first_page_of_drafts_has_no_cursor(shop, clerk):
    page = html(clerk.get("/drafts", {"before": shop.drafts(2)[1].id, "show": "all"}))
    assert page.select_one(".pager a")["href"] == "/drafts?show=all"


def test_chinese_has_one_word_for_canceling(shop, clerk):
    task = shop.draft()
    for url in ("/drafts", f"/tasks/{task.task_id}"):
        page = clerk.get(url, headers={"Accept-Language": "zh"}).text
        assert ("取消" in page, "作废" in page) == (True, False)
