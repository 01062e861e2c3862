from models.access.actors import command_line
from models.access.writing import write
from models.tasks import drafts, fields, store
from tests.support.shop import COMPLETE, html, key, listed, tick

LINK = "https://p.pinduoduo.com/Ab3dE6gH"


def form_on(page):
    """What a browser would send, with nothing ticked."""
    form = {}
    for field in html(page).select("main form input:not([type=checkbox])"):
        form.setdefault(field["name"], []).append(field["value"])
    return form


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


def test_rows_that_were_not_touched_overwrite_nobody(shop, clerk):
    mine, theirs = shop.drafts(2)
    form = form_on(clerk.get("/drafts"))
    drafts.edit(command_line(), key(), theirs.task_id, 1, theirs.draft._replace(size="XL"))
    with shop.unchanged():
        clash = clerk.post("/drafts", form | {f"color:{theirs.task_id}": "白色"})
    assert (clash.status_code, "Saved: XL" in clash.text) == (409, True)
    clerk.post("/drafts", form | {f"size:{mine.task_id}": "S"})
    assert [shop.reread(task).size for task in (mine, theirs)] == ["S", "XL"]


def test_several_drafts_are_canceled_together_or_not_at_all(shop, admin):
    a, b = shop.draft(), shop.draft(size="")
    [pending] = admin.authorized()
    with shop.unchanged():
        assert admin.post("/drafts/cancel", {"task": [tick(a), tick(pending)]}).status_code == 409
    admin.post("/drafts/cancel", {"task": [tick(a), tick(b)]})
    assert listed(admin.get("/tasks?status=CANCELED")) == [b.task_id, a.task_id]


def test_the_other_buttons_lose_nothing_that_was_typed(shop, admin):
    held, other = shop.drafts(2)
    with write(command_line(), None) as tx:
        [held] = store.move(tx, "task.held", [held], held=True)
    form = form_on(admin.get("/drafts")) | {"task": tick(held)}
    for url, name in (
        ("/drafts/cancel", f"total_price_cap:{other.task_id}"),
        ("/drafts/cancel", "total_price_cap"),
        ("/drafts/lift-hold", f"total_price_cap:{held.task_id}"),
    ):
        with shop.unchanged():
            answer = admin.post(url, form | {name: "5"})
        assert (answer.status_code, form_on(answer)[name]) == (422, ["5"])
    admin.post("/drafts/cancel", form | {f"size:{held.task_id}": "S"})
    assert shop.reread(held).status == "CANCELED"


def test_what_is_left_of_an_import_can_be_canceled(shop, admin):
    apart = shop.draft()
    with write(command_line(), None) as tx:
        made = store.insert(tx, [store.prepare(fields.parse_draft(COMPLETE))] * 3, import_id=7)
    admin.start(made[:1])
    assert len(listed(admin.get("/drafts?import=7"))) == 2
    page = admin.post("/drafts/cancel-import", {"import": 7}, follow=True).text
    assert "Drafts canceled: 2." in page
    assert "left alone: 1." in page
    statuses = [shop.reread(task).status for task in (apart, *made)]
    assert statuses == ["DRAFT", "PENDING", "CANCELED", "CANCELED"]


def test_a_held_draft_waits_for_an_admins_word(shop, admin):
    task = shop.draft()
    with write(command_line(), None) as tx:
        [task] = store.move(tx, "task.held", [task], held=True)
    assert admin.start([task]).status_code == 422
    assert listed(admin.get("/drafts?show=held")) == [task.task_id]
    admin.post("/drafts/lift-hold", {"task": tick(task)})
    assert admin.start([shop.reread(task)]).status_code == 200
