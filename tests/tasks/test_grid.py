import json

import pytest

from models import database
from models.access.actors import command_line
from models.sales import drafts, grid, short_links
from models.tasks import tasks
from tests.support.shop import COMPLETE, html, insert, key, listed, tick, words

LINK = "https://p.pinduoduo.com/Ab3dE6gH"


def form_on(page):
    """What a browser would send, with nothing ticked."""
    form = {}
    for field in html(page).select("main form[method=post] input:not([type=checkbox])"):
        form.setdefault(field["name"], []).append(field["value"])
    return form


def imported(count, **typed):
    return insert([typed] * count, import_number=7)


def held_draft(shop):
    """It has the reference and the goods of another, under a title of its own."""
    shop.draft(reference="SO-1")
    return shop.draft(reference="SO-1", title="长裙")


def test_shared_values_fill_only_blanks_but_replace_caps(shop, clerk):
    blank, filled, unticked = shop.draft(size=""), shop.draft(), shop.draft(size="")
    typed = {"task": [tick(blank), tick(filled)], "size": "无", "total_price_cap": "25"}
    form = form_on(clerk.get("/drafts")) | typed
    for _resend in range(2):
        assert "Drafts changed: 2." in clerk.post("/drafts", form, follow=True).text
    found = [
        (t.size, t.total_price_cap, t.version) for t in map(shop.reread, (blank, filled, unticked))
    ]
    assert found == [("无", 2500, 2), ("M", 2500, 2), ("", 1990, 1)]
    assert listed(clerk.get("/drafts?show=incomplete")) == [unticked.task_id]


def test_a_goods_id_for_a_short_link_reaches_every_draft_with_it(shop, clerk):
    off_the_page, other = shop.draft(goods=f"看 {LINK}?x=1"), shop.draft(goods=LINK + "2")
    *_, newest = shop.drafts(50, goods=LINK)
    clerk.post("/drafts", form_on(clerk.get("/drafts")) | {f"goods:{newest.task_id}": "123"})
    assert shop.reread(off_the_page).draft[1:3] == ("123", "")
    assert listed(clerk.get("/drafts?show=incomplete")) == [other.task_id]
    assert len(listed(clerk.get("/tasks?keyword=123&per_page=100"))) == 51


def test_one_bad_row_saves_nothing_and_keeps_what_was_typed(shop, clerk):
    a, b = (task.task_id for task in shop.drafts(2, goods=LINK, reference="SO-1"))
    form = form_on(clerk.get("/drafts"))
    for status, typed in (
        (422, {f"size:{a}": "L", f"quantity:{b}": "1.5"}),
        (409, {f"goods:{a}": "1", f"goods:{b}": "2"}),
        (409, {f"goods:{a}": "1"}),  # The two would be twins.
    ):
        with shop.unchanged():
            answer = clerk.post("/drafts", form | typed)
        assert answer.status_code == status
        assert all(form_on(answer)[name] == [value] for name, value in typed.items())


def edit(task, **values):
    drafts.edit(command_line(), key(), task.task_id, task.version, task.draft._replace(**values))


def marked(page):
    return [cell["name"] for cell in html(page).select("[aria-invalid]")]


def test_saving_through_a_conflict_keeps_a_colleagues_values(shop, clerk):
    mine, ours = shop.drafts(2)
    form = form_on(clerk.get("/drafts"))
    edit(ours, color="白色", quantity=5, total_price_cap=999)
    assert clerk.post("/drafts", form | {f"size:{mine.task_id}": "S"}).status_code == 302

    typed = {f"size:{ours.task_id}": "XL", f"quantity:{ours.task_id}": "3", "key": key()}
    with shop.unchanged():
        clash = clerk.post("/drafts", form | typed)
    assert clash.status_code == 409
    assert [words(each) for each in html(clash).select(".cell .lacks")] == [
        "Someone else has meanwhile saved: 5"
    ]
    clerk.post("/drafts", form_on(clash))
    now = shop.reread(ours)
    assert (now.color, now.size, now.quantity, now.total_price_cap) == ("白色", "XL", 3, 999)
    assert shop.reread(mine).size == "S"


