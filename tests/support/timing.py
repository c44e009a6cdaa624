"""Times calls and prints benchmark rows."""

import statistics
import time


def seconds(call, repeats=5, prepare=lambda: None):
    """The time of the first call, and the median of the later ones."""
    times = []
    for _ in range(repeats + 1):
        prepare()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times[0], statistics.median(times[1:] or times)


def row(*cells, widths=(40, 12)):
    first, rest = widths
    print(f"{cells[0]:<{first}}" + "".join(f"{cell:>{rest}}" for cell in cells[1:]), flush=True)
