"""The manual and the Chinese catalog say what the code does."""

import io
import json
import re
import tomllib
from dataclasses import fields
from urllib.parse import unquote, urldefrag, urljoin

import click
import pytest
from babel.messages import Message
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

import app
from blueprints.web import help as help_pages
from blueprints.wording.alerts import LABELS
from models.answers.questions import ANSWERS
from models.settings import Settings
from tests.support.shop import ROOT, html

CATALOG = ROOT / "blueprints/translations/zh/LC_MESSAGES/messages.po"


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def commands(group, prefix="buygate"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def test_the_settings_and_their_defaults_are_those_of_the_code():
    documented = dict(re.findall(r'(?m)^\| `(\w+)` \| `"?(.*?)"?` \|', page("deployment.md")))
    assert documented == {each.name: str(each.metadata["first"]) for each in fields(Settings)}


def test_the_commands_are_those_of_the_code_and_each_has_help():
    documented = set(re.findall("`(buygate(?: [a-z][a-z-]+)+)", page("operations.md")))
    real = dict(commands(app.main))
    assert documented == real.keys()
    assert all(command.help for command in real.values())


@pytest.mark.sqlite_only
def test_the_routes_are_those_of_the_code(new_shop):
    rules = new_shop(profile="standalone-application-api").app.url_map.iter_rules()
    served = {
        f"{method} {re.sub('<[^>]+>', '…', rule.rule)}"
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert set(re.findall("`((?:GET|POST|PUT) /[^`]*)`", page("http.md"))) == served


def test_links_lead_to_files_and_the_readmes_list_every_page():
    for source in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        links = re.findall(r"\]\((?!http)([^)#]+)", source.read_text(encoding="utf-8"))
        targets = {(source.parent / link).resolve() for link in links}
        assert all(target.exists() for target in targets), source
        if source.name.startswith("README"):
            ending = source.name.removeprefix("README")
            others = (*help_pages.FOR_SERVERS, *help_pages.FOR_MAINTAINERS)
            names = [name + ending for name in help_pages.FOR_THE_SHOP]
            names += [f"{name}.md" for name in others]
            assert targets >= {ROOT / "docs" / name for name in names}


def test_the_version_is_that_of_the_changelog():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.search("(?m)^## (.+)", page("../CHANGELOG.md"))[1] == version
    assert json.loads(page("openapi.json"))["info"]["version"] == version


@pytest.mark.parametrize("name", help_pages.FOR_THE_SHOP)
def test_the_shops_pages_have_the_same_parts_in_chinese(name):
    def parts(text):
        return re.findall(r"(?m)^(#+ |\||- |\d\. )", text.partition("## Words of the API")[0])

    assert parts(page(f"{name}.zh.md")) == parts(page(f"{name}.md"))


# The guide to Windows names Windows' own buttons too.
@pytest.mark.parametrize("name", sorted({*help_pages.FOR_THE_SHOP} - {"windows"}))
def test_what_the_shops_pages_put_in_bold_is_what_the_app_shows(name):
    catalog = read_po(io.BytesIO(CATALOG.read_bytes()))
    for ending, language in ((".md", "id"), (".zh.md", "string")):
        # Without a remark in brackets, or a count.
        shown = {re.split(r" \(|（|: %|：%", getattr(each, language))[0] for each in catalog}
        prose = re.sub("`.*?`", "", page(name + ending))
        assert set(re.findall(r"\*\*(.+?)\*\*", prose)) - shown == set()


def test_each_alert_is_explained():
    explained = page("sales.md") + page("orders.md")
    assert [code for code in ANSWERS if f"**{LABELS[f'alert.{code}']}**" not in explained] == []


def test_every_help_link_and_every_link_in_the_help_leads_to_its_place(admin):
    links = {
        urljoin("/help/", (catalog.get(topic) or Message(topic, topic)).string if zh else topic)
        for catalog in [read_po(io.BytesIO(CATALOG.read_bytes()))]
        for topic in help_pages.TOPICS.values()
        for zh in (False, True)
    }
    pages = {
        f"/help/{path.name}": html(admin.get(f"/help/{path.name}"))
        for path in ROOT.glob("docs/*.md")
    }
    for url, shown in pages.items():
        links.update(urljoin(url, link["href"]) for link in shown.select("article a[href]"))
    for url, anchor in map(urldefrag, links):
        if url in pages:
            assert not anchor or pages[url].find(id=unquote(anchor)), (url, anchor)
        elif not url.startswith("http"):
            assert admin.get(url).status_code == 200, url
    in_chinese = html(admin.get("/products", headers={"Accept-Language": "zh"}))
    assert in_chinese.select_one(".help a")["href"] == "/help/products.zh.md"


@pytest.mark.parametrize(
    ("language", "guide"), [("en", "daily-guide.md"), ("zh", "daily-guide.zh.md")]
)
def test_the_menu_leads_to_every_page_of_the_manual(shop, language, guide):
    buyer, headers = shop.person("buyer"), {"Accept-Language": language}
    assert html(buyer.get("/buy", headers=headers)).select(".menu [href='/help']")
    links = [link["href"] for link in html(buyer.get("/help", headers=headers)).select(".topics a")]
    assert links[0] == f"/help/{guide}"
    assert sorted(links) == sorted(f"/help/{path.name}" for path in ROOT.glob("docs/*.md"))


def test_the_chinese_catalog_is_complete_and_compiled():
    sources = [("blueprints/**.py", "python"), ("templates/**.html", "jinja2")]
    options = {"templates/**.html": {"silent": "false"}}
    used = {message for _, _, message, *_ in extract_from_dir(ROOT, sources, options)}
    with CATALOG.open("rb") as file:
        catalog = read_po(file)
    chinese = {
        each.id: each.string for each in catalog if each.id and each.string and not each.fuzzy
    }
    assert chinese.keys() == used, "run `make translations`, and translate what is new"
    for english, translated in chinese.items():
        assert set(re.findall(r"%\S{1,20}?\)s|%", translated)) == set(
            re.findall(r"%\S{1,20}?\)s|%", english)
        )
    write_mo(compiled := io.BytesIO(), catalog)
    assert compiled.getvalue() == CATALOG.with_suffix(".mo").read_bytes()


def test_the_language_follows_the_browser_until_it_is_switched(admin):
    def language(accepted):
        return html(admin.get("/tasks", headers={"Accept-Language": accepted})).html["lang"]

    assert [language(each) for each in ("zh-TW,en;q=0.5", "fr,zh;q=0.1", "en,zh;q=0.9", "fr")] == [
        "zh-Hans", "zh-Hans", "en", "en",
    ]  # fmt: skip
    admin.get("/language", {"to": "zh"})
    assert language("en") == "zh-Hans"
    assert "系统不会付款" in admin.get("/tasks").text
