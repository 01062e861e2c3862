import pytest

from models.access.actors import command_line
from models.access.writing import write
from models.sales import drafts
from models.tasks import fields, store, tasks
from tests.support.shop import COMPLETE, html, key, listed, race, words


def create(browser, **typed):
    return browser.post("/tasks", {"create_key": key(), **COMPLETE, **typed})


def edit(browser, task, **typed):
    form = {"version": task.version, **task.draft.as_typed(), **typed}
    return browser.post(f"/tasks/{task.task_id}/edit", form)


def history(browser, task):
    table = html(browser.get(f"/tasks/{task.task_id}")).select("table")[-1]
    return [[words(cell) for cell in row.select("td, th")[1:]] for row in table.select("tbody tr")]


def test_what_people_type_is_stored_in_one_form(shop, clerk):
    typed = {"title": " 裙  子 ", "quantity": "３", "total_price_cap": "¥1,299.5", "size": "none"}
    create(clerk, ship_to="示例\r\n示例路", reference="ＳＯ－1", **typed)
    assert tasks.get(1, "T000001").draft == (
        "裙 子", "724851306417", "", "黑色", "无", 3, 129950, "SO-1", "示例\n示例路", "",
        "pinduoduo",
    )  # fmt: skip


def test_resends_make_one_task_even_at_once(shop, clerk):
    create_key = html(clerk.get("/tasks/new")).select_one("[name=create_key]")["value"]
    answers = race(*[lambda: create(clerk.twin(), create_key=create_key)] * 4)
    assert {answer.status_code for answer in answers} == {302}
    with shop.unchanged():
        assert create(clerk, create_key=create_key, title="other").status_code == 409
        assert create(clerk, create_key="").status_code == 400
    assert listed(clerk.get("/tasks")) == ["T000001"]


def test_each_bad_field_is_named_and_keeps_what_was_typed(shop, clerk):
    typed = {
        "title": "长" * 121,
        "goods": "9.72485E+11",
        "quantity": "0",
        "total_price_cap": "1.005",
    }
    with shop.unchanged():
        answer = create(clerk, note="kept", **typed)
    page = html(answer)
    assert answer.status_code == 422
    assert [link["href"] for link in page.select("#refusal a")] == [f"#{name}" for name in typed]
    for field in page.select("[aria-invalid]"):
        assert field["value"] == typed.pop(field["name"])
        assert page.find(id=field["aria-describedby"].split()[-1])["class"] == ["error"]
    assert (typed, words(page.select_one("#note"))) == ({}, "kept")


def test_a_draft_needs_a_title_or_goods_and_nothing_else(clerk):
    blank = dict.fromkeys(COMPLETE, "")
    assert create(clerk, **blank).status_code == 422
    assert create(clerk, **blank | {"title": "cup"}).status_code == 302
    assert "Lacks: Goods ID, Colour, Size, Quantity, Price cap" in clerk.get("/tasks").text


def test_a_twin_is_refused_with_a_link_until_the_first_is_canceled(shop, clerk):
    first, other = shop.draft(reference="so-1"), shop.draft(reference="SO-1", size="L")
    with shop.unchanged():
        for answer in (create(clerk, reference="SO-1", size="m"), edit(clerk, other, size="M")):
            assert answer.status_code == 409
            assert html(answer).select_one(f"#refusal a[href='/tasks/{first.task_id}']")
    shop.drafts(2, reference="SO-1", color="")  # Incomplete drafts are nobody's twins.
    clerk.post(f"/tasks/{first.task_id}/cancel", {"version": 1})
    assert create(clerk, reference="SO-1").status_code == 302


def test_the_database_itself_refuses_a_twin(shop):
    first = shop.draft()
    twin = store.prepare(first.draft, {"sale_id": first.sale_id, "sku": ""})
    with (
        pytest.raises(Exception, match="storage_fault") as raised,
        write(command_line(), None) as tx,
    ):
        store.insert(tx, [twin], "task.created")
    assert "unique" in str(raised.value.__cause__).lower()


def test_generated_ids_step_over_chosen_ones(shop):
    with write(command_line(), None) as tx:
        drafts.add(tx, fields.parse_draft(COMPLETE), "T000002")
    assert [task.task_id for task in shop.drafts(2)] == ["T000001", "T000003"]


