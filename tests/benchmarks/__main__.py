"""`make bench`: buygate beside Django admin and Flask-Admin, then each of its own features."""

import argparse
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks import compare, dataset, features, importing, released
from tests.benchmarks.buygate import Buygate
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
parser.add_argument("--keep", type=Path, help="keep the data sets here, for the next run")
options = parser.parse_args()


def made_once(path, write):
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            write(unfinished := Path(scratch, path.name))
            unfinished.rename(path)
    return path


def measure(size, kept, scratch):
    source = made_once(
        kept / f"tasks-{size}-seed-{options.seed}.csv",
        lambda path: dataset.write(path, size, options.seed),
    )
    old = made_once(source.with_suffix(".released"), lambda path: released.write(source, path))
    ours, times = Buygate(shutil.copytree(old, scratch / "data"), size), Times()
    with times.of("upgrade from the first release, with its backup"):
        ours.upgrade()
    ours.add_admin()
    if options.only != "features":
        peers = [kind(source, options.peers) for kind in PEERS]
        with_phone = size == options.sizes[0]  # The size is lost in a phone's times.
        compare.beside_peers(ours, peers, source, options.seed, options.rounds, with_phone)
    if options.only != "peers":
        print(f"{size:,} tasks, median ms")
        features.time_each(ours, times, options.seed, options.rounds)


with tempfile.TemporaryDirectory() as unkept:
    kept = options.keep or Path(unkept)
    kept.mkdir(exist_ok=True)
    for size in options.sizes:
        with tempfile.TemporaryDirectory(dir=kept) as scratch:
            measure(size, kept, Path(scratch))
    if options.only != "features":
        with tempfile.TemporaryDirectory(dir=kept) as scratch:
            importing.beside_peer(Path(scratch), options.peers, options.seed)
