"""Real processes on real loopback HTTP."""

import json
import os
import signal
import subprocess
import sys

import pytest
import requests

import app
from blueprints import wording
from models import database
from models.console import proof_files as folder
from models.errors import CannotStart
from tests.console.scripts import (
    BASE,
    FOREVER,
    PROFILE,
    PROOF,
    command,
    eventually,
    is_alive,
    proof_files,
    purchase,
    read_proof,
)
from tests.support.server import serving
from tests.support.shop import ROOT, key


def client(script):
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Bearer {script.token}"
    return session


def start_forever(script, server):
    """A run on another server than the script's own, and its program's process id."""
    script.define(command(FOREVER))
    url = f"{server.url}{BASE}/tasks/export/runs"
    run_id = client(script).post(url, json={"mutationId": key()}).json()["runId"]
    eventually(lambda: "\n" in script.log(run_id)["text"])
    return run_id, int(script.log(run_id)["text"])


@pytest.mark.sqlite_only
def test_a_script_defines_both_kinds_and_the_proof_shows_nowhere(shop, script):
    http, proofs, answers = client(script), [], []
    http.hooks["response"] = lambda response, **_: answers.append(response)
    with serving(shop.environment) as server:
        api = server.url + BASE
        for task_id, document in (("export", command()), ("dress", purchase())):
            url = f"{api}/tasks/{task_id}"
            proofs.append(read_proof(shop, http.put(url, json=document).json()))
            headers = {PROOF: proofs[-1]}
            assert http.put(url + "x", json=document, headers=headers).status_code == 401
            assert http.put(url, json=document, headers=headers).status_code == 201
        run_id = http.post(f"{api}/tasks/export/runs", json={"mutationId": key()}).json()["runId"]
        eventually(lambda: http.get(f"{api}/runs/{run_id}/log").json()["complete"])
        assert answers[-1].json()["text"] == "hello\n"
        answers.append(server.sign_in("owner").get(f"{server.url}/audit"))
        seen = server.output() + repr([(each.headers, each.text) for each in answers])

    assert database.rows("SELECT task_id, status FROM task") == [("dress", "DRAFT")]
    assert database.rows("SELECT task_id, revision FROM command_task") == [("export", 1)]
    assert not http.cookies
    stored = b"".join(each.read_bytes() for each in shop.folder.rglob("*") if each.is_file())
    for proof in proofs:
        assert proof[-43:] not in seen + repr(shop.contents())
        assert proof[-43:].encode() not in stored


@pytest.mark.sqlite_only
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stopping_the_server_ends_its_runs(shop, script, stop):
    def hear_interrupts():  # A shell turns them off for what it starts in the background.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with serving(shop.environment, preexec_fn=hear_interrupts) as server:
        run_id, pid = start_forever(script, server)
        server.process.send_signal(stop)
        assert server.process.wait(30) == 0
    assert not is_alive(pid)
    assert script.get(f"/runs/{run_id}").json["status"] == "STOPPED"


@pytest.mark.sqlite_only
def test_after_a_crash_the_run_is_lost_and_its_program_blocks_another(shop, script):
    document = command()
    with serving(shop.environment) as server:
        run_id, pid = start_forever(script, server)
        asked = client(script).put(f"{server.url}{BASE}/tasks/other", json=document)
        proof = read_proof(shop, asked.json())
        server.process.kill()
    try:
        shop.restart()
        assert script.get(f"/runs/{run_id}").json["status"] == "LOST"
        assert proof_files(shop) == []
        assert script.put(document, proof, "other").status_code == 401
        with shop.unchanged():
            assert script.start().json["code"] == "program_still_alive"
    finally:
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: script.start().status_code == 201)


@pytest.mark.sqlite_only
def test_a_second_server_or_a_command_leaves_live_runs_and_proofs_alone(shop, script):
    document = command()
    with serving(shop.environment) as server:
        run_id, pid = start_forever(script, server)
        url = f"{server.url}{BASE}/tasks/other"
        asked = client(script).put(url, json=document).json()

        shop.command("task", "list")
        shop.restart()
        assert script.get(f"/runs/{run_id}").json["status"] == "RUNNING"
        assert script.start().json["code"] == "already_running"
        headers = {PROOF: read_proof(shop, asked)}
        assert client(script).put(url, json=document, headers=headers).status_code == 201

        script.cancel(run_id)
        assert script.ended(run_id)["status"] == "CANCELED"
        assert not is_alive(pid)


MODULES_AS_REQUESTS_COME = """
import json, sys, app
folder, document = app.cli.data_folder(), json.loads(sys.argv[2])
client = app.create_app().test_client()
def put(**headers):
    headers["Authorization"] = sys.argv[1]
    answer = client.put(sys.argv[3], json=document, headers=headers)
    loaded = [name for name in sys.modules if name.split(".")[1:2] == ["console"]]
    print(json.dumps([answer.status_code, client.get("/console").status_code, loaded]))
put()
for file in folder.glob("console-presence/*"):
    put(**{"X-Local-Presence-Proof": "wrong"})
    put(**{"X-Local-Presence-Proof": file.read_text().strip()})
"""


def modules_as_requests_come(shop, token):
    arguments = [f"Bearer {token}", json.dumps(command()), f"{BASE}/tasks/export"]
    output = subprocess.check_output(
        [sys.executable, "-c", MODULES_AS_REQUESTS_COME, *arguments],
        env=os.environ | shop.environment,
        cwd=ROOT,
    )
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize("profile", ["standalone", "edge"])
def test_a_plain_profile_has_no_console_and_imports_none_of_it(new_shop, profile):
    shop = new_shop(profile=profile)
    shop.person("owner")
    assert modules_as_requests_come(shop, shop.token("owner")) == [[404, 404, []]]


@pytest.mark.sqlite_only
def test_the_code_that_writes_tasks_is_loaded_at_the_first_valid_proof(shop, script):
    steps = modules_as_requests_come(shop, script.token)
    assert [(status, "models.console.store" in loaded) for status, _, loaded in steps] == [
        (428, False),
        (401, False),
        (201, True),
    ]


@pytest.mark.postgres_only
def test_the_console_refuses_postgresql(new_shop):
    with pytest.raises(CannotStart) as refused:
        new_shop(profile=PROFILE)
    assert "authority of one machine" in wording.as_text(refused.value)


@pytest.mark.sqlite_only
def test_the_console_refuses_a_disk_that_does_not_keep_ownership(shop, monkeypatch):
    monkeypatch.setattr(folder.os, "geteuid", lambda: shop.folder.stat().st_uid + 1)
    with pytest.raises(CannotStart) as refused:
        app.create_app(shop.folder, shop.environment)
    assert "needs POSIX file ownership" in wording.as_text(refused.value)


WITHOUT_POSIX = """
import sys, types
sys.modules["fcntl"] = None
import app, blueprints.console
blueprints.console.os = types.SimpleNamespace(name="nt")
for arguments in (["task", "list"], ["serve", "--port", "0"]):
    try:
        app.main(arguments)
    except SystemExit as stop:
        print("exit", stop.code)
"""


@pytest.mark.sqlite_only
def test_without_posix_the_commands_work_and_the_console_says_why_it_cannot(shop):
    ran = subprocess.run(
        [sys.executable, "-c", WITHOUT_POSIX],
        env=os.environ | shop.environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert ran.stdout.splitlines()[1:] == ["exit 0", "exit 1"]
    assert "needs POSIX file ownership" in ran.stderr
