"""Addresses. Flask takes longer to build one than SQLite does to find a row, so some are kept."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from flask import current_app, g, request, url_for


def address(endpoint: str, **values: Any) -> str:
    """`url_for`, remembering the addresses that have no variable part. A page has a dozen."""
    if values:
        return url_for(endpoint, **values)
    return _remembered(endpoint, g.get("project_in_links"))


def around_id(endpoint: str, argument: str) -> list[str]:
    """What stands before and after the id, in links that differ in nothing else."""
    return _remembered(endpoint, g.get("project_in_links"), **{argument: "~"}).split("~")


def linker(endpoint: str, argument: str) -> Callable[[object], str]:
    head, tail = around_id(endpoint, argument)
    return lambda id_: f"{head}{id_}{tail}"


def with_query(endpoint: str, quoted: Mapping[str, object]) -> str:
    """An address with those of the arguments that are not blank. They must be quoted already."""
    base = address(endpoint)
    query = "&".join([f"{name}={value}" for name, value in quoted.items() if value])
    return f"{base}{'&' if '?' in base else '?'}{query}" if query else base


def url_with(endpoint: str, kept: tuple[str, ...], **changes: object) -> str:
    """A link that keeps these of the current query's arguments."""
    values = {name: request.args.get(name) for name in kept} | changes
    return url_for(endpoint, **{name: value for name, value in values.items() if value})  # type: ignore[arg-type]


def way_back() -> str | None:
    """This page, or if it answers a form, the page that the form was on."""
    if request.method == "GET":
        return request.full_path
    _, ours, path = (request.referrer or "").partition(request.host_url)
    # That page may itself have answered a form, at an address that a link cannot open.
    opens = ours and current_app.url_map.bind("").test(path.partition("?")[0], "GET")
    return f"/{path}" if opens else None


def language_link(code: str) -> str:
    return with_query("pages.switch_language", {"to": code, "next": quote(way_back() or "")})


@lru_cache(maxsize=1024)
def _remembered(endpoint: str, _project: str | None, **values: Any) -> str:
    return url_for(endpoint, **values)
