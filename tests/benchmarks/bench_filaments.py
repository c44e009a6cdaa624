"""Filaments through the C interface, from a host array, on each kind and shape of grid.

Arguments: the sizes n of n^3 turbulence. Above 256 the 256^3 field is repeated. The peer is the lowest
eigenvector from eigsh (CuPy or SciPy), which is the published method's solve alone.
"""

import ctypes
import sys

import capi
import filaments
import flows
import harness
import numpy as np
import timing
from capi_operator import CSR, Operator

GPU = harness.DEVICE == "GPU"
if GPU and not capi.has_gpu():
    harness.skip("there is no GPU")
context = capi.Context()


def measure(name, velocity, spacing, base=None, strength=0.1, mask=None, double=False, **geometry):
    """Prints a row, and returns the seconds a point for a new field on a known grid."""
    grid = capi.Grid(context, velocity.shape[2::-1], spacing, **geometry)
    velocity, result, held = np.ascontiguousarray(velocity), filaments.Result(), []

    def extract():
        capi.lib.whorl_lines_free(ctypes.byref(result.lines))
        options = filaments.Options(strength, 1.0)
        grid.check(capi.lib.whorl_filaments_extract(held[0], ctypes.byref(options), ctypes.byref(result)))

    def whole():
        held.append(capi.Flow(grid, velocity, mask, double))
        extract()

    points = velocity.size // 3
    repeats = 9 if GPU and points < 1e8 else 2
    capi.lib.whorl_context_take_peak_memory(context)
    first, later = timing.seconds(whole, repeats, held.clear)
    _, again = timing.seconds(extract, repeats)
    peak = capi.lib.whorl_context_take_peak_memory(context) / points
    times = [f"{1e3 * seconds:.1f}" for seconds in (first, later, again)]
    ratio = f"{later / points / base:.2f}" if base else ""
    timing.row(name, *times, ratio, f"{peak:.1f}", result.lines.filament_count, f"{result.circulation_error:.2f}")
    capi.lib.whorl_lines_free(ctypes.byref(result.lines))
    return later / points


def other_grids(u, base):
    n = len(u)
    x = np.arange(n) / n
    points = flows.grid_points(*[x.astype(np.float32)] * 3)
    gaps = np.where(np.random.default_rng(0).random(u.shape[:3] + (1,)) < 0.05, np.float32("nan"), u)
    measure("  stretched", u, 0, base, coordinates=[x + 0.03 * np.sin(2 * np.pi * x)] * 3)
    measure("  masked", u, 1 / n, base, mask=(np.linalg.norm(points - 0.5, axis=-1) < 0.48).astype(np.uint8))
    measure("  5% NaN", gaps, 1 / n, base)
    measure("  periodic", u, 1 / n, base, wrap=[capi.PERIODIC] * 3)
    measure("  curvilinear", u, 0, base, positions=points + np.sin(6.283 * points[..., [1, 2, 0]]) / 50)
    measure("  float64 input", u.astype(float), 1 / n, base)
    measure("  double precision", u, 1 / n, base, double=True)
    measure("  automatic strength", u, 1 / n, base, strength=0.0)
    for shape in ((257, 131, 97), (148, 148, 148), (2048, 64, 64)):
        nx, ny, nz = (count * n // 256 for count in shape)
        measure(f"  {nx} x {ny} x {nz}", u[:nz, :ny, np.arange(nx) % n], 1 / n, base)


def eigsh_seconds(velocity):
    import bench_eigenmodes  # needs CuPy on the GPU

    grid = capi.Grid(context, velocity.shape[:3], 1 / len(velocity))
    matrix = Operator(grid, storage=CSR).refill(capi.Flow(grid, velocity), 0.1)
    return timing.seconds(bench_eigenmodes.peer(matrix.arrays(), 1, arpack=True)[1], 0)[0]


print(context.name)
timing.row("turbulence, strength 0.1", "first ms", "new field", "strength", "per point", "bytes", "lines", "loop error")
sizes = [int(word) for word in sys.argv[1:]] or ([32, 128, 256, 512] if GPU else [32, 72, 128])
field = race = None
for size in sizes:
    side = min(size, 256)
    if field is None or len(field) != side:
        field = flows.turbulence(side, seed=3).astype(np.float32)
    each = measure(f"{size}^3", np.tile(field, (size // side,) * 3 + (1,)), 1 / side)
    if size == (256 if GPU else 128):
        other_grids(field, each)
    if size == (256 if GPU else 72) and not sys.argv[1:]:
        race = field, each * size**3
if race:
    peer = eigsh_seconds(race[0])
    timing.row(f"eigsh at {len(race[0])}^3, the solve alone", f"{1e3 * peer:.0f}", f"{peer / race[1]:.0f}x")
