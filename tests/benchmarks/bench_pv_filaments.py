"""VortexFilaments' UpdatePipeline in pvpython, from host arrays, with the device already started.

Arguments: the sizes n of n^3 turbulence. The real files follow, where they are present.
"""

import itertools
import resource
import sys
from pathlib import Path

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
    if size == 128 and pv.simple.GetParaViewVersion().major >= 6:  # Debian's 5.11 is built without optimisation
        cores = pv.simple.VortexCores(Input=pv.source(pv.image(1 / size, u=velocity)), VectorField=["POINTS", "u"])
        timing.row("  Vortex Cores", f"{1e3 * timing.seconds(cores.UpdatePipeline, 0)[0]:.0f}")
for file in real_files.FILES if harness.DATA.is_dir() else ():
    reader, chosen = real_files.load(file)
    measure(file, pv.output(reader), repeats=3, **chosen)


def resident_mib():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


repeated = pv.make("VortexFilaments", pv.image(1 / 24, u=flows.turbulence(24, cutoff=4)), Refinement=1, OutputPsi=1)
resident = []
for seed in range(600):
    repeated.Seed = seed
    repeated.UpdatePipeline()
    resident.append(resident_mib())
print(f"Resident memory after 500 more executions: {resident[-1] - resident[99]:+.1f} MiB")
