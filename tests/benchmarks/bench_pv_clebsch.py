"""ClebschMap's UpdatePipeline in pvpython, from a host array. Arguments: the sizes n of the published flow."""

import itertools
import sys

import capi
import clebsch
import harness
import numpy as np
import pv
import timing

GPU = harness.DEVICE == "GPU"
if GPU and not capi.has_gpu():
    harness.skip("there is no GPU")


def measure(n):
    data = pv.image(3 / (n - 1), u=clebsch.published(n)[0].astype(np.float32))
    producer = pv.source(data)
    proxy = pv.make("ClebschMap", producer, Strength=clebsch.PUBLISHED_STRENGTH)

    def new_field():
        data.Modified()
        producer.SMProxy.MarkModified(producer.SMProxy)
        producer.UpdatePipeline()

    counts = itertools.cycle((17, 16))
    first, later = timing.seconds(proxy.UpdatePipeline, 3, new_field)
    _, slider = timing.seconds(proxy.UpdatePipeline, 3, lambda: setattr(proxy, "NumberOfLines", next(counts)))
    grid = pv.output(proxy)
    assert pv.field(grid, "Solves") == 4
    times = [f"{1e3 * seconds:.0f}" for seconds in (first, later, slider)]
    timing.row(f"published flow, {n}^3", *times, f"{pv.field(grid, 'RelativeError'):.2e}")


warm = pv.make("ClebschMap", pv.image(u=np.zeros((2, 2, 2, 3))))
print(pv.field(pv.output(warm), "WhorlDevice"))
timing.row("", "first ms", "new field", "line count", "error")
for size in [int(word) for word in sys.argv[1:]] or ([50, 128] if GPU else [50]):
    measure(size)
