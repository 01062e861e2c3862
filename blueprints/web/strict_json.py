"""The one parser of JSON requests. Flask's own accepts UTF-16, NaN and repeated keys."""

import json
from typing import Any, TypeVar

from flask import request
from pydantic import BaseModel, ConfigDict, RootModel, ValidationError

from models.errors import Malformed, Problem, Unsupported

_CODES = {
    "missing": "required",
    "extra_forbidden": "unknown_field",
    "json_invalid": "not_json",
}
_MOST_PROBLEMS = 100


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


Model = TypeVar("Model", bound=BaseModel)


def parse_request(model: type[Model]) -> Model:
    if request.mimetype != "application/json":
        raise Unsupported("json_only")
    return parse(model, request.get_data())


def parse(model: type[Model], body: bytes) -> Model:
    try:
        parsed = model.model_validate_json(body)
    except ValidationError as error:
        # For a choice of models, pydantic starts each path with a tag that is no member.
        tags = int(issubclass(model, RootModel))
        problems = [
            Problem(
                _CODES.get(each["type"], "wrong_value"),
                {"expected": each["msg"]},
                ".".join(map(str, each["loc"][tags:]))[:200] or None,
            )
            for each in error.errors()[:_MOST_PROBLEMS]
        ]
        raise Malformed("malformed", problems) from None
    json.loads(body, object_pairs_hook=_refuse_repeated_keys, parse_int=str)
    return parsed


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _value in pairs:
        if key in seen:
            raise Malformed("malformed", [Problem("repeated", field=key[:200])])
        seen.add(key)
