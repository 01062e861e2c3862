import tracemalloc
from urllib.parse import urlencode

import pytest
from flask import Request
from hypothesis import given
from hypothesis import strategies as st

from blueprints.web import bodies
from tests.support.shop import key


def fields(kind, body):
    request = kind.from_values(method="POST", data=body, content_type=bodies.FORM)
    return list(request.form.items(multi=True))


@given(st.text("%&=+ aE4bF中"), st.integers(65_520, 65_540))
def test_a_large_form_is_read_as_a_small_one_would_be(tail, cut):
    body = f"pad={'x' * bodies.LARGE_BYTES}&cells={'x' * cut}%E4%B8%AD{tail}".encode()
    assert fields(bodies.FrugalRequest, body) == fields(Request, body)


def test_a_large_paste_takes_a_few_times_its_size_in_memory():
    body = urlencode({"cells": "连衣裙\t" * 40_000}).encode()
    tracemalloc.start()
    try:
        [(_, cells)] = fields(bodies.FrugalRequest, body)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (cells, peak < 10 * len(body)) == ("连衣裙\t" * 40_000, True)


@pytest.mark.parametrize(
    ("tail", "status"), [("%FF", 400), ("&a" * bodies.MOST_FIELDS, 403)], ids=["bad byte", "fields"]
)
def test_a_bad_large_form_is_refused(shop, clerk, tail, status):
    form = {"csrf_token": clerk.csrf_token, "key": key(), "cells": "x" * bodies.LARGE_BYTES}
    with shop.unchanged():
        sent = {"data": urlencode(form) + tail, "content_type": bodies.FORM}
        assert clerk.open("/imports", method="POST", **sent).status_code == status
