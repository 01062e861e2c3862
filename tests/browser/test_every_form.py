"""Each kind of haste or mishap, through every form of the URL map."""

import time
from contextlib import contextmanager
from functools import wraps
from itertools import cycle
from urllib.parse import parse_qsl, urlencode

import pytest
from flask import g, request
from playwright.sync_api import expect

from blueprints.console import machine
from blueprints.web import fields
from models import database
from models.access.tables import Credential
from models.errors import Conflict, Unavailable
from tests.support.every_form import Finder, endpoints
from tests.support.forms import press
from tests.support.pages import click_twice
from tests.support.shop import PASSWORD

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

# With JavaScript these load no page. test_hasty_hands.py tries them that way.
IN_PLACE = ("start.start_purchases", "table.summary")
PRIVATE = ("ship_to", "customer", "note", "reason", "spec.file")
# No link leads to these, so tests of their own send them.
OUT_OF_REACH = {
    "sessions.set_up": "is there only before anyone has an account",
    "phones.add": "is there only while phones can reach the server",
    "phones.pair": "is on the page that a scanned code opens",
    "settings.change": "is only for the owner of every project",
    "settings.back_up": "is only for the owner of every project",
    "drafts.restore": "is the Undo button of a confirmation",
    "drafts.remember": "is offered by the confirmation of a save",
    "console.cancel_run": "is there only while a program runs",
    "orders.summary": "only adds up, for htmx",
    "console_editor.create": "is on the ticket, which answers the editor",
    "console_editor.new": "is on the ticket, which answers the editor",
}
# Alerts have taken the place of their forms. They stay for the scripts that send them.
ON_NO_PAGE = {"alerts.answer_for_drafts", "order.confirm", "review.dealt_with"}


@pytest.fixture(scope="module")
def found():
    """Finding the forms takes seconds, so the tests share one shop. Each form resets its data."""
    return {}


@pytest.fixture
def shops_folder(tmp_path_factory):
    """One that outlasts the first test, as the shop does."""
    return tmp_path_factory.mktemp("shops")


@pytest.fixture
def shop(request, found, new_shop, time_machine):
    if not found:
        shop = request.getfixturevalue("full_shop")
        found.update(shop=shop, forms=Finder(shop).every_form(), now=time_machine.now)
    else:
        time_machine.now = found["now"]
        found["shop"].restart()
    yield found["shop"]
    found["shop"].app.extensions[machine.EXTENSION].runner.stop()


@pytest.fixture
def every_form(shop, found):
    return found["forms"]


@pytest.fixture
def acts(shop):
    """The forms that reached their views and were not refused."""
    done = []

    def noted(view):
        @wraps(view)
        def note(**arguments):
            answer = view(**arguments)
            if (
                request.method == "POST"
                and "refusal" not in g
                and "HX-Request" not in request.headers
            ):
                done.append(request.endpoint)
            return answer

        return note

    views = shop.app.view_functions
    views.update({endpoint: noted(views[endpoint]) for endpoint in endpoints(shop.app)})
    return done


@contextmanager
def writes_refused(monkeypatch, refusal):
    def refuse(*, wait=True):
        raise refusal if wait else Unavailable("busy")

    with monkeypatch.context() as patch:
        patch.setattr(database, "locked", refuse)
        yield


def assert_holds(page, typed):
    for name, value in typed.items():
        expect(page.locator(f"[name='{name}']:visible").first).to_have_value(value, timeout=2000)


def assert_keeps(page, typed):
    """After Back or a reload. What may be private is asked for again, and is not in the history."""
    private = {name for name in typed if page.locator(f"textarea[name='{name}']").count()}
    private |= {name for name in typed if name.partition(":")[0] in PRIVATE}
    assert_holds(page, {name: typed[name] for name in typed.keys() - private})
    kept = page.evaluate("() => history.state?.typing?.typed ?? {}")
    assert [kept[each] for each in kept if each.split()[1] in private] == [None] * len(private)
    assert page.get_by_text("was not kept").count() == len(private)


def test_every_form_is_reached(shop, every_form):
    reached = {form.endpoint for form in every_form}
    assert endpoints(shop.app) - reached == OUT_OF_REACH.keys() | ON_NO_PAGE


