"""Visiting every page that a person can reach."""

import re
from collections import Counter
from html import unescape
from urllib.parse import parse_qs, urlsplit

LINKS = ("href", "action", "formaction", "hx-get", "hx-post")
# Parsing a page takes as long as serving it.
HREF = re.compile(r"""\shref=(["'])(/(?!static/).*?)\1""")


def links(page):
    """Every address on this site that a page names."""
    named = [each[name] for name in LINKS for each in page.select(f"[{name}^='/']")]
    return [url.partition("#")[0] for url in named if not url.startswith("/static/")]


def endpoint_of(app, url, method="GET"):
    return app.url_map.bind("localhost").match(urlsplit(url).path, method)[0]


def crawl(browser, query="", also=(), most_alike=40):
    """Each page of the URL map that takes no id, and all that they link to, by URL."""
    app, seen, alike = browser.shop.app, {}, Counter()
    waiting = [
        f"{rule.rule}?{query}"
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and not rule.arguments
    ]
    waiting += also
    for url in waiting:
        endpoint = endpoint_of(app, url)
        kind = (endpoint, *sorted(parse_qs(urlsplit(url).query)))
        if url not in seen and alike[kind] < most_alike and endpoint != "pages.switch_language":
            alike[kind] += 1
            seen[url] = browser.get(url)
            assert seen[url].status_code < 500, url
            if seen[url].mimetype == "text/html":
                waiting += [
                    unescape(to).partition("#")[0] for _, to in HREF.findall(seen[url].text)
                ]
    return {url: answer for url, answer in seen.items() if answer.status_code == 200}
