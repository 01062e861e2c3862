import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import zipfile
from contextlib import closing
from itertools import count

import pytest

from models import database, installation
from models.access.writing import write
from models.errors import NotSignedIn
from models.maintenance import recovery
from models.tasks import alerts, tasks
from tests.support.everything import SALES, Filler, task_of
from tests.support.server import serving
from tests.support.shop import ROOT, codes, listed, tick

sqlite_only = pytest.mark.sqlite_only


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def back_up(shop, file, postgres_url):
    def run():
        if postgres_url:
            subprocess.run(["pg_dump", "--format=custom", "--file", file, postgres_url], check=True)
        else:
            assert shop.command("backup", file).exit_code == 0

    return run


@pytest.fixture
def restore(shop, file, postgres_url):
    """Puts the backup back as the manual says, and returns what the command printed."""

    def run():
        if postgres_url:
            database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            load = ["pg_restore", "--single-transaction", "--no-owner", "--dbname", postgres_url]
            subprocess.run([*load, file], check=True)
        result = shop.command("restore", "--in-place" if postgres_url else file)
        assert result.exit_code == 0, result.output
        shop.restart()
        return result.stdout

    return run


def statuses():
    return dict(database.rows("SELECT task_id, status FROM task"))


def is_held(task):
    asked = alerts.stopping([task]).get(task.id, ())
    return ("maybe_bought", {"why": "restored"}) in [(each.code, each.facts) for each in asked]


def test_a_failed_sale_may_have_been_tried_again_since(shop, admin, device, back_up, restore):
    [task] = admin.authorized()
    device.ordered(device.fenced())
    admin.post("/orders/mark", {"order": "1:1", "payment": "LAPSED"})
    back_up()
    restore()

    [unbought] = alerts.stopping([task])[task.id]
    shop.person("clerk").post("/alerts", {"alert": unbought.id, "answer": "again"})
    [draft] = tasks.select("task WHERE status = 'DRAFT'")
    assert is_held(draft)


def test_what_was_authorized_goes_to_review_and_drafts_are_held(busy_shop, back_up, restore):
    before = statuses()
    back_up()
    report = restore()

    on_their_way = ("PENDING", "CLAIMED", "SUBMITTING")
    assert set(on_their_way) < set(before.values())
    assert statuses() == {
        task_id: "NEEDS_REVIEW" if status in on_their_way else status
        for task_id, status in before.items()
    }
    drafts = tasks.select("task WHERE status = 'DRAFT'")
    assert drafts
    assert all(map(is_held, drafts))
    assert f"/orders: {sum(status in on_their_way for status in before.values())}." in report
    assert f"show=held: {len(drafts)}." in report
    assert busy_shop.device("new").claim().status_code == 204
    assert busy_shop.command("check").exit_code == 0


def test_a_draft_bought_after_the_backup_cannot_be_bought_again_unasked(
    shop, admin, device, back_up, restore
):
    draft = shop.draft()
    back_up()
    admin.start([draft])
    assert device.ordered(device.fenced()).status_code == 200
    restore()

    admin, draft = shop.person("admin"), shop.reread(draft)
    with shop.unchanged():
        assert codes(admin.start([draft])) == [(draft.task_id, "held")]
    assert listed(admin.get("/drafts?show=held")) == [draft.task_id]
    assert admin.post("/drafts/lift-hold", {"task": tick(draft)}).status_code == 302
    assert admin.start([shop.reread(draft)]).status_code == 200


def test_an_authorization_that_has_expired_since_goes_to_review_too(
    shop, time_machine, back_up, restore
):
    [task] = shop.person("admin").authorized()
    back_up()
    time_machine.advance(30 * 86_400)
    restore()
    assert shop.reread(task).status == "NEEDS_REVIEW"


def test_every_credential_ends_and_the_accounts_that_are_back_are_listed(
    shop, owner, clerk, device, back_up, restore
):
    shop.token("clerk")
    under_way = owner.actor()
    shop.person("viewer", "gone-before")
    shop.command("user", "disable", "gone-before")
    back_up()
    shop.command("user", "disable", "clerk")
    report = restore()

    assert owner.get("/csrf-token").status_code == clerk.get("/csrf-token").status_code == 302
    assert device.claim().status_code == 401
    assert database.value("SELECT count(*) FROM credential WHERE revoked_at IS NULL") == 0
    with pytest.raises(NotSignedIn), write(under_way, None):
        pass
    assert [line.split() for line in report.splitlines()[-3:]] == [
        ["NAME", "PROJECT", "ROLE"],
        ["clerk", "default", "clerk"],
        ["owner", "default", "owner"],
    ]
    assert "Restored from a backup" in shop.person("owner").get("/audit").text


