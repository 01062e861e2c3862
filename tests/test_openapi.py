import json
import re
import sys

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from docs import openapi
from tests.support.shop import ROOT, key

pytestmark = pytest.mark.sqlite_only

SHIPPED = json.loads((ROOT / "docs/openapi.json").read_text())


@pytest.fixture
def shop(new_shop):
    return new_shop(profile="standalone-application-api")


def test_the_shipped_description_is_fresh_and_has_every_json_route(shop):
    assert openapi.document() == SHIPPED, "run `make openapi`"
    served = {
        method.lower() + " " + rule.rule.replace("<", "{").replace(">", "}")
        for rule in shop.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD"}
        if rule.rule.startswith(("/api/", "/device/", "/tasks/start-"))
    }
    assert served == openapi.ROUTES.keys()


@pytest.mark.parametrize("route", openapi.ROUTES)
@pytest.mark.slow
def test_no_input_gives_a_500_or_an_answer_that_is_not_described(
    shop, owner, device, route, tmp_path
):
    method, path = route.split()
    token = {"Authorization": f"Bearer {shop.token('owner')}"}
    owner.authorized(5)
    real = {"project": "default", "attempt_id": device.claim().json["attempt_id"], "task_id": "job"}
    if "/api/" in path:
        real["run_id"] = started_run(shop, token, tmp_path)
    headers = {
        "api": token,
        "device": {"Authorization": f"Bearer {device.token}"},
        "tasks": {"X-CSRFToken": owner.csrf_token},
    }[path.split("/")[1]]
    headers["Accept-Encoding"] = (
        "identity"  # It would ask for gzip, which it cannot read in-process.
    )
    cookies = {"buygate_session": owner.client.get_cookie("buygate_session").value}
    schema = schemathesis.openapi.from_dict(SHIPPED)
    schema.app = shop.app
    cases = [schema[path][method].as_strategy(mode) for mode in GenerationMode]
    statuses = set()

    @settings(max_examples=60)
    @given(st.one_of(cases), st.sampled_from([True, True, True, False]))
    def check(case, with_real_ids):
        if with_real_ids:
            case.path_parameters = {name: real[name] for name in re.findall("{(.+?)}", path)}
        response = case.call(headers=headers, cookies=cookies)
        statuses.add(response.status_code)
        case.validate_response(
            response,
            checks=[
                schemathesis.checks.not_a_server_error,
                schemathesis.checks.status_code_conformance,
                schemathesis.checks.content_type_conformance,
                schemathesis.checks.response_schema_conformance,
            ],
        )

    check()
    assert statuses - {400, 401, 403, 404}, "no request got as far as the operation"


def started_run(shop, token, folder):
    document = {
        "taskId": "job",
        "mutationId": key(),
        "expectedRevision": None,
        "occurredAt": "2026-08-04T00:00:00Z",
        "name": "Job",
        "kind": "command",
        "enabled": True,
        "spec": {"file": sys.executable, "args": ["-c", "print('好')"]},
    }
    (folder / "job.json").write_text(json.dumps(document))
    assert shop.command("task", "put", folder / "job.json", "--as", "owner").exit_code == 0
    url = "/api/v3/projects/default/tasks/job/runs"
    return shop.app.test_client().post(url, json={"mutationId": key()}, headers=token).json["runId"]
