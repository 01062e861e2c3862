"""Tasks that change alike share a statement. Each is still written only as it was read."""

import pytest

from models.access.actors import command_line
from models.access.writing import write
from models.errors import Conflict
from models.tasks import store


def move(action, some):
    with write(command_line(), None) as tx:
        return store.move(tx, action, some)


def test_tasks_at_different_versions_each_get_their_next(shop):
    made = shop.drafts(5)
    made[:2] = move("task.edited", made[:2])
    made[:1] = move("task.edited", made[:1])
    canceled = move("task.canceled", made)
    assert [task.version for task in canceled] == [4, 3, 2, 2, 2]
    assert [shop.reread(task) for task in made] == canceled


def test_one_task_that_changed_since_it_was_read_leaves_them_all_unchanged(shop):
    made = shop.drafts(3)
    move("task.edited", made[1:2])
    before = [shop.reread(task) for task in made]
    with pytest.raises(Conflict, match="changed_meanwhile"):
        move("task.canceled", made)
    assert [shop.reread(task) for task in made] == before
