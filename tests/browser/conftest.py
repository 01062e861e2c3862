"""Chromium against a real server, under the real Content-Security-Policy."""

import os
import shutil
import threading
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from blueprints import serving
from blueprints.serving.loop import Loop
from models import installation

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def only(site):
    """Pages link to marketplaces. With the site as its proxy, a browser reaches nothing else."""
    # The second form is the one that `route.fetch` understands.
    return {"server": site, "bypass": f"{site},.127.0.0.1"}


def pytest_itemcollected(item):
    item.add_marker("sqlite_only")


def chromium_path():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("browser tests need Chromium on PATH, or named by CHROMIUM")
    return path


@pytest.fixture(scope="session")
def launched():
    """Starts the browser at a path, once."""
    chromium_path()
    with sync_playwright() as playwright:
        yield cache(lambda path: playwright.chromium.launch(executable_path=path, args=FLAGS))


@pytest.fixture
def chromium(launched, request):
    """The headless shell is the same engine, without a window to build for each test."""
    whole = "CHROMIUM" in os.environ or request.node.get_closest_marker("slow")
    shell = None if whole else shutil.which("chromium-headless-shell")
    return launched(shell or chromium_path())


@pytest.fixture
def site(shop):
    """The shop's address. It is served from this process, so the test can move its clock."""
    settings = installation.current().settings
    served = serving.as_served(lambda *call: shop.app(*call), settings)
    loop = Loop(served, host="127.0.0.1", port=0, **serving.options_for(settings))
    thread = threading.Thread(target=loop.run, daemon=True)
    thread.start()
    yield f"http://127.0.0.1:{loop.port}"
    loop.stop()
    thread.join(30)


@pytest.fixture
def open_page(chromium, site):
    """Opens a page with the session of a `Browser`. Script errors, dialogs and policy
    violations fail the test. Warnings about leaving are counted in `page.warnings`."""
    contexts, faults = [], []

    def answer(page, dialog):
        if dialog.type == "beforeunload":
            page.warnings += 1
            return dialog.accept()
        faults.append(dialog.message)
        return dialog.dismiss()

    def watch(page):
        page.warnings = 0
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: answer(page, dialog))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))

    def open_(person=None, path="/tasks", **options):
        context = chromium.new_context(
            base_url=site, proxy=only(site), **{"locale": "en-GB", **options}
        )
        context.set_default_timeout(15_000)
        context.on("page", watch)
        contexts.append(context)
        if person:
            cookie = person.client.get_cookie("buygate_session")
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert faults == []
