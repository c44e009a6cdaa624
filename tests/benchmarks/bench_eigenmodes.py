"""Times the lowest eigenpairs in single precision with default settings, beside CuPy (GPU) or PRIMME (CPU).

Whorl's time covers the refill, the multigrid's set-up and the solve, with the field and the modes on the device.
A peer's covers its solve alone. Errors are against Whorl in double precision.

Usage: bench_eigenmodes.py [--no-peers] [POINTS_A_SIDE ...]
"""

import importlib.util
import sys
import time

import capi
import flows
import numpy as np
from bench_operator import ON_GPU, xp
from capi_operator import CSR, Operator
from scipy import sparse
from scipy.sparse.linalg import eigsh

CHEBYSHEV = 1


def timed(work, repeats):
    """The last result and the least time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        if ON_GPU:
            xp.cuda.runtime.deviceSynchronize()
        times.append(time.perf_counter() - start)
    return result, min(times)


def own(operator, flow, strength, count=1, repeats=3, **options):
    modes = xp.empty((count, *flow.shape), operator.complex)
    return timed(lambda: operator.refill(flow, strength).eigenmodes(count, modes=modes, **options)[0], repeats)


def peer(arrays, count, arpack=False):
    """The name and the solve of the peer, on M^-1/2 K M^-1/2."""
    offsets, columns, values, mass = (xp.asarray(arrays[name]) for name in ("offsets", "columns", "values", "mass"))
    values = values * (mass**-0.5)[columns]
    values *= (mass**-0.5)[xp.searchsorted(offsets, xp.arange(len(columns), dtype=offsets.dtype), "right") - 1]
    if ON_GPU:
        from cupyx.scipy.sparse import csr_matrix, diags, linalg

        matrix = csr_matrix((values, columns, offsets))
        tolerance = 4e-6 * 2 * float(abs(values).max())  # its default is absolute, and out of single precision's reach
        linalg.eigsh(diags(xp.arange(500).astype(values.dtype)).tocsr(), 1, which="SA", maxiter=50)  # loads its kernels
        return "CuPy eigsh", lambda: linalg.eigsh(matrix, count, which="SA", tol=tolerance, maxiter=6000)[0].get()
    matrix = sparse.csr_matrix((values, columns, offsets))
    if arpack:
        return "SciPy eigsh", lambda: eigsh(matrix, count, which="SA", tol=1e-4)[0]
    import primme

    return "PRIMME", lambda: primme.eigsh(matrix, count, which="SA", tol=1e-6)[0]


def compare(context, name, velocity, strength, peers):
    grid = capi.Grid(context, velocity.shape[:3], 1 / len(velocity))
    flow, wide_flow = (capi.Flow(grid, velocity, double=double, keep_gaps=True) for double in (False, True))
    stencil, csr = Operator(grid), Operator(grid, storage=CSR)
    for count in 1, 8:
        exact, _ = own(Operator(grid, True), wide_flow, strength, count, 1, tolerance=1e-5)
        print(f"{name}, {len(velocity)}^3, {count} lowest from {exact[0]:.7g}, on {context.name}")
        runs = {"Whorl": (stencil, {"repeats": 3 if count == 1 else 1})}
        if count == 1:
            runs["Whorl, CSR"] = csr, {}
            runs["Whorl, CSR, Chebyshev"] = csr, {"preconditioner": CHEBYSHEV, "repeats": 1, "max_iterations": 100}
        times = []

        def report(label, values, seconds, iterations, exact=exact, times=times):
            times.append(seconds)
            error = np.abs(np.sort(values) / exact - 1).max()
            print(
                f"  {label:22}{seconds:8.3f} s {seconds / times[0]:6.1f}x  error {error:.0e}  {iterations}", flush=True
            )

        for label, (operator, options) in runs.items():
            report(
                label, *own(operator, flow, strength, count, **options), f"{operator.convergence.iterations} iterations"
            )
            assert operator.convergence.converged
        if peers and count == 1:
            label, solve = peer(csr.arrays(), count)
            report(label, *timed(solve, 1), "")


def scaling(context, n):
    """The ABC flow, which is smooth."""
    x = 2 * np.pi * np.linspace(0, 1, n, dtype=np.float32)
    along = x[None, None, :], x[None, :, None], x[:, None, None]
    velocity = np.empty((n, n, n, 3), np.float32)
    for axis in range(3):
        velocity[..., axis] = np.sin(along[axis - 1]) + np.cos(along[axis - 2])
    grid = capi.Grid(context, (n, n, n), 1 / (n - 1))
    operator = Operator(grid)
    values, seconds = own(operator, capi.Flow(grid, velocity), 2.0, repeats=2)
    print(
        f"ABC flow, {n}^3: {values[0]:.7g} in {operator.convergence.iterations} iterations, {seconds:.3f} s", flush=True
    )


if __name__ == "__main__":
    with_peers = "--no-peers" not in sys.argv
    if with_peers and not ON_GPU and not importlib.util.find_spec("primme"):
        print("PRIMME is not installed (pip install primme), so there is no peer.")
        with_peers = False
    device = capi.Context()
    for side in (64, 128, 256, 512) if ON_GPU else (32, 64, 128):
        scaling(device, side)
    for side in [int(word) for word in sys.argv[1:] if word.isdigit()] or [256 if ON_GPU else 96]:
        compare(device, "Trefoil", flows.vortex(flows.trefoil(), side).astype(np.float32), 1.0, with_peers)
        compare(device, "Turbulence", flows.turbulence(side).astype(np.float32), 0.1, with_peers)
