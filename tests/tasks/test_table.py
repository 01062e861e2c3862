import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models import database
from models.access.actors import command_line
from models.sales import drafts
from models.tasks import fields, listing, tasks
from tests.support.shop import COMPLETE, html, insert, key, listed, tick, words


def titled(titles):
    return insert([{"title": title} for title in titles], import_number=1)


def test_a_day_is_a_whole_day_in_shanghai(shop, time_machine):
    made = []
    for moment in ("03T15:59:59.999", "03T16:00:00", "04T15:59:59.999", "04T16:00:00"):
        time_machine.set(f"2026-08-{moment}Z")
        made.append(shop.draft().task_id)
    admin = shop.person("admin")

    def on(**days):
        return listed(admin.get("/tasks", days))[::-1]

    assert on(created_from="2026-08-04", created_to="2026-08-04") == made[1:3]
    assert on(created_from="2026/8/4", keyword="裙") == made[1:]
    assert on(created_to="2026-08-03") == made[:1]
    assert on(created_from="2026-08-06") == on(created_to="2026-08-02") == []
    assert "2026-08-04 00:00" in admin.get(f"/tasks/{made[1]}").text


def test_a_clock_that_goes_back_keeps_the_order_and_lengthens_nothing(shop, time_machine):
    time_machine.set("2030-01-01T00:00:00Z")
    early = shop.draft()
    time_machine.set("2026-08-04T00:00:00Z")
    late = shop.draft()
    assert late.created_at == early.created_at
    assert shop.person("admin").start([late]).json["expires_at"] == "2026-08-04T08:00:00.000Z"


@pytest.mark.parametrize(
    ("keyword", "found"),
    [
        ("裙", [0]), ("连衣", [0]), ("夏季连衣裙", [0]), ("夏裙", []), ("裙　夏", [0]),
        ("裙 usb", []), ("纯", []),
        ("%", [1]), ("_", [1]), ("0%棉", [1]), ('"', [1]), ("it's", [1]), ("a-b", []), ("*", []),
        ("ｕｓｂ", [2]), ("LED", [2]), ("so-77", [2]), ("5130", [0, 1]), ("t000002", [1]),
        ("NOT", []), ("黑色", []), ("abcd", []),
    ],
)  # fmt: skip
def test_a_keyword_is_a_literal_substring(shop, admin, keyword, found):
    made = [
        shop.draft(),
        shop.draft(title='100%棉 a_b "it\'s"'),
        shop.draft(title="USB ｌｅｄ abc bcd", goods="9", reference="SO-77"),
    ]
    assert listed(admin.get("/tasks", {"keyword": keyword}))[::-1] == [
        made[n].task_id for n in found
    ]


some_text = st.text("连衣裙aAＡßs1１%_\"'-*: é\u0301😀İ", min_size=1, max_size=8)


@pytest.mark.parametrize("along_scope", [False, True])
def test_search_agrees_with_plain_substring_matching(shop, monkeypatch, along_scope):
    monkeypatch.setattr(listing._Rows, "_scope_is_quicker", lambda *_: along_scope)

    def fold(text):
        return unicodedata.normalize("NFKC", text).casefold()

    @settings(max_examples=60)
    @given(st.lists(some_text, min_size=2, max_size=4), some_text, st.lists(some_text), st.data())
    def check(titles, new_title, keywords, data):
        edited, canceled, *_ = titled(titles)
        new = fields.parse_draft(COMPLETE | {"title": new_title})
        drafts.edit(command_line(), key(), edited.task_id, 1, new)
        drafts.cancel(command_line(), key(), {canceled.task_id: 1})
        every = tasks.select("task ORDER BY id DESC")
        for keyword in (*keywords[:3], titles[0], new_title[1:], new_title[:2]):
            status = data.draw(st.sampled_from(["", "DRAFT", "CANCELED"]))
            wanted = listing.parse_filter(command_line(), {"keyword": keyword, "status": status})
            expected = [
                task
                for task in every
                if status in ("", task.status)
                and all(
                    any(word in fold(text) for text in (task.title, task.goods_id, task.task_id))
                    for word in fold(wanted.keyword).split()
                )
            ]
            assert [task for chunk in listing.chunks(1, wanted) for task in chunk] == expected, (
                keyword
            )
            assert listing.find(1, wanted).matches == len(expected)

    check()
    assert database.value("SELECT count(*) FROM task") > 100


