"""The one place that puts codes into words, for pages, JSON and the command line.

Each subject has a module with MESSAGES, keyed by a refusal's code, and LABELS, keyed by the name
of a field, state, role or action. The words are English; pages pass in their translator.
"""

import re
from collections.abc import Callable

from blueprints.wording import (
    access,
    alerts,
    buying,
    common,
    console,
    imports,
    maintenance,
    orders,
    products,
    reports,
    sales,
    sheets,
    stores,
    tasks,
)
from models.errors import Problem, Refusal

Translate = Callable[[str], str]

SUBJECTS = (
    common,
    access,
    tasks,
    sales,
    stores,
    alerts,
    products,
    buying,
    orders,
    reports,
    sheets,
    imports,
    console,
    maintenance,
)
MESSAGES = {code: words for subject in SUBJECTS for code, words in subject.MESSAGES.items()}
LABELS = {name: words for subject in SUBJECTS for name, words in subject.LABELS.items()}
# Facts hold amounts as programs read them, and people read them in groups of three.
_YUAN = re.compile(r"(?<=¥)[0-9]{4,12}(?=\.)")
_FIELD_OF_A_SOURCE = re.compile(
    r"(?<![^ ])(goods|color|size|units|unit_price_cap|(extra_)?shipping)(?=:)"
)
_AT_FIELD = common.N_("%(field)s: %(problem)s")


def with_labels(changes: str, translate: Translate = str) -> str:
    """A source's changes as the audit log stores them, with words for the names of its fields."""
    return _FIELD_OF_A_SOURCE.sub(lambda name: label(name[0], translate), changes)


def label(name: str, translate: Translate = str) -> str:
    return translate(LABELS[name]) if name in LABELS else name


def explain(reason: Problem | Refusal, translate: Translate = str) -> str:
    facts = dict(reason.facts)
    for name in facts.keys() & {"role", "task_status"}:
        facts[name] = label(facts[name], translate)
    if "alert" in facts:
        facts["alert"] = label(f"alert.{facts['alert']}", translate)
    if "fields" in facts:
        separator = translate(common.LIST_SEPARATOR)
        facts["fields"] = separator.join(label(name, translate) for name in facts["fields"])
    words = translate(MESSAGES[reason.code]) % facts
    return _YUAN.sub(lambda yuan: f"{int(yuan[0]):,}", words)


def explain_field(problem: Problem, translate: Translate = str) -> str:
    """The same, after the name of its field if it has one."""
    words = explain(problem, translate)
    if not problem.field:
        return words
    name = re.split("[:@]", problem.field)[0]  # What follows says which of many such fields.
    return translate(_AT_FIELD) % {"field": label(name, translate), "problem": words}


def as_text(refusal: Refusal) -> str:
    lines = [explain(refusal)]
    for problem in refusal.problems:
        where = " ".join(filter(None, (problem.task_id, problem.field)))
        lines.append(f"  {where}: {explain(problem)}" if where else f"  {explain(problem)}")
    return "\n".join(lines)
