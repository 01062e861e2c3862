from blueprints.serving.chores import CHORES
from models import database
from models.access import writing
from tests.support.shop import key


def operations():
    return {operation for (operation,) in database.rows("SELECT operation FROM replay")}


def test_the_keys_of_forms_go_after_a_while_and_those_of_programs_stay(
    time_machine, shop, admin, owner, device, monkeypatch
):
    monkeypatch.setattr(writing, "_FORGOTTEN_AT_ONCE", 2)
    task, start_key = shop.draft(), key()
    first = admin.start([task], start_key).json
    device.ordered(device.fenced())
    for budget in "123":
        assert owner.post("/budget", {"daily_budget": budget}).status_code == 302

    time_machine.now += writing.KEYS_KEPT_FOR
    with shop.unchanged():
        writing.forget_old_keys()
    time_machine.advance(1)
    writing.forget_old_keys()
    assert operations() == {"task.create", "start", "claim", "result"}
    assert shop.person("admin").start([task], start_key).json == first
    assert writing.forget_old_keys in CHORES
