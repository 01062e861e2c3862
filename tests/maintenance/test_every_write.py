"""Every route that writes does nothing at all if the database fails at any of its statements."""

from contextlib import contextmanager
from itertools import count

import peewee
import pytest

from models.database import db
from tests.maintenance import writes
from tests.support.crawling import endpoint_of


@contextmanager
def failing_at(number):
    """Fails that statement of a write. Yields the calls that were made under its lock."""
    engine, calls, writing = db.obj, [], []
    write_lock = engine.write_lock

    @contextmanager
    def noting_lock(wait_ms):
        writing.append(True)
        try:
            with write_lock(wait_ms):
                yield
        finally:
            writing.pop()

    def failing(name, real):
        def call(*arguments, **options):
            if writing and len(calls) < number:
                calls.append(name)
                if len(calls) == number:
                    raise peewee.OperationalError("injected")
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "write_lock", noting_lock)
        patch.setattr(engine, "close", lambda: None)  # Connecting anew each time would be slow.
        for name in ("cursor", "commit"):  # Every statement takes a cursor first, but the commit.
            patch.setattr(engine, name, failing(name, getattr(engine, name)))
        yield calls


@pytest.mark.slow
def test_a_fault_at_any_statement_of_any_write_changes_nothing(full_shop, caplog):
    caplog.set_level("CRITICAL", "buygate")
    app, tried = full_shop.app, set()
    for send in writes.every(full_shop):
        with full_shop.unchanged():
            for number in count(1):
                with failing_at(number) as calls:
                    answer = send()
                assert answer.status_code == 503, (answer.request.path, number)
                if calls[-1] == "commit":
                    break
        tried.add(endpoint_of(app, answer.request.path, "POST"))
    writing = {rule.endpoint for rule in app.url_map.iter_rules() if "GET" not in rule.methods}
    untried = {each for each in writing - tried if not each.startswith(writes.LEFT_OUT)}
    assert untried == set(), "add a request for each to writes.py"
