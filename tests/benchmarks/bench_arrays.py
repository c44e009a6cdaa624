"""Times the array operations through the C interface, in single precision, beside their peers.

Usage: bench_arrays.py [PATTERN]     runs the rows whose name matches

A rate counts each input and result once. On the GPU the data are on the device, and the peers are cuBLAS and
PyTorch; NumPy runs on the host, on a 32nd of the data. On the CPU, all write to memory that is already mapped.
"""

import ctypes as c
import functools
import math
import re
import sys
import time

import capi
import capi_arrays as api
import harness
import numpy as np

ON_GPU = harness.DEVICE == "GPU"
if ON_GPU:
    import torch

FLOATS = 2**28 if ON_GPU else 2**26  # in the largest array


def milliseconds(work, on_gpu):
    """The median of 5 batches on the GPU, the best of 4 calls on the host; both after a warm-up."""
    times, repeats = [], 1
    for _ in range(6 if on_gpu else 5):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if on_gpu:
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3 / repeats)
        repeats = max(1, min(20, int(4 / times[-1]))) if on_gpu else 1
    return np.median(times[1:]) if on_gpu else min(times[1:])


class Memory:
    """Three pools of random numbers, from which every row takes its inputs and its result."""

    def __init__(self, floats, on_gpu):
        self.floats, self.on_gpu, self.xp = floats, on_gpu, torch if on_gpu else np
        random = np.random.default_rng(0).random
        self.pools = [torch.rand(floats, device="cuda") if on_gpu else random(floats, np.float32) for _ in range(3)]

    def take(self, shapes, is_complex=False, offset=0):
        arrays = []
        for pool, shape in zip(self.pools, shapes, strict=True):
            part = pool[offset : offset + math.prod(shape) * (1 + is_complex)]
            arrays.append((part.view(self.xp.complex64) if is_complex else part).reshape(shape))
        return arrays


def described(array):
    if isinstance(array, np.ndarray):
        return api.tensor(array)
    return api.Tensor(
        array.data_ptr(), 0, array.is_complex(), 1, array.ndim, tuple(array.shape), api.STRIDED, array.stride()
    )


@functools.cache
def cublas_library():
    library, handle = c.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}"), c.c_void_p()
    assert library.cublasCreate_v2(c.byref(handle)) == 0
    return library, handle


def cublas(name, *arguments):
    library, handle = cublas_library()
    arguments = [c.c_void_p(value.data_ptr()) if torch.is_tensor(value) else value for value in arguments]
    assert getattr(library, "cublas" + name)(handle, *arguments) == 0


ONE, ZERO = (c.c_float * 2)(1, 0), (c.c_float * 2)(0, 0)


