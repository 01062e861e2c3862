"""A script that uses /api/v3 from the server's own machine."""

import subprocess
import sys
import time

from models import database
from tests.support.shop import key

PROFILE = "standalone-application-api"
BASE = "/api/v3/projects/default"
PROOF = "X-Local-Presence-Proof"
FOREVER = "import os, time; print(os.getpid()); time.sleep(60)"


def command(code="print('hello')", *args, timeout=60, **members):
    return {
        "mutationId": key(),
        "expectedRevision": None,
        "occurredAt": "2026-08-04T09:30:00+08:00",
        "name": "Nightly export",
        "kind": "command",
        "enabled": True,
        "spec": {"file": sys.executable, "args": ["-c", code, *args], "timeoutSeconds": timeout},
    } | members


def purchase(spec=(), **members):
    goods = {"goods_id": "724851306417", "color": "黑色", "size": "M", "quantity": 2}
    spec = goods | {"total_price_cap": "19.90"} | dict(spec)
    return command(name="夏季连衣裙", kind="purchase", spec=spec) | members


def proof_files(shop):
    return sorted((shop.folder / "console-presence").iterdir())


def read_proof(shop, challenge):
    return (shop.folder / "console-presence" / challenge["proofFileName"]).read_text().strip()


def audit_events():
    return database.rows("SELECT action, outcome, actor, details FROM audit_event ORDER BY id")


def is_alive(pid):
    """A zombie is dead; it only waits for its parent to notice."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def eventually(find):
    deadline = time.monotonic() + 30
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Script:
    def __init__(self, shop, username, base=BASE):
        self.shop, self.base = shop, base
        self.token = shop.token(username, base.rpartition("/")[2])

    def send(self, method, path, headers=(), **options):
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        client = self.shop.app.test_client()
        return client.open(self.base + path, method=method, headers=headers, **options)

    def get(self, path, **query):
        return self.send("GET", path, query_string=query)

    def put(self, document, proof=None, task_id="export"):
        headers = {} if proof is None else {PROOF: proof}
        return self.send("PUT", f"/tasks/{task_id}", headers, json=document)

    def proof(self, document, task_id="export"):
        asked = self.put(document, task_id=task_id)
        assert asked.status_code == 428, asked.json
        return read_proof(self.shop, asked.json)

    def define(self, document, task_id="export"):
        return self.put(document, self.proof(document, task_id), task_id)

    def start(self, task_id="export", **body):
        return self.send("POST", f"/tasks/{task_id}/runs", json={"mutationId": key(), **body})

    def started(self, document, task_id="export"):
        assert self.define(document, task_id).status_code == 201
        return self.start(task_id).json["runId"]

    def cancel(self, run_id):
        return self.send("POST", f"/runs/{run_id}/cancel")

    def ended(self, run_id):
        eventually(lambda: self.get(f"/runs/{run_id}").json["status"] != "RUNNING")
        return self.get(f"/runs/{run_id}").json

    def log(self, run_id, **query):
        return self.get(f"/runs/{run_id}/log", **query).json

    def events(self, run_id):
        return [(e["kind"], e["detail"]) for e in self.get(f"/runs/{run_id}/events").json["events"]]
