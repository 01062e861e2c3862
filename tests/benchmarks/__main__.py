"""`make bench`: buygate beside Django admin and Flask-Admin, then each of its own features."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--peers", type=Path, default="../shared/peers", help="the peers' folder")
parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=20)
parser.add_argument("--only", choices=["peers", "features"])
parser.add_argument("--keep", type=Path, help="keep the databases here, for the next run")
options = parser.parse_args()

if not (options.peers / "measure.py").exists():
    sys.exit(f"The peers and their harness are not in {options.peers}; name them with --peers.")
sys.path.append(str(options.peers.resolve()))

from tests.benchmarks import features, peers  # noqa: E402

with tempfile.TemporaryDirectory() as scratch:
    folder = options.keep or Path(scratch)
    folder.mkdir(exist_ok=True)
    for size in options.sizes:
        source = folder / f"tasks-{size}-seed-{options.seed}.csv"
        if not source.exists():
            generate = [options.peers / "dataset.py", str(size), source, f"--seed={options.seed}"]
            subprocess.run([sys.executable, *generate], check=True, stdout=subprocess.DEVNULL)
        if options.only != "features":
            peers.compare(source, options.seed, options.rounds)
        if options.only != "peers":
            features.time_each(source, options.seed, options.rounds)
