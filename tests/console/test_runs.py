import json
import os
import signal
from pathlib import Path

import pytest

from models.console import logs, process
from tests.console.scripts import (
    FOREVER,
    Script,
    command,
    eventually,
    is_alive,
    purchase,
    read_proof,
)
from tests.support.shop import html, key, race

pytestmark = pytest.mark.sqlite_only

STUBBORN_CHILD = """
import os, signal, time
if os.fork() == 0:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print(os.getppid(), os.getpid())
time.sleep(60)
"""


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.3)
    monkeypatch.setattr(process, "REAP_SECONDS", 0.3)


def first_line(script, run_id):
    eventually(lambda: "\n" in script.log(run_id)["text"])
    return script.log(run_id)["text"].partition("\n")[0]


def test_a_run_records_its_output_exit_status_and_events(script):
    code = "import sys; print('你好'); print('oops', file=sys.stderr); sys.exit(3)"
    run_id = script.started(command(code))
    run = script.ended(run_id)
    assert (run["status"], run["exitCode"], run["startedBy"]) == ("FAILED", 3, "owner")
    assert script.events(run_id) == [("started", "owner"), ("failed", "")]
    log = script.log(run_id)
    assert (log["text"], log["complete"], log["omittedBytes"]) == ("你好\noops\n", True, 0)


def test_arguments_are_never_read_by_a_shell_and_no_secret_is_inherited(shop, script, monkeypatch):
    monkeypatch.setenv("BUYGATE_DATABASE_URL", "postgresql://user:secret@host")
    arguments = ["$(id)", "; exit 1", "*", " two  words ", "", "行\n二"]
    code = "import json, os, sys; print(json.dumps([sys.argv[1:], list(os.environ), os.getcwd()]))"
    run_id = script.started(command(code, *arguments))
    assert script.ended(run_id)["status"] == "SUCCEEDED"
    received, names, folder = json.loads(script.log(run_id)["text"])
    assert received == arguments
    assert set(names) <= {"PATH", "HOME", "TZ", "LANG", "PYTHONUNBUFFERED", "LC_CTYPE"}
    assert Path(folder) == (shop.folder / "console-work").resolve()


def test_a_program_that_cannot_start_fails_without_naming_its_path(script):
    run_id = script.started(command(spec={"file": "/no/such/program", "args": []}))
    assert script.ended(run_id)["status"] == "FAILED"
    assert script.events(run_id)[1] == ("could_not_start", "No such file or directory")
    assert script.start().status_code == 201


def test_a_run_is_pinned_to_its_revision_and_its_log_grows(shop, script):
    code = (
        "import os, time\nprint('one')\nwhile not os.path.exists('go'): time.sleep(.01)\nprint(2)"
    )
    run_id = script.started(command(code))
    assert first_line(script, run_id) == "one"
    so_far = script.log(run_id)
    assert not so_far["complete"]
    script.define(command("print('revised')", expectedRevision=1))
    (shop.folder / "console-work" / "go").touch()
    assert script.ended(run_id)["revision"] == 1
    assert script.log(run_id, offset=so_far["nextOffset"])["text"] == "2\n"


def test_a_repeated_start_runs_once(script):
    script.define(command())
    start_key = key()
    answers = race(*[lambda: script.start(mutationId=start_key)] * 2)
    [run_id] = {answer.json["runId"] for answer in answers}
    script.ended(run_id)
    with script.shop.unchanged():
        again = script.start(mutationId=start_key)
        assert (again.json["runId"], again.headers["Idempotent-Replayed"]) == (run_id, "true")
        assert script.start("other", mutationId=start_key).json["code"] == "key_reused"


def test_only_an_enabled_command_at_the_expected_revision_starts(shop, script):
    script.define(command())
    script.define(command(enabled=False), "off")
    script.define(purchase(), "dress")
    with shop.unchanged():
        assert script.start("off").json["code"] == "task_disabled"
        assert script.start("dress").json["code"] == "not_a_command"
        assert script.start(expectedRevision=2).json["code"] == "revision_differs"
        assert script.start("none").status_code == 404


def test_below_admin_nobody_starts_cancels_or_reads_a_log(shop, script, clerk):
    run_id = script.started(command(FOREVER))
    low = Script(shop, "clerk")
    with shop.unchanged():
        refused = (low.start(), low.cancel(run_id), low.get(f"/runs/{run_id}/log"))
        assert [each.status_code for each in refused] == [403] * 3
    assert low.get(f"/runs/{run_id}").json["status"] == "RUNNING"


