"""The Windows build from its zip to a restore, as the guide has it. See `make test-windows`."""

import io
import os
import re
import subprocess
import time
import tomllib
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pytest
import requests

from tests.support.forms import filled
from tests.support.shop import COMPLETE, PASSWORD, ROOT, html, key, listed, words

pytestmark = pytest.mark.timeout(900)

DRIVE = Path(os.environ["WINEPREFIX"], "drive_c")
FOLDER = DRIVE / "我的 店铺/buygate"
SITE, PHONES = "http://127.0.0.1:8462", "http://127.0.0.2:8462"
WAIT_SECONDS = 400
# In place of a browser, a program that prints the address.
BROWSER = r"""'python\python.exe' -S -c "print('opened', __import__('sys').argv[1])" %s"""


def windows(*command, **options):
    return subprocess.Popen(
        [os.environ["WINE"], *command],
        cwd=FOLDER,
        env=os.environ | {"BROWSER": BROWSER},
        stderr=subprocess.STDOUT,
        **options,
    )


def run(*command, typed="", status=0):
    # Through a file, because Wine's own services would keep a pipe open.
    with (log := DRIVE / "command.log").open("wb") as output:
        process = windows(*command, stdin=subprocess.PIPE, stdout=output)
        process.communicate(typed.encode(), WAIT_SECONDS)
    said = log.read_text(errors="replace")
    assert process.returncode == status, said
    return said


def cmd(script, *arguments, **options):
    return run("cmd", "/c", script, *arguments, **options)


@contextmanager
def double_clicked():
    """Yields the address that the browser is opened on. At the end, the window is closed."""
    with (log := DRIVE / "server.log").open("wb") as output:
        process = windows("cmd", "/c", "buygate.cmd", stdin=subprocess.DEVNULL, stdout=output)
    try:
        deadline = time.monotonic() + WAIT_SECONDS
        while not (opened := re.search(r"opened (\S+)\n", log.read_text(errors="replace"))):
            assert process.poll() is None
            assert "Traceback" not in log.read_text(errors="replace")
            assert time.monotonic() < deadline
            time.sleep(0.2)
        yield opened[1]
    finally:
        print(said := log.read_text(errors="replace"))
        for option in ("--kill", "--wait", "--persistent"):  # Only this Windows is affected.
            subprocess.run([os.environ["WINESERVER"], option], timeout=60)
        process.wait(30)
    assert "Traceback" not in said


