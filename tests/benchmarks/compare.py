"""Drives buygate and the peers in turn, checks what each shows, and compares their times."""

import csv
import math
import re
import sqlite3
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import date
from pathlib import Path

from tests.benchmarks import dataset, phone
from tests.benchmarks.buygate import SideBySide
from tests.benchmarks.client import Times, require
from tests.benchmarks.targets import PAGE_SIZE, Query

BATCH, CLIENTS = 100, 8
AGAIN = ", again"


def scenarios(count, seed):
    keywords = dataset.probes(seed)
    last_quarter = (date(2026, 5, 1), date(2026, 7, 31))
    return {
        "first page": Query(),
        "status filter": Query(status="DRAFT"),
        "date range": Query(days=(date(2025, 6, 1), date(2025, 7, 31))),
        **{f"keyword: {kind}": Query(keyword) for kind, keyword in keywords.items()},
        "keyword+status+date": Query(keywords["common 2-char"], "DRAFT", last_quarter),
        "deep page": Query(page=max(1, count // PAGE_SIZE // 2)),
        "fragment: status": Query(status="DRAFT", fragment=True),
        "fragment: keyword": Query(keywords["common 2-char"], fragment=True),
    }


def expected_ids(rows, query):
    """The page that a correct target shows, worked out from the CSV alone."""
    start, end = "", "9"
    if query.days:
        start, end = (f"{moment:%Y-%m-%dT%H:%M:%SZ}" for moment in query.utc_range())
    ids = [
        int(task_id)
        for task_id, title, goods_id, _, _, _, _, status, created_at in reversed(rows)
        if (query.keyword in title or query.keyword in goods_id)
        and query.status in ("", status)
        and start <= created_at < end
    ]
    return ids[(query.page - 1) * PAGE_SIZE : query.page * PAGE_SIZE]


def beside_peers(ours, peers, source, seed, rounds, with_phone):
    with source.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    queries = scenarios(ours.size, seed)
    expected = {label: expected_ids(rows, query) for label, query in queries.items()}
    del rows
    targets, times = [ours, *peers], defaultdict(Times)

    with ExitStack() as stack:
        for target in targets:
            stack.enter_context(target.running())
        for turn in range(rounds + 1):
            if turn == 1:  # The first round only warms up.
                times.clear()
            first, second, *others = _rotated(peers, turn)
            for label, query in queries.items():
                ours.forget()
                # Each of our requests follows a peer's, so neither finds the processor warm.
                steps = [(first, ""), (ours, ""), (second, ""), (ours, AGAIN)]
                for target, visit in [*steps, *((peer, "") for peer in others)]:
                    with times[target].of(label + visit):
                        page = target.show(query)
                    shown = [int(each) for each in re.findall(target.row_pattern, page)]
                    require(shown == expected[label], f"{target.name}: wrong rows for {label}")
            for target in _rotated(targets, turn):
                _authorize(target, range(ours.size - BATCH + 1, ours.size + 1), times[target])
        without = stack.enter_context(SideBySide(ours.folder, ours.size).running())
        rates = [[_requests_a_second(each) for each in (*targets, without)] for _ in range(3)]
        sizes = [_memory(target.pid) for target in targets]
        if with_phone:
            phone.visit(targets, times)

    print(f"{ours.size:,} tasks, {rounds} rounds, SQLite {sqlite3.sqlite_version}")
    print_times({target.name: times[target] for target in targets})
    *medians, side_by_side = [statistics.median(rate) for rate in zip(*rates, strict=True)]
    ours_rate, *theirs = medians
    cells = [f"{rate:.0f}" for rate in medians]
    _line(f"requests/s, {CLIENTS} clients", cells, f"{ours_rate / max(theirs):.2f}")
    _line("  without OneAtATime", [f"{side_by_side:.0f}"])
    _line("RSS / anonymous RSS, MiB", sizes)
    print(flush=True)


def print_times(by_name):
    """The first is ours. The peers keep nothing, so a page seen again costs them the same."""
    ours, *peers = by_name.values()
    _line("median / p95 ms", by_name, "times the fastest peer")
    for label in sorted(ours, key=lambda label: label.endswith(AGAIN)):
        runs = [ours[label], *(peer[label.removesuffix(AGAIN)] for peer in peers)]
        median, *theirs = map(statistics.median, runs)
        cells = [f"{statistics.median(run):.1f} / {_p95(run):.1f}" for run in runs]
        _line(label, cells, f"{min(theirs) / median:.2f}")


def _line(label, cells, ratio=""):
    print((f"{label:34}" + "".join(f"{cell:>22}" for cell in cells) + f"{ratio:>24}").rstrip())


def _p95(run):
    return sorted(run)[math.ceil(len(run) * 0.95) - 1]


def _rotated(targets, turn):
    return [*targets[turn % len(targets) :], *targets[: turn % len(targets)]]


def _authorize(target, batch, times):
    url = target.list_url(Query())
    with target.drafts(batch):
        token = target.token(url)
        with times.of("authorize 100 + reload"):
            with times.of("authorize 100"):
                target.authorize(batch, token)
            target.client.send(url)


def _requests_a_second(target, seconds=2):
    url, start = target.list_url(Query()), time.perf_counter()

    def browse(_):
        with closing(target.client.twin()) as client:
            done = 0
            while time.perf_counter() - start < seconds:
                client.send(url)
                done += 1
            return done

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(browse, range(CLIENTS))) / (time.perf_counter() - start)


def _memory(pid):
    """RSS counts a mapped database once for each connection, so the heap's part is given too."""
    status = Path(f"/proc/{pid}/status")
    if not status.exists():
        return "Linux only"
    sizes = re.findall(r"(?:VmRSS|RssAnon):\s+(\d+)", status.read_text())
    return " / ".join(str(int(kilobytes) // 1024) for kilobytes in sizes)
