"""VortexFilaments' UpdatePipeline in pvpython, from host arrays, with the device already started.

Arguments: the sizes n of n^3 turbulence. The real files follow, where they are present.
"""

import itertools
import sys

import capi
import flows
import harness
import numpy as np
import pv
import real_files
import timing

GPU = harness.DEVICE == "GPU"
if GPU and not capi.has_gpu():
    harness.skip("there is no GPU")


def measure(name, data, repeats=7, **properties):
    producer = pv.source(data)
    proxy = pv.make("VortexFilaments", producer, **properties)

    def new_field():
        data.Modified()
        producer.SMProxy.MarkModified(producer.SMProxy)
        producer.UpdatePipeline()

    scales = itertools.cycle((1.01, 1.0))
    first, later = timing.seconds(proxy.UpdatePipeline, repeats, new_field)
    _, slider = timing.seconds(proxy.UpdatePipeline, repeats, lambda: setattr(proxy, "StrengthScale", next(scales)))
    lines = pv.output(proxy)
    assert pv.field(lines, "FieldUploads") == repeats + 1
    times = [f"{1e3 * seconds:.1f}" for seconds in (first, later, slider, pv.field(lines, "WhorlSeconds"))]
    timing.row(name, *times, lines.GetNumberOfCells(), f"{pv.field(lines, 'CirculationError'):.2f}")
    pv.simple.Delete(proxy)
    pv.simple.Delete(producer)


warm = pv.make("VortexFilaments", pv.image(u=np.zeros((2, 2, 2, 3))))
print(pv.field(pv.output(warm), "WhorlDevice"))
timing.row("", "first ms", "new field", "strength", "in filter", "lines", "loop error")
for size in [int(word) for word in sys.argv[1:]] or ([128, 256] if GPU else [72, 128]):
    velocity = flows.turbulence(size, seed=3).astype(np.float32)
    measure(f"{size}^3 turbulence, strength 0.1", pv.image(1 / size, u=velocity), Strength=0.1)
for file in real_files.FILES if harness.DATA.is_dir() else ():
    reader, chosen = real_files.load(file)
    measure(file, pv.output(reader), repeats=3, **chosen)
