"""What Orca, a real screen reader, says to someone who has only the keyboard."""

import pytest

from tests.browser.conftest import FLAGS, chromium_path, only
from tests.support.desktop import Desktop
from tests.support.orca import Orca

pytestmark = pytest.mark.slow

WATCH_FOR_TAB = """() => {
    window.tabbed = false;
    window.onkeyup = ({ key }) => void (window.tabbed ||= key === "Tab");
}"""


@pytest.fixture
def listening(chromium, site, admin, tmp_path):
    """Orca, and the window that it reads, in which an admin is signed in."""
    with Desktop(tmp_path) as desktop:
        orca = Orca(desktop.open())
        browser = chromium.browser_type.launch(
            executable_path=chromium_path(),
            headless=False,
            env=desktop.environment,
            args=[*FLAGS, "--force-renderer-accessibility"],
        )
        desktop.callback(browser.close)
        context = browser.new_context(
            base_url=site, locale="en-GB", no_viewport=True, proxy=only(site)
        )
        cookie = admin.client.get_cookie("buygate_session")
        context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])
        yield orca, context.new_page()


def test_the_main_job_and_one_purchase(shop, listening):
    orca, page = listening
    task = shop.draft(title="Summer dress", color="black", ship_to="Lin, 90 Wensan Road")
    shop.draft(title="Cup")

    def tab_to(css, *spoken):
        for _ in range(40):
            if page.evaluate("css => document.activeElement.matches(css)", css):
                return orca.says(*spoken)
            page.evaluate(WATCH_FOR_TAB)
            orca.press("Tab")
            page.wait_for_function("() => window.tabbed")
        pytest.fail(f"Tab does not reach {css}")

    page.goto("/tasks")
    orca.says("Finished loading Tasks")
    # A new window has the focus in its address bar.
    orca.desktop.xdotool(
        "getactivewindow", "mousemove", "--window", "%1", "12", "170", "click", "1"
    )
    tab_to("#keyword", "Search")
    tab_to("#select-all", "Select all the drafts shown check box not checked")
    tab_to("tbody a", "Cup link")
    # Coming from another column, Orca says this one's heading too.
    said = tab_to("[name=task]", "Summer dress, black, M, quantity 2, at most ¥19.90 check box")
    assert "Select" not in said
    orca.press("space")
    orca.says("checked", "1 selected, at most ¥19.90")
    tab_to("[href='#start-button']", "Back to the start button link")
    orca.press("Return")
    orca.says("Start purchasing (creates unpaid orders only) push button", "The system never pays")
    orca.press("Return")
    orca.says("Authorized: 1, for at most ¥19.90")

    page.goto("/buy")
    orca.says("Finished loading Buy")
    tab_to("main .primary", "Take the next task push button")
    orca.press("Return")
    orca.says("Finished loading Summer dress")
    tab_to("[data-copy]", "Copy the address push button")
    for line in ("Lin, 90 Wensan Road", "2", "Quantity", "M", "Size", "black", "Colour"):
        orca.press("Up")
        orca.says(line)
    tab_to("[data-copy]", "Copy the address push button")
    orca.press("Return")
    orca.says("Address copied")
    tab_to("#total_price", "Checkout total with shipping, at most ¥19.90 entry")
    orca.type("25\n")
    orca.says("The checkout is not what was authorized. Do not submit the order")
    tab_to("#total_price", "invalid entry", "The total is above the cap")
    orca.type("18\n")
    orca.says("You may submit this order once", "Order number entry")
    orca.type("260804-123456789012345\n")
    orca.says(f"{task.task_id} was recorded. Do not pay it")
    assert shop.reread(task).status == "ORDERED"
