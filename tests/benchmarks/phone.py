"""The table's first page in Chromium, slowed down to a cheap phone on a poor network."""

import os
import re
import shutil
import sys

from playwright.sync_api import sync_playwright

from tests.benchmarks.client import require
from tests.benchmarks.targets import PAGE_SIZE, Query

ROUNDS = 3
SLOWER_CPU = 4
NETWORK = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1_600_000 / 8,
    "uploadThroughput": 750_000 / 8,
}
ONLY_LOOPBACK = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
SCREEN = {"viewport": {"width": 390, "height": 750}, "is_mobile": True, "locale": "zh-CN"}
# A page is there when it has both loaded and been painted, whichever is later.
READY = """async () => {
    const painted = await new Promise(done => new PerformanceObserver(list => {
        for (const entry of list.getEntriesByName("first-contentful-paint")) done(entry.startTime);
    }).observe({type: "paint", buffered: true}));
    return Math.max(painted, performance.getEntriesByType("navigation")[0].loadEventStart);
}"""


def visit(targets, times):
    """A first visit, signed in but with an empty cache, and then a second."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        print(
            "No phone is measured: Chromium is not on PATH, or named by CHROMIUM.", file=sys.stderr
        )
        return
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=ONLY_LOOPBACK)
        for target in targets * ROUNDS:
            site = f"http://127.0.0.1:{target.port}"
            with browser.new_context(**SCREEN) as context:
                cookies = target.client.cookies.items()
                context.add_cookies([{"name": n, "value": v, "url": site} for n, v in cookies])
                page = context.new_page()
                tools = context.new_cdp_session(page)
                tools.send("Network.enable")
                tools.send("Network.emulateNetworkConditions", NETWORK)
                tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWER_CPU})
                for label in ("phone: first visit", "phone: second visit"):
                    page.goto("about:blank")  # Or else the second would count as a reload.
                    page.goto(site + target.list_url(Query()))
                    times[target][label].append(page.evaluate(READY))
                    rows = re.findall(target.row_pattern, page.content())
                    require(len(rows) == PAGE_SIZE, f"{target.name}: no table on the phone")
