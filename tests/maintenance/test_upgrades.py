import shutil

import pytest

from models import migrations
from models.database import db


@pytest.fixture
def newer_version(shop, tmp_path, monkeypatch):
    """Installs a buygate that has these statements as further migrations."""

    def install(*statements):
        folder = shutil.copytree(migrations.FOLDER, tmp_path / "[new] version")
        for number, sql in enumerate(statements, 9001):
            up = f"def up(_migrator, db): db.execute_sql({sql!r})"
            (folder / f"{number}_next.py").write_text(up)
        monkeypatch.setattr(migrations, "FOLDER", folder)

    return install


@pytest.mark.sqlite_only
def test_a_migration_takes_a_backup_first_which_the_older_version_restores(
    shop, newer_version, monkeypatch
):
    draft = shop.draft()
    assert not list(shop.folder.glob("before-*"))
    newer_version("UPDATE task SET note = 'migrated'")
    shop.restart()
    assert shop.reread(draft).note == "migrated"

    monkeypatch.undo()
    assert "newer buygate" in shop.command("check").stderr
    assert shop.command("restore", shop.folder / "before-9001_next.zip").exit_code == 0
    shop.restart()
    assert shop.reread(draft).note == ""


@pytest.mark.sqlite_only
def test_nothing_is_migrated_if_the_backup_cannot_be_made(shop, newer_version):
    newer_version("CREATE TABLE more (id INTEGER)")
    (shop.folder / "before-9001_next.zip").mkdir()
    with shop.unchanged():
        assert "could not be made" in shop.command("check").stderr


@pytest.mark.parametrize("failing", ["SELECT * FROM nowhere", "DELETE FROM project"])
def test_an_upgrade_that_fails_half_way_changes_nothing(shop, newer_version, failing):
    shop.draft()
    newer_version("CREATE TABLE more (id INTEGER)", failing)
    with shop.unchanged():
        for _ in range(2):
            assert "cannot be opened" in shop.command("check").stderr
    assert len(list(shop.folder.glob("before-*"))) == (0 if db.shared else 1)


@pytest.mark.sqlite_only
def test_a_backup_from_an_older_version_is_brought_up_to_date(shop, newer_version, tmp_path):
    draft = shop.draft()
    shop.command("backup", tmp_path / "old.zip")
    newer_version("CREATE TABLE more (id INTEGER)")
    assert shop.command("restore", tmp_path / "old.zip").exit_code == 0
    shop.restart()
    assert "more" in db.get_tables()
    assert shop.reread(draft).blocked
