"""A lean HTTP client, and a stopwatch."""

import re
import statistics
import time
from collections import defaultdict
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode

from bs4 import BeautifulSoup

FRAGMENT = {"HX-Request": "true", "HX-Request-Type": "partial"}


def require(condition, message):
    if not condition:
        raise RuntimeError(message)


def words_of(page):
    return " ".join(re.sub("<[^>]*>", " ", page.split("<main")[-1]).split())[:1500]


def field(page, name):
    """The value of a form's field."""
    found = re.search(rf'name="{name}"[^>]*value="([^"]*)"', page)
    require(found, f"no field {name} in {page[-2000:]}")
    return found[1]


def as_filled(page, selector):
    """The address of the first such form, and what a browser would send for it."""
    form = BeautifulSoup(page, "html.parser").select_one(f"form{selector}")
    require(form, f"no form{selector} in {words_of(page)}")
    values = defaultdict(list)
    for each in form.select("input[name]"):
        if each.get("type") not in ("checkbox", "radio") or each.has_attr("checked"):
            values[each["name"]].append(each.get("value", ""))
    for each in form.select("select"):
        values[each["name"]].append((each.select_one("[selected]") or each.option)["value"])
    return form["action"], values


class Client:
    """One keep-alive connection with cookies, on http.client to add as little time as possible."""

    def __init__(self, port, cookies=()):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self.cookies, self.refusals = dict(cookies), 0

    def twin(self):
        return Client(self.connection.port, self.cookies)

    def close(self):
        """It opens again when it is next used."""
        self.connection.close()

    def send(self, url, form=None, expect=200, *, headers=(), method="GET", body=None):
        """The answer's text, or where it redirects to."""
        headers = {"Cookie": "; ".join(map("=".join, self.cookies.items())), **dict(headers)}
        if form is not None:
            method, body = "POST", urlencode(form, doseq=True).encode()
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        for _ in range(10):  # Told that the server is busy, people and devices try again.
            self.connection.request(method, url, body, headers)
            answer = self.connection.getresponse()
            text = answer.read().decode(errors="replace")
            if answer.status != 503:
                break
            self.refusals += 1
        if answer.status != expect:
            raise RuntimeError(f"{url}: {answer.status} {words_of(text)}")
        for cookie in answer.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name] = value
        return answer.getheader("Location") if expect == 302 else text


class Times(defaultdict):
    """Milliseconds by label."""

    def __init__(self, factory=list):  # Unpickling passes it.
        super().__init__(factory)

    @contextmanager
    def of(self, label):
        samples, start = self[label], time.perf_counter()
        yield
        samples.append((time.perf_counter() - start) * 1000)

    def median(self, label):
        return statistics.median(self[label])
