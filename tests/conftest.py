import compileall
import gc
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from werkzeug.routing import Rule
from werkzeug.security import generate_password_hash

# Containers often forbid it, and then every run compiles every test anew.
sys.dont_write_bytecode = False
pytest.register_assert_rewrite("tests.support", "tests.imports.samples")

from blueprints import wording  # noqa: E402
from models import clock  # noqa: E402
from models.access import signing_in, users  # noqa: E402
from models.database import db  # noqa: E402
from models.errors import Problem, Refusal  # noqa: E402
from tests.imports.samples import Importer  # noqa: E402
from tests.support.copies import Copies  # noqa: E402
from tests.support.databases import PostgresDatabases, SqliteFiles  # noqa: E402
from tests.support.everything import Filler  # noqa: E402
from tests.support.shop import ROOT, Clock, CompiledTemplates, Shop  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", metavar="URL", help="run on this PostgreSQL server")
    parser.addoption("--crash-rounds", type=int, default=3, help="kills in the crash test")
    parser.addoption("--seeds", default="1-4", metavar="A-B", help="of the simulated shops")
    parser.addoption("--orders-a-day", type=int, default=12, help="in a simulated shop")


def pytest_sessionstart():
    """Each server and command that a test starts then finds the product compiled."""
    for package in ("blueprints", "models"):
        compileall.compile_dir(ROOT / package, quiet=2)


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the collector need not look through it."""
    gc.freeze()
    gc.set_threshold(100_000)


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed")
    figures = [its for each in reports for name, its in each.user_properties if name == "simulated"]
    for name, count in sum(map(Counter, figures), Counter()).items():
        terminalreporter.write_line(f"Simulated {name}: {count:,}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("soak") and not config.getoption("--postgres"):
            item.add_marker("slow")
    other_engine = "sqlite_only" if config.getoption("--postgres") else "postgres_only"
    config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker(other_engine)])
    items[:] = [item for item in items if not item.get_closest_marker(other_engine)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def every_code_has_words():
    """Whatever a test refuses can be put into words, however its code was arrived at."""
    codes = set()

    def noting(init):
        def note(self, *arguments, **named):
            init(self, *arguments, **named)
            codes.add(self.code)

        return note

    with pytest.MonkeyPatch.context() as patched:
        for kind in (Problem, Refusal):
            patched.setattr(kind, "__init__", noting(kind.__init__))
        yield
    # Anything else is from a test that spoils the stored codes on purpose.
    assert set(filter(str.isidentifier, codes)) - wording.MESSAGES.keys() == set()


@pytest.fixture(scope="session", autouse=True)
def compiled_routes():
    """Werkzeug compiles code for each route of each app, which would take a third of a test."""
    compile_builder, compiled = Rule._compile_builder, {}

    def once(rule, append_unknown):
        same = (rule.rule, repr(rule.defaults), append_unknown)
        if same not in compiled:
            compiled[same] = compile_builder(rule, append_unknown)
        return compiled[same]

    with patch.object(Rule, "_compile_builder", once):
        yield


@pytest.fixture(scope="session")
def databases(request, tmp_path_factory):
    server, scratch = request.config.getoption("--postgres"), tmp_path_factory.mktemp("migrated")
    with closing(PostgresDatabases(scratch, server) if server else SqliteFiles(scratch)) as made:
        yield made


@pytest.fixture(scope="session")
def postgres_url(databases):
    """A database of this process's own, or None when the tests run on SQLite."""
    return databases.url


@pytest.fixture(scope="session")
def compiled_templates():
    return CompiledTemplates()


@pytest.fixture
def shops_folder(tmp_path_factory):
    """In memory if there is room, where a commit waits for no disk."""
    memory = Path("/dev/shm")
    if os.access(memory, os.W_OK) and shutil.disk_usage(memory).free > 2**30:
        with tempfile.TemporaryDirectory(dir=memory, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    else:
        yield tmp_path_factory.mktemp("shops")


@pytest.fixture
def new_shop(shops_folder, databases, compiled_templates, monkeypatch):
    """Makes an empty installation with the settings given. Only the newest one is open."""
    # Real hashes are slow on purpose. Tests of real servers and commands still make them.
    for module in (users, signing_in):
        quick = partial(generate_password_hash, method="pbkdf2:sha256:1")
        monkeypatch.setattr(module, "generate_password_hash", quick)

    def make(**chosen):
        folder = Path(tempfile.mkdtemp(dir=shops_folder), "data")
        return Shop(folder, chosen | databases.renew(folder), compiled_templates)

    yield make
    db.close()


@pytest.fixture
def shop(new_shop):
    return new_shop()


@pytest.fixture
def admin(shop):
    return shop.person("admin")


@pytest.fixture
def clerk(shop):
    return shop.person("clerk")


@pytest.fixture
def owner(shop):
    return shop.person("owner")


@pytest.fixture
def device(shop):
    return shop.device()


@pytest.fixture
def time_machine(monkeypatch):
    """Stops the product's clock, until the test moves it."""
    stopped = Clock(int(time.time()) * 1000)
    monkeypatch.setattr(clock, "now", lambda: stopped.now)
    return stopped


@pytest.fixture(scope="session")
def copies(tmp_path_factory):
    return Copies(tmp_path_factory.mktemp("copies"))


@pytest.fixture
def full_shop(new_shop, postgres_url, time_machine, copies):
    """A shop with one of everything that can be stored. Its owner is `demo`."""
    shop = new_shop() if postgres_url else new_shop(profile="standalone-application-api")
    copies.prepare("full", shop, time_machine, Filler(shop, time_machine).fill)
    return shop


@pytest.fixture
def importer(shop):
    return Importer(shop)