def test_the_history_has_who_changed_what(shop, clerk):
    task = shop.draft()
    edit(clerk, task, size="L", total_price_cap="25", ship_to="示例路")
    assert history(clerk, task)[0] == [
        "clerk",
        "Draft edited",
        "Size M → L Price cap ¥19.90 → ¥25.00 Ship to set; the history does not keep the text",
    ]
    with shop.unchanged():
        assert history(clerk, task)[1][:2] == ["command line", "Draft created"]


def test_a_conflict_shows_what_changed_and_keeps_what_was_typed(shop, clerk, admin):
    task = shop.draft()
    edit(admin, task, size="L")
    with shop.unchanged():
        answer = edit(clerk, task, color="白色")
    page = html(answer)
    assert answer.status_code == 409
    assert "admin Draft edited Size M → L" in words(page.select_one("table"))
    assert page.select_one("#color")["value"] == "白色"
    assert page.select_one("[name=version]")["value"] == "2"


def test_only_a_draft_can_change(shop, admin):
    [task] = admin.authorized()
    with shop.unchanged():
        assert edit(admin, task, quantity="9").status_code == 409
        assert admin.post(f"/tasks/{task.task_id}/cancel", {"version": 2}).status_code == 409


def test_a_copy_is_for_another_shop_order(admin):
    [task] = admin.authorized(reference="SO-1")
    page = html(admin.get("/tasks/new", {"copy": task.task_id}))
    values = {field["name"]: field["value"] for field in page.select(".field input")}
    assert values == COMPLETE | {"reference": ""}


def test_text_stays_text_on_every_page(shop, admin, device):
    nasty = "<b x='\"'>{0}%s{{7*7}}"
    names = ("title", "color", "size", "reference", "ship_to", "note")
    admin.authorized(4, **dict.fromkeys(names, nasty) | {"reference": ""})
    shop.draft(**dict.fromkeys(names, nasty))
    device.ordered(device.fenced(), order_number=nasty)
    device.report(device.fenced(), "unknown", reason=nasty)
    device.report(device.claim().json, "failed", reason=nasty)
    attempt = admin.post("/buy").location
    tasks_pages = ("/tasks", "/tasks/T000001", "/tasks/T000002/review", "/tasks/T000005/edit")
    for path in (*tasks_pages, "/drafts", "/batches/1", "/orders", "/orders/1", attempt):
        main = html(admin.get(path)).main
        assert not main.select("b[x]")
        assert nasty in main.get_text()
    label = html(admin.get("/tasks")).select_one("[name=task]")["aria-label"]
    assert label == f"{nasty}, {nasty}, {nasty}, quantity 2, at most ¥19.90"


def test_after_a_conflict_fields_left_alone_take_the_other_persons_change(shop, admin, clerk):
    url = f"/tasks/{shop.draft().task_id}/edit"

    def form(page):
        return {each["name"]: each.get("value", each.text) for each in page.select("main [name]")}

    opened = form(html(clerk.get(url)))
    admin.post(url, COMPLETE | {"size": "S", "color": "红色", "version": 1})
    again = form(html(clerk.post(url, opened | {"color": "白色"})))
    assert (again["size"], again["color"]) == ("S", "白色")


@pytest.mark.parametrize("ending", ["72485...", "72485…", "724851\n306417"])
def test_a_goods_id_that_was_cut_short_is_refused(shop, clerk, ending):
    link = f"https://mobile.yangkeduo.com/goods.html?goods_id={ending}"
    answer = clerk.post("/tasks", COMPLETE | {"create_key": key(), "goods": link})
    assert "looks cut short" in answer.text


def test_links_that_differ_in_a_chinese_value_stay_apart(shop):
    link = "https://mobile.yangkeduo.com/search_result.html?search_key="
    assert shop.draft(goods=f"{link}袜子 快来").goods_url == f"{link}袜子"


def test_a_form_sent_while_signed_out_says_so_and_leads_back(shop):
    sent = shop.visitor().post("/tasks", headers={"Referer": "http://localhost/tasks/new"})
    assert "Nothing was saved" in sent.text
    assert html(sent).select_one("#resend a")["href"] == "/tasks/new"
