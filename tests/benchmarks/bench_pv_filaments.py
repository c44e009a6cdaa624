"""VortexFilaments' UpdatePipeline in pvpython, from a host array. Arguments: the sizes n of n^3 turbulence."""

import itertools
import sys

import capi
import flows
import harness
import numpy as np
import pv
import timing

GPU = harness.DEVICE == "GPU"
if GPU and not capi.has_gpu():
    harness.skip("there is no GPU")


def measure(name, data, repeats=5, **properties):
    """Prints a row, and returns the seconds a point for a new field."""
    producer = pv.source(data)
    proxy = pv.make("VortexFilaments", producer, Vectors=["POINTS", "u"], **properties)

    def new_field():
        data.GetPointData().GetArray("u").Modified()
        producer.GetClientSideObject().Modified()
        producer.SMProxy.MarkModified(producer.SMProxy)
        producer.UpdatePipeline()

    scales = itertools.cycle((1.01, 1.0))
    first, later = timing.seconds(proxy.UpdatePipeline, repeats, new_field)
    _, slider = timing.seconds(proxy.UpdatePipeline, repeats, lambda: setattr(proxy, "StrengthScale", next(scales)))
    lines = pv.output(proxy)
    assert pv.field(lines, "FieldUploads") == repeats + 1
    times = [f"{1e3 * seconds:.1f}" for seconds in (first, later, slider)]
    each = later / data.GetNumberOfPoints()
    timing.row(
        name, *times, f"{1e9 * each:.2f}", lines.GetNumberOfCells(), f"{pv.field(lines, 'CirculationError'):.2f}"
    )
    pv.simple.Delete(proxy)
    pv.simple.Delete(producer)
    return each


def other_grids(u):
    """The same field on each kind of grid, and pieces of it in awkward shapes."""
    n = len(u)
    x = np.arange(n) / n
    stretched = x + 0.03 * np.sin(2 * np.pi * x)
    points = flows.grid_points(x, x, x).astype(np.float32)
    ball = (np.linalg.norm(points - 0.5, axis=-1) < 0.48).astype(np.uint8)
    gaps = np.where(np.random.default_rng(0).random(u.shape[:3] + (1,)) < 0.05, np.float32("nan"), u)
    measure("  stretched", pv.rectilinear(stretched, stretched, stretched, u=u), Strength=0.1)
    measure("  masked", pv.image(1 / n, u=u, ball=ball), Strength=0.1, Mask=["POINTS", "ball"])
    measure("  5% NaN", pv.image(1 / n, u=gaps), Strength=0.1)
    measure("  periodic", pv.image(1 / n, u=u), Strength=0.1, Periodic=[1, 1, 1])
    measure(
        "  curvilinear", pv.curvilinear(points + np.sin(2 * np.pi * points[..., [1, 2, 0]]) / 50, u=u), Strength=0.1
    )
    measure("  float64 input", pv.image(1 / n, u=u.astype(float)), Strength=0.1)
    measure("  double precision", pv.image(1 / n, u=u), Strength=0.1, Precision="Double")
    measure("  automatic strength", pv.image(1 / n, u=u))
    for shape in ((257, 131, 97), (2048, 64, 64)):
        nx, ny, nz = (count * n // 256 for count in shape)
        measure(f"  {nx} x {ny} x {nz}", pv.image(1 / n, u=u[:nz, :ny, np.arange(nx) % n]), Strength=0.1)


warm = pv.make("VortexFilaments", pv.image(u=np.zeros((2, 2, 2, 3))))  # starts the device
print(pv.field(pv.output(warm), "WhorlDevice"))
timing.row("turbulence, strength 0.1", "first ms", "new field", "strength", "ns a point", "lines", "loop error")
for size in [int(word) for word in sys.argv[1:]] or ([72, 128, 256] if GPU else [72, 128]):
    velocity = flows.turbulence(size, seed=3).astype(np.float32)
    measure(f"{size}^3", pv.image(1 / size, u=velocity), Strength=0.1)
    if size == (256 if GPU else 128):
        other_grids(velocity)
