"""The worst wait of a page and of a device, while the largest import and an export are running."""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from multiprocessing import get_context

READERS = 3
PAGES = ("/tasks", "/overview", "/orders", "/tasks?keyword=%E6%A3%89")
PAUSE_SECONDS = 0.05


def _import(day, rows):
    with closing(day.client):
        day.paste("mixed load, 20,000 rows", rows)
    return day.times


def worst_waits(day):
    export = f"/exports?format=xlsx&keyword={day.prefix}"  # The last 10,000 imported.
    rows, refusals = day.purchases(20_000), []

    def until_done(act):
        other = day.twin()
        with closing(other.client):
            while not importing.done():
                act(other)
                time.sleep(PAUSE_SECONDS)
        refusals.append(other.client.refusals)
        return [wait for waits in other.times.values() for wait in waits]

    def read(other):
        for url in PAGES:
            other.get(url, url)
            time.sleep(PAUSE_SECONDS)

    # Encoding the paste and parsing its preview here would hold up the threads that are timed.
    with (
        ProcessPoolExecutor(1, get_context("fork")) as apart,
        ThreadPoolExecutor(READERS + 2) as pool,
    ):
        importing = apart.submit(_import, day.twin(), rows)
        exports = pool.submit(until_done, lambda other: other.get("export", export))
        device = pool.submit(until_done, lambda other: other.buy())
        pages = [wait for waits in pool.map(until_done, [read] * READERS) for wait in waits]
    day.times.update(importing.result())
    exports.result()
    day.times["mixed load: worst wait of a page"] = [max(pages)]
    day.times["mixed load: worst wait of a device"] = [max(device.result())]
    day.times["mixed load: requests refused (a count)"] = [sum(refusals)]