def test_a_task_runs_once_at_a_time_and_few_run_together(shop, script):
    shop.restart(profile="edge-application-api")
    for task_id in "abc":
        script.define(command(FOREVER), task_id)
    answers = race(lambda: script.start("a"), lambda: script.start("a"))
    assert {each.json.get("code") for each in answers} == {None, "already_running"}
    second = script.start("b").json["runId"]
    with shop.unchanged():
        assert script.start("c").status_code == 429
    script.cancel(second)
    script.ended(second)
    assert script.start("c").status_code == 201


def test_a_child_that_ignores_term_is_gone_before_the_run_shows_as_canceled(script):
    run_id = script.started(command(STUBBORN_CHILD))
    pids = first_line(script, run_id).split()
    asked = script.cancel(run_id).json
    assert (asked["status"], asked["cancelRequested"]) == ("RUNNING", True)
    script.cancel(run_id)
    run = script.ended(run_id)
    assert [is_alive(pid) for pid in pids] == [False, False]
    assert (run["status"], run["exitSignal"]) == ("CANCELED", signal.SIGTERM)
    assert script.events(run_id)[1:] == [
        ("cancel_requested", "owner"),
        ("signal_sent", "SIGTERM"),
        ("signal_sent", "SIGKILL"),
        ("canceled", ""),
    ]
    with script.shop.unchanged():
        assert script.cancel(run_id).json == run


def test_a_timeout_ends_the_whole_group(script):
    run_id = script.started(command(STUBBORN_CHILD, timeout=1))
    assert script.ended(run_id)["status"] == "TIMED_OUT"
    assert [is_alive(pid) for pid in first_line(script, run_id).split()] == [False, False]


def test_what_a_program_leaves_behind_is_ended(script):
    code = "import os, time\nif pid := os.fork(): print(pid)\nelse: time.sleep(60)"
    run_id = script.started(command(code))
    assert script.ended(run_id)["status"] == "SUCCEEDED"
    assert not is_alive(first_line(script, run_id))


def test_a_process_that_left_the_group_still_blocks_a_second_run(script):
    code = "import os, time\nif pid := os.fork(): os.setpgid(pid, pid); print(pid)\n"
    run_id = script.started(command(code + "else: time.sleep(60)"))
    escaped = int(first_line(script, run_id))
    try:
        script.ended(run_id)
        with script.shop.unchanged():
            assert script.start().json["code"] == "program_still_alive"
    finally:
        os.kill(escaped, signal.SIGKILL)


def test_fifty_megabytes_of_chinese_keep_a_head_and_a_tail(script, owner):
    code = "print('开头')\nfor _ in range(5000): print('连衣裙' * 1111)\nprint('结尾')"
    run_id = script.started(command(code))
    script.ended(run_id)
    stored = sum(file.stat().st_size for file in logs.folder_of(run_id).iterdir())
    assert stored <= 512 * 1024

    pieces = [script.log(run_id)]
    while not pieces[-1]["complete"]:
        pieces.append(script.log(run_id, offset=pieces[-1]["nextOffset"]))
    text = "".join(piece["text"] for piece in pieces)
    assert (text[:2], text[-3:], set(text[2:-3])) == ("开头", "结尾\n", set("连衣裙\n"))
    assert max(len(piece["text"].encode()) for piece in pieces) <= logs.PIECE
    assert len(text.encode()) + pieces[0]["omittedBytes"] == pieces[0]["size"] == 50_000_014
    assert script.log(run_id, offset="tail")["text"].endswith("连衣裙\n结尾\n")

    page = html(owner.get(f"/console/runs/{run_id}"))
    assert "The output was too long" in page.text
    assert set(page.select_one("#log").text) == set("连衣裙结尾\n")


def test_a_run_cannot_be_used_to_read_a_proof(shop, script, owner):
    code = "import glob\nfor name in glob.glob('../console-presence/*'): print(open(name).read())"
    script.define(command(code))
    proof = read_proof(shop, script.put(command(), task_id="stolen").json)
    run_id = script.start().json["runId"]
    script.ended(run_id)
    assert script.log(run_id)["text"].strip() == "bgproof_" + "*" * 43
    assert proof[-43:] not in owner.get(f"/console/runs/{run_id}").text


def test_the_oldest_logs_make_way_but_never_one_being_written(script, monkeypatch):
    monkeypatch.setattr(logs, "MOST_LOGS", 1)
    live = script.started(command(FOREVER), "buyer")
    first_line(script, live)
    old = script.ended(script.started(command()))["runId"]
    eventually(lambda: not logs.is_being_written(old))
    new = script.ended(script.start().json["runId"])["runId"]
    assert [script.log(each)["removed"] for each in (live, old, new)] == [False, True, False]
