"""What macOS and FAT need of files, with those systems' answers played back here."""

import errno
import fcntl
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from models import files

pytestmark = pytest.mark.sqlite_only


def no_links(*_):
    raise OSError(errno.EPERM, "FAT has no links")


def test_on_macos_a_backup_is_flushed_to_the_drive(shop, monkeypatch, tmp_path):
    flushed = []
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(
        fcntl, "fcntl", lambda file, how: flushed.append((os.fstat(file).st_ino, how))
    )
    assert shop.command("backup", backup := tmp_path / "backup.zip").exit_code == 0
    assert flushed[-2:] == [(backup.stat().st_ino, 51), (tmp_path.stat().st_ino, 51)]


def test_on_windows_the_data_folder_needs_no_hard_links(shop, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(os, "link", no_links)
    monkeypatch.setattr(Path, "hardlink_to", no_links)
    shop.folder = tmp_path / "on FAT"
    shop.restart()
    assert shop.command("backup", tmp_path / "backup.zip").exit_code == 0
    key = (shop.folder / "secret_key").read_text()
    assert shop.command("restore", tmp_path / "backup.zip").exit_code == 0
    assert [path.read_text() for path in shop.folder.glob("replaced-*/secret_key")] == [key]
