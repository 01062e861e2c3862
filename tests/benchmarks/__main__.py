"""`make bench`: buygate beside Django admin and Flask-Admin, then each of its own features."""

import argparse
import compileall
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks import compare, dataset, features, history, importing, postgres, released
from tests.benchmarks.buygate import APP, Buygate
from tests.benchmarks.client import Times
from tests.benchmarks.targets import PEERS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--peers",
    type=Path,
    default=Path(__file__).parent / "peers",
    help="the folder with the peers' code",
)
parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=20)
parser.add_argument("--only", choices=["peers", "features"])
parser.add_argument("--no-phone", action="store_true", help="leave out the slow phone")
parser.add_argument("--keep", type=Path, help="keep the data sets here, for the next run")
parser.add_argument("--postgres", metavar="URL", help="also time the features on this server")
options = parser.parse_args()


def made_once(path, write):
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            write(unfinished := Path(scratch, path.name))
            unfinished.rename(path)
    return path


@contextmanager
def shop_of(size, kept):
    """The data set, buygate on a freshly upgraded copy of it, and that upgrade's time."""
    source = made_once(
        kept / f"tasks-{size}-seed-{options.seed}.csv",
        lambda path: dataset.write(path, size, options.seed),
    )
    old = made_once(source.with_suffix(".released"), lambda path: released.write(source, path))
    with tempfile.TemporaryDirectory(dir=kept) as scratch:
        ours, times = Buygate(shutil.copytree(old, Path(scratch, "data")), size), Times()
        with times.of("upgrade from the first release, with its backup"):
            ours.upgrade()
        ours.add_admin()
        yield source, ours, times


def on_sqlite(size, kept):
    with shop_of(size, kept) as (source, ours, times):
        if options.only != "features":
            peers = [kind(source, options.peers) for kind in PEERS]
            # The size is lost in a phone's times.
            with_phone = size == options.sizes[0] and not options.no_phone
            compare.beside_peers(ours, peers, source, options.seed, options.rounds, with_phone)
        if options.only != "peers" and size in (min(options.sizes), max(options.sizes)):
            history.fill_in(ours, options.seed)
            print(f"{size:,} tasks, median ms")
            features.time_each(ours, times, options.seed, options.rounds)


def on_postgres(size, kept):
    with shop_of(size, kept) as (_, ours, times):
        history.fill_in(ours, options.seed)
        times.clear()
        with postgres.moved(ours, options.postgres, times) as version:
            print(f"{size:,} tasks on PostgreSQL {version}, median ms")
            features.time_each(ours, times, options.seed, options.rounds)


# As installing does, and as pip did for the peers' libraries.
for package in ("blueprints", "models"):
    compileall.compile_dir(APP.with_name(package), quiet=1)

with tempfile.TemporaryDirectory() as unkept:
    kept = options.keep or Path(unkept)
    kept.mkdir(exist_ok=True)
    for size in options.sizes:
        on_sqlite(size, kept)
    if options.postgres:
        on_postgres(min(100_000, max(options.sizes)), kept)
    if options.only != "features":
        with tempfile.TemporaryDirectory(dir=kept) as scratch:
            importing.beside_peer(Path(scratch), options.peers, options.seed)
