"""The timing loop."""

import statistics
import time

BATCH, ENOUGH, SLOW = 0.002, 0.3, 4.0  # seconds


def once(call, count=1, wait=None):
    start = time.perf_counter()
    for _ in range(count):
        call()
    if wait:
        wait()
    return (time.perf_counter() - start) / count


def seconds(call, repeats=9, prepare=None, wait=None):
    """The time of the first call, and the median of up to `repeats` later ones.

    `prepare` runs untimed before each call. Without it, short calls are timed in batches. `wait` waits for queued work.
    Long calls are repeated less, and one that takes over SLOW stands for the later ones too."""
    times, spent = [], 0
    while len(times) <= repeats and spent < (ENOUGH if len(times) > 3 else ENOUGH * 3):
        if prepare:
            prepare()
        count = 1 if prepare or not times else max(1, min(20, int(BATCH / times[-1])))
        times.append(once(call, count, wait))
        spent += times[-1] * count if len(times) > 1 or times[0] > SLOW else 0
    return times[0], statistics.median(times[1:] or times)
