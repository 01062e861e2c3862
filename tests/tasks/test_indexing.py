"""A very large write leaves the search index to smaller ones, and no search can tell."""

import pytest

from blueprints.serving.chores import CHORES
from models import database
from models.access.actors import command_line
from models.access.writing import write
from models.errors import Unavailable
from models.maintenance import checking, search_index
from models.sales import drafts
from models.tasks import indexing, listing
from tests.tasks.test_table import titled


@pytest.fixture
def behind(shop, monkeypatch):
    """Two tasks that are indexed, then seven that are not."""
    monkeypatch.setattr(indexing, "AT_ONCE", 3)
    monkeypatch.setattr(database, "let_others_write", lambda: None)
    made = titled(["红裙", "红鞋"]) + titled(["红帽", "蓝帽"] * 3) + titled(["红袜"])
    assert indexing.first_unindexed() == made[2].id
    return made


def found(keyword, **more):
    result = listing.find(1, listing.Filter(keyword, **more))
    return [task.title for task in result.page.items], result.matches


def assert_red_is_found():
    assert found("红") == (["红袜", "红帽", "红帽", "红帽", "红鞋", "红裙"], 6)
    assert found("红", per_page=2) == (["红袜", "红帽"], 6)
    assert found("红", per_page=2, before=5) == (["红帽", "红鞋"], 6)
    assert found("红", per_page=2, after=1) == (["红帽", "红鞋"], 6)
    assert not list(checking.faults())


def test_a_search_finds_the_same_before_during_and_after_catching_up(behind, monkeypatch):
    firsts = []

    def between_writes():
        firsts.append(indexing.first_unindexed())
        assert_red_is_found()

    monkeypatch.setattr(database, "let_others_write", between_writes)
    indexing.catch_up()
    assert firsts == [3, 6, 9]
    assert indexing.first_unindexed() == indexing.NONE
    assert_red_is_found()


def test_a_task_that_is_edited_meanwhile_is_indexed_as_it_then_is(behind):
    with write(command_line(), None) as tx:
        drafts.revise(tx, {t: t.draft._replace(title="绿伞") for t in (behind[0], behind[3])})
    assert found("绿") == (["绿伞"] * 2, 2)
    indexing.catch_up()
    assert found("绿") == (["绿伞"] * 2, 2)
    assert found("蓝") == (["蓝帽"] * 2, 2)
    assert not list(checking.faults())


def test_what_a_busy_database_or_a_crash_leaves_is_a_chore(behind, monkeypatch):
    def busy():
        raise Unavailable("busy")

    with monkeypatch.context() as patch:
        patch.setattr(database, "locked", busy)
        indexing.catch_up()
    assert indexing.first_unindexed() == 3
    assert indexing.catch_up in CHORES


def test_rebuilding_the_index_leaves_nothing_to_catch_up_with(behind):
    with database.locked():
        search_index.rebuild()
    assert indexing.first_unindexed() == indexing.NONE
    assert_red_is_found()