def test_a_refused_save_shows_the_rows_that_were_sent(shop, admin):
    first, authorized, last = shop.drafts(3)
    form = form_on(admin.get("/drafts")) | {"task": tick(first)}
    admin.start([authorized])
    shop.drafts(grid.PAGE_SIZE)
    typed = {f"size:{task.task_id}": f"{task.id}XL" for task in (first, authorized, last)}
    refused = admin.post("/drafts", form | typed)
    assert listed(refused) == [last.task_id, authorized.task_id, first.task_id]
    assert "Not saved: 2XL" in refused.text
    assert [box["value"] for box in html(refused).select("[checked]")] == [tick(first)]
    admin.post("/drafts", form_on(refused))
    assert [shop.reread(task).size for task in (first, authorized, last)] == ["1XL", "M", "3XL"]


def test_a_cap_typed_in_a_row_wins_over_the_shared_one_and_the_page_says_so(shop, clerk):
    own, other = shop.drafts(2)
    typed = {"task": [tick(own), tick(other)], f"total_price_cap:{own.task_id}": "7"}
    form = form_on(clerk.get("/drafts")) | typed | {"total_price_cap": "25"}
    assert "typed in their own row: 1." in clerk.post("/drafts", form, follow=True).text
    assert [shop.reread(task).total_price_cap for task in (own, other)] == [700, 2500]


def test_a_twin_marks_its_cell_and_can_be_canceled_with_nothing_else_lost(shop, clerk):
    shop.draft(reference="SO-1")
    twin, other = shop.draft(reference="SO-1", size=""), shop.draft()
    typed = {f"size:{twin.task_id}": "M", f"color:{other.task_id}": "白色"}
    refused = clerk.post("/drafts", form_on(clerk.get("/drafts")) | typed)
    assert marked(refused) == [f"size:{twin.task_id}"]
    assert html(refused).select_one(f"#refusal [href='#size:{twin.task_id}']")
    done = clerk.post("/drafts/cancel", form_on(refused) | {"task": tick(twin)}, follow=True)
    assert "Drafts canceled: 1." in done.text
    assert "Drafts changed: 1." in done.text
    assert (shop.reread(twin).status, shop.reread(other).color) == ("CANCELED", "白色")


def test_a_twin_on_another_page_is_brought_onto_this_one(shop, clerk):
    shop.draft(reference="SO-1")
    twin = shop.draft(reference="SO-1", goods=LINK)
    shown = shop.draft(title="袜子", goods=LINK)
    form = form_on(clerk.get("/drafts?keyword=袜子"))
    refused = clerk.post("/drafts", form | {f"goods:{shown.task_id}": COMPLETE["goods"]})
    assert listed(refused) == [shown.task_id, twin.task_id]
    assert marked(refused) == [f"goods:{twin.task_id}"]


def test_a_goods_id_for_very_many_drafts_is_written_in_pieces(shop, clerk, monkeypatch):
    monkeypatch.setattr(short_links, "AT_ONCE", 2)
    shop.draft(reference="SO-1")
    *_, newest = shop.drafts(6, goods=LINK)
    twin = shop.draft(reference="SO-1", goods=LINK)
    form = form_on(clerk.get("/drafts")) | {f"goods:{newest.task_id}": COMPLETE["goods"]}
    done = clerk.post("/drafts", form | {"_once": None}, follow=True).text
    assert "Drafts changed: 6." in done
    assert "under Incomplete: 1." in done
    edits = database.rows("SELECT details FROM audit_event WHERE action = 'task.edited'")
    assert [json.loads(details)["count"] for (details,) in edits] == [3, 2, 1]

    later = shop.draft(goods=LINK)
    clerk.post("/drafts", form)
    assert listed(clerk.get("/drafts?show=incomplete")) == [later.task_id, twin.task_id]


def test_a_draft_completed_by_hand_offers_to_become_its_products_source(shop, clerk, importer):
    heading = "reference,sku,title,sold_variant,quantity,sale_amount"
    sold = [f"SO-{number},DRESS-M,连衣裙,黑色;M,1,59.00" for number in (1, 2)]
    importer.accepts("\n".join([heading, *sold]), "--kind", "sales")
    typed_in, waiting = tasks.by_rows([1, 2])
    typed = {f"{name}:{typed_in.task_id}": COMPLETE.get(name, "") for name in grid.ROW_FIELDS}
    saved = clerk.post("/drafts", form_on(clerk.get("/drafts")) | typed, follow=True)
    assert shop.reread(waiting).blocked

    offer = html(saved).select_one("form[action^='/drafts/remember']")
    form = {each["name"]: each["value"] for each in offer.select("input")}
    assert "Other drafts filled in: 1." in clerk.post(offer["action"], form, follow=True).text
    assert (shop.reread(waiting).quantity, shop.reread(waiting).total_price_cap) == (2, 1990)
    assert "/drafts/remember" not in clerk.get(saved.request.url).text


