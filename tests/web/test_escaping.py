"""Markup goes into every text column that the schema has, and every page is then read.

Columns come from the database and pages from the links and the URL map, so new ones are covered
as soon as the full shop has data for them.
"""

import json
import re
import sqlite3
from contextlib import suppress
from itertools import product
from unittest.mock import patch

import pytest
from jinja2 import nodes

from blueprints import wording
from blueprints.web import fragments, gate
from models.access import users
from models.access.actors import Role, command_line
from models.database import db
from tests.support.crawling import crawl, endpoint_of
from tests.support.everything import IMPORTED, LEFT_OUT
from tests.support.shop import html

pytestmark = pytest.mark.sqlite_only

# It breaks out of text, of either kind of quotes, and of a textarea or a title.
MARKUP = "\"' data-injected </textarea></title><x-injected>"
# The test would prove little if one of these never reached a page.
FREE_TEXT = {f"task.{name}" for name in ("title", "color", "size", "reference", "ship_to", "note")}


def with_markup(text, tag):
    """Text with markup after it. In JSON, each string that is not a refusal's code gets it."""

    def each_string(value):
        if isinstance(value, dict):
            return {name: each_string(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return list(map(each_string, value))
        is_text = isinstance(value, str) and value not in wording.MESSAGES
        return f"{value}{tag}{MARKUP}" if is_text else value

    with suppress(ValueError):
        if text.startswith(("{", "[")):
            return json.dumps(each_string(json.loads(text)))
    return f"{text}{tag}{MARKUP}"


class Columns:
    """Puts markup in the columns that it is given, and leaves the rest as they first were."""

    def __init__(self):
        self.live, self.clean = db.connection(), sqlite3.connect(":memory:")
        triggers = self.live.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        for (name,) in triggers.fetchall():
            self.live.execute(f"DROP TRIGGER {name}")
        self.live.executescript("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF")
        self.live.create_function("with_markup", 2, with_markup)
        self.live.backup(self.clean)
        self.all = [
            f"{table}.{column.name}"
            for table in db.get_tables()
            for column in db.get_columns(table)
            if re.search("TEXT|CHAR", column.data_type.upper())
        ]

    def mark(self, columns):
        self.clean.backup(self.live)
        for name in columns:
            table, column = name.split(".")
            # A row is skipped if a constraint shuts markup out of it.
            self.live.execute(
                f"""UPDATE OR IGNORE "{table}" SET "{column}" = with_markup("{column}", ?)
                    WHERE typeof("{column}") = 'text'""",
                [f"[{name}]"],
            )

    def breaking(self, columns, works):
        """Those that hold codes or hashes, without which a page cannot be made at all."""
        self.mark(columns)
        if works():
            return []
        if len(columns) == 1:
            return columns
        half = len(columns) // 2
        return self.breaking(columns[:half], works) + self.breaking(columns[half:], works)


def pages_of(owner):
    """Every page of the URL map must be among them."""
    preview = owner.post("/imports", {"cells": IMPORTED + LEFT_OUT}).location
    attempt = owner.post("/buy").location
    found, app = crawl(owner, also=[preview, attempt]), owner.shop.app
    endpoints = {
        rule.endpoint
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and rule.arguments and gate.credential_for(rule.rule) == "session"
    }
    unreached = endpoints - {endpoint_of(app, url) for url in found} - {"static"}
    assert not unreached, "no link leads there: add what they show to tests/support/everything.py"
    return [url for url, answer in found.items() if answer.mimetype == "text/html"]


def test_markup_in_any_column_stays_text_on_every_page(full_shop):
    owner = full_shop.person("owner", "demo")
    urls = pages_of(owner)
    columns, shown = Columns(), set()
    marked = columns.all
    columns.mark(marked)
    for url in urls:
        if (page := owner.get(url)).status_code != 200:
            codes = columns.breaking(marked, lambda: owner.get(url).status_code == 200)  # noqa: B023
            marked = [name for name in marked if name not in codes]
            columns.mark(marked)
            page = owner.get(url)
        assert page.status_code == 200, url
        assert not html(page).select("x-injected, [data-injected]"), url
        assert "&amp;lt;x-injected" not in page.text, f"{url} escapes twice"
        shown |= set(re.findall(r"\[(\w+\.\w+)\]", page.text))
    assert shown >= FREE_TEXT
    assert set(marked) >= FREE_TEXT


def test_no_template_turns_escaping_off(shop):
    jinja = shop.app.jinja_env
    for name in jinja.list_templates():
        tree = jinja.parse(jinja.loader.get_source(jinja, name)[0])
        assert jinja.autoescape(name), name
        assert not tree.find(nodes.EvalContextModifier), name
        assert all(each.name != "safe" for each in tree.find_all(nodes.Filter)), name


def test_a_kept_table_follows_its_tasks_its_reader_and_the_language(shop):
    admin, viewer, task = shop.person("admin"), shop.person("viewer"), shop.draft()

    def row(person, language="en"):
        page = person.get("/tasks", headers={"Accept-Language": language})
        return html(page).select_one("tr[data-task-id]")

    assert row(admin).select("input")
    assert not row(viewer).select("input")
    assert [row(admin, code).select_one(".status").text for code in ("en", "zh")] == [
        "Draft",
        "草稿",
    ]
    admin.start([task])
    assert row(admin)["data-status"] == "PENDING"


def test_a_page_is_the_same_whoever_read_it_before(full_shop):
    """A kept fragment that depended on more than its inputs would show in another's page."""
    users.set_role(command_line("other"), "admin", Role.ADMIN)
    people = [full_shop.person(role) for role in ("owner", "admin", "clerk", "viewer")]
    queries = ("", "status=DRAFT", "keyword=13800138000", "project=other", "per_page=7")
    visits = list(product(people, queries, ("en", "zh")))

    def read(person, query, language):
        page = html(person.get(f"/tasks?{query}", headers={"Accept-Language": language}))
        for each in page.select("[name=csrf_token], [name=start_key], [name=_once]"):
            each.decompose()
        return str(page)

    kept = [read(*visit) for visit in visits]
    with patch.object(fragments, "MOST_KEPT", 0):
        full_shop.restart()
    assert kept == [read(*visit) for visit in visits]
