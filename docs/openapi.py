"""Prints the OpenAPI description of the JSON routes, from the models that validate them."""

import json
import re
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from blueprints.buying import schemas as purchases
from blueprints.console import api
from blueprints.console import schemas as console
from blueprints.web.gate import credential_for
from models.access import task_ids

Model = type[BaseModel]


class Reason(BaseModel, extra="allow"):
    code: str
    detail: str
    field: str | None = None
    task_id: str | None = None


class Problem(BaseModel, extra="allow"):
    """RFC 9457. `code` is stable; `detail` is in the language of Accept-Language."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    errors: list[Reason] | None = None


class ProofNeeded(Problem, console.ProofNeededAnswer, extra="allow"):
    """The proof is in the file of this name, under console-presence/ in the data folder."""


class Route(NamedTuple):
    summary: str
    request: Model | None
    answers: dict[int, Model | None]
    query: str = ""
    header: str = ""


ATTEMPT, PROJECT = "/device/attempts/{attempt_id}", "/api/v3/projects/{project}"
TASK, RUN = PROJECT + "/tasks/{task_id}", PROJECT + "/runs/{run_id}"
ROUTES = {
    "post /tasks/start-purchases": Route(
        "Authorize drafts", purchases.StartRequest, {200: purchases.StartAnswer}, query="project"
    ),
    "post /device/claims": Route(
        "Take a task", purchases.ClaimRequest, {200: purchases.ClaimAnswer, 204: None}
    ),
    f"post {ATTEMPT}/heartbeat": Route("Renew a lease", None, {200: purchases.Lease}),
    f"post {ATTEMPT}/fence": Route(
        "Ask to submit", purchases.FenceRequest, {200: purchases.FenceAnswer}
    ),
    f"post {ATTEMPT}/result": Route(
        "Report the outcome", purchases.ResultRequest, {200: purchases.ResultAnswer}
    ),
    f"get {PROJECT}/tasks": Route(
        "List tasks", None, {200: console.TasksAnswer}, query="kind after limit"
    ),
    f"get {TASK}": Route("Read a task", None, {200: console.TaskAnswer}),
    f"put {TASK}": Route(
        "Create or revise a task",
        console.PutRequest,
        {200: console.PutAnswer, 201: console.PutAnswer, 428: ProofNeeded},
        header=api.PROOF_HEADER,
    ),
    f"post {TASK}/runs": Route("Start a run", console.RunRequest, {201: console.RunAnswer}),
    f"get {RUN}": Route("Read a run", None, {200: console.RunAnswer}),
    f"get {RUN}/events": Route("List a run's events", None, {200: console.EventsAnswer}),
    f"get {RUN}/log": Route("Read a run's log", None, {200: console.LogAnswer}, query="offset"),
    f"post {RUN}/cancel": Route("Cancel a run", None, {200: console.RunAnswer}),
}
SECURITY = {
    "session": {"type": "apiKey", "in": "cookie", "name": "buygate_session"},
    "csrf": {"type": "apiKey", "in": "header", "name": "X-CSRFToken"},
    "token": {"type": "http", "scheme": "bearer", "description": "A user's API token"},
    "device": {"type": "http", "scheme": "bearer", "description": "A device's token"},
}


def document() -> dict[str, Any]:
    paths: dict[str, Any] = {}
    for name, route in ROUTES.items():
        method, path = name.split()
        paths.setdefault(path, {})[method] = _operation(path, route)
    used = [
        model for route in ROUTES.values() for model in (route.request, *route.answers.values())
    ]
    models = [(model, "validation") for model in (Problem, *used) if model]
    _, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    return {
        "openapi": "3.1.0",
        "info": {"title": "buygate", "version": "0.2.0"},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": SECURITY},
    }


def _operation(path: str, route: Route) -> dict[str, Any]:
    credential = credential_for(path)
    an_id, text = {"type": "string", "pattern": f"^{task_ids.PATTERN}$"}, {"type": "string"}
    operation = {
        "summary": route.summary,
        "security": [{credential: [], **({"csrf": []} if credential == "session" else {})}],
        "parameters": [
            *(
                {"name": name, "in": "path", "required": True, "schema": an_id}
                for name in re.findall("{(.+?)}", path)
            ),
            *({"name": name, "in": "query", "schema": text} for name in route.query.split()),
            *({"name": name, "in": "header", "schema": text} for name in route.header.split()),
        ],
        "responses": {
            str(status): _body(model)
            for status, model in {**route.answers, "4XX": Problem, 503: Problem}.items()
        },
    }
    if route.request:
        operation["requestBody"] = {"required": True, **_body(route.request)}
    return operation


def _body(model: Model | None) -> dict[str, Any]:
    if model is None:
        return {"description": "No content"}
    media = "application/problem+json" if issubclass(model, Problem) else "application/json"
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    return {"description": model.__name__, "content": {media: {"schema": schema}}}


if __name__ == "__main__":
    print(json.dumps(document(), indent=1))
