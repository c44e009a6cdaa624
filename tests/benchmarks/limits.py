"""The hardware's rates, measured without Whorl, and the bytes that each kind of work must move."""

import ctypes as c
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import timing

# Numbers a point that are read or written, for work on a grid's nodes.
PRODUCT = 7  # a field and three angles in, a field out
CYCLE = 35  # of the multigrid: two sweeps, a residual and the transfers, and a seventh more for the coarser levels
REFILL = 6
FILAMENTS = 200  # 20 steps of 9 on the finest level, and 20 to make its links and to trace
CLEBSCH_ROUND = 40 * 15  # the steps on the finest level for each entry of the energy's history


def iteration(fields):
    """Of a solver that reads and writes this many complex fields, beside its product and its cycle."""
    return PRODUCT + CYCLE + 4 * fields


SOLVE, EIGENMODE, MINIMISE = iteration(3), iteration(6), iteration(3)


@dataclass
class Traffic:
    """Bytes. On the CPU nothing goes up or down."""

    moved: float = 0  # read or written in the device's memory
    filled: float = 0  # written by work that reads nothing
    up: float = 0
    down: float = 0


def on_nodes(points, double, numbers, up=0, down=0):
    """The traffic of work in numbers a point."""
    size = points * (8 if double else 4)
    return Traffic(numbers * size, 0, up * size, down * size)


@dataclass
class Rates:
    """Bytes a second. A copy counts what it reads and what it writes."""

    copy: float
    fill: float
    up: float = np.inf
    down: float = np.inf

    def least_seconds(self, bytes_):
        return bytes_.moved / self.copy + bytes_.filled / self.fill + bytes_.up / self.up + bytes_.down / self.down

    def __str__(self):
        return ", ".join(f"{name} {rate / 1e9:.1f} GB/s" for name, rate in vars(self).items() if rate < np.inf)


def of_cpu(threads, size=2**29):
    source, target = np.ones(size, np.uint8), np.ones(size, np.uint8)
    share = size // threads
    to, origin = ([array.ctypes.data + share * thread for thread in range(threads)] for array in (target, source))
    with ThreadPoolExecutor(threads) as pool:

        def best(function, second):
            return min(timing.once(lambda: list(pool.map(function, to, second, [share] * threads))) for _ in range(9))

        return Rates(2 * size / best(c.memmove, origin), size / best(c.memset, [2] * threads))


def of_gpu(size=2**30, pinned_size=2**26):
    """Through the driver, on the device that Whorl has made current. The bus is timed from pinned memory."""
    driver = c.CDLL("libcuda.so.1")

    def call(name, *arguments):
        status = getattr(driver, "cu" + name)(*arguments)
        assert status == 0, f"cu{name} returned {status}"

    def rate(size, name, *arguments):
        return size / timing.seconds(lambda: call(name, *arguments), wait=lambda: call("CtxSynchronize"))[1]

    source, target, pinned, whole, part = (
        c.c_void_p(),
        c.c_void_p(),
        c.c_void_p(),
        *map(c.c_size_t, (size, pinned_size)),
    )
    call("MemAlloc_v2", c.byref(source), whole)
    call("MemAlloc_v2", c.byref(target), whole)
    call("MemAllocHost_v2", c.byref(pinned), part)
    fill = rate(size, "MemsetD32_v2", source, 0x3F9E0652, c.c_size_t(size // 4))
    rates = Rates(
        rate(2 * size, "MemcpyDtoD_v2", target, source, whole),
        fill,
        rate(pinned_size, "MemcpyHtoD_v2", target, pinned, part),
        rate(pinned_size, "MemcpyDtoH_v2", pinned, source, part),
    )
    call("MemFree_v2", source)
    call("MemFree_v2", target)
    call("MemFreeHost", pinned)
    return rates


def measure(gpu, threads):
    return of_gpu() if gpu else of_cpu(threads)
