"""Every form of the URL map, found by crawling a full shop, and filled in as a person would."""

import sqlite3
from dataclasses import dataclass
from urllib.parse import urlsplit

from blueprints.web import gate
from models.database import db
from tests.support.crawling import crawl
from tests.support.shop import COMPLETE, PASSWORD, html

TYPED = "textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=file])"
NEW_PASSWORD = "another horse battery"

# What is typed in a field, by its name. A field that is not here stays as it is.
ANSWERS = {
    "title": "保温杯",
    "size": "XL",
    "note": "放门卫\n周末送",
    "order_number": "260804-123456789012399",
    "total_price": "17.50",
    "reason": "卖完了",
    "daily_budget": "6000",
    "cells": "商品名称\t数量\n纸袋\t7",
    "name": "新的",
    "username": "newcomer",
    "current_password": PASSWORD,
    "password": NEW_PASSWORD,
    "password_again": NEW_PASSWORD,
    "taskId": "another",
    "spec.file": "/bin/true",
}


@dataclass(frozen=True)
class Form:
    endpoint: str
    person: object
    state: sqlite3.Connection  # A copy of the database that has the form.
    url: str  # Of the page that it is on.
    form_index: int
    button_index: int

    def element(self, page):
        return page.locator("form[method=post]").nth(self.form_index)

    def button(self, page):
        return page.locator("button").nth(self.button_index)

    def open(self, page):
        """Show the form to its person."""
        self.state.backup(db.connection())
        cookie = self.person.client.get_cookie("buygate_session")
        page.goto("/healthz")
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": page.url}])
        page.goto(self.url)
        page.evaluate(
            "() => document.querySelectorAll('details').forEach(d => d.open = !d.matches('.menu'))"
        )
        if self.endpoint == "sessions.end":
            page.locator(".menu summary").click()

    def send(self, page):
        press(page, self.button(page))

    def type_passwords(self, page):
        answers = ANSWERS | OWN_ANSWERS.get(self.endpoint, {})
        for field in page.locator("[type=password]:not(#_password)").all():
            field.fill(answers[field.get_attribute("name")])

    def fill(self, page):
        """Returns what was typed, by name, but for passwords."""
        form, typed = self.element(page), {}
        answers = ANSWERS | OWN_ANSWERS.get(self.endpoint, {})
        names = form.locator(TYPED).evaluate_all("all => all.map(field => field.name)")
        # In a grid, the first row will do.
        for kind, name in {name.partition(":")[0]: name for name in reversed(names)}.items():
            if answers.get(kind) is not None:
                form.locator(f"[name='{name}']").fill(answers[kind])
                typed[name] = answers[kind]
        if (ticks := form.locator("tbody [type=checkbox]:enabled")).count():
            ticks.first.check()
        return {name: value for name, value in typed.items() if "password" not in name}


UPLOADS = ()
OWN_ANSWERS = {
    "sessions.create": {"username": "demo", "password": PASSWORD},
    "drafts.cancel": {"size": None},
    "drafts.lift_hold": {"size": None},
}


def filled(response, action, **typed):
    """What a browser would send from the page's form."""
    posting = html(response).select("form[method=post]")
    form = next(each for each in posting if urlsplit(each["action"]).path == action)
    values = {each["name"]: each.get("value", "") for each in form.select("input[name]")}
    values |= {each["name"]: each.text.removeprefix("\n") for each in form.select("textarea")}
    for each in form.select("select"):
        values[each["name"]] = (each.select_one("[selected]") or each.option)["value"]
    return {"key": None} | values | typed


def endpoints(app):
    """Those that take a form from a browser."""
    return {
        rule.endpoint
        for rule in app.url_map.iter_rules()
        if "POST" in rule.methods and gate.credential_for(rule.rule) == "session"
    }


def _reachable(person):
    """The first button that the person can reach for each endpoint."""
    found, routes = {}, person.shop.app.url_map.bind("localhost")
    state = sqlite3.connect(":memory:")
    db.connection().backup(state)
    for url, answer in crawl(person, most_alike=25).items():
        page = html(answer) if answer.mimetype == "text/html" else None
        forms = page.select("form[method=post]") if page else []
        for index, button in enumerate(page.select("button") if forms else ()):
            form = (
                page.find(id=button["form"])
                if "form" in button.attrs
                else button.find_parent("form")
            )
            unused = (
                button.get("type") == "button"
                or {"formmethod", "aria-hidden"} & button.attrs.keys()
            )
            places = [place for place, each in enumerate(forms) if each is form]
            if places and not unused:
                action = urlsplit(button.get("formaction") or form["action"]).path
                endpoint = routes.match(action, "POST")[0]
                found.setdefault(endpoint, Form(endpoint, person, state, url, places[0], index))
    return found


def every(shop):
    """Some forms are there only in some states, so the shop is crawled in several."""
    owner, found = shop.person("owner", "demo"), {}

    def look():
        for endpoint, form in _reachable(owner).items():
            found.setdefault(endpoint, form)

    shop.draft()
    look()
    attempt = owner.post("/buy").location
    look()
    checkout = COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"}
    owner.post(f"{attempt}/fence", checkout)
    owner.post("/pause")
    look()
    return list(found.values())


def press(page, button):
    """By keyboard, which need not wait for a double click to be over."""
    with page.expect_navigation():
        button.press("Enter")
