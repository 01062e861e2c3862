"""Every code has words, and all words have a code.

A code that is computed cannot be read from the source, so conftest.py also checks each one that
any test raises.
"""

import ast
import re
from collections import Counter, defaultdict

from blueprints import wording
from models.errors import Refusal
from models.maintenance import invariants
from models.tasks.states import TRANSITIONS
from tests.support.shop import ROOT

KINDS = {"Problem", *(kind.__name__ for kind in Refusal.__subclasses__())}
NODES = [
    node
    for folder in ("models", "blueprints")
    for path in (ROOT / folder).rglob("*.py")
    if "wording" not in path.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]


def calls(*names):
    every = [node for node in NODES if isinstance(node, ast.Call) and node.args]
    return [call for call in every if ast.unparse(call.func).rpartition(".")[2] in names]


def texts(node):
    """What an expression can be, as far as it is spelled out."""
    if isinstance(node, ast.IfExp):
        return texts(node.body) | texts(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) else set()


def test_every_code_in_the_source_has_words(shop):
    codes = {code for call in calls(*KINDS) for code in texts(call.args[0])}
    assert len(codes) > 150
    assert (codes | invariants.queries().keys()) - wording.MESSAGES.keys() == set()


def test_no_words_are_left_without_a_code():
    spelled = {node.value for node in NODES if isinstance(node, ast.Constant)}
    # Such as f"stopped_{stage}".
    starts = tuple(
        start
        for node in NODES
        if isinstance(node, ast.JoinedStr)
        for start in texts(node.values[0])
        if re.fullmatch("[a-z_]+_", start)
    )
    assert [code for code in wording.MESSAGES.keys() - spelled if not code.startswith(starts)] == []


def test_a_refusal_has_the_facts_that_its_words_need():
    lacking = defaultdict(set)
    for call in calls(*KINDS - {"Problem"}):
        given = {keyword.arg for keyword in call.keywords}
        for code in texts(call.args[0]) if None not in given else ():
            lacking[code] |= set(re.findall(r"%\((\w+)\)", wording.MESSAGES[code])) - given
    assert {code: facts for code, facts in lacking.items() if facts} == {}


def test_every_transition_and_audited_action_has_a_label():
    actions = {action for call in calls("audit") for action in texts(call.args[0])}
    assert len(actions) > 15
    assert (actions | TRANSITIONS.keys()) - wording.LABELS.keys() == set()


def test_no_subjects_words_hide_anothers():
    for table in ("MESSAGES", "LABELS"):
        names = Counter(name for subject in wording.SUBJECTS for name in getattr(subject, table))
        assert [name for name, times in names.items() if times > 1] == []
