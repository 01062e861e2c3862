"""A server on SQLite backs itself up, and tells the owner how that stands."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from models import database
from models.maintenance.daily_backups import ROOM_FOR_THE_DATABASE, make_if_due
from tests.support.server import serving
from tests.support.shop import html, race, words

DAY = 86_400


def kept(shop, folder=None):
    return sorted((folder or shop.folder / "backups").glob("*"))


def told(shop):
    return words(html(shop.person("owner").get("/settings")).select_one("#backups"))


def on_today(shop):
    return "".join(map(words, html(shop.person("owner").get("/overview")).select("#backups")))


def days_pass(time_machine, days):
    for _ in range(days):
        time_machine.advance(DAY + 1)
        make_if_due()


def leave_free(monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=free))


@pytest.mark.postgres_only
def test_on_postgres_backups_are_said_to_be_the_databases_job(shop):
    make_if_due()
    assert kept(shop) == []
    assert "the database's job" in told(shop)


@pytest.fixture
def shops_folder(tmp_path_factory):
    """On the same disk as `tmp_path`, since it matters here which disk a backup is on."""
    return tmp_path_factory.mktemp("shops")


@pytest.mark.sqlite_only
class TestOnSqlite:
    def test_a_server_soon_makes_one_that_restores(self, shop, new_shop):
        draft = shop.draft()
        assert "no backup yet" in told(shop)
        with serving(shop.environment) as server:
            server.wait_for("Backed up to")
        [backup] = kept(shop)
        assert backup.stat().st_mode & 0o777 == 0o600
        elsewhere = new_shop()
        assert elsewhere.command("restore", backup).exit_code == 0
        elsewhere.restart()
        assert elsewhere.reread(draft).title == draft.title

    def test_one_is_made_when_the_newest_is_over_a_day_old(self, shop, time_machine):
        time_machine.set("2026-08-04T09:30:00+08:00")
        race(make_if_due, make_if_due)
        time_machine.advance(DAY)
        make_if_due()
        assert len(kept(shop)) == 1
        assert "2026-08-04 09:30 daily-2026-08-04T013000Z" in told(shop)
        assert on_today(shop) == ""
        time_machine.advance(3600)
        assert "more than a day old" in told(shop)
        assert "more than a day old" in on_today(shop)
        make_if_due()
        assert len(kept(shop)) == 2
        assert "2026-08-05 10:30" in told(shop)
        assert str(shop.folder / "backups") in told(shop)
        assert on_today(shop) == ""
        assert "same disk" in told(shop)

    @pytest.mark.parametrize(("settings", "count"), [({}, 7), ({"backup_keep": 2}, 2)])
    def test_the_newest_are_kept(self, new_shop, time_machine, settings, count):
        shop = new_shop(**settings)
        time_machine.set("2026-08-10T12:00:00Z")
        days_pass(time_machine, 9)
        assert [path.name[14:16] for path in kept(shop)] == [str(d) for d in range(20 - count, 20)]

    def test_only_owners_are_told(self, shop, admin, monkeypatch):
        leave_free(monkeypatch, 0)
        make_if_due()
        assert "failed" in on_today(shop)
        assert not html(admin.get("/overview")).select("#backups")
        assert not html(admin.get("/settings")).select("#backups")

    @pytest.mark.parametrize("left", [0, 0.5], ids=["emptied", "cut short"])
    def test_a_spoiled_one_is_not_called_verified_and_is_made_anew(self, shop, time_machine, left):
        make_if_due()
        [backup] = kept(shop)
        os.truncate(backup, int(backup.stat().st_size * left))
        assert "Verified" not in told(shop)
        assert "Damaged" in told(shop)
        assert "damaged" in on_today(shop)
        time_machine.advance(60)
        make_if_due()
        assert told(shop).count("Verified") == 1
        assert on_today(shop) == ""

    def test_damage_in_the_middle_is_found_and_displaces_no_good_one(self, new_shop, time_machine):
        shop = new_shop(backup_keep=2)
        days_pass(time_machine, 2)
        good, spoiled = kept(shop)
        with spoiled.open("rb+") as file:
            file.seek(2000)
            file.write(b"decay")
        os.utime(spoiled, (1, 1))
        days_pass(time_machine, 1)
        assert kept(shop)[:2] == [good, spoiled]
        assert f"{spoiled.name} Damaged" in told(shop)
        days_pass(time_machine, 1)
        assert told(shop).count("Verified") == len(kept(shop)) == 2

    def test_deleted_ones_are_missed(self, shop):
        make_if_due()
        shutil.rmtree(shop.folder / "backups")
        assert "Verified" not in told(shop)
        assert "no longer in their folder" in on_today(shop)
        make_if_due()
        assert on_today(shop) == ""

    def test_those_made_on_request_push_out_no_earlier_day(self, new_shop, time_machine):
        shop = new_shop(backup_keep=2)
        time_machine.set("2026-08-04T09:00:00+08:00")
        days_pass(time_machine, 2)
        earlier, owner = kept(shop), shop.person("owner")
        for sent in ("a", "b", "c", "c"):
            time_machine.advance(1)
            assert owner.post("/settings/back-up", {"key": sent}).status_code == 302
        assert kept(shop)[:2] == earlier
        assert len(kept(shop)) == 5
        assert shop.audit().count(("backup.made", "owner", "session")) == 3

    def test_one_that_was_asked_for_and_failed_says_why(self, shop, owner, monkeypatch):
        leave_free(monkeypatch, 0)
        with shop.unchanged():
            refused = owner.post("/settings/back-up")
        assert refused.status_code == 503
        assert "too full" in words(html(refused).select_one("#refusal"))

    def test_a_clock_that_ran_ahead_does_not_stop_them(self, new_shop, time_machine):
        shop = new_shop(backup_keep=1)
        time_machine.set("2036-08-04T12:00:00Z")
        make_if_due()
        time_machine.set("2026-08-04T12:00:00Z")
        make_if_due()
        assert [path.name[6:10] for path in kept(shop)] == ["2026"]

    def test_a_shared_folder_loses_no_file_of_anothers(self, new_shop, time_machine, tmp_path):
        (tmp_path / "daily-by-hand.zip").touch()
        for _ in range(2):
            shop = new_shop(backup_folder=tmp_path, backup_keep=1)
            days_pass(time_machine, 2)
        assert len(kept(shop, tmp_path)) == 3
        assert kept(shop) == []

    @pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs a second file system")
    def test_on_another_disk_there_is_no_warning(self, new_shop):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as other_disk:
            shop = new_shop(backup_folder=other_disk)
            make_if_due()
            assert "Verified" in told(shop)
            assert "same disk" not in told(shop)

    def test_an_unplugged_drive_is_reported_and_tried_again(self, new_shop, time_machine, tmp_path):
        shop = new_shop(backup_folder=tmp_path / "drive/backups")
        make_if_due()
        assert "cannot be written: No such file" in told(shop)
        assert str(tmp_path) not in on_today(shop)
        (tmp_path / "drive").mkdir()
        make_if_due()
        assert "failed" in told(shop)
        time_machine.advance(15 * 60)
        make_if_due()
        assert "failed" not in told(shop)
        assert len(kept(shop, tmp_path / "drive/backups")) == 1

    def test_a_damaged_database_displaces_no_good_backup(self, new_shop, time_machine):
        shop = new_shop(backup_keep=1)
        shop.draft()
        make_if_due()
        good = kept(shop)
        with closing(sqlite3.connect(shop.folder / "buygate.sqlite3")) as raw, raw:
            raw.execute("UPDATE task SET project_id = 9")
        days_pass(time_machine, 1)
        assert kept(shop) == good
        assert "The database is damaged" in told(shop)

    def test_none_is_made_in_the_room_that_the_database_needs(self, shop, monkeypatch):
        leave_free(monkeypatch, ROOM_FOR_THE_DATABASE + database.db.size())
        make_if_due()
        assert kept(shop) == []
        assert "too full" in told(shop)

    def test_the_oldest_make_way_for_the_database(self, shop, time_machine, monkeypatch):
        days_pass(time_machine, 3)
        three = kept(shop)
        leave_free(monkeypatch, 0)  # Deleting them would not be enough.
        make_if_due()
        assert kept(shop) == three
        leave_free(monkeypatch, ROOM_FOR_THE_DATABASE - 1)
        make_if_due()
        assert kept(shop) == three[1:]
