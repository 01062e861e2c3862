"""Links that depend on the page being read."""

from flask import current_app, request, url_for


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
    return url_for("pages.switch_language", to=code, next=way_back())