def test_every_project_is_recovered(shop, back_up, restore):
    shop.command("project", "add", "second")
    drafts = [shop.draft(), shop.draft("second")]
    back_up()
    restore()
    assert all(map(is_held, drafts))
    assert database.rows("SELECT version FROM project") == [(2,), (2,)]


def test_a_recovery_that_fails_in_one_project_changes_none(shop, monkeypatch):
    shop.command("project", "add", "second")
    shop.draft()
    monkeypatch.setattr(recovery, "_send_to_review", lambda tx: 1 // (2 - tx.project_id))
    with shop.unchanged(), pytest.raises(ZeroDivisionError):
        recovery.recover({})


def test_ids_given_out_after_the_backup_are_not_given_out_again(shop, back_up, restore):
    shop.draft()
    back_up()
    lost = shop.draft()
    restore()
    assert lost.task_id == "T000002"
    assert shop.draft().task_id > "T100000"


@sqlite_only
def test_restoring_one_backup_twice_repeats_no_id(shop, back_up, restore):
    back_up()
    restore()
    first = shop.draft()
    restore()
    assert shop.draft().task_id > first.task_id


@pytest.mark.postgres_only
def test_recovery_takes_on_a_new_key_when_the_old_one_is_lost(shop, back_up, restore):
    back_up()
    (shop.folder / "secret_key").unlink()
    assert "must share a key" in shop.command("user", "list").stderr
    restore()
    assert shop.command("user", "list").exit_code == 0


@pytest.mark.parametrize("arguments", [[], [__file__, "--in-place"]])
def test_restore_needs_either_a_file_or_in_place(shop, arguments):
    with shop.unchanged():
        assert shop.command("restore", *arguments).exit_code == 2


@sqlite_only
def test_a_backup_alone_rebuilds_a_lost_machine(busy_shop, back_up, restore):
    with (busy_shop.folder / "buygate.toml").open("a") as settings:
        settings.write("device_lease_seconds = 77\n")
    before, key = statuses(), installation.current().secret_key
    back_up()
    installation.close()
    shutil.rmtree(busy_shop.folder)

    assert "replaced" not in restore()
    assert statuses().keys() == before.keys()
    assert installation.current().settings.device_lease_seconds == 77
    assert installation.current().secret_key == key
    assert database.value("PRAGMA journal_mode") == "wal"
    assert busy_shop.visitor().sign_in("demo").status_code == 302
    for path in (busy_shop.folder, *busy_shop.folder.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@sqlite_only
def test_what_is_replaced_is_kept_as_a_data_folder(shop, clerk, back_up, restore):
    back_up()
    with (shop.folder / "buygate.toml").open("a") as settings:
        settings.write("device_lease_seconds = 77\n")
    with serving(shop.environment) as server:
        server.sign_in("clerk")
        later = shop.contents()
        installation.close()
        server.process.kill()  # Its last writes are in the log alone.
    report = restore()

    [kept] = shop.folder.glob("replaced-*")
    assert str(kept) in report
    assert "settings differ" in report
    assert installation.open_folder(kept, {}).settings.device_lease_seconds == 77
    assert shop.contents() == later


@sqlite_only
def test_a_database_too_damaged_to_open_is_replaced_and_kept(shop, back_up, restore):
    draft = shop.draft()
    back_up()
    installation.close()
    (shop.folder / "buygate.sqlite3").write_bytes(b"rubble" * 1000)
    restore()
    assert shop.reread(draft).title == draft.title
    assert next(shop.folder.glob("replaced-*/*.sqlite3")).read_bytes() == b"rubble" * 1000


@sqlite_only
def test_restore_refuses_while_a_server_uses_the_folder(shop, back_up, file):
    back_up()
    shop.draft()
    with serving(shop.environment), shop.unchanged():
        for argument in (file, "--in-place"):
            result = shop.command("restore", argument)
            assert result.exit_code == 1
            assert "Stop it first" in result.stderr


def test_nothing_starts_while_a_restore_has_the_folder(shop):
    with installation.alone(installation.current()):
        result = shop.run("serve", "--port", "0")
    assert result.returncode == 1
    assert "under way" in result.stderr


def cut_short(file):
    file.write_bytes(file.read_bytes()[:-100])


def flip_some_bits(file):
    data = bytearray(file.read_bytes())
    for offset in range(32):  # One bit alone can inflate to the same bytes.
        data[len(data) // 2 + offset] ^= 1
    file.write_bytes(data)


def not_a_zip(file):
    file.write_text("title,goods\n")


def another_zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", "")


def altered(script):
    def alter(file):
        shutil.unpack_archive(file, unpacked := file.parent / "unpacked")
        with closing(sqlite3.connect(unpacked / "buygate.sqlite3")) as inside:
            inside.executescript(script)
        shutil.make_archive(file.with_suffix(""), "zip", unpacked)

    return alter


@sqlite_only
@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (cut_short, "not a whole buygate backup"),
        (flip_some_bits, "not a whole buygate backup"),
        (not_a_zip, "not a whole buygate backup"),
        (another_zip, "no item named 'buygate.sqlite3'"),
        (altered("DELETE FROM task"), "refers to a missing task"),
        (altered("PRAGMA user_version = 0"), "not copied by buygate"),
        (altered("INSERT INTO buygate_migration VALUES (99, '9999_x', 1)"), "newer buygate"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(shop, back_up, file, spoil, complaint):
    shop.draft()
    back_up()
    spoil(file)
    names = sorted(shop.folder.iterdir())
    before = shop.contents()
    result = shop.command("restore", file)
    assert result.exit_code == 1
    assert complaint in result.stderr
    shop.restart()
    assert (shop.contents(), sorted(shop.folder.iterdir())) == (before, names)


# Dies just before its nth change to a name in the data folder.
DYING = """
import os, signal, sys
import app
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event in ("os.rename", "os.link", "os.remove"):
        path = arguments[0 if event == "os.remove" else 1]
        if os.path.dirname(path) == os.environ["BUYGATE_DATA"] and (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
app.main()
"""


@sqlite_only
def test_a_restore_killed_at_any_step_never_serves_the_backup_unrecovered(shop, back_up, file):
    draft = shop.draft()
    back_up()
    outcomes = set()
    for step in count():
        later = shop.draft()
        installation.close()
        dying = [sys.executable, "-c", DYING, str(step), "restore", file]
        ended = subprocess.run(dying, cwd=ROOT, env=os.environ | shop.environment).returncode
        if ended == 0:
            break
        assert ended == -signal.SIGKILL
        opened = shop.command("check")
        if opened.exit_code == 0:
            outcomes.add("as before")
            assert shop.reread(later).task_id == later.task_id
        else:
            outcomes.add("refused")
            assert "cut short" in opened.stderr
            assert shop.command("restore", file).exit_code == 0
            shop.restart()
            assert is_held(draft)
            assert later.task_id in kept_task_ids(shop)
    assert outcomes == {"as before", "refused"}


def kept_task_ids(shop):
    found = set()
    for path in shop.folder.glob("replaced-*/buygate.sqlite3"):
        with closing(sqlite3.connect(path)) as kept:
            found.update(task_id for (task_id,) in kept.execute("SELECT task_id FROM task"))
    return found


def test_a_full_shop_comes_back_whole_and_holds_what_was_sold_since(
    shop, back_up, restore, time_machine
):
    Filler(shop, time_machine).fill()
    shop.person("owner", "demo").post("/held/accounted-for")
    buyer, before = shop.person("buyer"), shop.contents()
    back_up()
    later = SALES.replace("SO-", "LATER-")
    assert shop.command("import", "-", "--as", "demo", input=later).exit_code == 0
    assert not is_held(task_of("LATER-衫-1"))

    assert "buyer" in restore()
    now = shop.contents()
    changed = {name for name in before if before[name] != now[name] and "task_search" not in name}
    stopped = {"project", "credential", "task", "status_count", "task_authorization", "attempt"}
    assert changed <= stopped | {"audit_event", "task_change", "import_upload", "alert"}
    assert shop.command("check").exit_code == 0
    assert buyer.post("/buy").status_code == 401
    assert shop.command("import", "-", "--as", "demo", input=later).exit_code == 0
    assert is_held(task_of("LATER-衫-1"))
