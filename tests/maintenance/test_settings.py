"""The Settings page changes the installation's one file, for those who may, as start-up would."""

import os
from pathlib import Path

import pytest

from models import installation
from models.access import audit, projects, users
from models.access.actors import Role, command_line
from models.maintenance.daily_backups import make_if_due
from tests.support.forms import filled
from tests.support.shop import PASSWORD, ROOT, html, words


def save(owner, form=None, options=None, **typed):
    form = form or filled(owner.get("/settings"), "/settings")
    return owner.post("/settings", form | {"current_password": PASSWORD} | typed, **options or {})


def file(shop):
    return shop.folder / "buygate.toml"


@pytest.fixture
def stays(shop):
    """No test that has this may change a setting."""
    before = file(shop).read_bytes(), installation.current().settings
    yield
    assert (file(shop).read_bytes(), installation.current().settings) == before


def test_a_change_is_in_force_at_once_lasts_and_is_audited(shop, owner):
    dear = shop.draft(total_price_cap="900")
    commented = file(shop).read_text() + "# 老板说的\n"
    file(shop).write_text(commented)
    assert save(owner, max_task_total="¥８００", backup_keep=" ３").status_code == 302
    assert owner.start([shop.reread(dear)]).status_code == 422
    expected = commented.replace('total = "5000.00"', 'total = "800.00"') + "backup_keep = 3\n"
    assert sorted(file(shop).read_text().split()) == sorted(expected.split())
    assert file(shop).stat().st_mode & 0o777 == 0o600
    shop.restart()
    assert installation.current().settings.max_task_total == 80_000
    newest = audit.page(1, audit.Filter(action="setting.changed")).items[0]
    assert newest.details == {"setting": "max_task_total", "was": "5000.00", "now": "800.00"}

    save(owner, max_task_total="900")
    assert html(owner.get("/tasks")).select(f"[value='{dear.task_id}:{shop.reread(dear).version}']")
    assert owner.start([shop.reread(dear)]).status_code == 200


