import threading
import time
from concurrent.futures import ThreadPoolExecutor

from werkzeug.test import Client
from werkzeug.wrappers import Request, Response

from blueprints.serving import chores
from blueprints.web import turns
from tests.console.scripts import eventually


def together(view, *waits):
    """Send one request after each wait, from threads that start together."""
    served = turns.OneAtATime(Request.application(view))
    with ThreadPoolExecutor(len(waits)) as pool:
        return list(pool.map(lambda wait: wait() and Client(served).get("/").text, waits))


def test_a_slow_request_holds_nobody_up():
    all_inside = threading.Barrier(3, timeout=10)
    answers = together(lambda _: Response(str(all_inside.wait())), *[lambda: True] * 3)
    assert sorted(answers) == ["0", "1", "2"]


def test_quick_requests_run_one_at_a_time(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 60)
    began, steps = threading.Event(), []

    def view(_):
        steps.append("in")
        began.set()
        time.sleep(0.1)
        steps.append("out")
        return Response()

    together(view, lambda: True, began.wait)
    assert steps == ["in", "out", "in", "out"]


def test_chores_run_on_a_thread_that_ends_and_one_that_fails_stops_no_other(shop, monkeypatch):
    ran = []
    monkeypatch.setattr(chores, "FIRST_AFTER_SECONDS", 0)
    monkeypatch.setattr(
        chores, "CHORES", (lambda: 1 / 0, lambda: ran.append(threading.current_thread()))
    )
    rounds = chores.Chores()
    rounds.start_if_due()
    [thread] = eventually(lambda: ran)
    thread.join(30)
    rounds.start_if_due()
    assert not thread.is_alive()
    assert not rounds.running
    assert ran == [thread]
