"""The owner's browser. It only reads pages and sends forms."""

import csv
import io
import re
from html import unescape

from bs4 import BeautifulSoup

from tests.support.shop import html, key, words

_WAITING = re.compile(r'href="([^"]+)" data-waiting="([^"]+)">(.*?)</a>', re.DOTALL)
_TICK = re.compile(r'<input type="checkbox" name="task" value="([^":]+):(\d+)"(?![^>]*disabled)')


class Fault(AssertionError):
    """A promise was broken."""

    def __init__(self, words, order=None):
        super().__init__(words)
        self.order = order


def fen(text):
    return round(float(re.sub(r"[^\d.-]", "", text) or 0) * 100)


def fields(form):
    sent = {}
    for each in form.select("input[name]:not([type=checkbox])"):
        sent.setdefault(each["name"], []).append(each.get("value", ""))
    return sent


class Desk:
    def __init__(self, browser):
        self.browser = browser

    def page(self, url):
        return html(self.browser.get(url))

    def send(self, url, form=None):
        response = self.browser.post(url, form)
        if response.status_code != 302:
            said = " ".join(map(words, html(response).select("[role=alert], .error")))
            raise Fault(f"{url} was refused: {said}")
        self.forget_messages()
        return response

    def forget_messages(self):
        """As a page would show them. Otherwise they pile up in the cookie."""
        with self.browser.client.session_transaction() as session:
            session.pop("_flashes", None)

    def today(self):
        """By name, where each line leads and what it says."""
        lines = _WAITING.findall(self.browser.get("/overview").text)
        return {name: (unescape(url), said) for url, name, said in lines}

    def bring(self, content, kind=None, store=None):
        """Only what is above the preview's rows is parsed, which saves a third of the time."""
        upload = {"file": (io.BytesIO(content), "export.csv")}
        url = self.browser.post(f"/imports?kind={kind or ''}", upload).location
        if store:
            self.send(url, {"new_store": store, "sheet_shown": ""})
        preview = BeautifulSoup(self.browser.get(url).text.partition("<table")[0], "html.parser")
        if asked := preview.select_one("#questions, [name=skip_invalid]"):
            raise Fault(f"A plain file was not read: {words(asked)}\n{content.decode()[:600]}")
        self.send(f"{url}/confirm", {"seen": preview.select_one("[name=seen]")["value"]})

    def set_up_stores(self, stores):
        for number, store in enumerate(stores, 1):
            form = {"name": store.name, "hours_to_ship": 48, "fee_percent": store.fee or ""}
            self.send("/stores" if number > 1 else "/stores/1", form | {"version": 0})

    def authorize(self, url, chooses):
        ticked = list(filter(chooses, _TICK.findall(self.browser.get(url).text)))
        selection = [{"task_id": id_, "expected_task_version": int(at)} for id_, at in ticked]
        if ticked:
            response = self.browser.send_start({"start_key": key(), "tasks": selection})
            if response.status_code != 200:
                raise Fault(f"Ready drafts were refused: {response.text}")
        return [task_id for task_id, _ in ticked]

    def table(self, url):
        return list(csv.DictReader(io.StringIO(self.browser.get(url).text.lstrip("\ufeff"))))

    def tasks(self, **wanted):
        query = "".join(f"&{name}={value}" for name, value in wanted.items())
        return self.table(f"/exports?format=csv{query}")
