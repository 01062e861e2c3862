"""With the browser's text twice as large, on a phone, no page scrolls sideways."""

import pytest

PAGES = [
    *(f"/orders?tab={tab}" for tab in ("review", "pay", "ship", "refunds", "all")),
    *("/orders?keyword=260804-1", "/orders/1", "/orders/shipments"),
    *("/overview", "/tasks", "/drafts", "/products", "/imports", "/buy", "/help"),
    *("/alerts", "/stores"),
    "/erase?reference=SO-PAID",
]
STICKING_OUT = """() => {
    const { scrollWidth, clientWidth } = document.documentElement;
    const names = [...document.querySelectorAll("main :not(.scroll *)")]
        .filter((each) => each.getBoundingClientRect().right > clientWidth)
        .map((each) => each.cloneNode().outerHTML);
    return scrollWidth > clientWidth ? [scrollWidth, ...names.slice(0, 3)] : null;
}"""


@pytest.fixture
def shop(full_shop):
    return full_shop


def test_no_page_scrolls_sideways(shop, open_page):
    owner, found = shop.person("owner", "demo"), {}
    for locale in ("en-GB", "zh-CN"):
        page = open_page(owner, "/help", locale=locale, viewport={"width": 320, "height": 600})
        sizes = {"fontSizes": {"standard": 32, "fixed": 26}}
        page.context.new_cdp_session(page).send("Page.setFontSizes", sizes)
        for address in PAGES:
            assert page.goto(address).ok
            assert page.evaluate("getComputedStyle(document.body).fontSize") == "28px"
            found[locale, address] = page.evaluate(STICKING_OUT)
    assert not any(found.values()), "\n".join(str(each) for each in found.items() if each[1])
