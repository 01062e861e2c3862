"""Checks on a page that is open in Chromium."""

import sys
import time
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT, AxeResults
from playwright.sync_api import expect

SCREEN_READER = Path(sys.prefix, "node_modules/@guidepup/virtual-screen-reader/lib/esm")
# Sending back what passed as well would take longer than the examination.
VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return { violations };
}"""

expect.set_options(timeout=15_000)


def assert_accessible(page):
    """axe finds nothing, and only tables scroll sideways."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    results = AxeResults(page.evaluate(VIOLATIONS))
    assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"
    root = "document.documentElement"
    assert page.evaluate(f"{root}.scrollWidth - {root}.clientWidth") == 0, page.url


def rows(page):
    return page.locator("tr[data-task-id]")


def box(page, task):
    return page.locator(f"[data-task-id='{task.task_id}'] [type=checkbox]")


def tab_to(page, locator, key="Tab"):
    for _ in range(150):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press(key)
    pytest.fail(f"the keyboard does not reach {locator}")


class ScreenReader:
    """A simulated screen reader, not NVDA or VoiceOver."""

    def __init__(self, page):
        if not (script := SCREEN_READER / "index.browser.js").exists():
            pytest.skip("the virtual screen reader needs npm when `make test` first runs")
        self.page = page
        page.route("**/screen-reader.js", lambda route: route.fulfill(path=script))
        page.evaluate(
            """async () => {
                window.reader = (await import("/screen-reader.js")).virtual;
                await reader.start({ container: document.body });
            }"""
        )

    def spoken(self):
        return self.page.evaluate("reader.spokenPhraseLog()")

    def wait_for(self, *parts):
        """Wait for one phrase that holds all the parts."""
        for _ in range(150):
            if any(all(part in phrase for part in parts) for phrase in self.spoken()):
                return
            self.page.wait_for_timeout(100)
        pytest.fail(f"{parts} not among {self.spoken()}")


def click_twice(page, button, apart=150):
    """Two clicks on one spot, whatever has come to be there by the second."""
    button.scroll_into_view_if_needed()
    button.click(trial=True)
    area = button.bounding_box()
    spot = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    page.mouse.click(*spot)
    time.sleep(apart / 1000)
    page.mouse.click(*spot)