@pytest.mark.parametrize(
    ("field", "query"),
    [
        ("created_from", {"created_from": "2026-02-30"}),
        ("created_to", {"created_to": "04/08/2026"}),
        ("created_to", {"created_to": "9999-12-31"}),
        ("created_to", {"created_from": "2026-08-05", "created_to": "2026-08-04"}),
        ("status", {"status": "SHIPPED"}),
        ("per_page", {"per_page": "5000"}),
        ("keyword", {"keyword": "x" * 201}),
    ],
)
def test_a_bad_filter_is_400_at_its_field_with_no_rows(shop, admin, field, query):
    shop.draft()
    page, fragment = admin.get("/tasks", query), admin.fragment("/tasks", query)
    for answer in (page, fragment):
        assert (answer.status_code, listed(answer)) == (400, [])
        assert html(answer).find(id=f"{field}-error")
    control = html(page).select_one("[aria-invalid]")
    assert (control["id"], control["aria-describedby"]) == (field, f"{field}-error")
    assert (control.get("value") or control.select_one("[selected]").text) == query[field]


@pytest.mark.parametrize("query", ["", "keyword=裙&status=DRAFT"])
def test_cursors_walk_every_row_once_in_both_directions(shop, admin, query):
    ids = [task.task_id for task in titled(["裙"] * 120)][::-1]

    def follow(answer, rel):
        link = html(answer).select_one(f"[rel={rel}]")
        return link and admin.get(link["href"])

    first = admin.get(f"/tasks?{query}")
    shop.draft()  # A new row shifts no page.
    second = follow(first, "next")
    third = follow(second, "next")
    assert listed(first) + listed(second) + listed(third) == ids
    assert (follow(first, "prev"), follow(third, "next")) == (None, None)
    assert listed(follow(third, "prev")) == listed(second)
    assert len(listed(admin.get("/tasks?per_page=100"))) == 100
    assert admin.get("/tasks?before=-1").status_code == 400


def test_counts_are_exact_by_status_and_capped_for_a_search(shop, admin):
    admin.start(titled(["裙"] * 1002)[:2])
    page = html(admin.get("/tasks"))
    assert [words(link) for link in page.select(".counts a")] == [
        "All 1,002",
        "Draft 1,000",
        "Authorized 2",
    ]
    assert "Showing 50 of 1,000+" in admin.fragment("/tasks?keyword=裙").text
    assert "Showing 50 of 1,000<" in admin.fragment("/tasks?keyword=裙&status=DRAFT").text.replace(
        "\n", ""
    )


def test_only_drafts_have_a_checkbox_and_it_says_why_it_is_disabled(shop, admin):
    admin.authorized()
    ready = shop.draft()
    shop.draft(color=""), shop.draft(quantity="101"), shop.draft(total_price_cap="5000.01")
    page = html(admin.get("/tasks"))
    *disabled, enabled = page.select("[name=task]")
    assert (enabled["value"], enabled.has_attr("disabled")) == (tick(ready), False)
    assert all(box.has_attr("disabled") for box in disabled)
    assert [words(page.find(id=box["aria-describedby"])) for box in disabled] == [
        "The cap is over the limit of ¥5,000.00.",
        "The quantity is over the limit of 100.",
        "Lacks: Colour",
    ]


def test_one_address_serves_the_page_or_its_fragment(admin):
    page, fragment = admin.get("/tasks"), admin.fragment("/tasks")
    restored = admin.get("/tasks", headers={"HX-Request": "true", "HX-Request-Type": "full"})
    assert ["<html" in each.text for each in (page, fragment, restored)] == [True, False, True]
    assert "HX-Request-Type" in page.vary
    assert "No tasks yet" in page.text


def test_the_summary_adds_up_on_the_server_and_leaves_out_what_changed(shop, admin):
    made = [shop.draft(total_price_cap=cap) for cap in ("19.90", "0.10", "584.93")]

    def summary():
        form = {"csrf_token": admin.csrf_token, "task": [tick(task) for task in made]}
        return words(html(admin.fragment("/selection", method="POST", data=form)))

    assert summary() == "3 selected, at most ¥604.93"
    admin.start(made[:1])
    assert summary().startswith("2 selected, at most ¥585.03 Changed since")
