"""Field rules. A rule turns typed text into a value, or refuses it."""

from collections.abc import Callable, Mapping
from typing import Any

from models.errors import Invalid, Refusal

Rule = Callable[[str], Any]


def parse_fields(
    rules: Mapping[str, Rule], typed: Mapping[str, str], refusal: type[Refusal] = Invalid
) -> dict[str, Any]:
    """Put each typed value through its rule, and refuse with every field that breaks one."""
    values, problems = {}, []
    for name, rule in rules.items():
        try:
            values[name] = rule(typed.get(name, ""))
        except Invalid as broken:
            problems.append(broken.as_problem(name))
    if problems:
        raise refusal("invalid_fields", problems)
    return values


def required(rule: Rule) -> Rule:
    """The same rule, for a field that may not be left blank."""

    def parse(typed: str) -> Any:
        if not (value := rule(typed)):
            raise Invalid("required")
        return value

    return parse
