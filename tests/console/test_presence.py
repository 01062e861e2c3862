import base64
import json
import os
import stat

import pytest

from models.access import credentials, users
from models.access.actors import Role, command_line
from models.console import presence, store
from tests.console.scripts import (
    PROOF,
    Script,
    audit_events,
    command,
    proof_files,
    purchase,
    read_proof,
)
from tests.support.shop import race

pytestmark = pytest.mark.sqlite_only


def assert_rejected(response):
    assert (response.status_code, response.json["code"]) == (401, "local_presence_rejected")


def task_ids(script):
    return [task["taskId"] for task in script.get("/tasks").json["tasks"]]


def test_a_token_alone_gets_a_challenge_and_a_private_file(shop, script, time_machine):
    time_machine.set("2026-08-04T01:00:00Z")
    asked = script.put(command())
    assert (asked.status_code, asked.json["code"]) == (428, "local_presence_required")
    assert asked.json["expiresAt"] == "2026-08-04T01:02:00.000Z"
    assert len(bytes.fromhex(asked.json["requestDigest"])) == 32
    assert str(shop.folder) not in asked.text
    assert task_ids(script) == []

    [file] = proof_files(shop)
    assert file.name == asked.json["proofFileName"]
    assert stat.filemode(file.lstat().st_mode) == "-rw-------"
    assert stat.filemode(file.parent.lstat().st_mode) == "drwx------"
    assert file.stat().st_uid == os.geteuid()
    [line] = file.read_text().splitlines()
    assert len(base64.urlsafe_b64decode(line.removeprefix("bgproof_") + "=")) == 32


def test_the_audit_log_tells_the_story_without_the_command(script):
    document = command()
    asked = script.put(document).json
    script.put(document, "wrong")
    script.put(document, read_proof(script.shop, asked))
    ticket = {"authorization_id": asked["authorizationId"]}
    allowed = {"command": "export", "revision": 1, "assurance": "local_console", **ticket}
    assert [(*head, json.loads(details)) for *head, details in audit_events()[-3:]] == [
        ("local_presence_required", "approval_required", "owner", ticket),
        ("local_presence_rejected", "authentication_rejected", "", {}),
        ("command.created", "allowed", "owner", allowed),
    ]


def test_key_order_and_white_space_do_not_matter(script):
    document = command()
    proof = script.proof(document)
    body = json.dumps(document, indent=3, sort_keys=True)
    headers = {PROOF: proof, "Content-Type": "application/json"}
    assert script.send("PUT", "/tasks/export", headers, data=body).status_code == 201


def test_a_proof_serves_only_its_own_command_credential_and_user(shop, script):
    document = command()
    proof = script.proof(document)
    spec = document["spec"]
    for change in (
        {"mutationId": command()["mutationId"]},
        {"expectedRevision": 1},
        {"occurredAt": "2026-08-04T09:30:01+08:00"},
        {"name": "Other"},
        {"description": "Other"},
        {"labels": {"k": "v"}},
        {"enabled": False},
        {"spec": spec | {"file": "/bin/sh"}},
        {"spec": spec | {"args": [*spec["args"], ""]}},
        {"spec": spec | {"timeoutSeconds": 61}},
        {"kind": "purchase", "spec": purchase()["spec"]},
    ):
        assert_rejected(script.put(document | change, proof))
    assert_rejected(script.put(document, proof, task_id="other"))
    assert_rejected(Script(shop, "owner").put(document, proof))
    shop.person("owner", "partner")
    assert_rejected(Script(shop, "partner").put(document, proof))
    for wrong in ("", proof[:-1], proof + "A", "é", script.proof(command(), "other")):
        assert_rejected(script.put(document, wrong))
    assert task_ids(script) == []
    assert script.put(document, proof).status_code == 201


def test_a_proof_does_not_cross_projects_or_credential_versions(shop, script):
    shop.command("project", "add", "second")
    users.set_role(command_line("second"), "owner", Role.OWNER)
    document = command()
    proof = script.proof(document)
    first, script.base = script.base, "/api/v3/projects/second"
    assert_rejected(script.put(document, proof))
    script.base = first
    [(_, token)] = credentials.every_token()
    token.version += 1
    token.save()
    assert_rejected(script.put(document, proof))


def test_a_proof_works_once_even_if_its_write_is_refused(shop, script):
    document = command(expectedRevision=1)
    proof = script.proof(document)
    assert script.put(document, proof).status_code == 409
    assert proof_files(shop) == []
    script.define(command())
    assert_rejected(script.put(document, proof))


@pytest.mark.parametrize(("seconds", "status"), [(119.999, 201), (120, 401), (-3600, 401)])
def test_a_proof_lasts_two_minutes(shop, script, time_machine, seconds, status):
    document = command()
    proof = script.proof(document)
    time_machine.advance(seconds)
    assert script.put(document, proof).status_code == status
    assert proof_files(shop) == []


