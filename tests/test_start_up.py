import re
import sqlite3
import stat
import tomllib
from contextlib import closing
from dataclasses import fields

import pytest
import requests

from models import installation, settings
from models.database import db
from models.errors import CannotStart
from models.tasks.states import Status
from tests.support.server import serving
from tests.support.shop import PASSWORD, html, words

REQUIRED = {
    "authorization_ttl_seconds": 28800,
    "max_task_quantity": 100,
    "max_task_total": "5000.00",
    "max_batch_total": "50000.00",
    "timezone": "Asia/Shanghai",
}


def test_the_first_use_makes_a_private_folder_that_spells_out_every_setting(shop):
    written = (shop.folder / "buygate.toml").read_text()
    assert tomllib.loads(written) == REQUIRED
    assert all(f"{setting.name} = " in written for setting in fields(settings.Settings))
    for path in (shop.folder, *shop.folder.glob("[bs]*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("authorization_ttl_seconds", "0"),
        ("authorization_ttl_seconds", "604801"),
        ("max_task_quantity", "1.5"),
        ("max_task_total", "1e3"),
        *[("max_task_total", amount) for amount in ("¥5,000元", ".5", "5.", "５", " 5", "0.00")],
        ("max_batch_total", ""),
        ("timezone", "Asia"),
        ("profile", "console"),
        ("public_url", "example.com"),
        ("max_total", "5"),
    ],
)
def test_a_bad_setting_stops_start_up_with_one_line_that_names_it(shop, name, value):
    shop.settings[name] = value
    result = shop.command("user", "list")
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert name in line


@pytest.mark.parametrize("ttl", [1, 604800])
def test_the_expiry_may_be_at_either_bound(new_shop, time_machine, ttl):
    admin = new_shop(authorization_ttl_seconds=ttl).person("admin")
    [task] = admin.authorized()
    for seconds, status in ((ttl - 0.001, "PENDING"), (0.001, "DRAFT")):
        time_machine.advance(seconds)
        admin.shop.command("user", "list")
        assert admin.shop.reread(task).status == status


@pytest.mark.parametrize("replacement", ["", "max_task_total = 5000.5", "max_task_total = 5000"])
def test_a_limit_is_never_assumed_or_taken_from_a_float(shop, replacement):
    file = shop.folder / "buygate.toml"
    file.write_text(written := re.sub("(?m)^max_task_total.*", replacement, file.read_text()))
    assert "max_task_total" in shop.command("user", "list").stderr
    assert file.read_text() == written


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("code", "script"),
    [
        ("database_not_ours", "CREATE TABLE recipes (name)"),
        (
            "database_newer",
            "CREATE TABLE buygate_migration (id, name, applied);"
            "INSERT INTO buygate_migration VALUES (1, '9999_future', '2030-01-01')",
        ),
        ("database_unusable", None),
    ],
)
def test_a_database_that_we_cannot_own_is_refused_untouched(tmp_path, code, script):
    path = tmp_path / "buygate.sqlite3"
    if script:
        with closing(sqlite3.connect(path)) as other:
            other.executescript(script)
    else:
        path.write_text("a shopping list " * 100)
    before = path.read_bytes()
    with pytest.raises(CannotStart, match=code):
        installation.open_folder(tmp_path, {})
    db.close()
    assert path.read_bytes() == before


def test_the_printed_link_creates_one_owner_and_then_dies(shop):
    with serving(shop.environment) as server, requests.Session() as visitor:
        link = server.wait_for(r"http\S+/setup\S+")[0]
        page = html(visitor.get(link))
        assert all(part in words(page) for part in ("8 hours", "¥5,000.00", "Settings"))
        form = {"csrf_token": page.select_one("[name=csrf_token]")["value"], "password": PASSWORD}
        with shop.unchanged():
            for useless in (link[:-1], link.partition("?")[0]):
                assert visitor.get(useless).status_code == 404
                assert visitor.post(useless, form | {"username": "x"}).status_code == 404
        late = visitor.cookies.copy()

        assert visitor.post(link, form | {"username": "Lin"}).url.endswith("/overview")

        with shop.unchanged():
            assert requests.post(link, form | {"username": "x"}, cookies=late).status_code == 404
        assert server.output().count(link.partition("=")[2]) == 1
    assert shop.command("user", "list").stdout.split()[3:] == ["lin", "owner", "active"]
    assert server.process.returncode == 0


@pytest.mark.sqlite_only
def test_the_demo_has_every_state_and_leaves_nothing_behind(tmp_path):
    untouched = {"BUYGATE_DATA": str(tmp_path / "real"), "TMPDIR": str(tmp_path)}
    with serving(untouched, command="demo") as server:
        name, password = server.wait_for(r"username (\S+) and password (\S+)").groups()
        page = html(server.sign_in(name, password).get(f"{server.url}/tasks"))
        assert {row["data-status"] for row in page.select("tr[data-status]")} == set(Status)
        today = html(server.sign_in(name, password).get(f"{server.url}/overview"))
        assert len(today.select("#by-day tbody tr")) >= 13  # Just after midnight, one is cut off.
        assert len(today.select("[data-waiting]")) >= 12
    assert list(tmp_path.iterdir()) == []
