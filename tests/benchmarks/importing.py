"""`buygate import` beside django-import-export: whole commands, on the same workbook."""

import shutil
import subprocess
import sys
from collections import defaultdict

from openpyxl import Workbook

from tests.benchmarks import compare, dataset
from tests.benchmarks.buygate import Buygate
from tests.benchmarks.client import Times, require

ROUNDS = 5
HEADINGS = ["reference", *dataset.COLUMNS[1:7]]


def beside_peer(scratch, scripts, seed):
    """Each round starts from an empty database on both sides."""
    empty, times = Buygate(scratch / "empty", 0), defaultdict(Times)
    empty.add_admin()
    for count in (300, 10_000):
        label, book = f"import {count:,} rows", Workbook()
        book.active.append(HEADINGS)
        for number, *texts, quantity, cap, _, _ in dataset.tasks(count, seed):
            book.active.append([f"SO-{number}", *texts, int(quantity), float(cap)])
        book.save(file := scratch / f"{count}.xlsx")
        for turn in range(ROUNDS):
            ours = Buygate(shutil.copytree(empty.folder, scratch / f"import-{count}-{turn}"), 0)
            with times["buygate"].of(label):
                ours.command("import", file, "--as", "admin")
            require(f"Tasks: {count}." in ours.command("check"), "buygate: rows are missing")
            peer = [sys.executable, scripts / "import_peer.py", file, ours.folder / "peer.sqlite3"]
            with times["django-import-export"].of(label):
                made = subprocess.run(peer, capture_output=True, check=True).stdout
            require(int(made) == count, "django-import-export: rows are missing")
    print(f"Importing an .xlsx, {ROUNDS} rounds")
    compare.print_times(times)
    print(flush=True)
