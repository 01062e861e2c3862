"""Whatever one client does to the real server, the others are still served."""

import http.client
import re
import signal
import socket
import sys
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest

from blueprints.web import turns
from models import database
from models.sheets import limits
from models.tasks import indexing
from tests.console.scripts import eventually
from tests.support.server import serving
from tests.support.shop import COMPLETE, html, key

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

PATIENCE = 20


def usual_limit_on_files():
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))


@pytest.fixture
def server(shop, admin):
    with serving(shop.environment, preexec_fn=usual_limit_on_files) as started:
        started.admin, started.phone = started.sign_in("admin"), shop.device()
        yield started
        assert "Traceback" not in started.output()


def sheet(rows, first=0):
    lines = (
        f"SO-{n},夏季连衣裙 {n % 97},7248513{n % 500:05},黑色,M,1,19.90,张三 {n} 杭州"
        for n in range(first, first + rows)
    )
    heading = "reference,title,goods,color,size,quantity,total_price_cap,ship_to"
    return "\n".join([heading, *lines]).encode()


@pytest.fixture
def large_export(importer):
    """About 25 MB, which is more than the system and waitress would buffer."""
    assert importer(sheet(4500)).exit_code == 0
    database.execute("UPDATE task SET note = ?, ship_to = ?", "😀" * 1000, "😀" * 300)


def address(server):
    return urlsplit(server.url).hostname, urlsplit(server.url).port


def status_of(server, name):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{name}:\s+(\d+)", status)[1])


def ask_for(server, path):
    """A request whose answer nobody reads yet."""
    connection = http.client.HTTPConnection(*address(server), timeout=PATIENCE)
    cookie = f"buygate_session={server.admin.cookies['buygate_session']}"
    connection.request("GET", path, headers={"Cookie": cookie})
    return connection


def assert_pages_answer(server):
    with closing(ask_for(server, "/tasks")) as newcomer:
        assert newcomer.getresponse().status == 200


def assert_the_shop_works(server):
    assert_pages_answer(server)
    claimed = server.admin.post(
        f"{server.url}/device/claims",
        json={"claim_key": key()},
        headers={"Authorization": f"Bearer {server.phone.token}"},
        timeout=PATIENCE,
    )
    assert claimed.status_code == 204


def test_paused_downloads_hold_no_thread_and_can_go_on(large_export, server):
    with ExitStack() as held:
        asked = [held.enter_context(closing(ask_for(server, "/exports"))) for _ in range(5)]
        paused = [each.getresponse() for each in asked]
        assert_the_shop_works(server)
        assert "/exports" not in server.output()
        assert len(paused[0].read()) > 22_000_000
    eventually(lambda: server.output().count("GET /exports") == 5)
    assert re.findall(r"GET /exports (\S+)", server.output()) == ["200", *["cut-short"] * 4]


def test_a_stop_sees_a_download_to_its_end_and_says_if_it_could_not(large_export, server):
    with ExitStack() as held:
        slow, paused = (
            held.enter_context(closing(ask_for(server, "/exports"))).getresponse() for _ in range(2)
        )
        server.process.send_signal(signal.SIGTERM)
        time.sleep(1)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(address(server))
        assert len(slow.read()) > 22_000_000
        server.process.send_signal(signal.SIGTERM)  # Or it would wait its time for the other.
        assert server.process.wait(PATIENCE) == 0
        with pytest.raises(http.client.IncompleteRead):
            paused.read()
    assert re.findall(r"GET /exports (\S+)", server.output()) == ["200", "cut-short"]


def test_a_thousand_idle_connections_are_held_and_more_lock_nobody_out(server):
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    with ExitStack() as held:

        def connect(count):
            return [
                held.enter_context(socket.create_connection(address(server), PATIENCE))
                for _ in range(count)
            ]

        first = connect(1000)[0]
        assert_the_shop_works(server)
        first.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b" 200 " in first.recv(100)
        for unfinished in connect(500):
            unfinished.sendall(b"GET /")
        assert_pages_answer(server)


def is_closed(connection):
    with suppress(ConnectionError):
        while connection.recv(2**16):
            pass
    return True


