"""Forms, filled in as a person would."""

import sqlite3
from dataclasses import dataclass
from urllib.parse import urlsplit

from models.database import db
from tests.support.shop import PASSWORD, html

TYPED = "textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=file])"
UNFOLD = "at => { while ((at = at.parentNode.closest('details'))) at.open = true }"
NEW_PASSWORD = "another horse battery"
SHEET = "订单号,快递单号,商品名称,数量\nSO-9,,纸袋,7\n"

# What is typed in a field, by the start of its name. A field that is not here stays as it is.
ANSWERS = {
    "title": "保温杯",
    "size": "XL",
    "customer": "13800138000",
    "ship_to": "王小明 杭州市",
    "pasted": "王小明 13800000000 浙江省杭州市示例路1号",
    "part@": "杯盖",
    "into": "草帽",
    "goods@": "724851306499",
    "unit_price_cap@": "8.80",
    "order_number": "260804-123456789012399",
    "total_price": "17.50",
    "tracking_number": "SF1234567890",
    "refund_asked": "9",
    "reason": "卖完了",
    "daily_budget": "6000",
    "cells": SHEET.replace(",", "\t"),
    "name": "新的",
    "username": "newcomer",
    "current_password": PASSWORD,
    "password": NEW_PASSWORD,
    "password_again": NEW_PASSWORD,
    "taskId": "another",
    "spec.file": "/bin/true",
}
OWN_ANSWERS = {
    "sessions.create": {"username": "demo", "password": PASSWORD},
    "drafts.cancel": {"size": None},
    "drafts.stop": {"size": None},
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


def press(page, button):
    """By keyboard, which need not wait for a double click to be over."""
    with page.expect_event("domcontentloaded"):
        button.press("Enter")


@dataclass(frozen=True)
class Form:
    """A form in a browser, and the button that sends it to `endpoint`."""

    endpoint: str
    uploads: bool
    person: object
    state: sqlite3.Connection  # A copy of the database when it had the form.
    url: str
    form_index: int
    button_index: int
    has_fields: bool

    def element(self, page):
        return page.locator("form[method=post]").nth(self.form_index)

    def button(self, page):
        return page.locator("button").nth(self.button_index)

    def open(self, page, site):
        self.state.backup(db.connection())
        cookie = self.person.client.get_cookie("buygate_session")
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])
        page.goto("/healthz")  # Or opening the same address again would be a reload.
        page.goto(self.url)
        self.button(page).evaluate(UNFOLD)

    def fill(self, page):
        """Returns what was typed, by name, but for passwords."""
        form, typed = self.element(page), {}
        names = (
            form.locator(TYPED).locator("visible=true").evaluate_all("all => all.map(f => f.name)")
        )
        # In a grid, the first row will do.
        for kind, name in {_kind(name): name for name in reversed(names)}.items():
            if (answer := self._answer(kind)) is not None:
                form.locator(f"[name='{name}']").fill(answer)
                typed[name] = answer
        if (ticks := form.locator("tbody [type=checkbox]:enabled")).count():
            ticks.first.press("Space")
        if self.uploads:
            file = {"name": "今天.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
            form.locator("[type=file]").set_input_files(file)
        return {name: value for name, value in typed.items() if "password" not in name}

    def send(self, page):
        press(page, self.button(page))

    def type_passwords(self, page):
        for field in page.locator("[type=password]:not(#_password)").all():
            field.fill(self._answer(field.get_attribute("name")))

    def _answer(self, kind):
        return (ANSWERS | OWN_ANSWERS.get(self.endpoint, {})).get(kind)


def _kind(name):
    """The name without the row that it belongs to."""
    return "".join(name.partition(":")[0].partition("@")[:2])