def test_saving_often_is_not_taken_for_guessing(owner):
    assert {save(owner, backup_keep=str(days)).status_code for days in range(1, 9)} == {302}


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("max_task_quantity", "0"),
        ("max_task_quantity", "1e3"),
        ("max_task_total", ""),
        ("max_batch_total", "1.234"),
        ("authorization_ttl_seconds", "604801"),
        ("erase_after_days", "-1"),
        ("erase_after_days", "9" * 5000),
        ("phones", "0.0.0.0"),
        ("phones", "192.168.250.250"),
        ("backup_folder", "backups"),
        ("backup_folder", "~nobody-at-all/x"),
        ("backup_folder", "/no/such/drive"),
        ("backup_folder", "/tmp/a\nprofile = 'edge'"),
        ("backup_folder", __file__),
        ("backup_folder", ROOT / "static/backups"),
        ("backup_folder", ROOT / "tests/../docs"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_start_up_would_refuse_or_cannot_work_is_refused(owner, stays, name, typed):
    refused = save(owner, **{"backup_keep": "3", name: str(typed)})
    assert refused.status_code == 422
    assert [link["href"] for link in html(refused).select("#refusal li a")] == [f"#{name}"]


def test_other_settings_cannot_be_sent(owner, stays):
    save(owner, profile="standalone-application-api", public_url="http://a.example", timezone="UTC")


def test_it_needs_the_password_and_guesses_are_throttled(owner, stays):
    statuses = [
        save(owner, backup_keep="3", current_password="guess").status_code for _ in range(6)
    ]
    assert statuses == [422] * 5 + [429]


@pytest.mark.parametrize(
    "options",
    [
        {"environ_overrides": {"REMOTE_ADDR": "192.168.1.9"}},
        {"headers": {"X-Forwarded-For": "127.0.0.1"}},
        {"headers": {"Forwarded": "for=192.168.1.9"}},
    ],
)
def test_it_is_done_only_at_the_machine(owner, stays, options):
    assert not html(owner.get("/settings", **options)).select("[type=password]")
    assert save(owner, options=options, backup_keep="3").status_code == 403


def test_the_public_host_is_not_the_machine(new_shop):
    shop, public = new_shop(public_url="http://buy.example.com"), "http://buy.example.com"
    cookie = (owner := shop.person("owner")).client.get_cookie("buygate_session")
    owner.client.set_cookie(cookie.key, cookie.value, domain="buy.example.com")
    assert save(owner, options={"base_url": public}, backup_keep="3").status_code == 403
    assert save(owner, phones="auto").status_code == 422
    assert save(owner, backup_keep="3").status_code == 302


def test_it_takes_an_owner_of_every_project_and_is_audited_in_each(shop, owner):
    form = filled(owner.get("/settings"), "/settings", backup_keep="3")
    projects.add(command_line(), "other")
    users.set_role(command_line("other"), "owner", Role.ADMIN)
    page = owner.get("/settings")
    assert str(shop.folder) not in page.text
    assert html(page).select("#budget") != html(page).select("#installation") == []
    with shop.unchanged():
        assert save(owner, form).status_code == 403
        assert owner.post("/settings/back-up").status_code == 403
    users.set_role(command_line("other"), "owner", Role.OWNER)
    assert save(owner, form).status_code == 302
    assert shop.audit().count(("setting.changed", "owner", "session")) == 2


def test_an_admin_has_only_the_time_to_pay(admin):
    assert [form["id"] for form in html(admin.get("/settings")).select("main form")] == [
        "time-to-pay"
    ]


def test_a_stale_page_undoes_nothing(owner):
    stale = filled(owner.get("/settings"), "/settings")
    save(owner, max_task_quantity="5")
    refused = save(owner, stale, erase_after_days="90")
    assert refused.status_code == 409
    save(owner, filled(refused, "/settings"))
    chosen = installation.current().settings
    assert (chosen.max_task_quantity, chosen.erase_after_days) == (5, 90)


def test_what_the_environment_sets_is_shown_and_stays(new_shop):
    owner = (shop := new_shop(max_task_quantity=7)).person("owner")
    page = html(owner.get("/settings"))
    assert page.select_one("#max_task_quantity[disabled]")["value"] == "7"
    assert "BUYGATE_MAX_TASK_QUANTITY" in words(page)
    assert save(owner, max_task_quantity="8").status_code == 422
    assert save(owner, backup_keep="3").status_code == 302
    assert "max_task_quantity = 100" in file(shop).read_text()


def test_other_edits_of_the_file_are_kept_and_wait_for_a_restart(shop, owner):
    file(shop).write_text(file(shop).read_text().replace('Asia/Shanghai"\n', 'UTC"\n'))
    save(owner, backup_keep="3")
    assert installation.current().settings.timezone.key == "Asia/Shanghai"
    shop.restart()
    assert installation.current().settings.timezone.key == "UTC"


@pytest.mark.parametrize("line", ["not toml", "colour = 1"])
def test_a_file_that_someone_has_broken_is_left_alone(shop, owner, line):
    file(shop).write_text(broken := f"{file(shop).read_text()}{line}\n")
    assert "mend it first" in save(owner, backup_keep="3").text
    assert file(shop).read_text() == broken


def test_a_file_that_cannot_be_replaced_is_audited_as_refused(owner, stays, monkeypatch):
    def in_use(*_):
        raise PermissionError(13, "in use")

    monkeypatch.setattr(Path, "replace", in_use)
    assert "cannot be written: in use" in save(owner, backup_keep="3").text
    assert audit.page(1, audit.Filter()).items[0].outcome == "refused"


@pytest.mark.sqlite_only
def test_backups_go_to_a_folder_as_explorer_copies_it_and_are_never_served(shop, owner, tmp_path):
    folder = tmp_path / r"Li's 备份\b"
    assert save(owner, backup_folder=f'"{folder}"').status_code == 302
    shop.restart()
    make_if_due()
    [backup] = folder.iterdir()
    page = html(owner.get("/settings"))
    assert backup.name in words(page)
    assert not page.select("a[href*='.zip']")
    for served in ("static", "docs"):
        path = os.path.relpath(backup, ROOT / served)
        assert owner.get(f"/{served.replace('docs', 'help')}/{path}").status_code == 404


@pytest.mark.parametrize("path", [r"D:\备份", r"D:\backups", "D:\\new\\", r"\\nas\temp"])
def test_a_windows_path_in_double_quotes_gets_advice_that_works(shop, path):
    first = file(shop).read_text()
    file(shop).write_text(f'{first}backup_folder = "{path}"\n')
    advice = shop.command("user", "list").stderr.partition("single quotes: ")[2]
    file(shop).write_text(first + advice)
    shop.restart()
    assert installation.current().settings.backup_folder == path
