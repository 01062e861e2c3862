import re
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from blueprints.serving.loop import Loop
from models import database
from tests.console.scripts import eventually
from tests.support.server import serving
from tests.support.shop import COMPLETE, PASSWORD, ROOT, html, key, listed

# On Linux this is loopback too, but buygate serves it only when it is told to.
HOST = "127.0.0.2"


def free_port(host="127.0.0.1"):
    with socket.create_server((host, 0)) as probe:
        return probe.getsockname()[1]


def client():
    session = requests.Session()
    session.trust_env = False
    return session


def test_the_log_has_each_request_by_id_and_no_secret(shop, clerk, device):
    with serving(shop.environment) as server:
        health = client().get(f"{server.url}/healthz")
        session = server.sign_in("clerk")
        session.get(f"{server.url}/tasks?keyword=private-word")
        session.get(f"{server.url}/%0Aforged")
        as_device = {"Authorization": f"Bearer {device.token}"}
        session.post(f"{server.url}/device/claims", json={"claim_key": key()}, headers=as_device)
        server.wait_for("POST /device/claims")
        log = server.output()
    assert (health.json(), health.cookies.keys()) == ({"status": "ok"}, [])
    assert f"{health.headers['X-Request-Id']} GET /healthz 200" in log
    assert "POST /device/claims 204" in log
    secrets = (PASSWORD, device.token, session.headers["X-CSRFToken"], *session.cookies.values())
    assert not [each for each in (*secrets, "private-word", "\nforged") if each in log]


def test_health_fails_while_the_database_cannot_be_read(shop):
    database.execute("ALTER TABLE installation RENAME TO away")
    assert shop.visitor().get("/healthz").status_code == 503
    database.execute("ALTER TABLE away RENAME TO installation")
    assert shop.visitor().get("/healthz").status_code == 200


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_lets_a_running_write_finish(shop, clerk, stop):
    def hear_interrupts():  # A shell's background jobs ignore them.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with (
        serving(shop.environment, preexec_fn=hear_interrupts) as server,
        ThreadPoolExecutor(1) as pool,
    ):
        session, form = server.sign_in("clerk"), {**COMPLETE, "create_key": key()}
        with database.locked():
            answer = pool.submit(session.post, f"{server.url}/tasks", form, allow_redirects=False)
            time.sleep(1)
            # Requests are taken up in order, so once a later one is answered, this one has begun.
            assert session.get(f"{server.url}/healthz").ok
            server.process.send_signal(stop)
            time.sleep(0.2)
        assert answer.result().status_code == 302
        assert server.process.wait(30) == 0
        assert "Traceback" not in server.output()
    assert database.value("SELECT count(*) FROM task") == 1


@pytest.mark.parametrize(
    ("host", "public_url", "needed"),
    [("0.0.0.0", "", "public_url"), ("127.0.0.1", "https://buy.example.com", "trusted_proxy")],
)
def test_serving_others_says_which_setting_it_needs(shop, monkeypatch, host, public_url, needed):
    monkeypatch.setattr("blueprints.serving.Loop", lambda *_, **__: pytest.fail("served"))
    shop.settings["public_url"] = public_url
    result = shop.command("serve", "--host", host)
    assert result.exit_code == 1
    assert f"Set {needed}" in result.stderr


def test_a_stop_that_comes_after_the_end_does_no_harm(shop):
    loop = Loop(shop.app, host="127.0.0.1", port=0)
    port = int(loop.port)
    loop.run(each_turn=loop.stop)
    loop.stop()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_port_that_is_taken_is_reported_plainly(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = shop.run("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert result.stderr.startswith("Error: Cannot listen on 127.0.0.1")


def test_phones_reach_the_buy_page_by_the_manual_and_a_warning_is_given(shop, clerk):
    port = str(free_port(HOST))
    shop.settings["public_url"] = f"http://{HOST}:{port}"
    with serving(shop.environment, "--host", HOST, "--port", port) as server:
        phone = server.sign_in("clerk")
        assert phone.get(f"{server.url}/buy", allow_redirects=False).status_code == 200
        assert "not HTTPS" in server.output()

        assert phone.get(f"{server.url}/healthz", headers={"Host": "other.test"}).status_code == 400
        untrusted = phone.get(f"{server.url}/healthz", headers={"X-Forwarded-Proto": "https"})
        assert "Strict-Transport-Security" not in untrusted.headers


@contextmanager
def nginx(folder, port, upstream_port):
    """Runs the manual's file, with only its addresses and paths changed."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx is not installed")
    make_certificate = f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes
        -subj /CN=test -addext subjectAltName=IP:{HOST} -keyout privkey.pem -out fullchain.pem"""
    subprocess.run(make_certificate.split(), cwd=folder, check=True, capture_output=True)
    [site] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    for documented, here in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen {HOST}:{port}",
        "buy.example.com": HOST,
        "/etc/ssl/buygate": str(folder),
        "127.0.0.1:8000": f"127.0.0.1:{upstream_port}",
    }.items():
        assert documented in site
        site = site.replace(documented, here)
    scratch = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {" ".join(f"{each}_temp_path {each};" for each in scratch)}
        {site} }}"""
    )
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        eventually((folder / "nginx.pid").exists)
        yield
    finally:
        process.terminate()
        process.wait(30)


def test_the_main_job_works_over_https_behind_the_documented_nginx(shop, admin, tmp_path):
    port, upstream_port = free_port(HOST), free_port()
    url = f"https://{HOST}:{port}"
    shop.settings |= {"public_url": url, "trusted_proxy": "127.0.0.1"}
    with (
        serving(shop.environment, "--port", str(upstream_port)),
        nginx(tmp_path, port, upstream_port),
    ):
        browser = client()
        browser.verify, browser.headers["Referer"] = str(tmp_path / "fullchain.pem"), f"{url}/"

        def submit(path, form, page="/login", **options):
            token = html(browser.get(url + page)).select_one("[name=csrf_token]")["value"]
            return browser.post(url + path, {**form, "csrf_token": token}, **options)

        signed_in = submit("/login", {"username": "admin", "password": PASSWORD})
        assert signed_in.url == f"{url}/overview"
        assert "max-age" in signed_in.headers["Strict-Transport-Security"]
        assert [cookie.secure for cookie in browser.cookies] == [True, True]
        assert listed(submit("/tasks", {**COMPLETE, "create_key": key()})) == ["T000001"]
        browser.headers["X-CSRFToken"] = browser.get(f"{url}/csrf-token").json()["csrf_token"]
        selection = [{"task_id": "T000001", "expected_task_version": 1}]
        body = {"start_key": key(), "tasks": selection}
        assert browser.post(f"{url}/tasks/start-purchases", json=body).status_code == 200
        too_large = browser.post(f"{url}/tasks/start-purchases", json="x" * 2**21)
        assert too_large.json()["code"] == "too_large"

        # A visitor cannot shed failed sign-ins by claiming other addresses.
        guess = {"username": "nobody", "password": "wrong"}
        claimed = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(6)]
        assert [submit("/login", guess, headers=each) for each in claimed][-1].status_code == 429