def test_unfinished_uploads_and_unread_answers_cannot_pile_up(server):
    with socket.create_connection(address(server), PATIENCE) as hasty:
        hasty.sendall(b"GET /static/app.css HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000)
        assert is_closed(hasty)
    assert server.output().count("app.css") < 10

    head = b"POST /imports HTTP/1.1\r\nHost: localhost\r\nContent-Length: 61000000\r\n\r\n"
    with ExitStack() as held:
        uploads = [
            held.enter_context(socket.create_connection(address(server), PATIENCE))
            for _ in range(5)
        ]
        for each in uploads:
            each.sendall(head + bytes(60_000_000))
        assert is_closed(uploads[0])
        assert_the_shop_works(server)


def test_waiting_writers_leave_the_threads_to_pages(server):
    def create():
        form = {**COMPLETE, "create_key": key()}
        return server.admin.post(f"{server.url}/tasks", form, allow_redirects=False).status_code

    with ThreadPoolExecutor(12) as pool:
        with database.locked():
            writers = [pool.submit(create) for _ in range(12)]
            time.sleep(0.5)
            assert_pages_answer(server)
            assert not any(each.done() for each in writers)
        assert [each.result() for each in writers] == [302] * 12


def import_(server, content):
    form, file = {"key": key()}, {"file": ("list.csv", content)}
    preview = server.admin.post(f"{server.url}/imports", form, files=file)
    form = html(preview).select_one("form:has([name=seen])")
    fields = {each["name"]: each["value"] for each in form.select("input[type=hidden]")}
    for select in form.select("select"):
        fields[select["name"]] = (select.select_one("[selected]") or select.option)["value"]
    server.admin.post(urljoin(preview.url + "/", "confirm"), fields).raise_for_status()


def test_a_large_file_is_refused_in_words(server):
    file = {"file": ("list.csv", sheet(limits.ROWS + 100))}
    refused = server.admin.post(
        f"{server.url}/imports", {"key": key()}, files=file, headers={"Accept-Language": "zh"}
    )
    assert refused.status_code == 413
    assert "行" in html(refused).select_one("#refusal").text
    eventually(lambda: f"{refused.headers['X-Request-Id']} POST /imports 413" in server.output())


def test_a_large_paste_meets_the_same_gate(server):
    url, form = f"{server.url}/imports", {"key": key(), "cells": sheet(limits.ROWS).decode()}
    forged = server.admin.post(url, form | {"csrf_token": "forged"})
    assert forged.status_code == 403
    assert database.value("SELECT count(*) FROM import_upload") == 0
    preview = server.admin.post(url, form | {"_once": key()})
    assert html(preview).select_one("form:has([name=seen])")


def test_one_large_import_after_another_needs_no_more_memory(server):
    peaks = []
    for turn in range(4):
        import_(server, sheet(10_000, first=turn * 10_000))
        peaks.append(status_of(server, "VmHWM"))
    assert database.value("SELECT count(*) FROM task") == 40_000
    assert peaks[3] < 1.1 * peaks[1]


def test_the_largest_imports_and_exports_stop_nobody(server):
    assert status_of(server, "VmRSS") < 64 * 1024
    with ThreadPoolExecutor(turns.PLACES) as pool:
        importing = pool.submit(import_, server, sheet(limits.ROWS))
        while wait([importing], timeout=0.2).not_done:
            assert_the_shop_works(server)
        assert importing.exception() is None
        assert database.value("SELECT count(*) FROM task") == limits.ROWS
        assert indexing.first_unindexed() == indexing.NONE

        with ExitStack() as held:
            asked = [
                held.enter_context(closing(ask_for(server, "/exports?format=xlsx")))
                for _ in range(turns.PLACES_FOR_ONE_PERSON + 1)
            ]
            answers = [pool.submit(each.getresponse) for each in asked]
            [one_too_many] = wait(answers, return_when=FIRST_COMPLETED).done
            assert one_too_many.result().status == 503
            assert_the_shop_works(server)
            assert sum(each.done() for each in answers) == 1
            for each in asked:
                each.sock.shutdown(socket.SHUT_RDWR)
    # Those whose client has left are not made.
    eventually(lambda: server.output().count("GET /exports") == len(asked))
    assert server.output().count("GET /exports 503") >= len(asked) - 1
