"""Chinese pages and workbooks have words where the code has keys."""

import io
import re

from babel.messages.pofile import read_po
from openpyxl import load_workbook

from blueprints import wording
from models import database
from tests.support.crawling import crawl
from tests.support.shop import html
from tests.test_manual import CATALOG

SPOKEN = ("aria-label", "placeholder", "title", "alt", "data-label")
# A key is known to the wording, or looks like one: snake_case, UPPER_CASE or `name:value`.
KEYS = {part for key in (*wording.LABELS, *wording.MESSAGES) for part in key.split(".")}
WORD = re.compile(r"(?<![A-Za-z0-9_./@=-])[A-Za-z][A-Za-z_]+(?![A-Za-z0-9_/@=-]):?")
LINK_OR_FILE = re.compile(r"https?://\S+|\S+\.(xlsx|csv)\b")
# What people and devices have typed is shown as it is.
TYPED = """SELECT actor FROM audit_event UNION SELECT name FROM account
    UNION SELECT name FROM credential UNION SELECT title FROM task"""


def raw_keys(text, typed=()):
    text = LINK_OR_FILE.sub("", text)
    words = {word for word in WORD.findall(text) if word.rstrip(":") not in typed}
    return {w for w in words if "_" in w or w.rstrip(":") in KEYS or re.fullmatch("[a-z]+:", w)}


def texts(answer):
    if answer.data.startswith(b"PK"):
        rows = load_workbook(io.BytesIO(answer.data)).active.values
        return [cell for row in rows for cell in row if isinstance(cell, str)]
    if answer.mimetype != "text/html":
        return []
    page = html(answer)
    for literal in page.select("code, pre, textarea, .topics"):
        literal.decompose()
    named = [each[name] for name in SPOKEN for each in page.select(f"[{name}]")]
    return [*page.stripped_strings, *named]


def keys_on_pages(answers):
    typed = {word for (text,) in database.rows(TYPED) for word in re.findall(r"\w+", text)}
    # A whole message may name a setting or a command on purpose.
    messages = {each.string for each in read_po(io.BytesIO(CATALOG.read_bytes()))}
    return {
        key: (url, text[:80])
        for url, answer in answers.items()
        # Some of the manual is in English, and so are the rows that an English import left out.
        if not re.match(r"/help/|/imports/\d+/errors", url)
        for text in set(texts(answer)) - messages
        for key in raw_keys(text, typed)
    }


def test_the_check_knows_a_key_when_it_sees_one():
    text = "平台 pinduoduo，来自 local_console，color:黑色，状态 PAID，见 SO-PAID 和 Excel"
    assert raw_keys(text) == {"pinduoduo", "local_console", "color:", "PAID"}


def test_no_raw_key_reaches_a_chinese_page_or_workbook(full_shop):
    owner = full_shop.person("owner", "demo")
    owner.get("/language", {"to": "zh"})
    also = [f"/tasks/{task}" for (task,) in database.rows("SELECT task_id FROM task")]
    events = database.rows("SELECT max(id) FROM audit_event GROUP BY action")
    also += [f"/audit/{event}" for (event,) in events]
    answers = crawl(owner, also=also, most_alike=100)
    assert sum(answer.data.startswith(b"PK") for answer in answers.values()) >= 4
    found = keys_on_pages(answers)
    assert found == {}, "\n".join(f"{key} {where}" for key, where in found.items())


def test_a_chinese_workbook_of_products_imports_as_the_english_one_does(full_shop, new_shop):
    clerk, exported = full_shop.person("clerk"), []
    files = [
        clerk.get("/products/export", headers={"Accept-Language": language}).data
        for language in ("zh", "en")
    ]
    for content in files:
        (shop := new_shop()).person("clerk")
        done = shop.command("product", "import", "-", "--as", "clerk", input=content)
        assert done.exit_code == 0, done.output
        exported.append(shop.command("product", "export").stdout)
    assert exported[0] == exported[1]
    assert "炫酷黑,M,1,20.00,6.00" in exported[0]