def test_two_threads_with_one_proof_write_once(script):
    for number in range(10):
        document, task_id = command(), f"task-{number}"
        proof = script.proof(document, task_id)
        answers = race(*[lambda: script.put(document, proof, task_id)] * 2)  # noqa: B023
        fresh = [each.status_code for each in answers if "Idempotent-Replayed" not in each.headers]
        assert sorted(fresh) in ([201], [201, 401])
    assert [event[0] for event in audit_events()].count("command.created") == 10


def test_asking_again_returns_the_pending_challenge(shop, script, time_machine):
    document = command()
    first = script.put(document).json
    time_machine.advance(60)
    with shop.unchanged():
        assert script.put(document).json == first
    assert len(proof_files(shop)) == 1


@pytest.mark.parametrize(("profile", "most"), [("standalone", 32), ("edge", 8)])
def test_challenges_are_limited_until_they_expire(shop, script, time_machine, profile, most):
    shop.restart(profile=f"{profile}-application-api")
    documents = [command() for _ in range(most)]
    assert {script.put(each).status_code for each in documents} == {428}
    with shop.unchanged():
        refused = script.put(command())
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "121")
    assert script.put(documents[0]).status_code == 428

    time_machine.advance(120)
    assert len(proof_files(shop)) == most
    shop.visitor().get("/healthz")
    assert proof_files(shop) == []
    assert script.put(command()).status_code == 428


def link_elsewhere(folder, monkeypatch):
    folder.symlink_to(folder.rename(folder.with_name("elsewhere")))


def open_to_group(folder, monkeypatch):
    folder.chmod(0o750)


def give_away(folder, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)


@pytest.mark.parametrize("spoil", [link_elsewhere, open_to_group, give_away])
def test_a_folder_that_is_not_private_fails_closed(shop, script, monkeypatch, spoil):
    document = command()
    proof = script.proof(document)
    before = [file.name for file in proof_files(shop)]
    spoil(shop.folder / "console-presence", monkeypatch)
    with shop.unchanged():
        for refused in (script.put(command()), script.put(document, proof)):
            assert refused.status_code == 503
            assert refused.json["code"] == "local_presence_unavailable"
            assert str(shop.folder) not in refused.text
    assert [file.name for file in proof_files(shop)] == before


def test_a_proof_that_others_could_have_read_is_void(shop, script):
    document = command()
    proof = script.proof(document)
    proof_files(shop)[0].chmod(0o644)
    assert_rejected(script.put(document, proof))

    proof, folder = script.proof(document), shop.folder / "console-presence"
    folder.chmod(0o755)
    assert script.put(document, proof).status_code == 503
    folder.chmod(0o700)
    assert_rejected(script.put(document, proof))


def test_guessing_cannot_flood_the_audit_log_or_lock_the_owner_out(shop, script, time_machine):
    document, tokens = command(), [script, Script(shop, "owner")]
    proof = script.proof(document)
    before = len(audit_events())
    for number in range(50):
        assert_rejected(tokens[number % 2].put(document, f"guess {number}"))
    assert len(audit_events()) == before + presence.AUDITED_GUESSES
    assert script.put(document, proof).status_code == 201

    time_machine.advance(600)
    script.put(command(), "guess")
    assert json.loads(audit_events()[-1][3]) == {"unaudited_guesses": 40}


def between_proof_and_commit(monkeypatch, interruption):
    put = store.put

    def interrupted(*arguments):
        monkeypatch.setattr(store, "put", put)
        race(interruption)
        return put(*arguments)

    monkeypatch.setattr(store, "put", interrupted)


def created():
    return [json.loads(e[3])["command"] for e in audit_events() if e[0] == "command.created"]


def test_one_credential_is_revoked_in_mid_write_while_another_goes_on(shop, script, monkeypatch):
    [(_, doomed)] = credentials.every_token()
    other, answers = Script(shop, "owner"), []

    def revoke_and_write():
        credentials.revoke_own(command_line(username="owner"), doomed.id)
        answers.append(other.define(command(), "survivor").status_code)

    between_proof_and_commit(monkeypatch, revoke_and_write)
    refused = script.define(command())
    assert (refused.status_code, refused.json["code"]) == (401, "credential_ended")
    assert answers == [201]
    assert task_ids(other) == created() == ["survivor"]


@pytest.mark.parametrize("document", [command(), purchase()])
def test_a_role_change_between_proof_and_commit_refuses(shop, script, monkeypatch, document):
    shop.person("owner", "partner")
    between_proof_and_commit(
        monkeypatch, lambda: users.set_role(command_line(), "owner", Role.ADMIN)
    )
    refused = script.define(document)
    assert (refused.status_code, refused.json["code"]) == (403, "access_changed")
    assert task_ids(script) == []
    assert audit_events()[-1][0] == "user.role_changed"


def test_assurance_ends_with_its_request(script):
    script.define(command())
    assert script.put(command(expectedRevision=1)).status_code == 428