def test_the_customer_can_cancel_ticked_drafts(shop, clerk):
    task = shop.draft()
    form = form_on(clerk.get("/drafts?keyword=裙")) | {"task": tick(task)}
    assert "keyword=" in clerk.post("/drafts/stop", form).location
    assert shop.reread(task).reason == "customer_canceled"


def test_incomplete_has_every_draft_that_cannot_be_authorized(shop, clerk):
    obstacles = ({"size": ""}, {"quantity": "101"}, {"total_price_cap": "5001"})
    blocked = [shop.draft(**each) for each in (*obstacles, {"ship_to": "王** 1*******205"})]
    shop.draft()
    assert listed(clerk.get("/drafts?show=incomplete")) == [t.task_id for t in blocked[::-1]]


def test_search_keeps_to_drafts_and_to_the_tab(shop, admin):
    admin.authorized(title="羊毛袜")
    whole, lacking, _ = (
        shop.draft(title="羊毛袜"),
        shop.draft(title="棉袜 A", size=""),
        shop.draft(),
    )
    assert listed(admin.get("/drafts?keyword=袜")) == [lacking.task_id, whole.task_id]
    assert listed(admin.get("/drafts?keyword=ａ+袜&show=incomplete")) == [lacking.task_id]
    assert "Clear the search" in admin.get("/drafts?keyword=毛&show=incomplete").text


@pytest.mark.parametrize(
    ("query", "step"), [("keyword=裙", -1), ("show=incomplete", -1), ("import=7", 1)]
)
def test_pages_lead_on_and_back_and_an_import_is_in_the_order_of_its_file(shop, clerk, query, step):
    ids = [task.task_id for task in imported(grid.PAGE_SIZE + 1, size="")][::step]
    first = clerk.get(f"/drafts?{query}")
    second = clerk.get(html(first).select_one("[rel=next]")["href"])
    assert listed(first) + listed(second) == ids
    assert listed(clerk.get(html(second).find("a", string="First page")["href"])) == listed(first)


def test_several_drafts_are_canceled_together_or_not_at_all(shop, admin):
    a, b = shop.draft(), shop.draft(size="")
    [pending] = admin.authorized()
    with shop.unchanged():
        assert admin.post("/drafts/cancel", {"task": [tick(a), tick(pending)]}).status_code == 409
    admin.post("/drafts/cancel", {"task": [tick(a), tick(b)]})
    assert listed(admin.get("/tasks?status=CANCELED")) == [b.task_id, a.task_id]


def test_the_other_buttons_lose_nothing_that_was_typed(shop, admin):
    held, other = held_draft(shop), shop.draft()
    form = form_on(admin.get("/drafts")) | {"task": tick(held)}
    for url, name in (
        ("/drafts/stop", f"total_price_cap:{other.task_id}"),
        ("/drafts/cancel", "total_price_cap"),
    ):
        with shop.unchanged():
            answer = admin.post(url, form | {name: "5"})
        assert (answer.status_code, form_on(answer)[name]) == (422, ["5"])
    admin.post("/drafts/cancel", form | {f"size:{held.task_id}": "S"})
    assert shop.reread(held).status == "CANCELED"


@pytest.mark.parametrize("at_once", [1, 2])
def test_what_is_left_of_an_import_can_be_canceled(shop, admin, monkeypatch, at_once):
    monkeypatch.setattr(grid, "CANCELED_AT_ONCE", at_once)
    apart, made = shop.draft(), imported(3)
    admin.start(made[:1])
    assert len(listed(admin.get("/drafts?import=7"))) == 2
    page = admin.post("/drafts/cancel-import", {"import": 7}, follow=True).text
    assert "Drafts canceled: 2." in page
    assert "left alone: 1." in page
    statuses = [shop.reread(task).status for task in (apart, *made)]
    assert statuses == ["DRAFT", "PENDING", "CANCELED", "CANCELED"]


def test_a_held_draft_waits_for_an_admins_word(shop, admin):
    task = held_draft(shop)
    assert admin.start([task]).status_code == 422
    assert listed(admin.get("/drafts?show=held")) == [task.task_id]
    admin.post("/drafts/lift-hold", {"task": tick(task)})
    assert admin.start([shop.reread(task)]).status_code == 200
