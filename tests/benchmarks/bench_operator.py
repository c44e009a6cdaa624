"""Times the operator's apply and its CSR refill, in single precision, beside cuSPARSE (GPU) or SciPy (CPU).

Usage: bench_operator.py [POINTS_A_SIDE ...]
"""

import ctypes as c
import sys
import time

import capi
import harness
import numpy as np
from capi import lib
from capi_operator import CSR, STENCIL, Buffer, Field, Operator
from scipy import sparse

ON_GPU = harness.DEVICE == "GPU"
if ON_GPU:
    import cupy as xp
else:
    xp = np


def address(array):
    return c.c_void_p(array.data.ptr if ON_GPU else array.ctypes.data)


def milliseconds(work, repeats=20 if ON_GPU else 3):
    """The median over 5 batches, after one to warm up."""
    times = []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if ON_GPU:
            xp.cuda.runtime.deviceSynchronize()
        times.append((time.perf_counter() - start) * 1e3 / repeats)
    return np.median(times[1:])


def sliced_ell(offsets, columns, values, height):
    """The same matrix in slices of `height` rows, each padded to 7 columns."""
    rows = len(offsets) - 1
    slices = -(-rows // height)
    row = xp.searchsorted(offsets, xp.arange(len(columns), dtype=offsets.dtype), "right") - 1
    place = row // height * 7 * height + (xp.arange(len(columns)) - offsets[row]) * height + row % height
    padded = xp.full(slices * 7 * height, -1, np.int32), xp.zeros(slices * 7 * height, values.dtype)
    padded[0][place], padded[1][place] = columns, values
    return xp.arange(slices + 1, dtype=np.int32) * (7 * height), *padded


def cusparse_products(arrays, x, out):
    """Yields a name and a function that writes K x, for each of cuSPARSE's formats."""
    library, handle, vectors = c.CDLL("libcusparse.so.12"), c.c_void_p(), (c.c_void_p(), c.c_void_p())
    complex64, int32, rows, entries = 4, 2, c.c_int64(len(x)), c.c_int64(len(arrays["values"]))
    one, zero = (c.c_float * 2)(1, 0), (c.c_float * 2)(0, 0)

    def call(name, *arguments):
        status = getattr(library, "cusparse" + name)(*arguments)
        assert status == 0, f"cusparse{name} returned {status}"

    call("Create", c.byref(handle))
    for vector, values in zip(vectors, (x, out), strict=True):
        call("CreateDnVec", c.byref(vector), rows, address(values), complex64)
    csr = [xp.asarray(arrays[name]) for name in ("offsets", "columns", "values")]
    for name, height, algorithm in ("CSR 1", 0, 2), ("CSR 2", 0, 3), ("SELL 32", 32, 5), ("SELL 256", 256, 5):
        matrix, size = c.c_void_p(), c.c_size_t()
        parts = sliced_ell(*csr, height) if height else csr
        sizes = (c.c_int64(len(parts[2])), c.c_int64(height)) if height else ()
        shape = (c.byref(matrix), rows, rows, entries, *sizes)
        call("CreateSlicedEll" if height else "CreateCsr", *shape, *map(address, parts), int32, int32, 0, complex64)
        product = (handle, 0, one, matrix, vectors[0], zero, vectors[1], complex64, algorithm)
        call("SpMV_bufferSize", *product, c.byref(size))
        scratch = xp.empty(size.value + 1, np.uint8)
        if not height:
            call("SpMV_preprocess", *product, address(scratch))
        yield f"cuSPARSE {name}", lambda product=product, scratch=scratch: call("SpMV", *product, address(scratch))


def scipy_products(arrays, x, out):
    matrix = sparse.csr_matrix((arrays["values"], arrays["columns"], arrays["offsets"]))
    yield "SciPy CSR", lambda: np.copyto(out, matrix @ x)


def run(context, n):
    random = np.random.default_rng(n)
    grid = capi.Grid(context, (n, n, n), 1 / n)
    flow = capi.Flow(grid, random.random((n, n, n, 3), np.float32) - 0.5, keep_gaps=True)
    x = xp.asarray(random.random(2 * n**3, np.float32).view(np.complex64))
    out, peer_out = xp.empty_like(x), xp.empty_like(x)
    field, result = Field(capi.Array(address(x), 0, 2, 1)), Buffer(address(out), 1)
    stencil, csr = (Operator(grid, storage=storage).refill(flow, 0.1) for storage in (STENCIL, CSR))

    def apply(operator):
        return milliseconds(
            lambda: operator.check(lib.whorl_operator_apply(operator, c.c_double(0), c.byref(field), result))
        )

    times = {"apply, CSR": apply(csr), "apply, stencil": apply(stencil)}
    arrays, peers = csr.arrays(), {}
    for name, product in (cusparse_products if ON_GPU else scipy_products)(arrays, x, peer_out):
        peers[name] = milliseconds(product)
        assert xp.linalg.norm(peer_out / xp.asarray(arrays["mass"]) - out) < 1e-5 * xp.linalg.norm(out), name
    times["refill, CSR"] = milliseconds(lambda: csr.refill(flow, 0.1))
    times["refill, stencil"] = milliseconds(lambda: stencil.refill(flow, 0.1))
    print(f"{n}^3 on {context.name}")
    for name, value in (times | peers).items():
        print(f"  {name:20}{value:9.3f} ms")
    print(f"  The stencil is {min(peers.values()) / times['apply, stencil']:.2f}x the best peer.", flush=True)


if __name__ == "__main__":
    for side in map(int, sys.argv[1:] or ((256, 201) if ON_GPU else (96,))):
        run(capi.Context(), side)
