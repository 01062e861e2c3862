"""An overlapping list buys nothing twice."""

from models import database
from models.access.actors import command_line
from models.imports import imports, planning, preview
from models.imports.choices import Choices
from models.sales import drafts
from models.sheets import files
from models.tasks import store, tasks
from tests.imports.samples import DRAFTS, HEADER, ROWS, row, stored, text, xlsx
from tests.support.selling import stopped
from tests.support.shop import key, race

UNREFERENCED = text([HEADER, row(reference=""), row(reference="")])


def edit(task_id, **changes):
    task = tasks.get(1, task_id)
    drafts.edit(command_line(), key(), task_id, task.version, task.draft._replace(**changes))


def cancel(task_id):
    drafts.cancel(command_line(), key(), {task_id: tasks.get(1, task_id).version})


def run(content):
    actor = command_line()
    plan = planning.plan(1, files.read(content), Choices())
    return imports.run(actor, imports.replay_of(key(), ""), "", plan, skip_invalid=False)[0]


def test_the_afternoons_list_adds_only_what_is_new(importer):
    importer.accepts(text([HEADER, *ROWS[:2]]))
    assert "Row 2 skipped: Already task T000001 (Draft)." in importer(xlsx()).stdout
    assert stored() == DRAFTS
    assert importer.accepts(text(), "--again") == []


def test_a_task_typed_into_the_form_counts_whatever_its_case(shop, importer):
    shop.draft(reference="ab-1")
    assert importer.accepts(text([HEADER, row(reference="AB-1", size="m")])) == []


def test_a_corrected_draft_matches_both_as_it_was_and_as_it_is(importer):
    importer.accepts(text())
    edit("T000001", size="L")
    edit("T000003", goods_id="555666777888", goods_url="")
    assert importer.accepts(text()) == []
    assert importer.accepts(text([HEADER, row(size="L")])) == []


def test_a_file_matches_itself_without_the_value_that_it_was_given(importer):
    content = text([["订单号", "商品ID", "颜色"], ["A1", "724851306417", "黑色"]])
    importer.accepts(content, "--set", "size=无")
    assert importer.accepts(content) == []


def test_a_typed_cap_is_pointed_out_and_stands_until_the_list_has_a_new_one(importer):
    importer.accepts(text())
    edit("T000001", total_price_cap=2200)
    assert "¥19.90 in the file, ¥22.00 in the task" in importer(text()).stdout
    assert "Changes draft T000001: Price cap" in importer(text([HEADER, row(cap=25)])).stdout
    assert stored()[0].total_price_cap == 2500


def test_a_line_that_one_file_has_twice_is_held_beside_the_first(importer):
    content = text([HEADER, ROWS[0], ROWS[1], row(quantity=5)])
    assert len(importer.accepts(content)) == 3
    assert stopped() == {"T000001": ["maybe_same"], "T000003": ["maybe_same"]}
    assert importer.accepts(content) == []


def test_lines_of_one_order_that_lack_goods_are_told_apart_by_title(importer):
    content = text([["订单号", "商品"], ["A1", "裙"], ["A1", "鞋"]])
    assert len(importer.accepts(content)) == 2
    assert importer.accepts(content) == []


def test_a_canceled_task_is_imported_again_only_on_request_and_only_once(importer):
    importer.accepts(text())
    cancel("T000001")
    assert "Row 2 skipped: Was task T000001 (Canceled)." in importer(text()).stdout
    assert importer.accepts(text(), "--again") == DRAFTS[:1]
    assert importer.accepts(text(), "--again") == []


def test_a_row_that_is_bought_again_waits_beside_a_draft_that_was_edited_to_be_like_it(importer):
    importer.accepts(text([HEADER, row(size="S"), ROWS[0]]))
    cancel("T000002")
    edit("T000001", size="M")
    importer.accepts(text([HEADER, ROWS[0]]), "--again")
    assert (stopped()["T000003"], "T000001" in stopped()) == (["maybe_same"], False)


def test_rows_without_a_reference_are_known_at_any_age_and_counted(time_machine, importer):
    assert len(importer.accepts(UNREFERENCED)) == 2
    edit("T000001", size="L")
    time_machine.advance(400 * 86_400)
    assert importer.accepts(UNREFERENCED) == []
    assert len(importer.accepts(text([HEADER, *[row(reference="")] * 3]))) == 1
    assert len(importer.accepts(UNREFERENCED, "--again")) == 2
    assert stopped() == {}


def test_projects_do_not_see_each_others_imports(shop, importer):
    importer.accepts(text())
    shop.command("project", "add", "second")
    shop.command("user", "role", "clerk", "clerk", "--project", "second")
    assert importer.accepts(text(), "--project", "second") == DRAFTS


def test_a_twin_made_just_before_the_lock_is_skipped(shop, monkeypatch):
    decide = preview.decide

    def then_create_a_twin(*arguments):
        outcome = decide(*arguments)
        shop.draft(reference=ROWS[0][6])
        return outcome

    monkeypatch.setattr(preview, "decide", then_create_a_twin)
    record = run(text())
    assert (record.created, record.skipped) == (2, 1)


def test_two_imports_at_once_add_each_row_once(shop):
    content = text([HEADER, *(row(reference=f"A{number}") for number in range(200))])
    records = race(lambda: run(content), lambda: run(content))
    assert sorted(record.created for record in records) == [0, 200]


def test_a_fault_late_in_the_write_leaves_nothing(importer, monkeypatch):
    insert = store.insert

    def then_fail(*given, **details):
        insert(*given, **details)
        database.execute("INSERT INTO status_count SELECT * FROM status_count")

    monkeypatch.setattr(store, "insert", then_fail)
    assert "could not be read or written" in importer.refuses(text())


def test_an_import_does_not_disturb_two_batches_racing_for_one_task(shop, admin):
    task, other = shop.draft(), admin.twin()
    content = text([HEADER, *(row(reference=f"A{number}") for number in range(500))])
    *starts, record = race(
        lambda: admin.start([task]), lambda: other.start([task]), lambda: run(content)
    )
    assert sorted(start.status_code for start in starts) == [200, 409]
    assert record.created == 500


def test_a_row_that_was_skipped_is_still_known_once_its_task_is_corrected(shop, importer):
    typed = shop.draft(**DRAFTS[0].as_typed())
    assert importer.accepts(text([HEADER, ROWS[0]])) == []
    edit(typed.task_id, size="XXL")
    assert importer.accepts(text([HEADER, ROWS[0]])) == []


def test_a_row_whose_size_came_later_fills_its_draft(importer):
    importer.accepts(text([HEADER, row(size="")]))
    assert importer.accepts(text([HEADER, row(size="M")])) == []
    assert stored() == DRAFTS[:1]


def test_a_spreadsheets_marks_make_no_new_row(importer):
    importer.accepts(text([HEADER, row(reference="260804-1", size="38")]))
    assert importer.accepts(text([HEADER, row(reference="`260804–1", size="38.0")])) == []


def test_our_own_export_adds_nothing_even_without_references(shop, importer):
    shop.draft()
    exported = shop.command("export").stdout_bytes
    assert importer.accepts(exported) == []
    assert len(importer.accepts(exported, "--again")) == 1