class Visitor(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.site, self.trust_env = site, False

    def open(self, url, data=None, **options):
        url = url if url.startswith("http") else self.site + url
        method = "POST" if data or options else "GET"
        answer = self.request(method, url, data=data, timeout=WAIT_SECONDS, **options)
        assert answer.ok, (url, words(html(answer)))
        return answer

    def fill_in(self, page, action, **typed):
        form = html(page).select_one(f"form[action='{action}'], form[action^='{action}?']")
        return self.open(form["action"], filled(page, action, **typed))

    def post_to(self, url, **fields):
        return self.open(url, {"csrf_token": self.token(), "key": key(), **fields})

    def token(self):
        return self.open("/csrf-token").json()["csrf_token"]


@pytest.fixture(scope="module", autouse=True)
def unzipped():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with zipfile.ZipFile(ROOT / f"dist/buygate-{version}-windows.zip") as build:
        build.extractall(FOLDER.parent)


def test_every_locked_package_is_there_with_its_licence():
    def plain(name):
        return re.sub("[._]", "-", name.lower())

    licensed = {plain(path.parent.name) for path in FOLDER.glob("licences/*/*")}
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    locked = {
        plain(line.split()[0].replace("==", "-")) for line in lines if "== 'PyPy'" not in line
    }
    assert locked - licensed == set()
    assert "添加采购员的手机" in (FOLDER / "使用指南.html").read_text()


def test_from_a_double_click_to_a_purchase_on_a_phone_and_a_restore():
    program, owner = set(FOLDER.rglob("*")), Visitor(SITE)
    with double_clicked() as link:
        passwords = {"password": PASSWORD, "password_again": PASSWORD}
        today = owner.fill_in(owner.open(link), "/setup", username="老板", **passwords)
        assert today.url == f"{SITE}/overview"
        again = re.search(r"opened (\S+)", cmd("buygate.cmd"))[1]
        assert owner.open(again).url == today.url

        choices = {"phones": "127.0.0.2", "backup_folder": r"C:\备份", "current_password": PASSWORD}
        owner.fill_in(owner.open("/settings"), "/settings", **choices)
        import_and_authorize(owner)
        buy_on_a_phone(owner)
        assert listed(owner.open("/tasks?status=ORDERED")) == ["T000001"]

        page = owner.fill_in(owner.open("/settings"), "/settings/back-up")
        backup = max((DRIVE / "备份").glob("*.zip")).name
        assert f"{backup} Verified" in words(html(page))
        owner.post_to("/tasks", **COMPLETE, create_key=key())
        assert len(listed(owner.open("/tasks"))) == 2
        assert "Stop it first" in cmd("restore.cmd", rf"C:\备份\{backup}", typed="yes\n", status=1)

    assert "Restored." in cmd("restore.cmd", rf"C:\备份\{backup}", typed="yes\n")
    assert "No faults" in cmd("buygate.cmd", "check")
    with double_clicked() as link:
        owner.fill_in(owner.open(link), "/login", username="老板", password=PASSWORD)
        assert listed(owner.open("/tasks")) == listed(owner.open("/tasks?status=ORDERED")) != []
    assert list(DRIVE.glob("users/*/AppData/Roaming/buygate/buygate.sqlite3"))
    assert set(FOLDER.rglob("*")) == program


def import_and_authorize(owner):
    book = openpyxl.Workbook()
    for row in (("reference", *COMPLETE), ("SO-1", *COMPLETE.values())):
        book.active.append(row)
    book.save(DRIVE / "今天.xlsx")
    cmd("buygate.cmd", "import", r"C:\今天.xlsx", "--as", "老板")

    # A file this large is read by a process of its own.
    rows = "".join(f"BIG-{n},724851306417,1,{'x' * 900}\n" for n in range(600))
    large = {"file": ("大.csv", io.StringIO(f"reference,goods,quantity,note\n{rows}"))}
    assert (
        "BIG-1"
        in owner.open("/imports", {"csrf_token": owner.token(), "key": key()}, files=large).text
    )

    task, version = (
        html(owner.open("/tasks")).select_one("tbody [type=checkbox]")["value"].split(":")
    )
    chosen = {
        "start_key": key(),
        "tasks": [{"task_id": task, "expected_task_version": int(version)}],
    }
    owner.open("/tasks/start-purchases", json=chosen, headers={"X-CSRFToken": owner.token()})


def buy_on_a_phone(owner):
    code = html(owner.fill_in(owner.open("/team"), "/team/phones", buyer="小李"))
    assert code.select(".qr svg")
    phone = Visitor(PHONES)
    assert (
        phone.fill_in(phone.open(code.select_one(".secret").text), "/pair").url == f"{PHONES}/buy"
    )
    attempt = urlsplit(phone.post_to("/buy").url).path
    phone.post_to(f"{attempt}/fence", **COMPLETE, goods_id=COMPLETE["goods"], total_price="18")
    phone.post_to(f"{attempt}/ordered", order_number="260804-123456789012345", total_price="18")


def test_the_demo_leaves_nothing_behind():
    stopped_once_it_serves = """if True:
        import signal, click, app
        from blueprints import demo
        demo.DAYS, echo = 2, click.echo
        def stop_at_greeting(words):
            echo(words)
            if 'deleted when you stop' in words:
                signal.raise_signal(signal.SIGINT)
        click.echo = stop_at_greeting
        app.main(['demo', '--port', '0'])"""
    said = run("python/python.exe", "-c", stopped_once_it_serves)
    assert "buygate-demo-" in said
    assert list(DRIVE.glob("users/**/buygate-demo-*")) == []