def test_a_second_click_is_the_same_act(shop, every_form, acts, site, open_page, subtests):
    serve, network = shop.app.wsgi_app, {"delay": 0}

    def slowly(environ, start_response):
        one_way = network["delay"] / 2 if network.get("clicking") else 0
        time.sleep(one_way)
        answer = serve(environ, start_response)
        time.sleep(one_way)
        return answer

    shop.app.wsgi_app = slowly
    pages = [open_page(java_script_enabled=scripts) for scripts in (False, True)]
    ways = [(page, delay, apart) for page in pages for delay in (0.2, 0) for apart in (100, 250)]
    for form, (page, delay, apart) in zip(every_form, cycle(ways)):
        page = pages[0] if form.endpoint in IN_PLACE else page
        with subtests.test(form.endpoint, scripts=page is pages[1], delay=delay, apart=apart):
            form.open(page, site)
            form.fill(page)
            acts.clear()
            before = uploads_and_events()
            network.update(delay=delay, clicking=True)
            click_twice(page, form.button(page), apart)
            network.update(clicking=False)
            answer = "#username" if form.endpoint == "sessions.end" else ".shield"
            page.locator(answer).wait_for(state="attached")
            page.wait_for_load_state()
            assert page.locator("#refusal").all_inner_texts() == []
            if form.uploads:  # A file reaches its view again, where its key makes it one act.
                assert (set(acts), uploads_and_events()) == ({form.endpoint}, before + 1)
            else:
                assert acts == [form.endpoint]


def uploads_and_events():
    tables = ("import_upload", "audit_event")
    return sum(database.value(f"SELECT count(*) FROM {table}") for table in tables)


def test_a_form_comes_back_after_a_database_fault_and_an_ended_session(
    every_form, acts, site, open_page, monkeypatch, subtests
):
    page, faults = open_page(java_script_enabled=False), cycle(["busy", "storage_fault"])
    again = page.locator("#resend button")
    for form in every_form:
        if form.uploads:  # No page can fill in a file field.
            continue
        with subtests.test(form.endpoint):
            form.open(page, site)
            typed = form.fill(page)
            acts.clear()
            with writes_refused(monkeypatch, Unavailable(next(faults))):
                form.send(page)
            if acts or not again.count():  # It wrote nothing, or its own page has come back.
                assert acts or page.locator("#refusal").count()
                assert_holds(page, {} if acts else typed)
                continue
            assert_holds(page, typed)

            if not form.endpoint.startswith("sessions."):
                Credential.update(revoked_at=1).where(Credential.kind == "session").execute()
                form.type_passwords(page)
                press(page, again)
                assert_holds(page, typed)
                page.locator("#_username").fill("demo")
                page.locator("#_password").fill(PASSWORD)
            assert "horse battery" not in page.content()
            form.type_passwords(page)
            press(page, again)
            assert page.locator("#refusal").all_inner_texts() == []
            assert acts == [form.endpoint]


def test_leaving_warns_and_back_brings_the_typing_back(every_form, site, open_page, subtests):
    page = open_page()
    for form in {
        (each.url, each.form_index): each for each in every_form if each.has_fields
    }.values():
        with subtests.test(form.endpoint):
            form.open(page, site)
            typed, page.warnings = form.fill(page), 0
            ticks = page.locator("tbody input:checked").count()
            if not (typed or ticks):
                continue
            guarded = typed and not form.element(page).locator("[type=password]").count()

            page.goto("/healthz")
            page.go_back()

            assert page.warnings == bool(guarded)
            assert_keeps(page, typed)
            assert page.locator("tbody input:checked").count() == ticks
            assert "horse battery" not in page.evaluate("() => JSON.stringify(history.state)")


def test_a_refusal_keeps_the_typing_and_the_address_and_shows_what_others_saved(
    every_form, acts, site, open_page, monkeypatch, subtests
):
    page = open_page()
    for form in every_form:
        if form.endpoint in IN_PLACE:
            continue
        with subtests.test(form.endpoint):
            form.open(page, site)
            address, typed = page.url.removesuffix("?"), form.fill(page)
            ticks = page.locator("tbody input:checked").count()
            saved = outdate_the_other_fields(form.element(page), typed)
            acts.clear()
            with writes_refused(monkeypatch, Conflict("changed_meanwhile")):
                form.send(page)
            if acts:
                continue

            expect(page.locator("#refusal")).to_be_focused(timeout=2000)
            assert_holds(page, typed)
            assert page.locator("tbody input:checked").count() == ticks
            for name, value in saved.items():
                assert page.locator(f"[name='{name}']").first.input_value() == value
            if not page.locator("#resend").count():
                assert page.url.removesuffix("?") == address
            if typed and not page.locator("#resend").count():
                page.reload()
                assert_keeps(page, typed)


def outdate_the_other_fields(form, typed):
    """As if a colleague had changed them since the page was made. Returns what is saved now."""
    versioned = form.locator("[name=version]").count()
    if not (shown := form.locator("[name=_was]")).count():
        return {}
    was = dict(parse_qsl(shown.input_value()))
    others = [name for name, kind in was.items() if kind.startswith("text") and name not in typed]
    saved = {}
    for name in [name for name in others if versioned or ":" in name][-3:]:
        field = form.locator(f"[name='{name}']")
        saved[name] = field.input_value()
        field.evaluate("field => field.value = '7'")
        was[name] = f"text {fields.fingerprint('7')}"
    shown.evaluate("(field, was) => field.value = was", urlencode(was))
    return saved
