import json

import pytest

from tests.console.scripts import command, purchase


@pytest.fixture
def shop(new_shop):
    """The commands need no profile that opts in."""
    shop = new_shop()
    shop.person("owner")
    return shop


def put(shop, document, user="owner"):
    return shop.command("task", "put", "-", "--as", user, input=json.dumps(document))


def show(shop, task_id="export"):
    return json.loads(shop.command("task", "show", task_id).stdout)


def test_put_needs_no_proof_and_is_audited_as_from_the_command_line(shop):
    document = command(taskId="export")
    first = put(shop, document)
    assert json.loads(first.stdout) == {"taskId": "export", "kind": "command", "revision": 1}
    assert shop.audit()[-1] == ("command.created", "owner", "cli")
    with shop.unchanged():
        assert put(shop, document).stdout == first.stdout


@pytest.mark.parametrize("document", [command(labels={"k": "值"}), purchase({"quantity": None})])
def test_what_show_prints_is_put_as_the_next_revision(shop, document):
    put(shop, document | {"taskId": "export"})
    shown = show(shop)
    assert shown["spec"].items() >= document["spec"].items()
    assert put(shop, shown | {"name": "Renamed"}).exit_code == 0
    revised = show(shop)
    assert (revised["name"], revised["expectedRevision"]) == ("Renamed", 2)
    assert (revised["spec"], revised["labels"]) == (shown["spec"], shown["labels"])


def test_disable_and_enable_add_revisions_that_keep_the_rest(shop):
    put(shop, command(taskId="export", timeout=7))
    put(shop, purchase(taskId="dress"))
    spec = show(shop)["spec"]
    shop.command("task", "disable", "export")
    with shop.unchanged():
        assert shop.command("task", "disable", "export").exit_code == 0
        assert "cannot be disabled" in shop.command("task", "disable", "dress").stderr
    assert [line.split()[:4] for line in shop.command("task", "list").stdout.splitlines()[1:]] == [
        ["dress", "purchase", "1", "DRAFT"],
        ["export", "command", "2", "disabled"],
    ]
    shop.command("task", "enable", "export", "--as", "owner")
    assert show(shop).items() >= {"enabled": True, "expectedRevision": 3, "spec": spec}.items()


@pytest.mark.parametrize(
    ("document", "user", "words"),
    [
        (command(taskId="export"), "admin", "needs the role Owner"),
        (command(), "owner", "  taskId: Fill this in"),
        (command(taskId="a b"), "owner", "  taskId: Use 1 to 64"),
        (command(taskId="export", expectedRevision=4), "owner", "not at the revision"),
        (command("x" * 70_000, taskId="export"), "owner", "larger than 64 KiB"),
    ],
    ids=["role", "no id", "bad id", "revision", "size"],
)
def test_a_refused_put_says_why_and_changes_nothing(shop, admin, document, user, words):
    with shop.unchanged():
        refused = put(shop, document, user)
    assert refused.exit_code == 1
    assert words in refused.stderr
