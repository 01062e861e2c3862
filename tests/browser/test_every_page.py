"""axe on every page of the URL map, in each state that a full shop puts it in."""

import io

import pytest

from models.access import users
from tests.support.crawling import crawl, endpoint_of
from tests.support.everything import IMPORTED, LEFT_OUT
from tests.support.pages import assert_accessible
from tests.support.shop import COMPLETE, html

pytestmark = pytest.mark.slow

PHONE = {"locale": "zh-CN", "color_scheme": "dark", "viewport": {"width": 360, "height": 740}}
LOOKS = pytest.mark.parametrize("look", [{}, PHONE], ids=["English, light", "Chinese, dark, phone"])
SALES = "订单号,商品名称,商家编码,商品规格,数量,订单状态\nSO-9,帆布鞋,XIE-38,白色 38,1,待发货\n"
NOT_PAGES = {"static", "pages.home", "pages.switch_language", "imports.left_out"}
UNFOLD = "() => document.querySelectorAll('main details').forEach((each) => (each.open = true))"


@pytest.fixture
def shop(full_shop):
    return full_shop


def states(owner, also=()):
    """The addresses to look at, and the endpoints that were reached.

    A page is worth a look if it is the first of its endpoint, or has markup that none before had.
    """
    urls, reached, seen = [], set(), set()
    for url, answer in crawl(owner, also=also, most_alike=25).items():
        reached.add(endpoint := endpoint_of(owner.shop.app, url))
        if answer.mimetype == "text/html":
            elements = html(answer).select("main *")
            parts = {endpoint, *[(each.name, *each.get("class", ())) for each in elements]}
            if parts - seen:
                urls.append(url)
                seen |= parts
    return urls, reached


def upload(owner, text):
    return owner.post("/imports", {"file": (io.BytesIO(text.encode()), "今天.csv")}).location


def examine(page, urls):
    """Every page is examined before the test fails, so that one run lists all that is wrong."""
    faults = []
    for url in urls:
        page.goto(url)
        page.evaluate(UNFOLD)
        try:
            assert_accessible(page)
        except AssertionError as fault:
            faults.append(str(fault))
    assert not faults, "\n".join(faults)


@LOOKS
def test_every_page_of_a_full_shop(shop, open_page, look):
    owner = shop.person("owner", "demo")
    assert shop.command("import", "-", "--as", "demo", input=SALES).exit_code == 0
    owner.authorized(6)  # More than the audit log names in one line.
    previews = [upload(owner, IMPORTED + LEFT_OUT), upload(owner, SALES.replace("SO-9", "SO-8"))]
    several = [(io.BytesIO(text.encode()), "今天.csv") for text in (IMPORTED, SALES, LEFT_OUT)]
    previews.append(owner.post("/imports", {"file": several}).location)
    urls, reached = states(owner, previews)
    rules = shop.app.url_map.iter_rules()
    pages = {r.endpoint for r in rules if "GET" in r.methods and not r.rule.startswith("/api/")}
    assert pages - NOT_PAGES - reached == {"sessions.setup_form", "phones.offer"}, (
        "give the full shop one"
    )

    page = open_page(owner, "/healthz", **look)
    examine(page, [*urls, "/tasks?keyword=none", "/tasks?created_from=x", "/nowhere"])
    attempt = owner.post("/buy").location
    examine(page, [attempt])
    owner.post(f"{attempt}/fence", COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"})
    owner.post("/pause")
    examine(page, [attempt])


class TestAnEmptyShop:
    @pytest.fixture
    def shop(self, new_shop):
        return new_shop()

    @LOOKS
    def test_every_page(self, shop, open_page, look):
        examine(open_page(path="/healthz", **look), [f"/setup?secret={users.setup_secret()}"])
        owner = shop.person("owner")
        urls, _ = states(owner)
        empty = [url for url in urls if html(owner.get(url)).select(".empty, #first-steps")]
        examine(open_page(owner, "/healthz", **look), empty)