# Each kind of row returns Whorl's function with its arguments, the array library's way, and cuBLAS's or None.
def repeat(memory, width):
    ones, row, out = memory.take([(memory.floats // width,), (width,), (memory.floats // width, width)])

    def ger():
        cublas("Sger_v2", width, len(out), ONE, row, 1, ones, 1, out, width)

    return ("broadcast", api.OPERATIONS.index("repeat"), None, row, out), lambda: out.__setitem__(..., row), ger


def add(memory, inner, varying, transposed=False, offset=0):
    shape = ((memory.floats - offset) // math.prod(inner), *inner)
    a, b, out = memory.take(
        [shape, [n if axis in varying else 1 for axis, n in enumerate(shape)], shape], offset=offset
    )
    a, b, out = (a.T, b.T, out.T) if transposed else (a, b, out)
    return ("broadcast", 0, a, b, out), lambda: memory.xp.add(a, b, out=out), None


def reduce(memory, inner, axes, reduction="mean"):
    shape = (memory.floats // math.prod(inner), *inner)
    a, _, out = memory.take([shape, (1,), [1 if axis in axes else n for axis, n in enumerate(shape)]])
    peer = getattr(memory.xp, {"mean": "mean", "variance": "var", "maximum": "amax"}[reduction])
    return (
        ("reduce", api.REDUCTIONS.index(reduction), a, None, out),
        lambda: peer(a, axes, keepdims=True, out=out),
        None,
    )


def vectors(memory, name):
    count, xp = memory.floats // 4, memory.xp
    a, b, out = memory.take([(count, 3), (count, 3), (count, 3) if name == "cross_product" else (count,)])
    return {
        "dot_product": (
            ("dot_product", 0, a, b, out),
            lambda: xp.linalg.vecdot(a, b) if memory.on_gpu else np.einsum("pi,pi->p", a, b, out=out),
            None,
        ),
        "cross_product": (("cross_product", a, b, out), lambda: (xp.linalg if memory.on_gpu else np).cross(a, b), None),
        "vector_norm": (("vector_norm", a, out), lambda: xp.linalg.norm(a, axis=1), None),
    }[name]


def matrix_vector(memory, n, is_complex, columns_first=False, offset=0):
    count = (memory.floats - offset) // (n * n * (1 + is_complex))
    a, x, y = memory.take([(count, n, n), (count, n), (count, n)], is_complex, offset)
    a = a.swapaxes(1, 2) if columns_first else a

    def gemv():
        matrix, vector = c.c_int64(n * n), c.c_int64(n)
        name = "SC"[is_complex] + "gemvStridedBatched"
        cublas(name, not columns_first, n, n, ONE, a, n, matrix, x, 1, vector, ZERO, y, 1, vector, count)

    return ("matrix_vector", 0, a, x, y), lambda: memory.xp.einsum("pij,pj->pi", a, x), gemv


def shared_matrix(memory, n):
    a, x, y = memory.take([(n, n), (memory.floats // n, n), (memory.floats // n, n)])
    return ("matrix_vector", 0, a, x, y), lambda: memory.xp.matmul(x, a.T, out=y), None


def matrix_matrix(memory, n, is_complex):
    a, b, out = memory.take([(memory.floats // (2 * n * n * (1 + is_complex)), n, n)] * 3, is_complex)
    return ("matrix_matrix", 0, a, b, out), lambda: memory.xp.matmul(a, b, out=out), None


def solve(memory, n, is_complex):
    count = memory.floats // (4 * n * n * (1 + is_complex))
    a, b, x = memory.take([(count, n, n), (count, n), (count, n)], is_complex)
    peer = torch.linalg.solve_ex if memory.on_gpu else np.linalg.solve
    return ("solve_vector", 0, a, b, x, None), lambda: peer(a, b[..., None]), None


def rows():
    for width in 512, 3, 1031:
        yield f"repeat {width}", repeat, width
    for width in 512, 3, 1031:
        yield f"add a row of {width}", add, (width,), (1,)
        yield f"add a column to rows of {width}", add, (width,), (0,)
    yield "add a row of 512, column-major", add, (512,), (1,), True
    yield "add a row of 1031, unaligned", add, (1031,), (1,), False, 1
    for name, varying in ("x", (2, 3)), ("y", (1, 3)), ("z", (0, 3)), ("x z", (0, 2, 3)):
        yield f"add vectors along {name}", add, (301, 299, 3), varying
    for label, inner in ("", (512, 512)), (", vectors", (301, 299, 3)):
        for name in "x", "y", "z", "x y", "x z", "y z", "x y z":
            yield f"mean over {name}{label}", reduce, inner, tuple(sorted("zyx".index(axis) for axis in name.split()))
    for width in 1031, 128, 100, 64, 3:
        yield f"mean of rows of {width}", reduce, (width,), (1,)
    for reduction in "variance", "maximum":
        yield f"{reduction} over x z", reduce, (512, 512), (0, 2), reduction
    for name in "dot_product", "cross_product", "vector_norm":
        yield f"{name.replace('_', ' ')} of 3-vectors", vectors, name
    for is_complex, kind in enumerate(["real", "complex"]):
        for n in 3, 4, 8, 16, 5, 7, 12, 24, 32:
            yield f"matrix vector {n}, {kind}", matrix_vector, n, is_complex
        for n in 4, 7, 16:
            yield f"matrix vector {n}, {kind}, column-major", matrix_vector, n, is_complex, True
        yield f"matrix vector 16, {kind}, unaligned", matrix_vector, 16, is_complex, False, 2
        for n in 3, 4, 8, 16, 7, 24, 32:
            yield f"matrix matrix {n}, {kind}", matrix_matrix, n, is_complex
        for n in 3, 4, 8, 16, 7, 32:
            yield f"solve {n}, {kind}", solve, n, is_complex
    for n in 3, 16:
        yield f"one matrix {n}", shared_matrix, n


def time_whorl(context, name, *arguments):
    """The milliseconds of a call, and the bytes that it must move."""
    size = sum(value.nbytes for value in arguments if hasattr(value, "nbytes"))
    arguments = [c.byref(described(value)) if hasattr(value, "nbytes") else value for value in arguments]
    function = getattr(capi.lib, "whorl_" + name)
    return milliseconds(lambda: context.check(function(context, *arguments)), ON_GPU), size


def limits(context, memory):
    """The rates of a copy and of a fill, in GB/s. On the CPU both are a memcpy on all threads."""
    source, _, target = memory.pools
    if ON_GPU:
        copy, fill = milliseconds(lambda: target.copy_(source), True), milliseconds(lambda: target.fill_(0.5), True)
        return 2 * source.nbytes / copy / 1e6, source.nbytes / fill / 1e6
    addresses = [c.c_void_p(pool.ctypes.data) for pool in (target, source)]
    copy = milliseconds(lambda: api.call(context, "device_upload", *addresses, c.c_size_t(source.nbytes)), False)
    return (2 * source.nbytes / copy / 1e6,) * 2


def main(pattern=""):
    context, memory = capi.Context(), Memory(FLOATS, ON_GPU)
    host = Memory(FLOATS // 32, False) if ON_GPU else memory
    copy_rate, fill_rate = limits(context, memory)
    print(f"{context.name}: copy {copy_rate:.0f} GB/s, fill {fill_rate:.0f} GB/s. Peers: their time over Whorl's.")
    print(f"{'':42}{'ms':>8}{'GB/s':>7}{'limit':>6}" + f"{'cuBLAS':>8}{'PyTorch':>8}" * ON_GPU + f"{'NumPy':>8}")
    for name, kind, *sizes in rows():
        if not re.search(pattern, name):
            continue
        call, library, blas = kind(memory, *sizes)
        own, size = time_whorl(context, *call)
        peers = [blas and milliseconds(blas, True), milliseconds(library, True)] if ON_GPU else []
        peers.append(milliseconds(kind(host, *sizes)[1], False) * memory.floats / host.floats)
        rate = size / own / 1e6
        share = rate / (fill_rate if kind is repeat else copy_rate)
        ratios = "".join(f"{peer / own:8.{2 if peer < 100 * own else 0}f}" if peer else " " * 8 for peer in peers)
        print(f"{name:42}{own:8.3f}{rate:7.0f}{share:6.0%}{ratios}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
