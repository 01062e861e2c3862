import sys

import pytest
from playwright.sync_api import expect

from blueprints.console import machine
from models import database
from tests.console.scripts import FOREVER, PROFILE, Script, command
from tests.support.pages import assert_accessible

TWO_STEPS = (
    "import os, time; print('<b>开始</b>');"
    " [time.sleep(.02) for _ in iter(lambda: os.path.exists('go'), True)]; print('完成')"
)


@pytest.fixture
def shop(new_shop):
    shop = new_shop(profile=PROFILE)
    yield shop
    shop.app.extensions[machine.EXTENSION].runner.stop()


def save_a_task(page):
    page.get_by_role("link", name="New command task").click()
    page.get_by_label("Task ID").fill("export")
    page.get_by_label("Name").fill("每晚导出")
    page.get_by_label("Description").fill("one\ntwo")
    page.get_by_label("Program file").fill(sys.executable)
    page.get_by_label("Arguments").fill(f"-c\n{TWO_STEPS}")
    page.get_by_role("button", name="Save").click()


def enter_proof(shop, page, proof=None):
    proof = proof or (shop.folder / page.locator("#ticket code").inner_text()).read_text().strip()
    page.get_by_label("Proof", exact=True).fill(proof)
    page.keyboard.press("Enter")


def requests_of(page):
    """But for the tab's icon, which Chromium fetches whenever it likes."""
    urls = []
    page.on("request", lambda request: "icon.svg" in request.url or urls.append(request.url))
    return urls


def test_an_owner_creates_a_task_with_the_proof_and_watches_it_run(shop, owner, open_page):
    page = open_page(owner, "/console")
    page.clock.install()
    save_a_task(page)
    expect(page.locator("#proof[type=password]")).to_be_focused()
    assert_accessible(page)

    enter_proof(shop, page, "not the proof")
    expect(page.locator("#refusal")).to_be_focused()
    expect(page.locator("#proof")).to_have_value("")
    assert_accessible(page)

    enter_proof(shop, page)
    expect(page.get_by_text("Command task export was created.")).to_be_focused()
    expect(page.locator("tbody [aria-current]")).to_have_text("每晚导出")
    assert_accessible(page)

    page.locator("#selected").get_by_role("button", name="Run export").click()
    expect(page.locator("#log")).to_have_text("<b>开始</b>")
    page.locator("#log").focus()
    (shop.folder / "console-work" / "go").touch()
    expect(page.locator("#announcer")).to_have_text("Run succeeded")
    expect(page.locator("#log")).to_contain_text("完成")
    expect(page.locator("#log")).to_be_focused()
    assert_accessible(page)
    asked = requests_of(page)
    page.clock.run_for(5000)
    assert asked == []


def test_a_ticket_expires_without_polling_and_keeps_what_was_typed(
    shop, owner, open_page, time_machine
):
    page = open_page(owner, "/console", viewport={"width": 360, "height": 780})
    page.clock.install()
    save_a_task(page)
    first = page.locator("#ticket code").inner_text()
    page.wait_for_load_state()
    asked = requests_of(page)
    time_machine.advance(120)
    page.clock.run_for(120_000)
    expect(page.get_by_text("This ticket has expired")).to_be_focused()
    assert asked == []
    assert_accessible(page)

    page.get_by_role("button", name="Get a new ticket").click()
    expect(page.locator("#ticket code")).not_to_have_text(first)
    page.get_by_role("button", name="Back to the editor").click()
    expect(page.get_by_label("Arguments")).to_have_value(f"-c\n{TWO_STEPS}")
    expect(page.get_by_label("Enabled")).to_be_checked()
    assert_accessible(page)


def test_it_all_works_without_javascript(shop, owner, open_page):
    page = open_page(owner, "/console", java_script_enabled=False)
    save_a_task(page)
    enter_proof(shop, page)
    page.locator("#selected").get_by_role("button", name="Run export").click()
    page.get_by_role("link", name="Refresh").click()
    page.get_by_role("button", name="Cancel this run").click()
    Script(shop, "owner").ended(page.url.rpartition("/")[2])
    page.reload()
    expect(page.locator("#run-status")).to_have_text("Canceled")


def test_following_a_run_stops_when_the_session_ends(shop, owner, open_page):
    run_id = Script(shop, "owner").started(command(FOREVER))
    page = open_page(owner, f"/console/runs/{run_id}")
    database.execute("UPDATE credential SET revoked_at = 1 WHERE kind = 'session'")
    expect(page.locator("#trouble").get_by_role("link", name="Sign in")).to_be_visible()
    expect(page.locator("#follow")).to_have_count(0)
    expect(page.locator("#run-status")).to_have_text("Running")


def test_a_running_log_holds_still_for_its_reader_and_shows_no_colour_codes(shop, owner, open_page):
    counting = (
        "import itertools, time\n"
        "for n in itertools.count():\n"
        "    print(f'\\x1b[32mline {n}\\x1b[0m', flush=True); time.sleep(.005)"
    )
    run_id = Script(shop, "owner").started(command(counting))
    page = open_page(owner, f"/console/runs/{run_id}")
    log = page.locator("#log")
    expect(log).to_contain_text("line 100\n")
    page.wait_for_function("() => log.scrollTop > 0")

    select = """log => {
        log.scrollTop = 40;
        getSelection().selectAllChildren(log.querySelector("span"));
        return getSelection().toString().trim();
    }"""
    expect(log.locator("span")).not_to_have_count(0)
    selection, pieces = log.evaluate(select), log.locator("span").count()
    expect(log.locator("span").nth(pieces + 1)).to_be_attached()

    assert log.evaluate("log => [log.scrollTop, getSelection().toString().trim()]") == [
        40,
        selection,
    ]
    lines = log.text_content().splitlines()[:-1]
    assert lines == [f"line {n}" for n in range(len(lines))]


def test_the_history_keeps_no_arguments(owner, open_page):
    page = open_page(owner, "/console")
    save_a_task(page)
    expect(page.locator("#ticket")).to_be_visible()
    states = page.evaluate("() => JSON.stringify(history.state)")
    page.go_back()
    expect(page.get_by_label("Task ID")).to_have_value("export")
    expect(page.get_by_label("Arguments")).to_have_value("")
    assert "sleep" not in states + page.evaluate("() => JSON.stringify(history.state)")
