import gzip

import pytest

from tests.support.shop import COMPLETE, ROOT, html, key

GZIP = {"Accept-Encoding": "gzip, deflate"}


def token_in(page):
    return html(page).select_one("[name=csrf_token]")["value"]


def create(browser, token):
    return browser.post("/tasks", COMPLETE | {"create_key": key(), "csrf_token": token})


def test_the_table_is_compressed_only_for_clients_that_ask(shop, admin):
    shop.drafts(20)
    plain, packed = admin.get("/tasks"), admin.get("/tasks", headers=GZIP)
    assert (plain.content_encoding, packed.content_encoding) == (None, "gzip")
    assert gzip.decompress(packed.data).count(b"data-task-id") == 20
    assert len(packed.data) < len(plain.data) / 3
    assert {"Accept-Encoding", "HX-Request-Type"} <= set(packed.vary)


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_a_page_that_another_site_asked_for_is_not_compressed(admin, site):
    assert admin.get("/tasks", headers=GZIP | {"Sec-Fetch-Site": site}).content_encoding is None


@pytest.mark.parametrize(("headers", "unpack"), [({}, bytes), (GZIP, gzip.decompress)])
def test_an_asset_is_the_same_for_everyone_and_can_be_kept(admin, headers, unpack):
    url = html(admin.get("/tasks")).select_one("[rel=stylesheet]")["href"]
    asset = admin.get(url, headers=headers)
    assert unpack(asset.data) == (ROOT / "static/app.css").read_bytes()
    assert set(asset.vary) == {"Accept-Encoding"}
    assert asset.cache_control.immutable
    assert "Set-Cookie" not in asset.headers
    again = admin.get(url, headers=headers | {"If-None-Match": asset.headers["ETag"]})
    assert again.status_code == 304
    assert admin.get("/static/missing.css").status_code == 404


def test_no_two_pages_share_any_part_of_a_token_and_each_works(admin):
    tokens = [admin.csrf_token, token_in(admin.get("/tasks")), token_in(admin.get("/tasks"))]
    parts = [{token[at : at + 8] for at in range(len(token) - 7)} for token in tokens]
    assert len(set.union(*parts)) == sum(map(len, parts))
    assert [create(admin, token).status_code for token in tokens] == [302] * 3


def test_a_token_that_is_cut_garbled_or_anothers_is_refused(shop, admin, clerk):
    token = token_in(admin.get("/tasks"))
    anothers = token_in(clerk.get("/tasks"))
    with shop.unchanged():
        for wrong in (token[:-4], token[4:], token[:-1], "AA==", "令牌", "令.牌", "", anothers):
            assert create(admin, wrong).status_code == 403, wrong
