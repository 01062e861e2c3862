"""Runs the peers' harness with buygate added, and compares with the fastest peer."""

import io
import re
from contextlib import redirect_stdout

import measure

from tests.benchmarks.target import Buygate


def compare(source, seed, rounds):
    targets = [kind(source) for kind in (Buygate, *measure.TARGETS)]
    with redirect_stdout(io.StringIO()) as report:
        measure.measure(targets, source, seed, rounds)
    title, headings, *timings, memory = report.getvalue().splitlines()
    print(title, f"{headings}  times the fastest peer", sep="\n")
    for line in timings:
        ours, *theirs = (float(cell.split()[0]) for cell in re.split(" {2,}", line)[1:])
        ratio = ours / max(theirs) if line.startswith("requests") else min(theirs) / ours
        print(f"{line}{ratio:24.1f}")
    print(memory, end="\n\n", flush=True)
